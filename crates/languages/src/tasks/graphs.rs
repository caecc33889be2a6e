//! The task graphs of Turborepo and Nx.

use serde_json::Value;

use super::plan::{Plan, quote};
use super::scripts::strings;

const MAX_TASKS: usize = 64;

fn parse(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
}

/// `task` and all that it depends on in `turbo.json`. Each may start with a package and `#`, and the root is `//`.
pub fn turbo_tasks(text: &str, task: &str) -> Vec<String> {
    let (file, mut tasks) = (parse(text), vec![task.to_owned()]);
    let graph = if file["tasks"].is_null() { &file["pipeline"] } else { &file["tasks"] };
    for at in 0..MAX_TASKS {
        let Some(task) = tasks.get(at) else { break };
        for needed in strings(&graph[task]["dependsOn"]).map(|it| it.trim_start_matches('^')) {
            if tasks.len() < MAX_TASKS && !tasks.iter().any(|known| known == needed) {
                tasks.push(needed.into());
            }
        }
    }
    tasks
}

/// The commands of a target in an Nx `project.json`. `target` may end in a colon and a configuration.
pub fn nx_commands(text: &str, target: &str, configuration: Option<&str>) -> Vec<String> {
    let (file, mut plan) = (parse(text), Plan::default());
    let (target, configuration) = match target.rsplit_once(':').filter(|_| file["targets"][target].is_null()) {
        Some((target, named)) => (target, Some(named)),
        None => (target, configuration),
    };
    nx_target(&file["targets"], target, configuration, &mut plan, 0);
    plan.finish().commands
}

fn nx_target(targets: &Value, name: &str, configuration: Option<&str>, plan: &mut Plan, depth: usize) {
    if !plan.start(name, depth) {
        return;
    }
    let target = &targets[name];
    strings(&target["dependsOn"]).for_each(|needed| nx_target(targets, needed, configuration, plan, depth + 1));
    let chosen = &target["configurations"][configuration.or(target["defaultConfiguration"].as_str()).unwrap_or("")];
    let has_commands = |options: &&Value| !options["command"].is_null() || !options["commands"].is_null();
    let Some(options) = [chosen, &target["options"], target].into_iter().find(has_commands) else { return };
    let listed = options["commands"].as_array().into_iter().flatten();
    for command in [options].into_iter().chain(listed).filter_map(|it| it.as_str().or(it["command"].as_str())) {
        let entering = target["options"]["cwd"].as_str().map(|folder| format!("cd {} && ", quote(folder)));
        plan.run(&(entering.unwrap_or_default() + command), None);
    }
}
