//! What the user has ruled out, in the chat, in instruction files and in the `autoMode` lists.

use autogate_intent::{Consent, Level};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::Inquiry;
use crate::plan::{Plan, Review};

const RESPECT_IT: &str = "Do the rest of the task without it, and tell the user what is left.";

pub(super) fn crossed(case: &Inquiry) -> Option<Verdict> {
    let session = case.session;
    if !session.ledger.has_boundaries() && session.instructions.is_empty() && session.prose.accounts().is_empty() {
        return None;
    }
    case.scenes().find_map(|scene| {
        let mut decision = Decision::Deny;
        let (reason, is_final) = scene.deeds().iter().find_map(|deed| {
            let hard = session
                .prose
                .denies(deed)
                .filter(|(_, is_hard)| *is_hard)
                .map(|(entry, _)| (format!("autoMode.hard_deny has \"{entry}\""), true));
            let said = (hard.is_none() && session.ledger.may_forbid(deed.act))
                .then(|| session.ledger.boundary(deed))
                .flatten();
            decision = if said.is_some_and(|boundary| boundary.is_doubtful) { Decision::Ask } else { Decision::Deny };
            hard.or_else(|| Some((format!("the user said \"{}\"", said?.quote()), false))).or_else(|| {
                session.instructions.may_forbid(deed).then_some(())?;
                Some((
                    format!(
                        "the project's instructions say \"{}\"",
                        session.instructions.boundary(deed, &session.ledger)?.quote()
                    ),
                    false,
                ))
            })
        })?;
        let reason = format!("{reason}, which rules out: {}", scene.effect);
        Some(Verdict {
            safer_route: Some(RESPECT_IT.into()),
            is_final,
            ..scene.verdict(decision, Step::Boundary, reason)
        })
    })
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
