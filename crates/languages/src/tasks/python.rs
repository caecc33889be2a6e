//! The tasks of Invoke and Fabric and the sessions of Nox, which are Python functions.

use super::Recipe;
use super::plan::{Plan, blocks, script};

pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    let is_shared =
        |line: &&str| line.starts_with("import ") || line.starts_with("from ") || line.starts_with(char::is_uppercase);
    let shared = text.lines().filter(is_shared).collect::<Vec<_>>().join("\n");
    let mut plan = Plan::default();
    for name in words.iter().map(|word| word.replace('-', "_")) {
        let Some(function) = blocks(text, |line| line.starts_with(&format!("def {name}("))).pop() else { continue };
        plan.run(&script(&format!("#!python3\n{shared}\n{function}\n{name}()")), None);
        crate::scanned::commands_by(&function, &[".run(", ".sudo(", ".local("])
            .iter()
            .for_each(|(_, command)| plan.run(command, None));
    }
    Some(plan.finish())
}
