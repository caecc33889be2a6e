//! `autogate config`: shows and changes settings, as far as broken files let it.

use std::io::Write;

use anyhow::{Context, bail};
use autogate::Environment;
use autogate::settings::{self, Policy, Scope, SettingsError};
use autogate_hosts::printable;
use autogate_policy::{Document, KEYS, Key, Origin, Places, Setting, Shape};
use serde_json::{Value, json};

use super::places::current_folder;
use super::{lists, warn};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Print a key's value in force; a list's entries one a line
    Get { key: String },
    /// Change a key in autogate's own settings
    Set {
        key: String,
        /// For a list, text adds one entry and a JSON array replaces it. `null` removes the key
        value: String,
        #[arg(long, value_enum, default_value = "user")]
        scope: WritableScope,
    },
    /// Print every value in force with its file, and any warnings
    Show,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum WritableScope {
    User,
    Project,
    Local,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    match args {
        Args::Get { key } => {
            let key = find_key(key)?;
            with_policy(environment, |policy| {
                Ok((key.read)(policy).iter().try_for_each(|setting| writeln!(out, "{}", plain(&setting.value)))?)
            })
        }
        Args::Set { key, value, scope } => set(key, value, *scope, environment, out),
        Args::Show => with_policy(environment, |policy| show(policy, out)),
    }
}

/// Reports on the current folder's policy, then fails if a file had to be left out of it.
pub fn with_policy(
    environment: &Environment,
    report: impl FnOnce(&Policy) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (policy, errors) = settings::load_what_parses(environment, &current_folder()?, None);
    report(&policy)?;
    fail_on(&errors)
}

pub fn fail_on(errors: &[SettingsError]) -> anyhow::Result<()> {
    errors.iter().for_each(|error| warn(&error.to_string()));
    if !errors.is_empty() {
        bail!("broken settings were left out here; the gate cannot judge calls until they are mended");
    }
    Ok(())
}

fn show(policy: &Policy, out: &mut impl Write) -> anyhow::Result<()> {
    for key in KEYS {
        let settings = (key.read)(policy);
        if !settings.is_empty() {
            writeln!(out, "{}", key.name)?;
        }
        for setting in settings {
            writeln!(out, "  {}  ({})", plain(&setting.value), source(&setting))?;
        }
    }
    if !policy.withheld().is_empty() {
        writeln!(out, "\nWaiting for `autogate trust`:")?;
    }
    for entry in policy.withheld() {
        writeln!(out, "  {}", printable(&format!("{}: {}  ({})", entry.key, entry.value, entry.origin)))?;
    }
    if !policy.warnings().is_empty() {
        writeln!(out, "\nWarnings:")?;
    }
    for warning in policy.warnings() {
        writeln!(out, "  {}", printable(&warning.to_string()))?;
    }
    Ok(())
}

pub fn set(
    key: &str,
    text: &str,
    scope: WritableScope,
    environment: &Environment,
    out: &mut impl Write,
) -> anyhow::Result<()> {
    let key = find_key(key)?;
    let scope = match scope {
        WritableScope::User => Scope::User,
        WritableScope::Project => Scope::Project,
        WritableScope::Local => Scope::Local,
    };
    let path = settings::own_file(environment, &current_folder()?, scope).context("that scope has no file to write")?;
    let origin = Origin { scope, path };
    let (value, adds) = interpret(key, text)?;
    let meant = validate(key, &value, &origin)?;

    if adds { lists::add(&origin.path, key.name, [text]) } else { settings::edit(&origin.path, key.name, |_| value) }?;
    let verb = if adds { "Added to" } else { "Set" };
    writeln!(out, "{}", printable(&format!("{verb} {} in {}: {text}", key.name, origin.path.display())))?;

    with_policy(environment, |policy| {
        if policy.withheld().iter().any(|entry| entry.key == key.name && *entry.origin == origin) {
            warn("it loosens the settings, so it waits for `autogate trust`");
        } else if let (Some(meant), [actual]) = (meant, &(key.read)(policy)[..])
            && actual.value != meant
        {
            warn(&format!("the value in force here is {}; see `autogate config show`", plain(&actual.value)));
        }
        Ok(())
    })
}

/// The JSON that `text` stands for, and whether it is to be added to a list.
fn interpret(key: &Key, text: &str) -> anyhow::Result<(Value, bool)> {
    Ok(match (key.shape, serde_json::from_str(text)) {
        (_, Ok(value @ (Value::Null | Value::Array(_)))) | (Shape::Literal | Shape::Text, Ok(value)) => (value, false),
        (Shape::List, Err(error)) if text.trim_start().starts_with('[') => bail!("{text} is not a JSON array: {error}"),
        (Shape::List, _) => (json!([text]), true),
        (_, Err(_)) => (text.into(), false),
    })
}

/// Tries the value in a file of its own, so that other broken entries do not stand in the way of mending this one.
/// Gives a scalar's value as the gate reads it.
fn validate(key: &Key, value: &Value, origin: &Origin) -> anyhow::Result<Option<Value>> {
    let file = key.name.rsplit('.').fold(value.clone(), |inner, name| json!({ name: inner }));
    let document = Document::parse(origin.clone(), &file.to_string())
        .map_err(|error| anyhow::anyhow!("cannot set {}: {}", key.name, error.cause))?;
    if value.is_null() {
        return Ok(None);
    }
    let alone = Policy::new(vec![document], Places::default(), |_, _, _| true);
    if let Some(warning) = alone.warnings().first() {
        bail!("cannot set {}: {}", key.name, warning.message);
    }
    Ok((key.read)(&alone).pop().filter(|_| key.shape != Shape::List).map(|setting| setting.value))
}

fn find_key(name: &str) -> anyhow::Result<&'static Key> {
    KEYS.iter().find(|key| key.name.eq_ignore_ascii_case(name.trim())).with_context(|| {
        let names: Vec<_> = KEYS.iter().map(|key| key.name).collect();
        format!("unknown key {name:?}; the keys are {}", names.join(", "))
    })
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), printable)
}

fn source(setting: &Setting) -> String {
    setting.origin.map_or_else(|| "built in".into(), |origin| printable(&origin.to_string()))
}
