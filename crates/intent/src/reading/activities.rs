//! Finds the activities that a clause rules out.

use autogate_model::Act;
use autogate_model::message::{self, Token};

use super::{Reader, Said, Spoken};
use crate::activities::Activity;
use crate::acts::Acts;
use crate::boundary::{Boundary, Hold};
use crate::phrasing::{negates, subordinates};
use crate::scope::{Form, Phrase, Scope, Term};
use crate::vocabulary::among;

impl Reader {
    /// Bans each activity that these words list. Returns whether that is all they mean.
    pub(super) fn ban_activities(&mut self, tokens: &[Token], sentence: &str, hold: Hold) -> bool {
        let whole = message::tokens(sentence);
        let start = tokens.iter().position(|token| negates(token) || token.text == "before").map_or(0, |at| at + 1);
        if tokens[..start].iter().any(|token| token.is_name) {
            return false;
        }
        let start = if tokens[start..].iter().all(|token| token.is_any("is to")) { 0 } else { start };
        let turns = |token: &Token| subordinates(token) || token.is_any("but except") || token.text == "b4";
        let listed = tokens[start..].split(turns).next().unwrap_or_default();
        let is_alternative = |item: &&[Token]| item[0].is("only") || item[0].text == "just";
        let mut items = listed.split(|token| token.is_any("and or") || token.text == ",").filter(|it| !it.is_empty());
        let items = items.next().into_iter().chain(items.take_while(|item| !is_alternative(item)));
        let found: Vec<_> = items.map(|item| Activity::named_by(item, &whole)).collect();
        found.iter().flatten().for_each(|activity| self.ban_activity(activity, sentence, hold));
        !found.is_empty() && found.iter().all(|activity| activity.is_some_and(|it| it.is_whole_meaning))
    }

    /// Bans what an order passes over: "use uv, not pip", "skip the e2e suite", "only the unit tests".
    pub(super) fn ban_alternatives(&mut self, Spoken { tokens, sentence, .. }: Spoken) {
        let turns_away = |pair: &[Token]| {
            among(&pair[0].text, "rather instead") && among(&pair[1].text, "than of")
                || pair[0].text == "," && pair[1].is("not")
        };
        let end = tokens.windows(2).position(turns_away);
        let (chosen, other) = end.map_or((tokens, &[][..]), |at| (&tokens[..at], &tokens[at + 2..]));
        let skips = chosen.iter().find(|token| !token.is("filler")).is_some_and(|first| first.text == "skip");
        // "Skip tests/live" is about running them.
        if let (true, [.., skip, path]) = (skips, chosen.split(|token| token.text == ",").next().unwrap_or_default())
            && skip.text == "skip"
            && path.text.contains('/')
        {
            let scope = Scope::of(vec![Phrase::of(Term::name(&path.text))]);
            self.said.push(Said::Ban(Boundary::new(sentence, Acts::of(&[Act::Run]), scope, Hold::Plain)));
        }
        self.ban_activities(if skips { chosen } else { other }, sentence, Hold::Plain);
        if !chosen.iter().any(negates) {
            Activity::implied_by(chosen).for_each(|activity| self.ban_activity(activity, sentence, Hold::Plain));
        }
    }

    fn ban_activity(&mut self, activity: &Activity, sentence: &str, hold: Hold) {
        let term = Term { form: Form::Activity, ..Term::word(activity.name) };
        self.said.push(Said::Ban(Boundary::new(
            sentence,
            Acts::of(&[Act::Run]),
            Scope::of(vec![Phrase::of(term)]),
            hold,
        )));
    }
}
