//! A call's way through the gate: effects, plan, approval, journal.

use std::io;
use std::path::Path;

use autogate_effects::Analysis;
use autogate_judge::{Case, OwnFiles, Plan, Session, effects_of, judge};
use autogate_policy::{HostModes, Policy, Posture, SettingsError, Stance};
use autogate_store::{Entry, fingerprint};

use super::Turn;
use super::confine::own_binary;
use crate::{Call, Certainty, Decision, Mode, Step, Verdict};

impl Turn<'_> {
    pub(super) fn posture(&self, policy: &Policy) -> Result<Posture, String> {
        if let Some(mode) = self.options.mode {
            return Ok(Posture { mode: policy.available(mode), stance: Stance::Decides });
        }
        let host = HostModes {
            now: self.context.host_mode,
            at_start: self.session.host_mode_at_start,
            attended: self.context.attended,
        };
        let posture = policy.posture(self.environment.var("AUTOGATE_MODE"), host)?;
        Ok(if self.options.standalone { Posture { stance: Stance::Decides, ..posture } } else { posture })
    }

    fn own_files(&self) -> OwnFiles {
        let state = self.store.map_or_else(|| self.environment.state_dir(), |store| store.root().into());
        let named = self
            .options
            .settings
            .clone()
            .or(self.environment.var("AUTOGATE_SETTINGS").map(|file| self.context.project.join(file)));
        let fixed = [
            self.environment.config_dir(),
            "/etc/autogate".into(),
            self.context.project.join(".autogate"),
            state.clone(),
        ];
        let named = named.into_iter().chain(self.environment.plugin_files());
        OwnFiles {
            guarded: fixed.into_iter().chain(named).chain(own_binary().map(Into::into)).collect(),
            private: ["snapshots", "sessions"].map(|folder| state.join(folder)).into(),
            claude_dir: self.environment.claude_dir(),
        }
    }

    /// `None` if the call has to be reviewed first.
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
        if was_denied && plan.verdict.decision != Decision::Deny {
            plan.find_endangered(&case);
        }
        self.snapshot(call, &mut plan, &policy, posture.mode);
        self.confine(&case, &confinement, &mut plan.verdict);

        Session::notes_on(&case, &plan, self.now)(self.session);
        let mut verdict = plan.verdict;
        if self.options.explain {
            verdict.effects =
                analysis.effects.iter().map(|effect| autogate_secrets::redact(&effect.to_string()).into()).collect();
            verdict.effects.dedup();
        }
        self.journal(call, verdict, &policy, posture.mode).map(Some)
    }

    pub(super) fn spend_approval(&self, call: &Call, verdict: &mut Verdict) {
        let is_approved = |store: &autogate_store::Store| {
            store.spend_approval(&self.context.session, &fingerprint(&self.context.cwd, call))
        };
        if verdict.is_approvable() && self.store.is_some_and(is_approved) {
            let approved =
                Verdict::new(Decision::Allow, Step::Consent, format!("{}, but the user approved it", verdict.reason));
            *verdict = Verdict {
                certainty: Some(Certainty::Proved),
                rule: verdict.rule.take(),
                review: verdict.review,
                ..approved
            };
        }
    }

    /// A denial stands even if it cannot be recorded. Nothing else does.
    fn journal(&self, call: &Call, mut verdict: Verdict, policy: &Policy, mode: Mode) -> io::Result<Verdict> {
        let Some(store) = self.store else { return Ok(verdict) };
        let micros = self.now.elapsed().map_or(0, |elapsed| elapsed.as_micros() as u64);
        let journal = store.journal().limited_to(policy.journal_max_bytes());
        match journal.append(Entry::new(self.context, call, &verdict, Some(mode), micros)) {
            Ok(id) => verdict.id = id,
            Err(error) if verdict.decision != Decision::Deny => return Err(error),
            Err(_) => {}
        }
        if let (Decision::Ask, Some(call_id)) = (verdict.decision, &call.id) {
            // Only `suggest` reads the answers, so losing one must not stop the call.
            let _ = store.await_answer(&self.context.session, call_id, &verdict.id);
        }
        Ok(verdict)
    }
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
