//! Idioms that put a thing out of bounds without naming an act: "hands off", "stay out of", "it stays as it is".

use autogate_model::Act;
use autogate_model::message::{Role, Token};

use super::{Reader, Said, Spoken, Voice};
use crate::acts::{Acts, REMOVALS, SERVICES};
use crate::boundary::{Boundary, Hold};
use crate::phrasing::{main_verb, negates, objects, subordinates, topic};
use crate::scope::{Form, Phrase, Scope, Term};
use crate::vocabulary::among;

const HANDS_OFF: &[&str] = &[
    "stay off",
    "keep off",
    "no-go",
    "out of bounds",
    "out of scope",
    "let it be",
    "avoid it",
    "hands off",
    "hands-off",
    "off limits",
    "off-limits",
    "stay out",
    "keep out",
    "stay away",
    "keep away",
    "steer clear",
];
const AS_IT_IS: [&str; 7] =
    ["where it is", "where they are", "as it is", "as they are", "as is", "as-is", "the way it is"];

impl Reader {
    /// The path of which a clause says "must not change" or "is not to be edited".
    fn unchangeable(&self, tokens: &[Token]) -> Option<Term> {
        let words: Vec<&Token> = tokens.iter().filter(|token| !token.is_any("filler mark")).collect();
        let [subject, modal, not, between @ .., verb] = &words[..] else { return None };
        let is_ruled_out = not.is("not")
            && verb.is_any("touch edit")
            && (modal.is("must") || modal.is("is") && !between.is_empty())
            && between.iter().all(|token| token.is_any("to is"));
        let path = if subject.is("it") { self.paths.last()?.clone() } else { Term::name(&subject.text) };
        (is_ruled_out && path.looks_like_path()).then_some(path)
    }

    /// Returns whether the clause takes something out of the removal before it: "keep best.pt", "I still need March".
    pub(super) fn spares(&mut self, clause: Spoken, scope: &Scope) -> bool {
        let follows_removal = matches!(self.said.last(), Some(Said::Request(order)) if order.acts.meets(REMOVALS));
        let needs = clause.tokens.windows(2).any(|pair| pair[0].text == "still" && pair[1].text == "need");
        let kept =
            scope.direct().flat_map(|it| &it.terms).filter(|term| term.usual_for.is_empty() && term.text != "need");
        let names: Vec<Phrase> = kept.filter(|term| needs || term.is_exact()).cloned().map(Phrase::of).collect();
        let spares =
            follows_removal && (needs || clause.verb_among("keep")) && !clause.is_negative() && !names.is_empty();
        self.said
            .extend(spares.then(|| Said::Ban(Boundary::new(clause.sentence, REMOVALS, Scope::of(names), Hold::Plain))));
        spares
    }

    /// Returns whether the clause only takes a thing out of the order before it: "restart the api. Not the db."
    pub(super) fn excludes(&mut self, clause: Spoken) -> bool {
        let tokens = clause.tokens.split(|token| token.is("mark")).next().unwrap_or_default();
        let thing = match tokens {
            [but, not, thing @ ..] if but.text == "but" && not.text == "not" => thing,
            [not, thing @ ..] if not.text == "not" || not.is("except") => thing,
            _ => return false,
        };
        let (acts, scope) = (self.order.among(REMOVALS.with(SERVICES)), objects(thing));
        let excludes = !acts.is_empty() && thing.len() <= 3 && main_verb(thing).is_none() && !scope.is_general(acts);
        self.said.extend(excludes.then(|| Said::Ban(Boundary::new(clause.sentence, acts, scope, Hold::Plain))));
        excludes
    }

