//! Tasks in Taskfile.yml.

use std::collections::HashMap;

use yaml_rust2::Yaml;

use super::Recipe;
use super::plan::{Plan, UNKNOWN, assignment, fill, is_name, stem, with_arguments};
use super::yaml::{list, recipe_in};

type Variables = HashMap<String, String>;

pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    recipe_in(text, |file| recipe_of(file, words))
}

fn recipe_of(file: &Yaml, words: &[&str]) -> Option<Recipe> {
    let (words, passed) = words.split_at(words.iter().position(|word| *word == "--").unwrap_or(words.len()));
    let mut variables = Variables::new();
    variables.extend(["ROOT_DIR", "TASKFILE_DIR", "USER_WORKING_DIR"].map(|name| (name.into(), ".".into())));
    variables.insert("CLI_ARGS".into(), with_arguments("", passed.get(1..).unwrap_or_default()).trim().into());
    let overrides =
        || words.iter().filter_map(|word| assignment(word)).map(|(name, value)| (name.into(), value.into()));
    variables.extend(overrides());
    define(&file["vars"], &mut variables);
    variables.extend(overrides());
    let mut plan = Plan::default();
    plan.variables = define(&file["env"], &mut variables.clone());
    let mut names: Vec<&str> = words.iter().copied().filter(|word| assignment(word).is_none()).collect();
    if names.is_empty() {
        names.push("default");
    }
    let found = names.iter().filter(|name| call(file, name, &Yaml::Null, &variables, &mut plan, 0)).count();
    (found > 0).then(|| plan.finish())
}

/// Whether the task exists.
fn call(file: &Yaml, name: &str, passed: &Yaml, outer: &Variables, plan: &mut Plan, depth: usize) -> bool {
    let matches = |(key, task): &(&Yaml, &Yaml)| {
        [*key]
            .into_iter()
            .chain(list(&task["aliases"]))
            .any(|key| key.as_str().and_then(|key| stem(key, '*', name)).is_some())
    };
    let exact = Some(&file["tasks"][name]).filter(|task| !task.is_badvalue());
    let Some(task) = exact.or_else(|| Some(file["tasks"].as_hash()?.iter().find(matches)?.1)) else {
        return false;
    };
    let mut variables = outer.clone();
    let passed = define(passed, &mut variables);
    if !plan.start(&format!("{name} {passed:?}"), depth) {
        return true;
    }
    variables.insert("TASK".into(), name.into());
    define(&task["vars"], &mut variables);
    plan.variables.extend(define(&task["env"], &mut variables.clone()));
    let dir = task["dir"].as_str().map(|dir| expand(dir, &variables));
    let own =
        if task.as_hash().is_some() { [&task["status"], &task["cmds"], &task["cmd"]].to_vec() } else { vec![task] };
    let dependencies = list(&task["deps"]).iter().map(|step| (step, true));
    for (step, is_task) in dependencies.chain(own.into_iter().flat_map(list).map(|step| (step, false))) {
        let step = if step["defer"].is_badvalue() { step } else { &step["defer"] };
        if let Some(other) = step["task"].as_str().or(step.as_str().filter(|_| is_task)) {
            call(file, expand(other, &variables).trim_start_matches(':'), &step["vars"], &variables, plan, depth + 1);
        } else if let Some(command) = step.as_str().or(step["cmd"].as_str()) {
            plan.run(&expand(command, &variables), dir.as_deref());
        }
    }
    true
}

/// Adds a `vars` or `env` mapping to `variables`, and returns what it defined.
fn define(mapping: &Yaml, variables: &mut Variables) -> Vec<(String, String)> {
    let entries = mapping.as_hash().into_iter().flatten().filter_map(|(name, value)| {
        let value = match value {
            Yaml::String(text) | Yaml::Real(text) => expand(text, variables),
            Yaml::Integer(number) => number.to_string(),
            Yaml::Boolean(flag) => flag.to_string(),
            _ => value["sh"].as_str().map_or(UNKNOWN.into(), |command| format!("$({})", expand(command, variables))),
        };
        variables.insert(name.as_str()?.into(), value.clone());
        Some((name.as_str()?.into(), value))
    });
    entries.collect()
}

fn expand(template: &str, variables: &Variables) -> String {
    fill(template, |expression| {
        let words: Vec<&str> = expression.split_whitespace().collect();
        let (name, default) = match words[..] {
            [name] => (name, None),
            [name, "|", "default", default] | ["default", default, name] => (name, Some(default.trim_matches('"'))),
            _ => return UNKNOWN.into(),
        };
        match name.strip_prefix('.').filter(|name| is_name(name)) {
            Some(name) => variables.get(name).cloned().or(default.map(Into::into)).unwrap_or(format!("${{{name}}}")),
            None => UNKNOWN.into(),
        }
    })
}
