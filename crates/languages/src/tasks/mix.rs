//! Aliases in mix.exs.

use super::Recipe;
use super::plan::Plan;

pub(super) fn recipe(text: &str, task: &str) -> Option<Recipe> {
    let aliases = text.rsplit_once("aliases")?.1;
    let starts_key = |&(at, _): &(usize, &str)| aliases[..at].ends_with([' ', '[', '\n', '\t']);
    let (at, key) = [format!("{task}:"), format!("\"{task}\":")]
        .iter()
        .find_map(|key| aliases.match_indices(key).find(starts_key).map(|(at, key)| (at, key.len())))?;
    let value = aliases[at + key..].trim_start();
    let steps = value.strip_prefix('[').map_or(value.lines().next(), |list| list.split(']').next())?;
    let mut plan = Plan::default();
    for step in steps.split('"').skip(1).step_by(2) {
        match step.strip_prefix("cmd ") {
            Some(command) => plan.run(command, None),
            // An alias that names itself means the task that it wraps.
            None if step.split(' ').next() == Some(task) => {}
            None => plan.run(&format!("mix {step}"), None),
        }
    }
    Some(plan.finish())
}