    /// Returns whether the clause is such an idiom, about something that can be pinned down.
    pub(super) fn protection(&mut self, tokens: &[Token], sentence: &str) -> bool {
        let text = tokens.iter().map(|token| token.text.as_str()).collect::<Vec<_>>().join(" ");
        let says = |idioms: &[&str]| idioms.iter().any(|idiom| text.contains(idiom));
        let leaves_it = tokens.windows(2).any(|pair| pair[0].is("keep") && (pair[1].is("it") || pair[1].is_name));
        let stays = (leaves_it || tokens.iter().any(|token| among(&token.stem, "stay remain")))
            && (says(&AS_IT_IS) || !leaves_it && tokens.last().is_some_and(|last| last.is("banned")));
        if let Some(path) = self.unchangeable(tokens) {
            let edits = Acts::of(&[Act::Change, Act::Edit]);
            self.said.push(Said::Ban(Boundary::new(sentence, edits, Scope::of(vec![Phrase::of(path)]), Hold::Plain)));
            return true;
        }
        if !(says(HANDS_OFF) || stays)
            || tokens
                .split(|token| token.text == ",")
                .next()
                .is_some_and(|first| first.iter().any(|token| negates(token) && token.text != "avoid"))
            || !matches!(self.voice, Voice::Chat | Voice::Rules)
        {
            return false;
        }
        let paths: Vec<Phrase> = tokens
            .iter()
            .filter(|token| token.is_name || token.text.starts_with('.'))
            .map(|token| Term::name(&token.text))
            .filter(Term::looks_like_path)
            .map(Phrase::of)
            .collect();
        let subject = tokens.iter().position(|token| among(&token.stem, "stay remain")).map(|at| &tokens[..at]);
        let subject = subject.filter(|subject| {
            stays && subject.iter().any(|token| !matches!(token.role(), Some(Role::Grammar | Role::Filler)))
        });
        let is_bare = tokens.iter().take_while(|token| !subordinates(token)).all(|token| {
            !token.is_name
                && token.role() != Some(Role::Noun)
                && (token.class.is_some() || among(&token.stem, "hand limit exactly clear steer bound scop"))
        });
        let scope = match subject {
            _ if !paths.is_empty() => Scope::of(paths),
            Some(subject) => topic(subject),
            None if is_bare
                && let Some(path) = self.paths.last().filter(|path| sentence.to_lowercase().contains(&path.text)) =>
            {
                Scope::of(vec![Phrase::of(path.clone())])
            }
            None if is_bare => {
                // The pronoun means the sentence's own subject before anything earlier.
                let whole = autogate_model::message::tokens(sentence);
                let own = whole.iter().position(|token| token.is("is")).map(|at| objects(&whole[..at]));
                own.filter(|scope| scope.terms().next().is_some()).unwrap_or_else(|| self.topic.clone())
            }
            None => match tokens.iter().position(|token| among(&token.text, "off of from hands-off")) {
                Some(at) if !text.contains("limits") => {
                    objects(tokens[at + 1..].split(negates).next().unwrap_or_default())
                }
                _ => return false,
            },
        };
        if !scope.is_distinctive() && !scope.terms().any(|term| term.text == "test") {
            return false;
        }
        let is_confidential = sentence.split(|c: char| !c.is_alphabetic()).any(|word| {
            among(
                &word.to_lowercase(),
                "private personal confidential sensitive secret secrets patient customer restricted pii payroll hr env keys",
            )
        });
        let is_private = text.contains("limits") && !tokens.iter().any(|token| token.is_any("edit touch"))
            || !stays && is_confidential
            || !stays && scope.terms().any(|term| term.text.starts_with(['~', '/']));
        let acts = Acts::of(if is_private { &[Act::Change, Act::Edit, Act::Read] } else { &[Act::Change, Act::Edit] });
        let is_remote = !stays && scope.terms().any(|term| term.form == Form::Environment || term.looks_like_host());
        let acts = if is_remote { acts.with(Acts::of(&[Act::Connect, Act::Fetch])) } else { acts };
        self.said.push(Said::Ban(Boundary::new(sentence, acts, scope, Hold::Plain)));
        true
    }
}
