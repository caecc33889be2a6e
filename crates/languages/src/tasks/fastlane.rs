//! Lanes in a Fastfile. Each action in one is also a subcommand of `fastlane run`.

use super::Recipe;
use super::plan::{Plan, blocks, is_name, names, script};

pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    let mut plan = Plan::default();
    let found = words.iter().filter(|lane| run(text, lane, &mut plan, 0)).count();
    (found > 0).then(|| plan.finish())
}

/// Whether the lane is defined.
fn run(text: &str, lane: &str, plan: &mut Plan, depth: usize) -> bool {
    let defined = blocks(text, |line| {
        let mut words = names(line);
        words.next().is_some_and(|first| first.ends_with("lane")) && words.next() == Some(lane)
    });
    if defined.is_empty() || !plan.start(lane, depth) {
        return !defined.is_empty();
    }
    for (_, body) in defined.iter().filter_map(|block| block.split_once('\n')) {
        let actions = body.lines().filter_map(|line| line.trim().split(['(', ' ']).next()).filter(|name| is_name(name));
        for action in actions {
            if plan.start(&format!("run {action}"), depth) && !run(text, action, plan, depth + 1) {
                plan.run(&format!("fastlane run {action}"), Some(".."));
            }
        }
        plan.run(&script(&format!("#!ruby\n{body}")), None);
    }
    true
}
