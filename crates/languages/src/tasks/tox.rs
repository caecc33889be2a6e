//! The commands of tox's environments.

use super::Recipe;
use super::plan::{Plan, UNKNOWN, blocks};

pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    let commands = |section: &str| {
        let body = text.split_once(&format!("[{section}]"))?.1.split("\n[").next()?;
        Some(blocks(body, |line| line.starts_with("commands"))).filter(|settings| !settings.is_empty())
    };
    let mut plan = Plan::default();
    for environment in words.iter().flat_map(|word| word.split(',')).chain(words.is_empty().then_some("")) {
        let settings = commands(&format!("testenv:{environment}")).or_else(|| commands("testenv"));
        let values =
            settings.iter().flatten().filter_map(|setting| Some(setting.split_once('=')?.1.replace("\\\n", " ")));
        for value in values {
            value.lines().for_each(|line| plan.run(&substituted(line.trim().trim_start_matches("- ")), None));
        }
    }
    Some(plan.finish())
}

fn substituted(line: &str) -> String {
    let mut parts = line.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |line, part| {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        let value = match name.split_once(':').unwrap_or((name, "")) {
            ("posargs", default) => default,
            ("toxinidir" | "tox_root", _) => ".",
            ("envpython" | "env_python", _) => "python",
            _ => UNKNOWN,
        };
        line + value + rest
    })
}
