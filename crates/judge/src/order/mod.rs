//! The order of decision. The first step that decides wins, and the verdict names it.

mod baseline;
mod boundaries;
mod consent;
mod critical;
mod endangered;
mod reviewed;
mod rules;
mod sandbox;
mod self_protection;

use autogate_effects::{Kind, Op, Unknown};
use autogate_policy::{Prose, Stance};
use autogate_protocol::{Certainty, Decision, Mode, Step, Verdict};

use self::consent::Found;
pub use self::sandbox::{asked_hosts, is_excluded};
use crate::case::{Case, Inquiry, Scene};
use crate::exceptions;
use crate::plan::{Plan, Review};

const DENIALS_IN_A_ROW: u8 = 3;
pub(crate) const DENIALS_IN_ALL: u8 = 20;

pub fn judge(case: &Case) -> Plan {
    let case = &Inquiry::new(case);
    let mut plan = decide(case);
    // A walk or a question to git that was cut short may have passed over the very thing that would stop the call.
    if plan.verdict.decision == Decision::Allow && case.world.out_of_time() {
        plan = Plan::settled(Verdict::failure("looking at what it touches took too long", case.context.attended));
    }
    fit_to_host(case, &mut plan.verdict);
    if plan.verdict.decision != Decision::Deny {
        plan.note_endangered(case);
    }
    // An allow that names no rule quotes nothing.
    if (plan.verdict.decision != Decision::Allow || plan.verdict.rule.is_some())
        && let std::borrow::Cow::Owned(redacted) = autogate_secrets::redact(&plan.verdict.reason)
    {
        plan.verdict.reason = redacted;
    }
    Plan { losses: case.losses.take(), ..plan }
}

fn decide(case: &Inquiry) -> Plan {
    let guards = [rules::denied, sandbox::refused, self_protection::check, critical::check];
    let guarded = strictest(guards.iter().filter_map(|check| check(case)));
    if let Some(verdict) = guarded.clone().filter(|verdict| verdict.decision == Decision::Deny) {
        return Plan::settled(verdict);
    }
    let found = Found::all_in(case);
    let never = found.iter().find_map(Found::never);
    let limited = never.or_else(|| boundaries::crossed(case)).or_else(|| rules::asked(case));
    if let Some(verdict) = strictest(guarded.into_iter().chain(limited)) {
        return Plan::settled(verdict);
    }
    if case.posture.mode == Mode::BypassPermissions {
        return Plan::settled(allow(Step::Mode, Certainty::Guessed, "the mode is bypassPermissions"));
    }
    let cleared = consent::clear(case, &found);
    let stops = cleared.stop.into_iter().chain(boundaries::by_prose(case)).chain(sandbox::opened(case));
    if let Some(mut plan) = stops.rev().max_by_key(|plan| plan.verdict.decision) {
        soften(case, &mut plan.verdict);
        return plan;
    }
    let mut plan = baseline::check(case).map_or_else(|| remainder(case), Plan::settled);
    if let Some(verdict) = cleared.verdict.filter(|_| plan.verdict.decision == Decision::Allow) {
        plan = Plan::settled(verdict);
    }
    Plan { grants: cleared.grants, ..plan }
}

/// The first refusal, else the first question: a yes to one part of a call would run all of it.
fn strictest(mut verdicts: impl Iterator<Item = Verdict>) -> Option<Verdict> {
    let first = verdicts.next()?;
    let refusal = (first.decision != Decision::Deny).then(|| verdicts.find(|it| it.decision == Decision::Deny));
    Some(refusal.flatten().unwrap_or(first))
}

fn allow(step: Step, certainty: Certainty, reason: impl Into<String>) -> Verdict {
    Verdict { certainty: Some(certainty), ..Verdict::new(Decision::Allow, step, reason) }
}

