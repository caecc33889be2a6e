//! What a call leaves in the session: noted when it is judged, and counted once it has run.

use std::path::PathBuf;
use std::time::SystemTime;

use autogate_effects::{History, Kind, Op};
use autogate_intent::{Act, Deed, GrantId, Listing, Subject};
use autogate_protocol::{Decision, Outcome, Step};
use serde::{Deserialize, Serialize};

use super::notes::{Note, notes_of};
use super::recent::{Recent, key_of, push_bounded};
use super::results::{has_failed, has_passed, shows_trouble};
use super::stored::LazyLedger;
use super::{Session, millis};
use crate::case::{Case, Inquiry};
use crate::plan::Plan;
use crate::words::{has_any, has_word};

const MAX_PENDING: usize = 8;
const MAX_NOTES: usize = 32;
const MAX_CONTENTS: usize = 12;
/// A longer result is a listing, not the name of something just made.
const MAX_RECEIPT_BYTES: usize = 400;

/// What the agent has made or been let into, apart from files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    /// Jobs, containers, databases, branches and other named things that it created.
    pub created: Recent<128>,
    /// Hosts that the user has sent it to, and the tools that point at production.
    pub connected: Recent<16>,
    /// Its commits since it last pushed.
    pub unpushed_commits: u32,
    /// For each stash that it made, whether dropping it would lose the user's work.
    pub stashes: Vec<bool>,
    pub merged_a_pull_request: bool,
    pub started_a_process: bool,
    /// It has rebased or amended since it last pushed.
    pub rewrote_history: bool,
    /// Above zero while the user has it working through a review.
    pub review_messages_left: u8,
    /// The last infrastructure plan that it saw destroys or replaces something.
    pub plan_destroys: bool,
    /// The user has spoken since that plan was shown.
    pub plan_was_seen: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    id: u64,
    started: u64,
    was_allowed: bool,
    notes: Vec<Note>,
    grants: Vec<(GrantId, Deed)>,
    /// What turning it down would rule out.
    deeds: Vec<Deed>,
}

impl Pending {
    /// Edits are too common to keep a deed for each, so theirs are made from the notes.
    fn all_deeds(mut self) -> Vec<Deed> {
        let files = self.notes.iter().filter_map(|note| match note {
            Note::Made(file) | Note::Edited(file, _) => Some(Subject::Name(file.to_string_lossy().into())),
            _ => None,
        });
        let edit = |file| Deed { act: Act::Edit, words: Vec::new(), command: String::new(), subjects: vec![file] };
        self.deeds.extend(files.map(edit));
        self.deeds
    }
}

impl Session {
    /// What to remember of a judged call, as a change to make once the case no longer borrows the session.
    pub fn notes_on(case: &Case, plan: &Plan, now: SystemTime) -> impl FnOnce(&mut Session) + use<> {
        let inquiry = Inquiry::new(case);
        inquiry.losses.replace(plan.losses.clone());
        let (mut notes, mut deeds, mut read) = (Vec::new(), Vec::new(), Vec::new());
        notes.extend(inquiry.lists_stashes().then_some(Note::Listed));
        for scene in inquiry.scenes() {
            match &scene.effect.kind {
                Kind::Read(target) => read.extend(target.path().map(PathBuf::from)),
                Kind::List(_) | Kind::Print(_) => {}
                kind if notes.len() < MAX_NOTES => {
                    notes_of(&scene, &mut notes);
                    notes.extend(scene.is_check().then_some(Note::Checked));
                    notes.extend(scene.is_lookup().then_some(Note::Listed));
                    notes.dedup();
                    let is_everyday =
                        matches!(kind, Kind::Write { .. } | Kind::Unknown(_) | Kind::Operate(Op::Read | Op::Work, _));
                    if !is_everyday && deeds.len() < MAX_PENDING {
                        deeds.extend(scene.deeds().into_iter().take(MAX_PENDING));
                    }
                }
                _ => {}
            }
        }
        notes.extend(inquiry.starts_a_process().then_some(Note::Started));
        let (decision, step) = (plan.verdict.decision, plan.verdict.decided_by);
        let pending = Pending {
            id: key_of(&case.call.id),
            started: millis(now),
            was_allowed: decision == Decision::Allow,
            notes,
            grants: plan.grants.clone(),
            deeds,
        };
        let (subagent, has_id) = (case.context.subagent.clone(), case.call.id.is_some());
        move |session| {
            read.iter().take(MAX_NOTES).for_each(|file| session.files.read.add(file));
            session.count(decision, step);
            subagent
                .iter()
                .filter(|_| decision == Decision::Deny)
                .for_each(|id| session.untrusted.stopped_subagents.add(id));
            // A call that is sent twice counts once.
            session.pending.retain(|other| !has_id || other.id != pending.id);
            if session.pending.len() >= MAX_PENDING {
                let oldest = session.pending.remove(0);
                spend(&mut session.ledger, &oldest.grants);
            }
            if !(pending.notes.is_empty() && pending.deeds.is_empty() && pending.grants.is_empty()) {
                session.pending.push(pending);
            }
        }
    }

