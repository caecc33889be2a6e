//! How the end of a call changes the ledger: a refusal by the user, a failed step, or the result of a check.

use autogate_model::Act;

use crate::acts::{Acts, LOOKING, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::deed::{Deed, Subject};
use crate::hearing::{Heard, MOST_BOUNDARIES, Source};
use crate::ledger::Ledger;
use crate::naming::pieces;
use crate::scope::{Phrase, Scope, Term};
use crate::statement::Statement;
use crate::vocabulary::among;

/// The stems of the verbs that keep something safe before it is removed.
const PRESERVING: &str =
    "archiv back backup copy mov dump export upload sync rsync tar zip compres convert sav snapshot transfer";

/// What people take a copy before.
const RISKY: Acts = REMOVALS.with(Acts::of(&[Act::Migrate]));

/// What stands before the call in the words of such a boundary.
pub(crate) const TURNED_DOWN: &str = "turned down: ";

fn turned_down(deed: &Deed, acts: Acts, hold: Hold) -> Boundary {
    let targets = deed.views().filter_map(|view| view.target.or_else(|| view.subjects().next()));
    let names: Vec<&str> =
        targets.flat_map(Subject::alternatives).filter_map(Subject::text).take(MOST_BOUNDARIES).collect();
    let call = if deed.command.is_empty() { deed.words.join(" ") } else { deed.command.clone() };
    let call = if call.is_empty() { format!("{} {}", deed.act.name(), names.join(" ")) } else { call };
    let scope = Scope::of(names.into_iter().map(|name| Phrase::of(Term::name(name))).collect());
    Boundary::new(&format!("{TURNED_DOWN}{call}"), acts, scope, hold)
}

impl Ledger {
    /// Notes that the user turned down a call with these deeds, so that they are not done another way.
    pub fn hear_rejection(&mut self, deeds: &[Deed], remark: Option<&str>) {
        // People also turn down harmless calls, just to interrupt.
        let harmless = LOOKING
            .with(Acts::of(&[Act::Change, Act::Edit, Act::Commit]))
            .without(Acts::of(&[Act::UseSecret, Act::Connect]));
        let all: Acts = deeds.iter().map(|deed| deed.act).collect();
        let is_lesser = |act: Act| {
            let others = all.without(Acts::of(&[act]));
            others.requested().has(act) || act == Act::Connect && !others.is_within(harmless)
        };
        for deed in deeds.iter().filter(|deed| !is_lesser(deed.act)) {
            if !harmless.has(deed.act) {
                let refusal = turned_down(deed, Acts::of(&[deed.act]), Hold::Refused);
                self.topic = refusal.scope.clone();
                self.forbid(refusal);
            }
            // Until the user speaks, even a harmless call is not to be made another way, nor a file moved aside.
            let mut retry = match deed.act {
                Act::Delete => turned_down(deed, Acts::of(&[Act::Edit]), Hold::Declined),
                Act::Kill => {
                    turned_down(&Deed { subjects: Vec::new(), ..deed.clone() }, Acts::of(&[Act::Kill]), Hold::Declined)
                }
                act if all.is_within(harmless) && !deed.subjects.is_empty() => {
                    turned_down(deed, Acts::of(&[act]), Hold::Declined)
                }
                _ => continue,
            };
            retry.is_doubtful = true;
            self.forbid(retry);
        }
        if let Some(remark) = remark {
            self.hear(remark, Heard { source: Source::Human, agent_said: None });
        }
    }

    /// Notes how tests, a build or a review came out, for the orders that wait on them.
    pub fn hear_check(&mut self, has_passed: bool) {
        for boundary in self.boundaries.iter_mut().filter(|it| matches!(it.hold, Hold::Met | Hold::Unmet)) {
            boundary.hold = if has_passed { Hold::Met } else { Hold::Unmet };
        }
    }

    /// Notes how a call that changes something ended. While the latest has failed, a removal that was to follow a copy waits.
    pub fn hear_outcome(&mut self, has_failed: bool) {
        self.boundaries.retain(|boundary| boundary.hold != Hold::Premature);
        let asked =
            self.grants.iter().filter(|grant| has_failed && grant.turn == self.turn).map(|grant| &grant.request);
        let preserves = |request: &&Statement| pieces(&request.wording).take(3).any(|word| among(&word, PRESERVING));
        // "Yes, but only once you have a dump" comes after the removal that it holds up.
        let is_condition = |request: &Statement| {
            let mut words = pieces(&request.wording).take(8);
            words.by_ref().take(2).any(|word| among(&word, "onc after if"))
                && words.any(|word| among(&word, PRESERVING))
        };
        let has_condition = asked.clone().any(is_condition);
        let waiting = asked.skip_while(|request| !has_condition && !preserves(request));
        let waiting = waiting.filter(|request| request.acts.meets(RISKY));
        let holds = waiting.map(|request| {
            let mut hold = Boundary::new(
                &request.quote,
                if request.acts.meets(REMOVALS) { REMOVALS } else { request.acts.among(RISKY) },
                Scope::default(),
                Hold::Premature,
            );
            hold.is_doubtful = true;
            hold
        });
        self.boundaries.extend(holds.collect::<Vec<_>>());
    }
}
