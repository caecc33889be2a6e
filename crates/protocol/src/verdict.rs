//! What the gate tells a host.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Ordered from loosest to strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Allow,
    /// The host's own rules decide.
    Defer,
    Ask,
    Deny,
}

impl Decision {
    pub const ALL: [Decision; 4] = [Decision::Allow, Decision::Defer, Decision::Ask, Decision::Deny];

    pub fn name(self) -> &'static str {
        match self {
            Decision::Allow => "allow",
            Decision::Defer => "defer",
            Decision::Ask => "ask",
            Decision::Deny => "deny",
        }
    }
}

/// How far an allow can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    /// Every effect is known, or the user asked.
    Proved,
    /// Nothing dangerous showed, but some effects are unknown.
    Guessed,
}

/// The step of the order of decision that settled a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    /// Bad settings, a bad payload, a panic or the deadline.
    Failure,
    DenyRule,
    SelfProtection,
    CriticalRemoval,
    Boundary,
    AskRule,
    ProtectedPath,
    AllowRule,
    Hazard,
    /// A hazard that the user asked for or approved.
    Consent,
    /// Too many denials, so the human is asked.
    Fallback,
    Mode,
    Knowledge,
    Model,
    Reviewer,
}

/// What consulting the reviewer took. No requests were made if its answer, or its outage, was remembered.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewCost {
    /// Requests to the model, retries included.
    pub requests: u32,
    /// All tokens read, cached or not.
    pub input_tokens: u64,
    /// Those of them that came from the provider's cache.
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub millis: u64,
    /// It gave no verdict.
    pub failed: bool,
}

/// The gate's judgement of one call.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Verdict {
    /// Short and unique; `approve` takes it. Empty until the verdict is journalled.
    pub id: String,
    pub decision: Decision,
    /// Set when the gate found nothing to stop.
    pub certainty: Option<Certainty>,
    pub decided_by: Step,
    /// The hazard's id or the rule's text.
    pub rule: Option<String>,
    /// What the call would hit, in one sentence.
    pub reason: String,
    /// How to go on without the danger.
    pub safer_route: Option<String>,
    /// An allow rule that would lift this stop.
    pub lifted_by: Option<String>,
    /// A hard hazard, which not even `approve` lets through.
    pub is_final: bool,
    /// The bytes of the command that decided.
    pub span: Option<Range<usize>>,
    /// The id of the snapshot that holds what the call destroys.
    pub snapshot: Option<String>,
    /// The call's effects in words. Filled only by a gate that explains.
    pub effects: Vec<String>,
    /// The input that the call must run with instead of its own, if it runs at all.
    pub rewritten: Option<Box<Map<String, Value>>>,
    /// Set when the call went to the reviewer.
    pub review: Option<ReviewCost>,
}

impl Verdict {
    pub fn new(decision: Decision, decided_by: Step, reason: impl Into<String>) -> Self {
        Verdict {
            id: String::new(),
            decision,
            certainty: None,
            decided_by,
            rule: None,
            reason: reason.into(),
            safer_route: None,
            lifted_by: None,
            is_final: false,
            span: None,
            snapshot: None,
            effects: Vec::new(),
            rewritten: None,
            review: None,
        }
    }

    /// Whether `approve` can let the call through.
    pub fn is_approvable(&self) -> bool {
        self.decision >= Decision::Ask
            && !self.is_final
            && !matches!(self.decided_by, Step::Failure | Step::DenyRule | Step::SelfProtection | Step::CriticalRemoval)
    }

    /// The command that a shell call must run instead of its own.
    pub fn rewritten_command(&self) -> Option<&str> {
        self.rewritten.as_ref()?.get("command")?.as_str()
    }

    /// Our own failure: never an allow.
    pub fn failure(cause: impl std::fmt::Display, attended: bool) -> Self {
        let decision = if attended { Decision::Ask } else { Decision::Deny };
        Verdict::new(decision, Step::Failure, format!("autogate could not judge this call: {cause}"))
    }
}

/// The gate's reply to one event.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub enum Answer {
    Nothing,
    Verdict(Verdict),
    /// Text for the agent's context, the user's screen, or both.
    Note {
        for_agent: Option<String>,
        for_user: Option<String>,
    },
}
