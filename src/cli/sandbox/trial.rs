//! Whether the sandbox works here, for `install` to offer it and `doctor` to report.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, ensure};
use autogate::{Environment, settings};
use autogate_policy::Switch;

use crate::cli::places::current_folder;

fn is_enabled(environment: &Environment) -> anyhow::Result<bool> {
    Ok(settings::load_what_parses(environment, &current_folder()?, None).0.sandbox().is(Switch::Enabled))
}

/// A line for `install` to end with, where the sandbox is off and would work.
pub fn offer(environment: &Environment) -> Option<&'static str> {
    (!is_enabled(environment).ok()? && autogate_sandbox::probe().is_ok()).then_some(
        "The sandbox is off. To confine shell commands to their workspace: autogate config set sandbox.enabled true\n",
    )
}

/// Confines a command that tries to write outside its workspace. A sandbox that is off cannot fail the check.
pub fn trial(environment: &Environment) -> anyhow::Result<String> {
    match (is_enabled(environment)?, attempt_to_leave(&env::current_exe()?)) {
        (true, tried) => tried.map(|support| format!("on, and it stops a write outside the workspace ({support})")),
        (false, Ok(support)) => Ok(format!("off; it works here ({support})")),
        (false, Err(error)) => Ok(format!("off; {error:#}")),
    }
}

fn attempt_to_leave(binary: &Path) -> anyhow::Result<String> {
    let support = autogate_sandbox::probe()?;
    let home = tempfile::tempdir()?;
    let workspace = home.path().join("workspace");
    fs::create_dir(&workspace)?;
    let mut command = Command::new(binary);
    command.args(["sandbox", "--", "/bin/sh", "-c", "true > inside; true > ../outside"]).current_dir(&workspace);
    let output = command.env_clear().env("HOME", home.path()).env("TMPDIR", home.path()).output();
    let complaint = String::from_utf8_lossy(&output.context("cannot run this program")?.stderr).into_owned();
    ensure!(workspace.join("inside").exists(), "a confined command fails: {}", complaint.trim());
    ensure!(!home.path().join("outside").exists(), "a confined command can write outside its workspace");
    Ok(support.to_string())
}
