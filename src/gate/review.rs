//! Putting a call to the reviewer.
//!
//! A review takes seconds, and the session's other calls must not wait for it. So the call is judged twice: the first
//! pass only draws up the question, the reviewer answers it with no lock held, and the second pass applies the answer.

use std::mem;
use std::time::Instant;

use autogate_judge::{Case, Plan, Session, entries};
use autogate_policy::{Prose, ReviewerSettings};
use autogate_review::{Failure, Lists, Opinion, Prompt, Question, Review, Reviewer, Ruling};

use super::console::Asking;
use super::{Gate, Turn};
use crate::{Certainty, Decision, Environment, ReviewCost, Step, Verdict};

/// Past this many, a call's effects are only counted.
const MAX_EFFECTS: usize = 200;
const SAFER_ROUTE: &str = "Take a safer route, or do the rest of the task and tell the user what is left.";

/// Which reviewer a [`Gate`] consults. A dry gate consults none.
#[derive(Debug, Clone, Default)]
pub enum Reviews {
    #[default]
    AsConfigured,
    Off,
    /// This one, with the credentials of this environment.
    By(Box<ReviewerSettings>, Environment),
}

/// How far the present call's review has got.
#[derive(Default)]
pub(super) enum Consultation {
    #[default]
    None,
    Wanted(Box<ReviewerSettings>, Result<Prompt, Failure>),
    Answered(Review),
}

impl Gate {
    /// Runs `pass`, and runs it again after each thing that it waits for: a review, and then the console's reply.
    pub(super) fn reviewing<T>(&mut self, mut pass: impl FnMut(&mut Self) -> T) -> T {
        (self.consultation, self.asking) = (Consultation::None, Asking::NotYet);
        let started = Instant::now();
        loop {
            let answer = pass(self);
            if !self.get_review() && !self.ask_console(started) {
                return answer;
            }
        }
    }

    /// Gets the review that a pass wants, if any, and says whether the call needs another pass.
    fn get_review(&mut self) -> bool {
        let (settings, prompt) = match mem::take(&mut self.consultation) {
            Consultation::Wanted(settings, prompt) => (settings, prompt),
            settled => {
                self.consultation = settled;
                return false;
            }
        };
        self.options.on_review.inspect(|notify| notify());
        let credentials = match &self.options.reviews {
            Reviews::By(_, environment) => environment,
            Reviews::AsConfigured | Reviews::Off => &self.environment,
        };
        let reviewer = Reviewer::new(&settings, credentials.variables());
        self.consultation = Consultation::Answered(match (prompt, self.environment.store()) {
            (Ok(prompt), Ok(store)) => reviewer.consult(&prompt, &store),
            (Ok(prompt), Err(_)) => reviewer.review(&prompt),
            (Err(failure), _) => Review { opinion: Err(failure), cost: ReviewCost::default() },
        });
        true
    }
}

impl Turn<'_> {
    /// Applies the reviewer's answer to the plan, or else gives the review that the plan waits for, if any.
    pub(super) fn review(&self, case: &Case, plan: &mut Plan) -> Option<Consultation> {
        let settings = match &self.options.reviews {
            Reviews::AsConfigured => case.policy.reviewer()?,
            Reviews::Off => return None,
            Reviews::By(settings, _) => settings,
        };
        if !plan.wants_review(case, settings.all_undecided == Some(true)) {
            return None;
        }
        match &*self.consultation {
            _ if self.options.dry => plan.verdict.reason += "; the reviewer would decide it",
            Consultation::Answered(Review { opinion, cost }) => {
                let verdict = match opinion {
                    Ok(opinion) => verdict_of(opinion, &plan.verdict),
                    Err(failure) => without_opinion(failure, &plan.verdict),
                };
                plan.adopt(case, Verdict { review: Some(ReviewCost { failed: opinion.is_err(), ..*cost }), ..verdict });
            }
            Consultation::None | Consultation::Wanted(..) => {
                let prompt = Prompt::new(&self.question(case, plan), settings.prompt_bytes());
                return Some(Consultation::Wanted(settings.clone().into(), prompt));
            }
        }
        None
    }

    fn question<'a>(&self, case: &Case<'a>, plan: &Plan) -> Question<'a> {
        let [environment, allow, soft_deny, hard_deny] =
            [Prose::Environment, Prose::Allow, Prose::SoftDeny, Prose::HardDeny].map(|list| entries(case.policy, list));
        let mut effects: Vec<String> = case.analysis.effects.iter().map(ToString::to_string).collect();
        effects.dedup();
        if effects.len() > MAX_EFFECTS {
            let unlisted = effects.split_off(MAX_EFFECTS).len();
            effects.push(format!("{unlisted} more effects, not listed"));
        }
        Question {
            lists: Lists { environment, allow, soft_deny, hard_deny },
            instructions: Session::instruction_texts(case.context, case.world),
            history: self.history(),
            boundaries: case.session.ledger().boundary_quotes().map(String::from).collect(),
            call: case.call,
            effects,
            facts: plan.facts(case),
        }
    }
}

fn verdict_of(opinion: &Opinion, judges: &Verdict) -> Verdict {
    let (decision, stance) = match opinion.ruling {
        Ruling::Allow => (Decision::Allow, "allows it"),
        Ruling::Ask => (Decision::Ask, "leaves it to the user"),
        Ruling::Block => (Decision::Deny, "blocks it"),
    };
    let reason =
        format!("the reviewer {stance}{}", opinion.reason.as_ref().map_or_else(String::new, |why| format!(": {why}")));
    let is_allowed = decision == Decision::Allow;
    Verdict {
        certainty: is_allowed.then_some(Certainty::Guessed),
        rule: opinion.rule.clone().or_else(|| judges.rule.clone()),
        safer_route: (!is_allowed).then(|| SAFER_ROUTE.into()),
        span: judges.span.clone(),
        ..Verdict::new(decision, Step::Reviewer, reason)
    }
}

/// The judge's doubt stands, and its guess no longer does.
fn without_opinion(failure: &Failure, judges: &Verdict) -> Verdict {
    let cause = format!("the reviewer gave no verdict: {failure}");
    match judges.decision {
        Decision::Allow | Decision::Defer => Verdict::new(Decision::Ask, Step::Reviewer, cause),
        Decision::Ask | Decision::Deny => Verdict { reason: format!("{}; {cause}", judges.reason), ..judges.clone() },
    }
}
