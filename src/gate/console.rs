//! The console's part in a call: the session's mode, the answer to an ask, and the words that the user takes back.
//!
//! As with a review, an ask is put between two passes over the call, so that no lock is held while the user thinks.

use std::io;
use std::time::{Duration, Instant};

use autogate_intent::InForce;
use autogate_judge::{Case, Plan};
use autogate_policy::ReviewerSettings;
use autogate_store::{Entry, Reply};

use super::sessions::Locked;
use super::{Gate, Turn};
use crate::{Answer, Context, Decision, Mode, Step, Verdict};

/// From the start of the call, any review included. Hosts give a hook little longer.
const LONGEST_WAIT: Duration = ReviewerSettings::LONGEST_TIMEOUT;

/// How far the present call's question to the console has got.
pub(super) enum Asking {
    NotYet,
    Wanted(Box<Entry>),
    Done(Option<Reply>),
}

impl Gate {
    /// Whether the adapter of the host with this name has to turn an ask into a denial.
    pub fn cannot_prompt(host: &str) -> bool {
        autogate_hosts::named(host).is_ok_and(|host| {
            let ask = Answer::Verdict(Verdict::new(Decision::Ask, Step::Mode, ""));
            host.reply(host.call_hooks()[0], &ask).and_then(|reply| host.decision_in(&reply)) == Some(Decision::Deny)
        })
    }

    /// The boundaries and grants that hold in a session.
    pub fn in_force(&self, context: &Context) -> io::Result<Vec<InForce>> {
        Ok(Locked::open(&self.environment.store()?, context)?.session.in_force())
    }

    /// Takes back a grant, or lifts a boundary.
    pub fn revoke(&self, context: &Context, words: &InForce) -> io::Result<()> {
        let mut stored = Locked::open(&self.environment.store()?, context)?;
        stored.session.revoke(words);
        // Saving would pass damaged state off as a new session's, whose rebuilding keeps spent grants.
        if stored.was_damaged { Ok(()) } else { stored.save() }
    }

    /// Puts the question that a pass has drawn up, if any, and says whether the call needs another pass.
    pub(super) fn ask_console(&mut self, started: Instant) -> bool {
        let Asking::Wanted(entry) = std::mem::replace(&mut self.asking, Asking::Done(None)) else { return false };
        self.options.on_review.inspect(|notify| notify());
        let wait = LONGEST_WAIT.saturating_sub(started.elapsed());
        let reply = self.environment.store().and_then(|store| store.ask_console(*entry, wait));
        self.asking = Asking::Done(reply.ok().flatten());
        true
    }
}

impl Turn<'_> {
    /// The mode that the user has chosen in the agent or editor.
    pub(super) fn host_mode(&self) -> Option<Mode> {
        self.options.mode.or(self.context.host_mode)
    }

    /// The mode that the console has switched this session to.
    pub(super) fn switched_mode(&self) -> Result<Option<Mode>, String> {
        let (Some(store), Context { host, session, subagent, .. }) = (self.store, self.context) else {
            return Ok(None);
        };
        let switch = store.mode_switch(host, session).map_err(|error| {
            format!("this session's mode cannot be read, so switch it again in `autogate watch`: {error}")
        })?;
        let Some(switch) = switch else { return Ok(None) };
        // A subagent can have a mode of its own, which is no word from the user.
        if subagent.is_some() || switch.holds_under(self.host_mode()) {
            return Ok(Some(switch.mode));
        }
        // An agent can enter plan mode by itself, and must not shed the user's switch that way.
        if self.host_mode() != Some(Mode::Plan) {
            // A parallel hook may have dropped it already.
            let _ = store.drop_mode_switch(host, session);
        }
        Ok(None)
    }

    /// Refuses a call that could press keys in an open console.
    pub(super) fn guard_console(&self, case: &Case, plan: &mut Plan) {
        if let Some(refusal) = case.refusal_to_type()
            && (plan.verdict.decision != Decision::Deny || plan.verdict.is_approvable())
            && self.store.is_some_and(|store| store.is_console_open())
        {
            *plan = Plan::settled(refusal);
        }
    }

    /// Applies the console's reply to an ask, or says that the console should be asked first.
    pub(super) fn wants_console(&self, verdict: &mut Verdict) -> bool {
        if verdict.decision != Decision::Ask || !verdict.is_approvable() {
            return false;
        }
        match *self.asking {
            Asking::Done(Some(Reply::Yes)) => super::calls::approve(verdict),
            Asking::Done(Some(Reply::No)) => {
                let reason = format!("{}, and the user said no", verdict.reason);
                let refusal = Verdict::new(Decision::Deny, Step::Consent, reason);
                *verdict = Verdict { rule: verdict.rule.take(), review: verdict.review, ..refusal };
            }
            Asking::Done(None) => {}
            Asking::NotYet | Asking::Wanted(_) => {
                return !self.options.standalone
                    && Gate::cannot_prompt(&self.context.host)
                    && self.store.is_some_and(|store| store.is_console_open());
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hosts_without_a_prompt_go_to_the_console() {
        let hosts = autogate_hosts::HOSTS.iter().map(|host| host.name()).filter(|host| Gate::cannot_prompt(host));
        assert_eq!(Vec::from_iter(hosts), ["codex", "gemini", "opencode", "cursor"]);
    }
}