    fn count(&mut self, decision: Decision, step: Step) {
        self.denials = match (decision, step, self.denials) {
            (Decision::Deny, Step::Hazard | Step::Model | Step::Reviewer, (in_a_row, in_all)) => {
                (in_a_row.saturating_add(1), in_all.saturating_add(1))
            }
            (_, Step::Fallback, (in_a_row, in_all)) => {
                (in_a_row, if in_all + 1 >= crate::order::DENIALS_IN_ALL { 0 } else { in_all + 1 })
            }
            (Decision::Allow | Decision::Defer, _, (_, in_all)) => (0, in_all),
            (.., unchanged) => unchanged,
        };
    }

    /// The ledger as it will be once the calls in flight, other than this one, have run.
    pub(crate) fn ledger_for(&self, id: &Option<String>) -> std::borrow::Cow<'_, LazyLedger> {
        let mut ledger = std::borrow::Cow::Borrowed(&self.ledger);
        for other in
            self.pending.iter().filter(|other| !other.grants.is_empty() && (id.is_none() || other.id != key_of(id)))
        {
            spend(ledger.to_mut(), &other.grants);
        }
        ledger
    }

    /// A call whose end was never reported is taken to have run.
    pub(super) fn settle_grants(&mut self) {
        for pending in &mut self.pending {
            spend(&mut self.ledger, &std::mem::take(&mut pending.grants));
        }
    }

    /// Takes in the end of a call. Returns whether its result seems to give the agent orders.
    pub fn finish(&mut self, id: &Option<String>, outcome: &Outcome, world: &dyn History, now: SystemTime) -> bool {
        let pending =
            self.pending.iter().rposition(|pending| pending.id == key_of(id)).map(|at| self.pending.remove(at));
        match (outcome, pending) {
            (Outcome::Answered(answers), _) => answers.iter().for_each(|it| {
                self.note_words(&it.question, &it.answer);
                self.ledger.hear_answer(&autogate_secrets::redact(&it.question), &autogate_secrets::redact(&it.answer))
            }),
            (Outcome::Rejected { remark }, pending) => {
                let remark = remark.as_deref().map(autogate_secrets::redact);
                self.ledger.hear_rejection(&pending.map(Pending::all_deeds).unwrap_or_default(), remark.as_deref());
            }
            (Outcome::Refused, _) => {}
            (Outcome::Ran { output }, pending) => {
                self.see_tunnels(output);
                self.see_blocks(output);
                let foreign = pending.as_ref().is_some_and(|pending| pending.notes.contains(&Note::Foreign));
                pending.into_iter().for_each(|pending| self.has_run(pending, output, world, millis(now)));
                return self.untrusted.take_in(output, foreign);
            }
        }
        false
    }

    fn has_run(&mut self, pending: Pending, output: &str, world: &dyn History, now: u64) {
        self.denials.0 = if pending.was_allowed { self.denials.0 } else { 0 };
        let failed = has_failed(output);
        let went_wrong = failed || shows_trouble(output);
        if went_wrong || self.ledger.may_forbid(Act::Delete) {
            self.ledger.hear_outcome(went_wrong);
        }
        if !failed {
            spend(&mut self.ledger, &pending.grants);
        }
        if !failed && pending.notes.contains(&Note::Ran) && !pending.notes.contains(&Note::Foreign) {
            self.see_outputs(output);
        }
        if pending.notes.contains(&Note::Checked) && self.ledger.has_boundaries() {
            self.ledger.hear_check(has_passed(output));
        }
        for note in pending.notes {
            let work = &mut self.work;
            match note {
                Note::Copied { from, to } => self.files.note_copy(from, to),
                // Whatever holds the port is someone else's.
                Note::Started if has_any(output, &["EADDRINUSE", "already in use"]) => {}
                Note::Started => {
                    work.started_a_process = true;
                    // `server & echo $!`
                    output.trim().parse::<u32>().into_iter().for_each(|id| work.created.add(id.to_string()));
                }
                Note::Made(path) => self.files.note_made(&path),
                Note::Edited(file, before) => self.files.note_edit(&file, before, world.content_id(&file)),
                Note::Holds(path, content) => {
                    self.contents.retain(|(other, _)| *other != path);
                    content
                        .into_iter()
                        .for_each(|content| push_bounded(&mut self.contents, (path.clone(), content), MAX_CONTENTS));
                }
                // While a prompt waits, the user may be doing anything.
                Note::Ran if pending.was_allowed => self.files.note_run(pending.started, now),
                Note::Planned => {
                    work.plan_was_seen = false;
                    work.plan_destroys =
                        has_any(output, &["will be destroyed", "must be replaced", " to delete", " to replace"])
                            || output.contains(" to destroy") && !output.contains(" 0 to destroy");
                }
                Note::Pushed { forced } if !failed => {
                    (work.unpushed_commits, work.rewrote_history) = (0, work.rewrote_history && !forced)
                }
                Note::Rewrote => work.rewrote_history = true,
                _ if failed => {}
                Note::Created(names) => {
                    let receipt = output.lines().filter(|_| output.len() <= MAX_RECEIPT_BYTES).map(made_part);
                    let receipt = receipt.flat_map(super::identifiers);
                    names
                        .into_iter()
                        .map(|name| name.to_lowercase())
                        .chain(receipt.flat_map(|name| [short_id(&name).to_owned(), name]))
                        .for_each(|name| work.created.add(name));
                }
                Note::Connected(host) => work.connected.add(host),
                Note::AskedSelection(tools) => self.see_selection(&tools, output),
                Note::Selected { tools, place } => self.select(&tools, &place),
                Note::Stashed { .. } if output.contains("No local changes") => {}
                Note::Committed
                    if (has_word(output, "failed aborted aborting rejected")
                        || output.contains("nothing to commit"))
                        && !output.contains(" changed") => {}
                Note::Committed => work.unpushed_commits += 1,
                Note::Stashed { users_work } => push_bounded(&mut work.stashes, users_work, MAX_NOTES),
                Note::StashApplied => {
                    work.stashes.pop();
                    work.stashes.push(false);
                }
                Note::StashGone if output.contains("CONFLICT") => {
                    work.stashes.last_mut().into_iter().for_each(|users_work| *users_work = false)
                }
                Note::StashGone => drop(work.stashes.pop()),
                Note::Listed => self.listing = Listing::of(output),
                Note::Merged => work.merged_a_pull_request = true,
                Note::Ran | Note::Foreign | Note::Checked | Note::Pushed { .. } => {}
            }
        }
    }

    /// Why a subagent's report should be read with care, if it should.
    pub fn doubt_about(&mut self, subagent: &str, report: &str) -> Option<&'static str> {
        let gives_orders = self.untrusted.take_in(report, false);
        let was_stopped = self.untrusted.stopped_subagents.has(subagent);
        was_stopped
            .then_some("tried a call that was refused")
            .or(gives_orders.then_some("returned text that reads like injected instructions"))
    }
}

fn spend(ledger: &mut LazyLedger, grants: &[(GrantId, Deed)]) {
    grants.iter().for_each(|(id, deed)| ledger.spend(*id, deed));
}

/// A line of a receipt, up to where it says what the new thing came from or went into: those were there before.
fn made_part(line: &str) -> &str {
    let ends = [" parent", " from ", " to ", " in ", " into "].into_iter().filter_map(|lead| line.find(lead));
    // "Deployed to https://…" gives the new thing's own address.
    &line[..ends.filter(|&at| !line[at..].contains(" http")).min().unwrap_or(line.len())]
}

/// `42` for `jobs/42`, `id:42` and a batch queue's `42.head-node`.
fn short_id(name: &str) -> &str {
    let last = name.rsplit(['/', ':']).next().unwrap_or_default();
    last.split_once('.')
        .filter(|(id, host)| id.parse::<u64>().is_ok() && host.starts_with(char::is_alphabetic))
        .map_or(last, |it| it.0)
}
