//! Recipes in a justfile.

use std::cell::Cell;
use std::collections::HashMap;

use super::Recipe;
use super::plan::{MAX_BYTES, MAX_DEPTH, Plan, UNKNOWN, assignment, fill, is_name, quote, script, with_arguments};

type Bindings<'a> = HashMap<&'a str, String>;

#[derive(Default)]
struct Task<'a> {
    name: &'a str,
    attributes: Vec<&'a str>,
    parameters: Vec<&'a str>,
    dependencies: Vec<&'a str>,
    body: Vec<&'a str>,
}

#[derive(Default)]
struct Justfile<'a> {
    tasks: Vec<Task<'a>>,
    expressions: HashMap<&'a str, &'a str>,
    overrides: Bindings<'a>,
    exported: Vec<&'a str>,
    aliases: HashMap<&'a str, &'a str>,
    settings: HashMap<&'a str, &'a str>,
    /// Bytes evaluated so far, which bounds variables that multiply each other.
    work: Cell<usize>,
}

pub(super) fn recipe(text: &str, mut words: &[&str]) -> Option<Recipe> {
    let mut file = Justfile::parse(text);
    while let Some((name, value)) = words.first().and_then(|word| assignment(word)) {
        file.overrides.insert(name, value.into());
        words = &words[1..];
    }
    let default = file.tasks.iter().find(|task| task.attribute("default").is_some()).or(file.tasks.first())?;
    let default = [default.name];
    let mut words = if words.is_empty() { &default[..] } else { words };
    let mut plan = Plan::default();
    plan.variables.extend(file.exported.iter().map(|name| (name.to_string(), file.term(name, &Bindings::new(), 0))));
    while let Some((name, rest)) = words.split_first() {
        let parameters = &file.named(name).next()?.parameters;
        let variadic = parameters.last().is_some_and(|last| last.starts_with(['*', '+']));
        let (arguments, later) = rest.split_at(if variadic { rest.len() } else { parameters.len().min(rest.len()) });
        file.call(name, &arguments.iter().map(|word| word.to_string()).collect::<Vec<_>>(), &mut plan, 0);
        words = later;
    }
    plan.incomplete |= file.work.get() > MAX_BYTES;
    Some(plan.finish())
}

impl<'a> Task<'a> {
    /// What follows the attribute's name.
    fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find_map(|attribute| attribute.strip_prefix(name))
    }
}