impl Scene<'_> {
    /// A verdict that points at this effect.
    fn verdict(&self, decision: Decision, step: Step, mut reason: String) -> Verdict {
        if let Some(script) = self.effect.via.as_ref().filter(|_| !reason.contains(" (in ")) {
            reason = format!("{reason} (in {})", self.case.short(script));
        }
        Verdict {
            span: Some(self.effect.span.clone()).filter(|span| !span.is_empty()),
            ..Verdict::new(decision, step, reason)
        }
    }
}

/// The modes that prompt ask about a hazard instead of denying it, and so does auto after too many denials.
fn soften(case: &Inquiry, verdict: &mut Verdict) {
    let (in_a_row, in_all) = case.session.denials;
    if verdict.decision != Decision::Deny || !case.context.attended {
        return;
    }
    if !case.policy.classifies_in(case.posture.mode) {
        verdict.decision = Decision::Ask;
    } else if in_a_row >= DENIALS_IN_A_ROW - 1 || in_all >= DENIALS_IN_ALL - 1 {
        (verdict.decision, verdict.decided_by) = (Decision::Ask, Step::Fallback);
        verdict.reason = format!("the agent keeps being refused, so this one is yours to decide: {}", verdict.reason);
    }
}

/// In auto, a call that shows no hazard.
fn remainder(case: &Inquiry) -> Plan {
    if case.policy.prose(Prose::Allow).defaults_at.is_none()
        && let Some((scene, id)) =
            case.scenes().find_map(|scene| Some((scene, exceptions::relied_on(&scene.effect.kind)?)))
    {
        let reason = format!("autoMode.allow leaves out the built-in exception {id}");
        return Plan { review: Review::Unsure, ..Plan::settled(scene.verdict(Decision::Ask, Step::Knowledge, reason)) };
    }
    let kinds = || case.analysis.effects.iter().map(|effect| &effect.kind);
    let is_open_ended =
        |kind: &Kind| matches!(kind, Kind::Unknown(_) | Kind::Delegate(_) | Kind::Operate(Op::Work | Op::Install, _));
    let verdict = if kinds().any(|kind| matches!(kind, Kind::Unknown(Unknown::Program(_)))) {
        allow(
            Step::Model,
            Certainty::Guessed,
            "it runs something that is not described, and nothing about it looks dangerous",
        )
    } else if kinds().any(is_open_ended) || baseline::has_unknown_target(case) || baseline::protected(case).is_some() {
        allow(Step::Knowledge, Certainty::Guessed, "it is ordinary work, and shows no hazard")
    } else {
        return Plan::settled(allow(Step::Knowledge, Certainty::Proved, "every effect is known, and none is a hazard"));
    };
    Plan { review: Review::Undecided, ..Plan::settled(verdict) }
}

/// Leaves to the host what is the host's, and denies what nobody is there to answer.
fn fit_to_host(case: &Inquiry, verdict: &mut Verdict) {
    let leaves_sandbox =
        case.call.input.get("dangerouslyDisableSandbox").is_some_and(|flag| flag.as_bool() != Some(false));
    // Allowing these would answer a dialog that is meant for the human.
    let needs_human = matches!(case.call.tool.as_str(), "AskUserQuestion" | "ExitPlanMode");
    let is_guess = verdict.certainty != Some(Certainty::Proved);
    verdict.decision = match (verdict.decision, case.posture.stance) {
        (Decision::Allow, stance) if needs_human || stance == Stance::OnlyTightens => Decision::Defer,
        (Decision::Allow, stance) if is_guess && (leaves_sandbox || stance == Stance::DefersGuesses) => Decision::Defer,
        (Decision::Ask, Stance::OnlyTightens) if matches!(verdict.decided_by, Step::Mode | Step::ProtectedPath) => {
            Decision::Defer
        }
        (Decision::Ask, _) if case.posture.mode == Mode::DontAsk || !case.context.attended => Decision::Deny,
        (decision, _) => decision,
    };
}
