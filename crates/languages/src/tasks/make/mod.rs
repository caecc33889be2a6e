//! Recipes in a Makefile. Every prerequisite is taken to be out of date.

mod parse;
mod variables;

use super::Recipe;
use super::plan::{Plan, assignment, stem};
use parse::{Makefile, Rule};

/// A condition that depends on the environment is taken both ways, and the commands of both readings are given.
pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    let file = Makefile::parse(text, words, true);
    let other = file.guessed.then(|| Makefile::parse(text, words, false));
    [Some(file), other].into_iter().flatten().filter_map(|file| goals(file, words)).reduce(|mut all, other| {
        let known: std::collections::HashSet<String> = all.commands.iter().cloned().collect();
        all.commands.extend(other.commands.into_iter().filter(|command| !known.contains(command)));
        all.incomplete |= other.incomplete;
        all
    })
}

fn goals(mut file: Makefile, words: &[&str]) -> Option<Recipe> {
    let mut goals: Vec<String> =
        words.iter().filter(|word| assignment(word).is_none()).map(|word| word.to_string()).collect();
    if goals.is_empty() {
        let first =
            file.rules.iter().flat_map(|rule| &rule.targets).find(|name| !name.starts_with('.') && !name.contains('%'));
        goals.push(file.variables.defined(".DEFAULT_GOAL").or(first.cloned())?.trim().into());
    }
    file.variables.set("MAKECMDGOALS", &goals.join(" "));
    let mut plan = Plan::default();
    let found = goals.iter().filter(|goal| build(&file.rules, &mut file.variables, goal, &mut plan, 0)).count();
    plan.variables = file.variables.environment();
    plan.incomplete |= file.variables.exhausted();
    (found > 0).then(|| plan.finish())
}

/// Whether a rule makes the target.
fn build(rules: &[Rule], variables: &mut variables::Variables, target: &str, plan: &mut Plan, depth: usize) -> bool {
    let mut chosen: Vec<(&Rule, &str)> =
        rules.iter().filter(|rule| rule.targets.iter().any(|name| name == target)).map(|rule| (rule, "")).collect();
    if chosen.iter().all(|(rule, _)| rule.lines.is_empty()) {
        // A rule that matches anything is for goals; it would otherwise claim every source file.
        let matches = |name: &String| stem(name, '%', target).filter(|_| depth == 0 || name != "%");
        let patterns = rules.iter().filter(|rule| !rule.lines.is_empty());
        let patterns = patterns.filter_map(|rule| Some((rule, rule.targets.iter().find_map(matches)?)));
        chosen.extend(patterns.min_by_key(|(_, stem)| stem.len()));
    }
    if chosen.is_empty() || !plan.start(target, depth) {
        return !chosen.is_empty();
    }
    let own: Vec<&String> = chosen.iter().filter_map(|(rule, _)| rule.assignment.as_ref()).collect();
    let outer = (!own.is_empty()).then(|| variables.values.clone());
    own.into_iter().for_each(|line| variables.assign(line));
    let needs = chosen.iter().flat_map(|(rule, stem)| rule.prerequisites.iter().map(|name| name.replace('%', stem)));
    let needs: Vec<String> = needs.collect();
    for need in &needs {
        build(rules, variables, need, plan, depth + 1);
    }
    for (rule, stem) in chosen {
        let (all, first) = (needs.join(" "), needs.first().map_or("", String::as_str));
        let (dir, name) = target.rsplit_once('/').unwrap_or((".", target));
        for (mark, value) in
            [("@", target), ("@D", dir), ("@F", name), ("*", stem), ("<", first), ("^", &all), ("?", &all)]
        {
            variables.set(mark, value);
        }
        let text = rule.lines.iter().map(|line| variables.expand(line)).collect::<Vec<_>>().join("\n");
        let lines = text.lines().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
        let lines: Vec<&str> = lines.filter(|line| !line.starts_with('#')).collect();
        if rules.iter().any(|rule| rule.targets == [".ONESHELL"]) {
            plan.run(&lines.join("\n"), None);
        } else {
            lines.iter().for_each(|line| plan.run(line, None));
        }
    }
    if let Some(outer) = outer {
        variables.values = outer;
    }
    true
}
