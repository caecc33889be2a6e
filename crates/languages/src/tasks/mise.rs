//! Tasks in mise.toml.

use toml::{Table, Value};

use super::Recipe;
use super::plan::{Plan, UNKNOWN, fill, quote, script, stem, with_arguments};

struct Mise {
    config: Table,
    plan: Plan,
}

pub(super) fn recipe(text: &str, task: &str, arguments: &[String]) -> Option<Recipe> {
    let mut config: Table = text.parse().ok()?;
    let Some(Value::Table(tasks)) = config.remove("tasks") else { return None };
    let mut mise = Mise { config, plan: Plan::default() };
    mise.export(mise.config.get("env").cloned().as_ref());
    let words: Vec<&str> = [task].into_iter().chain(arguments.iter().map(String::as_str)).collect();
    let found = words.split(|word| *word == ":::").filter(|call| mise.call(&tasks, call, 0)).count();
    (found > 0).then(|| mise.plan.finish())
}

impl Mise {
    /// Whether any task matched. One that does not may be a file task, which is not read here.
    fn call(&mut self, tasks: &Table, words: &[&str], depth: usize) -> bool {
        let Some((wanted, arguments)) = words.split_first() else { return false };
        let mut found = false;
        for (name, task) in tasks {
            let aliased = list(task.get("alias")).iter().any(|alias| alias.as_str() == Some(wanted));
            if aliased || stem(wanted, '*', name).is_some() {
                found = true;
                if self.plan.start(&with_arguments(name, arguments), depth) {
                    self.task(tasks, task, arguments, depth);
                }
            }
        }
        found
    }

    fn task(&mut self, tasks: &Table, task: &Value, arguments: &[&str], depth: usize) {
        self.references(tasks, task.get("depends"), depth);
        self.export(task.get("env"));
        let dir = task.get("dir").and_then(Value::as_str).map(|dir| self.fill(dir, &mut [].iter()));
        let steps = list(if task.is_table() { task.get("run").or(task.get("file")) } else { Some(task) });
        let mut unused = arguments.iter();
        for (at, step) in steps.iter().enumerate() {
            let Some(template) = step.as_str() else {
                self.references(tasks, step.get("tasks").or(Some(step)), depth);
                continue;
            };
            let mut command = script(&self.fill(template, &mut unused));
            if at + 1 == steps.len() && !template.starts_with("#!") && task.get("usage").is_none() {
                command = with_arguments(&command, unused.as_slice());
            }
            self.plan.run(&command, dir.as_deref());
        }
        self.references(tasks, task.get("depends_post"), depth);
    }

    fn references(&mut self, tasks: &Table, references: Option<&Value>, depth: usize) {
        for reference in list(references) {
            let call = reference.get("task").unwrap_or(reference).as_str().unwrap_or_default();
            let arguments = list(reference.get("args")).iter().filter_map(Value::as_str);
            self.call(tasks, &call.split_whitespace().chain(arguments).collect::<Vec<_>>(), depth + 1);
        }
    }

    fn export(&mut self, environment: Option<&Value>) {
        for (name, value) in environment.and_then(Value::as_table).into_iter().flatten() {
            let value = value.as_str().map(|value| self.fill(value, &mut [].iter()));
            self.plan.variables.extend(value.map(|value| (name.clone(), value)));
        }
    }

    fn fill(&self, template: &str, arguments: &mut std::slice::Iter<&str>) -> String {
        fill(template, |expression| {
            let known = match expression.split_once(['.', '(']) {
                Some(("env", name)) if super::plan::is_name(name) => Some(format!("${{{name}}}")),
                Some(("vars", name)) => {
                    self.config.get("vars").and_then(|vars| vars.get(name)?.as_str()).map(Into::into)
                }
                Some(("arg", _)) => arguments.next().map(|word| quote(word)),
                _ => matches!(expression, "config_root" | "cwd").then(|| ".".into()),
            };
            known.unwrap_or_else(|| UNKNOWN.into())
        })
    }
}

/// A list's items, or a lone value as a list of one.
fn list(value: Option<&Value>) -> &[Value] {
    value.map_or(&[], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
}
