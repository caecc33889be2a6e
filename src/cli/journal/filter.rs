//! The flags that choose verdicts.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use autogate::Decision;
use autogate_judge::HAZARDS;
use autogate_store::Entry;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A verdict is kept if it meets every flag.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    /// Only denials
    #[arg(long, conflicts_with = "decision")]
    denied: bool,
    /// Only these decisions, separated by commas
    #[arg(long, value_delimiter = ',', ignore_case = true, value_parser = decision())]
    decision: Vec<Decision>,
    /// Only this agent, such as claude or codex
    #[arg(long, visible_alias = "host", value_name = "NAME")]
    agent: Option<String>,
    /// Only sessions whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only sessions that started in this folder or below it
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    project: Option<PathBuf>,
    /// Only this tool, such as Bash or Edit
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only this hazard, such as git-destructive
    #[arg(long, value_name = "ID", value_parser = hazard)]
    hazard: Option<&'static str>,
    /// Only since then: 90m, 2h, 7d, or a UTC date such as 2026-03-01 or 2026-03-01T09:30:00
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<u64>,
    /// Only calls whose subject, reason or effects hold this text, in any letter case
    #[arg(long, visible_alias = "grep", value_name = "TEXT")]
    text: Option<String>,
}

impl Filter {
    pub fn keeps<S: Deref<Target = str>>(&self, entry: &Entry<S>) -> bool {
        let is = |wanted: &Option<String>, name: &str| wanted.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name));
        (!self.denied || entry.decision == Decision::Deny)
            && (self.decision.is_empty() || self.decision.contains(&entry.decision))
            && is(&self.agent, &entry.host)
            && is(&self.tool, &entry.tool)
            && self.session.as_ref().is_none_or(|id| entry.session.starts_with(id))
            && self.project.as_ref().is_none_or(|folder| Path::new(entry.project()).starts_with(folder))
            && self.hazard.is_none_or(|id| entry.rule.as_deref() == Some(id))
            && self.since.is_none_or(|time| entry.time >= time)
            && self.text.as_ref().is_none_or(|text| mentions(entry, text))
    }

    pub fn nothing_found(&self) -> &'static str {
        if *self == Filter::default() {
            "No verdicts yet."
        } else if *self == (Filter { denied: true, ..Filter::default() }) {
            "No denials yet."
        } else {
            "No verdicts match."
        }
    }
}

/// Whether the call's subject, reason or effects hold `text`, in any letter case.
pub fn mentions<S: Deref<Target = str>>(entry: &Entry<S>, text: &str) -> bool {
    let text = text.to_lowercase();
    [&entry.subject, &entry.reason].into_iter().chain(&entry.effects).any(|field| field.to_lowercase().contains(&text))
}

fn decision() -> impl TypedValueParser<Value = Decision> {
    PossibleValuesParser::new(Decision::ALL.map(Decision::name)).try_map(|name| {
        Decision::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name)).ok_or("no such decision")
    })
}

/// A project may have been deleted since, so its folder need not exist.
fn folder(text: &str) -> std::io::Result<PathBuf> {
    let path = Path::new(text);
    if path.is_absolute() { Ok(path.into()) } else { path.canonicalize().or_else(|_| std::path::absolute(path)) }
}

fn hazard(text: &str) -> Result<&'static str, String> {
    let ids = || HAZARDS.iter().map(|hazard| hazard.id);
    let known = || format!("the hazards are {}", ids().collect::<Vec<_>>().join(", "));
    ids().find(|id| id.eq_ignore_ascii_case(text.trim())).ok_or_else(known)
}

fn moment(text: &str) -> Result<u64, &'static str> {
    let text = text.trim();
    let ago = humantime::parse_duration(text).ok().map(|ago| SystemTime::now().checked_sub(ago).unwrap_or(UNIX_EPOCH));
    let dated =
        || ["", ":00", "T00:00:00"].iter().find_map(|end| humantime::parse_rfc3339_weak(&[text, end].concat()).ok());
    let time = ago.or_else(dated).ok_or("give an age such as 2h or 7d, or a date such as 2026-03-01")?;
    Ok(time.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()))
}
