//! The calls that were stopped, by project, and what the user made of each.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{AddAssign, Deref};
use std::path::PathBuf;

use autogate::{Call, Decision, Mode, Step};
use autogate_store::Entry;
use serde::Serialize;

/// Each is judged again several times, so older ones are left out.
pub const MAX_STOPS: usize = 50_000;
/// How the reason ends when `autogate approve` let a retry through.
const APPROVED_RETRY: &str = "the user approved it";

/// How many stops back the one that such a retry answers is looked for.
const RETRY_REACH: usize = 200;

/// How often the user let a call run, turned it down, or gave no answer that is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Answers {
    pub approved: usize,
    pub refused: usize,
    pub unanswered: usize,
}

impl Answers {
    fn of(approved: Option<bool>) -> Self {
        let is = |answer| usize::from(approved == answer);
        Answers { approved: is(Some(true)), refused: is(Some(false)), unanswered: is(None) }
    }

    pub fn total(self) -> usize {
        self.approved + self.refused + self.unanswered
    }
}

impl AddAssign for Answers {
    fn add_assign(&mut self, other: Self) {
        self.approved += other.approved;
        self.refused += other.refused;
        self.unanswered += other.unanswered;
    }
}

/// A call that was stopped, as far as the journal keeps it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stop {
    pub tool: String,
    pub subject: String,
    pub cwd: PathBuf,
    /// The name of the mode, if it is not left to the settings.
    mode: Option<&'static str>,
    /// It showed a hazard, as opposed to only lacking a rule.
    pub is_hazard: bool,
}

impl Stop {
    pub fn mode(&self) -> Option<Mode> {
        self.mode?.parse().ok()
    }

    /// Only a call's subject is kept, so a change to a file becomes one that changes nothing.
    pub fn call(&self) -> Call {
        let (tool, field) = match self.tool.as_str() {
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => ("Edit", "file_path"),
            tool @ ("Read" | "NotebookRead") => (tool, "file_path"),
            tool @ "WebFetch" => (tool, "url"),
            tool @ ("Bash" | "PowerShell" | "Monitor") => (tool, "command"),
            tool => (tool, "query"),
        };
        Call {
            id: None,
            tool: tool.into(),
            input: [(field.into(), self.subject.as_str().into())].into_iter().collect(),
        }
    }
}

pub type Stops = BTreeMap<Stop, Answers>;

#[derive(Default)]
pub struct History {
    pub calls: usize,
    /// All of them, with those that were left out.
    pub stops: Answers,
    latest: VecDeque<(PathBuf, Stop, Answers)>,
}

impl History {
    pub fn add<S: Deref<Target = str>>(&mut self, entry: &Entry<S>, approved: Option<bool>) {
        self.calls += 1;
        let is_retry = entry.decided_by == Step::Consent && entry.reason.ends_with(APPROVED_RETRY);
        let is_hazard = match entry.decided_by {
            // Only a hazard names a rule here.
            _ if is_retry => entry.rule.is_some(),
            _ if entry.decision < Decision::Ask => return,
            Step::Mode => false,
            Step::Hazard | Step::Model | Step::Fallback => true,
            _ => return,
        };
        let answers = Answers::of(if is_retry { Some(true) } else { approved });
        let (tool, subject, cwd) = (entry.tool.to_string(), entry.subject.to_string(), PathBuf::from(&*entry.cwd));
        let stop = Stop { tool, subject, cwd, mode: entry.mode.map(Mode::name), is_hazard };
        let mut recent = self.latest.iter_mut().rev().take(if is_retry { RETRY_REACH } else { 0 });
        if let Some((.., known)) = recent.find(|(_, earlier, known)| *earlier == stop && known.unanswered > 0) {
            *known = answers;
            self.stops.unanswered -= 1;
            self.stops.approved += 1;
            return;
        }
        self.stops += answers;
        if self.latest.len() == MAX_STOPS {
            self.latest.pop_front();
        }
        self.latest.push_back((entry.project().into(), stop, answers));
    }

    pub fn by_project(&self) -> BTreeMap<PathBuf, Stops> {
        let mut projects = BTreeMap::<_, Stops>::new();
        for (project, stop, answers) in self.latest.iter().cloned() {
            *projects.entry(project).or_default().entry(stop).or_default() += answers;
        }
        projects
    }
}
