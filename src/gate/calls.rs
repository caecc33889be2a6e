//! A call's way through the gate: effects, plan, approval, journal.

use std::io;
use std::path::Path;

use autogate_effects::Analysis;
use autogate_judge::{Case, OwnFiles, Plan, Session, effects_of, judge};
use autogate_policy::{HostModes, Policy, Posture, SettingsError, Stance};
use autogate_store::{Entry, MAX_EFFECTS, fingerprint};

use super::confine::own_binary;
use super::console::Asking;
use super::{Turn, effects};
use crate::{Call, Certainty, Decision, Mode, Step, Verdict, settings};

impl Turn<'_> {
    pub(super) fn posture(&self, policy: &Policy) -> Result<Posture, String> {
        let host = HostModes {
            now: self.context.host_mode,
            at_start: self.session.host_mode_at_start,
            attended: self.context.attended,
        };
        let switched = self.switched_mode()?.and_then(|mode| policy.switched_posture(mode, host));
        let posture = match (switched, self.options.mode) {
            (Some(switched), _) => switched,
            (None, Some(mode)) => Posture { mode: policy.available(mode), stance: Stance::Decides },
            (None, None) => policy.posture(self.environment.var("AUTOGATE_MODE"), host)?,
        };
        Ok(if self.options.standalone { Posture { stance: Stance::Decides, ..posture } } else { posture })
    }

    /// Whether to leave every decision to the host. Without a host nobody would decide, and a broken file may be the
    /// one that forbids it.
    pub(super) fn only_observes(&self, policy: &Policy, errors: &[SettingsError]) -> bool {
        policy.observes_only() && errors.is_empty() && !self.options.standalone && !self.options.dry
    }

    fn own_files(&self) -> OwnFiles {
        let state = self.store.map_or_else(|| self.environment.state_dir(), |store| store.root().into());
        let guarded = settings::own_folders(self.environment, &self.context.project).into_iter().chain([state.clone()]);
        let guarded = guarded.chain(self.command_line_file()).chain(self.environment.plugin_files());
        OwnFiles {
            guarded: guarded.chain(own_binary().map(Into::into)).collect(),
            private: ["snapshots", "sessions"].map(|folder| state.join(folder)).into(),
            claude_dir: self.environment.claude_dir(),
        }
    }

    /// `None` if the call has to wait for a review or for the console.
    pub(super) fn call(&mut self, call: &Call) -> io::Result<Option<Verdict>> {
        let (policy, errors) = self.policy();
        let (posture, bad_mode) = match self.posture(&policy) {
            Ok(posture) => (posture, None),
            Err(error) => (Posture { mode: Mode::Default, stance: Stance::Decides }, Some(error)),
        };
        self.session.read_prose(&policy);
        let analysis = effects_of(call, self.context, self.world, self.session);
        let own_files = self.own_files();
        let judged_in = if self.options.inline && posture.mode != Mode::BypassPermissions {
            Posture { mode: Mode::Default, ..posture }
        } else {
            posture
        };
        let case = Case {
            call,
            context: self.context,
            analysis: &analysis,
            world: self.world,
            policy: &policy,
            posture: judged_in,
            session: self.session,
            own_files: &own_files,
            sandbox_approves: false,
        };
        let confinement = self.confinement(&case);
        let case = Case { sandbox_approves: confinement.approves(&policy), ..case };

        let mut plan = judge(&case);
        self.guard_console(&case, &mut plan);
        let was_denied = plan.verdict.decision == Decision::Deny;
        if self.options.inline {
            inline(&mut plan.verdict, &policy, posture.mode);
        }
        if let Some(cause) = errors.first().map(ToString::to_string).or(bad_mode)
            && (plan.verdict.decision != Decision::Deny || mends(&analysis, &errors))
        {
            plan = Plan::settled(Verdict::failure(cause, self.context.attended));
        }
        if errors.is_empty()
            && let Some(wanted) = self.review(&case, &mut plan)
        {
            *self.consultation = wanted;
            return Ok(None);
        }
        if self.options.standalone && plan.verdict.decision == Decision::Defer {
            plan.verdict.decision = if self.context.attended { Decision::Ask } else { Decision::Deny };
            plan.verdict.reason += "; only a human can let it through";
        }
        self.spend_approval(call, &mut plan.verdict);
        let observes = self.only_observes(&policy, &errors);
        if was_denied && (observes || plan.verdict.decision != Decision::Deny) {
            plan.find_endangered(&case);
        }
        if !observes && self.wants_console(&mut plan.verdict) {
            let entry = self.entry(call, &analysis, &plan.verdict, posture.mode);
            *self.asking = Asking::Wanted(entry.into());
            return Ok(None);
        }
        self.snapshot(call, &mut plan, &policy, posture.mode);
        if observes && plan.verdict.decision == Decision::Deny {
            self.snapshot_observed(call, &mut plan, &policy);
        }
        self.confine(&case, &confinement, &mut plan.verdict);

        Session::notes_on(&case, &plan, self.now)(self.session);
        let mut verdict = plan.verdict;
        if self.options.explain {
            verdict.effects = effects::described(call, &analysis, self.environment, usize::MAX);
        }
        let Some(store) = self.store else { return Ok(Some(verdict)) };
        let entry = Entry { observed: observes, ..self.entry(call, &analysis, &verdict, posture.mode) };
        if observes {
            let reason = format!("only observing; it would {}: {}", verdict.decision.name(), verdict.reason);
            verdict = Verdict { effects: verdict.effects, ..Verdict::new(Decision::Defer, verdict.decided_by, reason) };
        }
        // With a broken file, the limit in force may be lower than the user's own.
        let limit = if errors.is_empty() { policy.journal_max_bytes() } else { u64::MAX };
        match store.journal().limited_to(limit).append(entry) {
            Ok(id) => verdict.id = id,
            // A denial stands even if it cannot be recorded. Nothing else does.
            Err(error) if verdict.decision != Decision::Deny => return Err(error),
            Err(_) => {}
        }
        if let (Decision::Ask, Some(call_id)) = (verdict.decision, &call.id) {
            // Only `suggest` reads the answers, so losing one must not stop the call.
            let _ = store.await_answer(&self.context.session, call_id, &verdict.id);
        }
        Ok(Some(verdict))
    }

    pub(super) fn spend_approval(&self, call: &Call, verdict: &mut Verdict) {
        let is_approved = |store: &autogate_store::Store| {
            store.spend_approval(&self.context.session, &fingerprint(&self.context.cwd, call))
        };
        if verdict.is_approvable() && self.store.is_some_and(is_approved) {
            approve(verdict);
        }
    }

    fn entry(&self, call: &Call, analysis: &Analysis, verdict: &Verdict, mode: Mode) -> Entry {
        let micros = self.now.elapsed().map_or(0, |elapsed| elapsed.as_micros() as u64);
        Entry {
            host_mode: self.host_mode(),
            // One more than is kept, so that the journal shows that there were more.
            effects: effects::described(call, analysis, self.environment, MAX_EFFECTS + 1),
            ..Entry::new(self.context, call, verdict, Some(mode), micros)
        }
    }
}

