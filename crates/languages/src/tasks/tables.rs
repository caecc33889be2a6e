//! Tasks in a table of TOML: those of Poe, PDM, Pixi, Pipenv, Rye, Hatch and cargo-make.

use toml::{Table, Value};

use super::Recipe;
use super::plan::{Plan, with_arguments};

/// `tables` are the dotted names under which the tasks may stand.
pub(super) fn recipe(text: &str, tables: &str, task: &str, arguments: &[String]) -> Option<Recipe> {
    let file = Value::Table(text.parse::<Table>().ok()?);
    let mut tables = tables.split(' ').filter_map(|name| name.split('.').try_fold(&file, Value::get));
    let tasks = tables.find(|tasks| tasks.get(task).is_some())?;
    let mut plan = Plan::default();
    for (name, arguments) in [(format!("pre_{task}"), &[][..]), (task.into(), arguments), (format!("post_{task}"), &[])]
    {
        named(tasks, &name, arguments, &mut plan, 0);
    }
    Some(plan.finish())
}

fn named(tasks: &Value, name: &str, arguments: &[String], plan: &mut Plan, depth: usize) {
    if let Some(task) = tasks.get(name).filter(|_| plan.start(name, depth)) {
        run(tasks, task, arguments, plan, depth);
    }
}

fn run(tasks: &Value, task: &Value, arguments: &[String], plan: &mut Plan, depth: usize) {
    let lists = ["deps", "depends-on", "dependencies", "sequence", "parallel", "composite", "chain", "ref", "script"];
    // Poe's `script` is the name of a function, and cargo-make's is shell code.
    let is_function = |value: &Value| value.as_str().is_some_and(|it| it.contains(':') && !it.contains(' '));
    let lists = lists.into_iter().filter_map(|key| task.get(key).filter(|it| key != "script" || !is_function(it)));
    let steps = lists.chain(task.is_array().then_some(task));
    for step in steps.flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice)) {
        match step.as_str().and_then(|line| line.split_whitespace().next()) {
            Some(name) if tasks.get(name).is_some() => named(tasks, name, &[], plan, depth + 1),
            _ => run(tasks, step, arguments, plan, depth + 1),
        }
    }
    let with_words = |start: &str, words: Option<&Value>| {
        let words = words.and_then(Value::as_array).into_iter().flatten();
        with_arguments(start, &Vec::from_iter(words.filter_map(Value::as_str)))
    };
    let line = match task.get("cmd").or(task.get("shell")).or(task.get("command")).unwrap_or(task) {
        Value::String(line) => with_words(line, task.get("args").filter(|_| task.get("command").is_some())),
        words @ Value::Array(_) if !task.is_array() => with_words("", Some(words)),
        _ => return,
    };
    let folder = task.get("cwd").or(task.get("working_dir")).and_then(Value::as_str);
    plan.run(&with_arguments(&line, arguments), folder);
}
