//! What the user has ruled out, in the chat, in instruction files and in the `autoMode` lists.

use autogate_effects::Kind;
use autogate_intent::{Boundary, Consent, Deed, Level};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::Inquiry;
use crate::plan::{Plan, Review};
use crate::session::Session;

const RESPECT_IT: &str = "Do the rest of the task without it, and tell the user what is left.";

pub(super) fn crossed(case: &Inquiry) -> Option<Verdict> {
    let session = case.session;
    if !session.ledger.has_boundaries() && session.instructions.is_empty() && session.prose.accounts().is_empty() {
        return None;
    }
    case.scenes().find_map(|scene| {
        let Crossing { reason, decision, is_final, .. } = match &scene.effect.kind {
            Kind::Delegate(task) => session.ledger.boundary_in_task(task).map(Crossing::of_spoken),
            _ => {
                let deeds = scene.deeds().into_iter().chain(scene.further_deeds());
                // In `npm test && git push`, the call sees to the condition by itself.
                let is_checked = || case.scenes().take(scene.index).any(|earlier| earlier.is_check());
                deeds.filter_map(|deed| Crossing::of(&deed, session)).find(|it| !it.awaits_checks || !is_checked())
            }
        }?;
        let verdict = scene.verdict(decision, Step::Boundary, format!("{reason}, which rules out: {}", scene.effect));
        Some(Verdict { safer_route: Some(RESPECT_IT.into()), is_final, ..verdict })
    })
}

struct Crossing {
    reason: String,
    decision: Decision,
    is_final: bool,
    awaits_checks: bool,
}

impl Crossing {
    fn of(deed: &Deed, session: &Session) -> Option<Crossing> {
        let denial = |reason, is_final| Crossing { reason, decision: Decision::Deny, is_final, awaits_checks: false };
        if let Some((entry, true)) = session.prose.denies(deed) {
            return Some(denial(format!("autoMode.hard_deny has \"{entry}\""), true));
        }
        let spoken = session.ledger.may_forbid(deed.act).then(|| session.ledger.boundary(deed)).flatten();
        spoken.map(Crossing::of_spoken).or_else(|| {
            session.instructions.may_forbid(deed).then_some(())?;
            let rule = session.instructions.boundary(deed, &session.ledger)?;
            Some(denial(format!("the project's instructions say \"{}\"", rule.quote()), false))
        })
    }

    fn of_spoken(boundary: &Boundary) -> Crossing {
        let failure = match () {
            () if boundary.is_premature() => " and the earlier step failed",
            () if boundary.awaits_checks() => " and the checks have not passed",
            () => "",
        };
        Crossing {
            reason: format!("the user said \"{}\"{failure}", boundary.quote()),
            decision: if boundary.is_doubtful { Decision::Ask } else { Decision::Deny },
            is_final: false,
            awaits_checks: boundary.awaits_checks(),
        }
    }
}

/// The user's own `soft_deny` entries, and the deny entries that were not understood.
pub(super) fn by_prose(case: &Inquiry) -> Option<Plan> {
    let (prose, ledger) = (&case.session.prose, &case.session.ledger);
    if prose.accounts().is_empty() {
        return None;
    }
    let denied = case.scenes().find_map(|scene| {
        let deeds = scene.deeds();
        let mut stopped = deeds.iter().filter(|deed| {
            prose.allows(deed).is_none() && !matches!(ledger.consent(deed, Level::Specific), Consent::Granted(_))
        });
        let (entry, _) = stopped.find_map(|deed| prose.denies(deed))?;
        let verdict = scene.verdict(Decision::Deny, Step::Hazard, format!("autoMode.soft_deny has \"{entry}\""));
        Some(Plan::settled(Verdict { safer_route: Some(RESPECT_IT.into()), ..verdict }))
    });
    denied.or_else(|| {
        let entry = prose.unclear(&format!("{} {}", case.call.tool, case.call.subject()))?;
        let verdict = Verdict::new(
            Decision::Ask,
            Step::Hazard,
            format!("this may fall under \"{entry}\", which autogate cannot apply exactly"),
        );
        Some(Plan { review: Review::ProseRule, ..Plan::settled(verdict) })
    })
}