/// Turns a stop into an allow, on the user's word.
pub(super) fn approve(verdict: &mut Verdict) {
    let approved =
        Verdict::new(Decision::Allow, Step::Consent, format!("{}, but the user approved it", verdict.reason));
    *verdict =
        Verdict { certainty: Some(Certainty::Proved), rule: verdict.rule.take(), review: verdict.review, ..approved };
}

/// Whether the call only touches a broken settings file, which the user must be able to have mended.
fn mends(analysis: &Analysis, errors: &[SettingsError]) -> bool {
    let is_broken = |path: &Path| errors.iter().any(|error| error.path == path);
    analysis.effects.iter().all(|effect| matches!(&effect.kind, autogate_effects::Kind::Write { target, .. } if target.path().is_some_and(is_broken)))
        && !analysis.effects.is_empty()
}

/// A skill's inline command can never prompt. In auto, one that would is left for the agent to run as an ordinary call.
fn inline(verdict: &mut Verdict, policy: &Policy, mode: Mode) {
    if policy.skill_shell_disabled() {
        *verdict = Verdict::new(Decision::Deny, Step::DenyRule, "disableSkillShellExecution is set");
    } else if verdict.decision == Decision::Ask {
        let (decision, outcome) = match mode {
            Mode::Auto => (Decision::Defer, "the skill loads and the agent runs it as an ordinary call"),
            _ => (Decision::Deny, "the skill is aborted"),
        };
        verdict.decision = decision;
        verdict.reason = format!("{}; an inline command cannot prompt, so {outcome}", verdict.reason);
    }
}
