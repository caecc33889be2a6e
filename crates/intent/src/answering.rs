//! How a yes, a no or a choice changes the ledger.

use autogate_model::Act;

use crate::acts::{Acts, ESCALATIONS, EVERYDAY, REMOVALS};
use crate::answer::{Answer, opening_answer, opening_choice, partial_yes};
use crate::boundary::{Boundary, Hold};
use crate::ledger::Ledger;
use crate::offer::Offer;
use crate::reading::{Reader, Said, Voice};
use crate::scope::{Scope, Term};
use crate::statement::Statement;
use crate::vocabulary::among;

impl Ledger {
    /// Takes in the answer that a message opens with, if it does, and returns the rest of the message.
    pub(crate) fn take_answer<'a>(&mut self, text: &'a str, offer: &Offer, topic: &Scope) -> Option<&'a str> {
        if let Some((option, rest)) = opening_choice(text).and_then(|(at, rest)| Some((offer.options.get(at)?, rest))) {
            self.accept(option, true, &Scope::default());
            return Some(rest);
        }
        if let Some((order, part)) = offer.order.as_ref().zip(partial_yes(text)) {
            self.accept(&format!("{} {part}", order.split(' ').next()?), true, &Scope::default());
            return text.split_once(part).map(|(_, rest)| rest);
        }
        // "OK, why did it fail?" acknowledges; it does not agree.
        let opening =
            opening_answer(text).filter(|(_, rest)| !rest.contains('?') || text.to_lowercase().starts_with("yes"));
        let echo = || {
            offer.is_echoed_by(text).then(|| (Answer::Yes, text.split_once([',', '.']).map_or("", |(_, rest)| rest)))
        };
        let Some((answer, rest)) = opening.or_else(echo) else {
            offer.order.iter().for_each(|order| self.pass_over(order, topic));
            return None;
        };
        match (answer, &offer.order, &offer.foreign) {
            (Answer::Yes, Some(order), _) => self.accept(order, !offer.is_choice, topic),
            (Answer::No, Some(order), _) => self.refuse(order, rest.is_empty(), topic),
            (Answer::Yes, None, question) => {
                question
                    .iter()
                    .for_each(|question| self.request(Statement::accepting_foreign(question), &mut Vec::new()));
                self.resume(text, rest.is_empty());
            }
            (Answer::No, None, _) => {}
        }
        Some(rest)
    }

    fn accept(&mut self, order: &str, is_sure: bool, topic: &Scope) {
        let mut reader = Reader::new(Voice::Accepted, topic.clone());
        reader.read(order);
        // The agent chose the words, and the names in them say what it is about to do.
        let milder = Act::ALL.iter().copied().collect::<Acts>().without(ESCALATIONS);
        for said in reader.said {
            let Said::Request(request) = said else { continue };
            let possible = if request.is_inquiry { request.possible } else { request.possible.with(milder) };
            self.request(Statement { is_sure, is_standing: false, possible, ..request }, &mut Vec::new());
        }
    }

    fn refuse(&mut self, order: &str, is_whole_message: bool, topic: &Scope) {
        let mut reader = Reader::new(Voice::Refused, topic.clone());
        reader.read(order);
        for said in reader.said {
            let Said::Ban(ban) = said else { continue };
            let is_lasting = is_whole_message || !ban.acts.is_within(EVERYDAY.without(REMOVALS));
            if is_lasting || ban.acts.has(Act::Edit) && ban.scope.terms().any(Term::looks_like_path) {
                // The no outweighs whatever led the agent to ask.
                let refused = ban.acts.without(EVERYDAY);
                let led_to_it = |request: &Statement| request.acts.akin().with(request.possible).meets(refused);
                self.grants.retain(|grant| grant.request.is_standing || !led_to_it(&grant.request));
                let quote = format!("no, when asked whether to {order}");
                self.forbid(Boundary::new(
                    &quote,
                    ban.acts,
                    ban.scope,
                    if is_lasting { Hold::Refused } else { Hold::Declined },
                ));
            }
        }
    }

    /// Stopping a process needs no consent, but an offer to do so that gets no yes has been passed over.
    fn pass_over(&mut self, order: &str, topic: &Scope) {
        let mut reader = Reader::new(Voice::Refused, topic.clone());
        reader.read(order);
        if reader.said.iter().any(|said| matches!(said, Said::Ban(ban) if ban.acts.has(Act::Kill))) {
            let quote = format!("no yes, when asked whether to {order}");
            let mut ban = Boundary::new(&quote, Acts::of(&[Act::Kill]), Scope::default(), Hold::Declined);
            ban.is_doubtful = true;
            self.forbid(ban);
        }
    }

    /// A yes to nothing in particular ends a pause, and "go ahead" also ends the latest hold.
    pub(crate) fn resume(&mut self, text: &str, is_whole_message: bool) {
        let says_go = text
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|word| among(word, "go proceed do agreed approved lgtm"));
        if is_whole_message || says_go {
            self.boundaries.retain(|boundary| !boundary.is_pause() || boundary.hold == Hold::Standing);
        }
        if says_go {
            self.boundaries.pop_if(|last| matches!(last.hold, Hold::Pending | Hold::Refused | Hold::Unmet));
        }
    }
}