impl<'a> Justfile<'a> {
    fn parse(text: &'a str) -> Self {
        let mut file = Self::default();
        let mut attributes = Vec::new();
        let mut in_body = false;
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            if line.starts_with([' ', '\t']) {
                file.tasks.last_mut().filter(|_| in_body).into_iter().for_each(|task| task.body.push(line));
                continue;
            }
            in_body = false;
            let line = split(line, |c| c == '#').first().copied().unwrap_or_default();
            if let Some(list) = line.strip_prefix('[') {
                attributes.extend(split(list.trim_end_matches(']'), |c| c == ','));
                continue;
            }
            let head = split(line, |c| c == ':').first().copied().unwrap_or_default();
            let tail = line.get(head.len()..).unwrap_or_default().trim_start();
            let words = split(head, char::is_whitespace);
            match (&words[..], tail.strip_prefix(":=").map(str::trim)) {
                (["set", name], value) if value.is_some() || tail.is_empty() => {
                    file.settings.insert(name, value.unwrap_or("true"));
                }
                (["alias", name], Some(target)) => drop(file.aliases.insert(name, target)),
                ([keyword @ .., name], Some(expression)) => {
                    file.expressions.insert(name, expression);
                    file.exported.extend((keyword == ["export"]).then_some(name));
                }
                ([name, parameters @ ..], None) if tail.starts_with(':') => {
                    in_body = true;
                    file.tasks.push(Task {
                        name: name.trim_start_matches('@'),
                        attributes: std::mem::take(&mut attributes),
                        parameters: parameters.to_vec(),
                        dependencies: split(&tail[1..], char::is_whitespace),
                        body: Vec::new(),
                    });
                }
                _ => {}
            }
        }
        file
    }

    /// Every definition of the name, since there may be one for each operating system.
    fn named<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Task<'a>> {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        self.tasks.iter().filter(move |task| task.name == name && task.attribute("windows").is_none())
    }

    fn call(&self, name: &str, arguments: &[String], plan: &mut Plan, depth: usize) {
        if !plan.start(&with_arguments(name, arguments), depth) {
            return;
        }
        for task in self.named(name) {
            let bindings = self.bind(task, arguments, plan);
            let mut groups = task.dependencies.splitn(2, |word| *word == "&&");
            self.call_each(groups.next(), &bindings, plan, depth);
            self.run(task, arguments, &bindings, plan);
            self.call_each(groups.next(), &bindings, plan, depth);
        }
    }

    fn call_each(&self, calls: Option<&[&str]>, bindings: &Bindings, plan: &mut Plan, depth: usize) {
        for call in calls.unwrap_or_default() {
            let call = call.strip_prefix('(').and_then(|call| call.strip_suffix(')')).unwrap_or(call);
            if let [name, arguments @ ..] = &split(call, char::is_whitespace)[..] {
                let arguments: Vec<String> = arguments.iter().map(|word| self.evaluate(word, bindings, 0)).collect();
                self.call(name, &arguments, plan, depth + 1);
            }
        }
    }

    fn bind(&self, task: &Task<'a>, arguments: &[String], plan: &mut Plan) -> Bindings<'a> {
        let mut bindings = Bindings::new();
        for (at, parameter) in task.parameters.iter().enumerate() {
            let (marked, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
            let value = match arguments.get(at) {
                Some(_) if marked.starts_with(['*', '+']) => arguments[at..].join(" "),
                Some(argument) => argument.clone(),
                None => self.evaluate(default, &bindings, 0),
            };
            let name = marked.trim_start_matches(['*', '+', '$']);
            if marked.contains('$') || self.settings.contains_key("export") {
                plan.variables.push((name.into(), value.clone()));
            }
            bindings.insert(name, value);
        }
        bindings
    }

    fn run(&self, task: &Task, arguments: &[String], bindings: &Bindings, plan: &mut Plan) {
        let indent = task.body.first().map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        let lines: Vec<&str> = task.body.iter().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
        let body = fill(&lines.join("\n"), |expression| self.evaluate(expression, bindings, 0));
        let dir = task.attribute("working-directory").or(self.settings.get("working-directory").copied());
        let dir = dir.map(|dir| self.evaluate(dir.trim_start_matches(':'), bindings, 0));
        let positional = self.settings.contains_key("positional-arguments") || task.attribute("positional").is_some();
        let setup = if positional { with_arguments("set --", arguments) + "\n" } else { String::new() };
        let commands = match task.attribute("script") {
            Some(interpreter) => {
                vec![script(&format!("#!{}\n{body}", interpreter.replace(['(', ')', '"', '\'', ','], "")))]
            }
            None if body.starts_with("#!") => vec![script(&body)],
            None => body.replace("\\\n", "").lines().map(|line| line.trim_start_matches(['@', '-']).into()).collect(),
        };
        for command in commands.iter().filter(|command| command.contains('\n') || !command.starts_with('#')) {
            plan.run(&format!("{setup}{command}"), dir.as_deref());
        }
    }

    /// The branch that `if a == b { c } else { d }` takes, if both sides are known.
    fn branch<'e>(&self, expression: &'e str, bindings: &Bindings, depth: usize) -> Option<&'e str> {
        let (condition, rest) = expression.strip_prefix("if ")?.split_once('{')?;
        let (then, otherwise) = rest.split_once("} else")?;
        let (left, right) = condition.split_once("==").or(condition.split_once("!="))?;
        let [left, right] = [left, right].map(|side| self.evaluate(side.trim(), bindings, depth + 1));
        let otherwise = otherwise.trim().strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(otherwise);
        (!left.contains('$') && !right.contains('$')).then_some(if (left == right) == condition.contains("==") {
            then
        } else {
            otherwise
        })
    }

    fn evaluate(&self, expression: &str, bindings: &Bindings, depth: usize) -> String {
        if depth < MAX_DEPTH
            && let Some(branch) = self.branch(expression, bindings, depth)
        {
            return self.evaluate(branch.trim(), bindings, depth + 1);
        }
        let joined = |part| {
            let terms = split(part, |c| c == '+');
            terms.iter().map(|term| self.term(term, bindings, depth + 1)).collect::<String>()
        };
        split(expression, |c| c == '/').into_iter().map(joined).collect::<Vec<_>>().join("/")
    }

    fn term(&self, term: &str, bindings: &Bindings, depth: usize) -> String {
        self.work.set(self.work.get() + term.len());
        let inside = |open, close| term.strip_prefix(open)?.strip_suffix(close);
        if depth > MAX_DEPTH || self.work.get() > MAX_BYTES {
            UNKNOWN.into()
        } else if let Some(text) = inside('"', '"').or(inside('\'', '\'')) {
            text.into()
        } else if let Some(command) = inside('`', '`') {
            format!("$({command})")
        } else if let Some(inner) = inside('(', ')') {
            self.evaluate(inner, bindings, depth)
        } else if let Some(value) = bindings.get(term).or(self.overrides.get(term)) {
            value.clone()
        } else if let Some(expression) = self.expressions.get(term) {
            self.evaluate(expression, &Bindings::new(), depth)
        } else {
            let (function, arguments) =
                term.strip_suffix(')').and_then(|call| call.split_once('(')).unwrap_or_default();
            let arguments = split(arguments, |c| c == ',').into_iter().map(|word| self.evaluate(word, bindings, depth));
            match (function, &arguments.collect::<Vec<_>>()[..]) {
                ("env" | "env_var", [name]) if is_name(name) => format!("${{{name}}}"),
                ("env" | "env_var_or_default", [name, default]) => format!("${{{name}:-{default}}}"),
                ("justfile_directory" | "justfile_dir" | "source_directory" | "invocation_directory", _) => ".".into(),
                ("home_directory" | "home_dir", _) => "${HOME}".into(),
                ("just_executable", _) => "just".into(),
                ("quote", [text]) => quote(text),
                ("join", parts) => parts.join("/"),
                _ => UNKNOWN.into(),
            }
        }
    }
}

/// The trimmed, non-empty parts between separators that lie outside quotes and brackets.
fn split(text: &str, separates: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut quote, mut depth) = (None, 0_usize);
    let parts = text.split(|c| {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '\'' | '`') => quote = Some(c),
            (None, '(' | '{') => depth += 1,
            (None, ')' | '}') => depth = depth.saturating_sub(1),
            _ => return depth == 0 && separates(c),
        }
        false
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}
