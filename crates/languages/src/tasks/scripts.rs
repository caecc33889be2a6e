//! Tasks kept in JSON: package.json, deno.json and composer.json.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Recipe;
use super::plan::{Plan, assignment, stem, with_arguments};

type Tasks = Map<String, Value>;

#[derive(Deserialize)]
struct Package {
    scripts: Tasks,
}

#[derive(Deserialize)]
struct DenoConfig {
    tasks: Tasks,
}

pub(super) fn npm(text: &str, task: &str, arguments: &[String]) -> Option<Recipe> {
    let scripts = serde_json::from_str::<Package>(text).ok()?.scripts;
    let task = if matches!(task, "t" | "tst") && !scripts.contains_key(task) { "test" } else { task };
    let mut plan = Plan::default();
    // `run-s` and `concurrently` take patterns.
    let names: Vec<&String> =
        scripts.keys().filter(|name| stem(&task.replace("**", "*"), '*', name).is_some()).collect();
    for name in &names {
        let script = |prefix| scripts.get(&format!("{prefix}{name}")).and_then(Value::as_str);
        let main = with_arguments(script("")?, arguments);
        [script("pre"), Some(&main), script("post")].into_iter().flatten().for_each(|command| plan.run(command, None));
    }
    (!names.is_empty()).then(|| plan.finish())
}

pub(super) fn deno(text: &str, task: &str, arguments: &[String]) -> Option<Recipe> {
    let tasks = jsonc_parser::parse_to_serde_value::<DenoConfig>(text, &Default::default()).ok()?.tasks;
    let mut plan = Plan::default();
    deno_task(&tasks, task, arguments, &mut plan, 0).then(|| plan.finish())
}

/// Whether any task matched.
fn deno_task(tasks: &Tasks, pattern: &str, arguments: &[String], plan: &mut Plan, depth: usize) -> bool {
    let mut found = false;
    for (name, task) in tasks.iter().filter(|(name, _)| stem(pattern, '*', name).is_some()) {
        found = true;
        if plan.start(name, depth) {
            for dependency in strings(&task["dependencies"]) {
                deno_task(tasks, dependency, &[], plan, depth + 1);
            }
            if let Some(command) = task.as_str().or(task["command"].as_str()) {
                plan.run(&with_arguments(command, arguments), None);
            }
        }
    }
    found
}

pub(super) fn composer(text: &str, task: &str, arguments: &[String]) -> Option<Recipe> {
    let scripts = serde_json::from_str::<Package>(text).ok()?.scripts;
    scripts.get(task)?;
    let mut plan = Plan::default();
    composer_script(&scripts, task, &with_arguments("", arguments), &mut plan, 0);
    Some(plan.finish())
}

fn composer_script(scripts: &Tasks, name: &str, arguments: &str, plan: &mut Plan, depth: usize) {
    if !plan.start(&format!("{name}{arguments}"), depth) {
        return;
    }
    for line in scripts.get(name).into_iter().flat_map(strings) {
        let line = match line.split_once(" @no_additional_args").or(line.split_once(" @additional_args")) {
            Some((before, after)) if line.contains("@no_") => format!("{before}{after}"),
            Some((before, after)) => format!("{before}{arguments}{after}"),
            None if line.starts_with("@putenv") => line.into(),
            None => format!("{line}{arguments}"),
        };
        let (first, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
        match first.strip_prefix('@') {
            Some("putenv") => plan.variables.extend(assignment(rest.trim()).map(|(k, v)| (k.into(), v.into()))),
            Some(other) if scripts.contains_key(other) => composer_script(scripts, other, rest, plan, depth + 1),
            Some(_) => plan.run(&line[1..], None),
            // A PHP callback, not a command.
            None if first.contains("::") => {}
            None => plan.run(&line, None),
        }
    }
}

/// A string, or the strings of a list.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
