//! One line of the journal.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::ops::{Deref, Not};
use std::time::{SystemTime, UNIX_EPOCH};

use autogate_protocol::{Call, Certainty, Context, Decision, Mode, ReviewCost, Step, Verdict};
use autogate_secrets::redact;
use serde::{Deserialize, Serialize};

use crate::fingerprint;

pub(crate) const VERSION: u32 = 1;
/// A call's further effects are only counted.
pub const MAX_EFFECTS: usize = 8;
const MAX_EFFECT_BYTES: usize = 200;
const MAX_TEXT_BYTES: usize = 2000;
/// Redaction reads this far past the cut, so that a secret lying across it is still recognised.
const REDACTION_MARGIN: usize = 4000;
/// Without the letters that are easily misread.
const ID_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 8;

/// One verdict. Its texts are owned, or [`Text`] while a large journal is streamed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "S: Deserialize<'de>"))]
pub struct Entry<S = String> {
    pub version: u32,
    pub id: S,
    /// Seconds since the Unix epoch.
    pub time: u64,
    pub host: S,
    pub session: S,
    pub subagent: Option<S>,
    pub cwd: S,
    /// The folder that the session started in, if that is not `cwd`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<S>,
    pub tool: S,
    /// The command, path or address.
    pub subject: S,
    /// Stands for the exact call. Only a stopped call has one.
    pub fingerprint: Option<S>,
    pub mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_mode: Option<Mode>,
    pub decision: Decision,
    /// The gate only observed: the decision was left to the host.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub observed: bool,
    /// A hard hazard, which no approval lets through.
    #[serde(default, rename = "final", skip_serializing_if = "Not::not")]
    pub is_final: bool,
    pub certainty: Option<Certainty>,
    pub decided_by: Step,
    pub rule: Option<S>,
    pub reason: S,
    /// What the call would do, in words.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<S>,
    pub snapshot: Option<S>,
    /// How long judging took.
    pub micros: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewCost>,
}

/// A text that is borrowed from its line wherever it has no escapes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Entry {
    /// An entry with a fresh id and the present time.
    pub fn new(context: &Context, call: &Call, verdict: &Verdict, mode: Option<Mode>, micros: u64) -> Self {
        Entry {
            version: VERSION,
            id: fresh_id(),
            time: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()),
            host: context.host.clone(),
            session: context.session.clone(),
            subagent: context.subagent.clone(),
            cwd: context.cwd.to_string_lossy().into_owned(),
            project: (context.project != context.cwd).then(|| context.project.to_string_lossy().into_owned()),
            tool: call.tool.clone(),
            subject: call.subject().into_owned(),
            fingerprint: (verdict.decision >= Decision::Ask).then(|| fingerprint(&context.cwd, call)),
            mode,
            host_mode: context.host_mode,
            decision: verdict.decision,
            observed: false,
            is_final: verdict.is_final,
            certainty: verdict.certainty,
            decided_by: verdict.decided_by,
            rule: verdict.rule.clone(),
            reason: verdict.reason.clone(),
            effects: verdict.effects.clone(),
            snapshot: verdict.snapshot.clone(),
            micros,
            review: verdict.review,
        }
    }

    /// Redacts and shortens every text that an agent may have written.
    pub fn make_storable(&mut self) {
        let texts = [&mut self.cwd, &mut self.tool, &mut self.subject, &mut self.reason];
        texts.into_iter().chain(&mut self.project).chain(&mut self.rule).for_each(make_storable);
        let is_cut = self.effects.drain(MAX_EFFECTS.min(self.effects.len())..).count() > 0;
        self.effects.iter_mut().for_each(|effect| redact_and_cut(effect, MAX_EFFECT_BYTES));
        self.effects.extend(is_cut.then(|| "…".into()));
    }
}

impl<S: Deref<Target = str>> Entry<S> {
    /// The folder that the session started in.
    pub fn project(&self) -> &str {
        self.project.as_ref().unwrap_or(&self.cwd)
    }

    /// Whether `approve` can let a retry through.
    pub fn is_approvable(&self) -> bool {
        let verdict = Verdict { is_final: self.is_final, ..Verdict::new(self.decision, self.decided_by, "") };
        verdict.is_approvable() && self.fingerprint.is_some() && !self.observed
    }

    pub fn owned(&self) -> Entry {
        let own = |text: &S| String::from(&**text);
        Entry {
            version: self.version,
            id: own(&self.id),
            time: self.time,
            host: own(&self.host),
            session: own(&self.session),
            subagent: self.subagent.as_ref().map(own),
            cwd: own(&self.cwd),
            project: self.project.as_ref().map(own),
            tool: own(&self.tool),
            subject: own(&self.subject),
            fingerprint: self.fingerprint.as_ref().map(own),
            mode: self.mode,
            host_mode: self.host_mode,
            decision: self.decision,
            observed: self.observed,
            is_final: self.is_final,
            certainty: self.certainty,
            decided_by: self.decided_by,
            rule: self.rule.as_ref().map(own),
            reason: own(&self.reason),
            effects: self.effects.iter().map(own).collect(),
            snapshot: self.snapshot.as_ref().map(own),
            micros: self.micros,
            review: self.review,
        }
    }
}

/// A random id that is short enough to type.
pub fn fresh_id() -> String {
    let random = RandomState::new().hash_one(());
    (0..ID_LENGTH).map(|place| char::from(ID_ALPHABET[(random >> (5 * place)) as usize % 32])).collect()
}

/// Redacts and shortens a text.
pub fn make_storable(text: &mut String) {
    redact_and_cut(text, MAX_TEXT_BYTES);
}

fn redact_and_cut(text: &mut String, max_bytes: usize) {
    let read = text.floor_char_boundary(max_bytes + REDACTION_MARGIN);
    let redacted = redact(&text[..read]);
    let kept = redacted.floor_char_boundary(max_bytes);
    let ellipsis = if read < text.len() || kept < redacted.len() { "…" } else { "" };
    *text = [&redacted[..kept], ellipsis].concat();
}
