//! Tasks in a build file that is a program of its own. Only the commands that stand in it as literal text are read.

use super::Recipe;
use super::plan::{Plan, UNKNOWN, blocks, names, with_arguments};
use crate::scanned::literals;

/// How one kind of file opens a task, and how a task starts a command or another task.
pub(super) struct Syntax {
    /// The starts of the line that opens a task, before its name.
    openings: &'static [&'static str],
    /// What stands before the literals that make up one command.
    calls: &'static [&'static str],
    /// What stands before a list of other tasks.
    needs: &'static [&'static str],
}

pub(super) const BABASHKA: Syntax =
    Syntax { openings: &["", "{", "{:tasks {", ":tasks {"], calls: &["(shell ", "(sh "], needs: &[":depends"] };
pub(super) const NIMBLE: Syntax =
    Syntax { openings: &["task ", "before ", "after "], calls: &["exec ", "exec("], needs: &[] };
pub(super) const SNAKEMAKE: Syntax = Syntax { openings: &["rule "], calls: &["shell:", "shell("], needs: &[] };
pub(super) const MAGE: Syntax = Syntax {
    openings: &["func "],
    calls: &["sh.Run(", "sh.RunV(", "sh.Output(", "exec.Command("],
    needs: &["mg.Deps(", "mg.SerialDeps("],
};
pub(super) const DOIT: Syntax =
    Syntax { openings: &["def task_"], calls: &["actions': [", "actions\": ["], needs: &[] };

pub(super) fn recipe(text: &str, syntax: &Syntax, tasks: &[&str]) -> Option<Recipe> {
    let mut plan = Plan::default();
    tasks.iter().for_each(|task| follow(text, syntax, task, &mut plan, 0));
    Some(plan.finish()).filter(|recipe| recipe.incomplete || !recipe.commands.is_empty())
}

fn follow(text: &str, syntax: &Syntax, task: &str, plan: &mut Plan, depth: usize) {
    let opens = |line: &str| {
        let rests = syntax.openings.iter().filter_map(|opening| line.strip_prefix(opening));
        rests.filter_map(|rest| rest.split([' ', ',', ':', '(']).next()).any(|name| name.eq_ignore_ascii_case(task))
    };
    if !plan.start(task, depth) {
        return;
    }
    for block in blocks(text, opens) {
        // In EDN, the next task is indented under the first.
        let block = if syntax.openings.contains(&"") { first_form(&block, task) } else { &block };
        let needed = block.lines().filter_map(|line| syntax.needs.iter().find_map(|it| Some(line.split_once(it)?.1)));
        let needed = needed.filter_map(|list| list.split([']', ')']).next());
        needed.flat_map(names).for_each(|other| follow(text, syntax, other, plan, depth + 1));
        for (at, call) in syntax.calls.iter().flat_map(|call| block.match_indices(call)) {
            let code = block[at + call.len()..].trim_start();
            let long = code.strip_prefix("\"\"\"").and_then(|rest| rest.split("\"\"\"").next());
            let words = long.map_or_else(|| literals(code), |script| vec![script.into()]);
            match &words[..] {
                [program, rest @ ..] if !call.ends_with('[') => {
                    plan.run(&with_arguments(&unfilled(program), rest), None)
                }
                lines => lines.iter().for_each(|line| plan.run(line, None)),
            }
        }
    }
}

/// The bracketed form that follows a name.
fn first_form<'a>(block: &'a str, name: &str) -> &'a str {
    let form = block.split_once(&format!("{name} ")).map_or(block, |(_, form)| form).trim_start();
    let mut depth = 0;
    let closes = |c: char| {
        depth += i32::from("({[".contains(c)) - i32::from(")}]".contains(c));
        depth <= 0
    };
    &form[..form.find(closes).unwrap_or(form.len())]
}

/// A command with Snakemake's `{output}` and the like left unknown.
fn unfilled(command: &str) -> String {
    let mut parts = command.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |line, part| match part.split_once('}') {
        Some((name, rest)) if !line.ends_with('$') && name.starts_with(char::is_alphabetic) => line + UNKNOWN + rest,
        _ => line + "{" + part,
    })
}

/// Earthly runs a target in a container, except for what it runs `LOCALLY` or, when told to, `--push`.
pub(super) fn earthly(text: &str, words: &[&str]) -> Option<Recipe> {
    let mut plan = Plan::default();
    for target in words.iter().filter_map(|word| word.strip_prefix('+')) {
        for block in blocks(text, |line| line.strip_suffix(':') == Some(target)) {
            let commands = block.lines().filter_map(|line| line.trim().strip_prefix("RUN "));
            let reaching = commands.filter_map(|command| match command.strip_prefix("--push ") {
                Some(pushing) => words.contains(&"--push").then_some(pushing),
                None => block.contains("LOCALLY").then_some(command),
            });
            reaching.for_each(|command| plan.run(command, None));
        }
    }
    Some(plan.finish())
}

/// The script of one of Bazel's `sh_binary` targets.
pub(super) fn bazel(text: &str, target: &str, arguments: &[String]) -> Option<Recipe> {
    let field =
        |rule: &str, name: &str| literals(rule.split_once(name)?.1.split([',', ']']).next()?).into_iter().next();
    let rule = text.split("sh_binary(").skip(1).find(|rule| field(rule, "name").is_some_and(|name| name == target))?;
    let mut plan = Plan::default();
    plan.run(&with_arguments(&with_arguments("bash", &[field(rule, "srcs")?]), arguments), None);
    Some(plan.finish())
}
