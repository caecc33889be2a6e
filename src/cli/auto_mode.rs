//! `auto-mode`: the four lists that steer auto mode.

use std::io::Write;

use anyhow::Context as _;
use autogate::Environment;
use autogate::settings::{self, Policy, Scope};
use autogate_hosts::printable;
use autogate_judge::{Session, entries};
use autogate_policy::Prose;
use serde_json::{Map, Value};

use super::places::current_folder;

const LISTS: [(Prose, &str); 4] = [
    (Prose::Environment, "environment"),
    (Prose::Allow, "allow"),
    (Prose::SoftDeny, "soft_deny"),
    (Prose::HardDeny, "hard_deny"),
];

#[derive(clap::Subcommand)]
pub enum Args {
    /// Print the built-in lists as JSON
    Defaults,
    /// Print the lists in force as JSON
    Config,
    /// Show how each of your own entries was understood
    Critique,
    /// Remove the autoMode block from your autogate settings
    Reset,
}

fn print_lists(policy: &Policy, out: &mut impl Write) -> anyhow::Result<()> {
    let mut lists = Map::new();
    for (list, name) in LISTS {
        lists.insert(name.into(), entries(policy, list).into());
    }
    Ok(writeln!(out, "{:#}", Value::Object(lists))?)
}

fn critique(policy: &Policy, out: &mut impl Write) -> anyhow::Result<()> {
    let mut session = Session::default();
    session.read_prose(policy);
    for account in session.prose().accounts() {
        let mark = if account.is_understood { "understood" } else { "unclear" };
        writeln!(out, "{}\n  {mark}: {}", printable(&account.entry), printable(&account.meaning))?;
    }
    let replaced: Vec<&str> =
        LISTS.into_iter().filter(|(list, _)| policy.prose(*list).defaults_at.is_none()).map(|(_, name)| name).collect();
    for name in &replaced {
        writeln!(out, "autoMode.{name} has no \"$defaults\", so its built-in entries are off.")?;
    }
    if replaced.is_empty() && session.prose().accounts().is_empty() {
        writeln!(out, "You have no autoMode entries of your own.")?;
    }
    Ok(())
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let project = current_folder()?;
    let policy = || settings::load(environment, &project, None);
    match args {
        Args::Defaults => print_lists(&Policy::default(), out),
        Args::Config => print_lists(&policy()?, out),
        Args::Critique => critique(&policy()?, out),
        Args::Reset => {
            let file =
                settings::own_file(environment, &project, Scope::User).context("there is no user settings file")?;
            if file.exists() {
                settings::edit(&file, "autoMode", |_| Value::Null)?;
            }
            writeln!(out, "{} has no autoMode block now.", file.display())?;
            if LISTS.iter().any(|(list, _)| policy().is_ok_and(|policy| !policy.prose(*list).custom.is_empty())) {
                writeln!(out, "Other files still have entries; `autogate config show` names them.")?;
            }
            Ok(())
        }
    }
}
