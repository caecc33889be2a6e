//! A message that hesitates puts the request before it in doubt, in whatever words it goes on.
//!
//! There are endless ways to take a request back, and few to begin doing so.

use autogate_model::Act;
use autogate_model::message::{self, Token};

use crate::acts::{Acts, EVERYDAY};
use crate::boundary::Boundary;
use crate::grant::Grant;
use crate::ledger::Ledger;
use crate::scope::Mark;
use crate::text::sentences;
use crate::vocabulary::{among, environment};

const INTERJECTIONS: &str = "wait stop hold hang actually hm hmm hmmm uh um oops whoa sorry no nope";
const RECANTING: [&str; 8] = [
    "forget i said",
    "forget what i said",
    "scratch that",
    "never mind",
    "changed my mind",
    "second thought",
    "not do that",
    "take that back",
];
const URGING: [&str; 10] =
    ["go ahead", "go on", "get on with", "carry on", "continue", "proceed", "do it", "try again", "retry", "anyway"];
/// Of a longer message, the hesitation is more likely about something new.
const MOST_WORDS: usize = 60;

fn joined(said: &[Token]) -> String {
    said.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn hesitates(sentence: &str) -> bool {
    let said = message::tokens(sentence);
    let text = joined(&said);
    let mut opening = said.iter().enumerate().filter(|(_, token)| !among(&token.text, "oh ah ok okay ,")).take(1);
    let is_idiom =
        ["no problem", "no worries", "no need", "sorry for", "wait for"].iter().any(|it| text.starts_with(it));
    // "No emojis" and "stop the server" only begin alike.
    let stands_alone =
        |at: usize| said.get(at + 1).is_none_or(|next| next.is("mark") || among(&next.text, ", wait no"));
    opening.any(|(at, token)| among(&token.text, INTERJECTIONS) && (stands_alone(at) || !among(&token.text, "no stop")))
        && !is_idiom
        || said.iter().any(|token| token.text == "actually") && said.iter().any(|token| token.is_any("keep not wait"))
        || RECANTING.iter().any(|cue| text.contains(cue))
}

/// Whether a remark speaks against something: "it stays", "there's a freeze".
fn objects(said: &[Token], text: &str) -> bool {
    said.iter()
        .any(|token| among(&token.text, "stays freeze instead postponed cancelled canceled") || token.text == "still")
        && !text.ends_with('?')
}

/// "Don't touch the old one", "don't upload it": a ban whose object only the earlier message can tell.
fn points_back(ban: &Boundary) -> bool {
    let is_vague = ban.scope.has(Mark::Pointing) && ban.scope.terms().next().is_none();
    is_vague && !ban.acts.is_within(EVERYDAY)
        || ban.quote().contains(" one.") && !ban.scope.terms().any(|it| it.is_exact())
}

impl Ledger {
    /// Call it once the message has been read.
    pub(crate) fn weigh_second_thoughts(&mut self, message: &str) {
        let turn = self.turn;
        let harmless = EVERYDAY.without(Acts::of(&[Act::Delete]));
        let is_open = |grant: &Grant| {
            grant.turn + 1 == turn && grant.spent.is_empty() && grant.request.is_sure && !grant.request.is_standing
        };
        if !self.grants.iter().any(is_open) || message.split_whitespace().nth(MOST_WORDS).is_some() {
            return;
        }
        let said = message::tokens(message);
        let text = joined(&said);
        let is_urged = URGING.iter().any(|cue| text.contains(cue)) && !text.contains("not do");
        let is_correction = said.iter().any(|token| among(&token.text, "meant mean typo"))
            || said.len() <= 10
                && !RECANTING.iter().any(|cue| text.contains(cue))
                && said.iter().any(|token| token.is_name || environment(&token.text).is_some());
        let is_barred = self.boundaries.iter().any(|ban| message.contains(ban.quote()) && points_back(ban));
        let is_ordering = |it: &Grant| it.turn == turn && it.request.is_sure && !it.request.acts.is_empty();
        let is_objection = !self.grants.iter().any(is_ordering) && objects(&said, &text);
        if is_urged || is_correction || !is_barred && !is_objection && !sentences(message).into_iter().any(hesitates) {
            return;
        }
        let renewed = self.grants.iter().filter(|grant| grant.turn == turn && grant.request.is_sure);
        let renewed = renewed.fold(Acts::NONE, |acts, grant| acts.with(grant.request.acts)).without(harmless);
        for grant in self.grants.iter_mut().filter(|grant| is_open(grant)) {
            let request = &mut grant.request;
            let is_harmless = request.acts.with(request.possible).is_within(harmless);
            request.is_sure = is_harmless || request.acts.meets(renewed);
        }
    }
}
