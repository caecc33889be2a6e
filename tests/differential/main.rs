//! Runs random commands with the real bash in a throw-away tree, inside the sandbox. Each file that changes was
//! predicted to, or the call was marked unknown.
//!
//! `AUTOGATE_DIFFERENTIAL_RUNS` sets how many are run, and `AUTOGATE_DIFFERENTIAL_SEED` the first one's seed.

mod grammar;
mod prediction;
#[allow(dead_code, reason = "only the sandbox is started from here")]
#[path = "../support/mod.rs"]
mod support;
mod tree;

use std::collections::BTreeSet;
use std::{env, io};

use prediction::Prediction;
use support::{BINARY, Home};
use tree::Tree;

const SEED: &str = "AUTOGATE_DIFFERENTIAL_SEED";
const RUNS: &str = "AUTOGATE_DIFFERENTIAL_RUNS";

fn compare() -> io::Result<()> {
    let setting = |name, default| env::var(name).map_or(default, |number| number.parse::<u64>().expect("a number"));
    let (first, runs) = (setting(SEED, 0), setting(RUNS, 500));
    let folder = tempfile::tempdir()?;
    let tree = Tree::new(folder.path().canonicalize()?.join("root"))?;
    let (mut known, mut checked, mut misses) = (0, 0, 0);
    for seed in first..first + runs {
        let command = grammar::command(seed);
        tree.plant(command.replace(".git ", "").contains("git "))?;
        let Some(prediction) = Prediction::of(&command, &tree) else { continue };
        let before = tree.files()?;
        tree.bash(&command)?;
        let after = tree.files()?;
        let changed = before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path));
        let missed = changed.filter(|path| !prediction.covers(path, !before.contains_key(*path)));
        let missed: BTreeSet<_> = missed.map(|path| path.strip_prefix(&tree.project).unwrap_or(path)).collect();
        if !missed.is_empty() {
            println!("seed {seed} changed {missed:?}: {command:?}");
            misses += 1;
        }
        known += 1;
        checked += u64::from(before != after);
    }
    println!("Of {runs} commands, {known} were fully known and run, {checked} changed something, {misses} were missed");
    assert_eq!(misses, 0);
    assert!(checked >= runs / 4, "too few commands put the prediction to the test");
    Ok(())
}

/// The test starts itself again in one sandbox, which then serves every command.
#[test]
fn each_real_change_was_predicted() -> io::Result<()> {
    if autogate_sandbox::is_inside() {
        return compare();
    }
    let home = Home::new();
    if !home.can_confine() {
        // The grammar alone keeps every command inside its tree.
        return compare();
    }
    let mut confined = home.command(BINARY);
    confined.args(["sandbox", "--"]).arg(env::current_exe()?).arg("--nocapture");
    confined.envs(env::vars().filter(|(name, _)| name == SEED || name == RUNS));
    assert!(confined.status()?.success());
    Ok(())
}
