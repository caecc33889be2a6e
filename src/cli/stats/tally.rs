//! Counting verdicts: in all, and by hour, project, agent and hazard.

use std::collections::BTreeMap;
use std::io;
use std::ops::{AddAssign, Deref};

use autogate::{Decision, Mode, Step};
use autogate_judge::HAZARDS;
use autogate_store::{Entry, Reader, Text};
use serde::Serialize;

pub const HOUR: u64 = 60 * 60;
pub const DAY: u64 = 24 * HOUR;

/// How many calls got each decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub allow: u64,
    pub defer: u64,
    pub ask: u64,
    pub deny: u64,
    /// Allowed calls that manual mode would have prompted for.
    pub prompts_saved: u64,
    /// Calls whose decision was only logged, and left to the host.
    pub observed: u64,
}

impl Counts {
    /// The counts of a single verdict.
    pub fn of<S: Deref<Target = str>>(entry: &Entry<S>) -> Self {
        let is = |decision| u64::from(entry.decision == decision);
        Counts {
            allow: is(Decision::Allow),
            defer: is(Decision::Defer),
            ask: is(Decision::Ask),
            deny: is(Decision::Deny),
            prompts_saved: saves_a_prompt(entry).into(),
            observed: entry.observed.into(),
        }
    }

    pub fn total(&self) -> u64 {
        self.allow + self.defer + self.ask + self.deny
    }

    pub fn get(&self, decision: Decision) -> u64 {
        match decision {
            Decision::Allow => self.allow,
            Decision::Defer => self.defer,
            Decision::Ask => self.ask,
            Decision::Deny => self.deny,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.allow += other.allow;
        self.defer += other.defer;
        self.ask += other.ask;
        self.deny += other.deny;
        self.prompts_saved += other.prompts_saved;
        self.observed += other.observed;
    }
}

/// Any number of verdicts, counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub all: Counts,
    /// By the hour's first second, since the Unix epoch.
    pub by_hour: BTreeMap<u64, Counts>,
    pub by_project: BTreeMap<String, Counts>,
    pub by_agent: BTreeMap<String, Counts>,
    /// By the hazard's id. An allow here is one that the user's words or rules lifted.
    pub by_hazard: BTreeMap<String, Counts>,
}

impl Tally {
    /// Counts the entries of a journal that `keep` accepts, on every core.
    pub fn of_journal(journal: &Reader, keep: impl Fn(&Entry<Text>) -> bool + Sync) -> io::Result<Self> {
        let shares = journal.fold(|tally: &mut Tally, entry| {
            if keep(entry) {
                tally.add(entry);
            }
        })?;
        Ok(shares.into_iter().reduce(Tally::merged).unwrap_or_default())
    }

    pub fn add<S: Deref<Target = str>>(&mut self, entry: &Entry<S>) {
        let counts = Counts::of(entry);
        self.all += counts;
        *self.by_hour.entry(entry.time - entry.time % HOUR).or_default() += counts;
        add_under(&mut self.by_project, entry.project(), counts);
        add_under(&mut self.by_agent, &entry.host, counts);
        if let Some(hazard) = hazard_of(entry) {
            add_under(&mut self.by_hazard, hazard, counts);
        }
    }

    /// The counts by the first second of each period, which is a whole number of hours, such as a [`DAY`] in UTC.
    pub fn by_period(&self, seconds: u64) -> BTreeMap<u64, Counts> {
        let mut periods = BTreeMap::new();
        merge(&mut periods, self.by_hour.iter().map(|(hour, counts)| (hour - hour % seconds, *counts)));
        periods
    }

    fn merged(mut self, other: Tally) -> Tally {
        self.all += other.all;
        merge(&mut self.by_hour, other.by_hour);
        merge(&mut self.by_project, other.by_project);
        merge(&mut self.by_agent, other.by_agent);
        merge(&mut self.by_hazard, other.by_hazard);
        self
    }
}

/// The groups of one of a [`Tally`]'s maps, largest first.
pub fn ranked(groups: &BTreeMap<String, Counts>) -> Vec<(&str, Counts)> {
    let mut ranked: Vec<_> = groups.iter().map(|(name, counts)| (name.as_str(), *counts)).collect();
    ranked.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.total()));
    ranked
}

/// The id of the hazard that a verdict is about.
pub fn hazard_of<S: Deref<Target = str>>(entry: &Entry<S>) -> Option<&'static str> {
    let rule = entry.rule.as_deref()?;
    HAZARDS.iter().map(|hazard| hazard.id).find(|id| *id == rule)
}

/// Manual mode lets reads, subagents and allow rules through by itself. What the user asked for or approved is left
/// out too, as it took their attention anyway.
fn saves_a_prompt<S: Deref<Target = str>>(entry: &Entry<S>) -> bool {
    let needs_prompt = match entry.decided_by {
        Step::Knowledge | Step::Model | Step::Reviewer => !matches!(&*entry.tool, "Agent" | "Task"),
        Step::Mode => entry.mode != Some(Mode::BypassPermissions) && !entry.reason.starts_with("it only reads"),
        _ => false,
    };
    entry.decision == Decision::Allow && needs_prompt
}

fn add_under(groups: &mut BTreeMap<String, Counts>, name: &str, counts: Counts) {
    match groups.get_mut(name) {
        Some(group) => *group += counts,
        None => drop(groups.insert(name.into(), counts)),
    }
}

fn merge<K: Ord>(groups: &mut BTreeMap<K, Counts>, more: impl IntoIterator<Item = (K, Counts)>) {
    more.into_iter().for_each(|(key, counts)| *groups.entry(key).or_default() += counts);
}
