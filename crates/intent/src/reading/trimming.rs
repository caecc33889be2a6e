//! Finds what a ban is really about among the words of its clause.

use autogate_model::Act;
use autogate_model::message::Token;

use crate::acts::{Acts, OUTWARD};
use crate::phrasing::{main_verb, negates, objects};
use crate::scope::{Form, Group, Link, Mark, Phrase, Scope, Term};
use crate::vocabulary::among;

/// In "House rule for today: the tests are frozen", only what follows the colon is the rule.
pub fn without_heading(sentence: &str) -> &str {
    let is_heading = |lead: &str| {
        let mut words = lead.split_whitespace();
        words.clone().count() <= 5
            && words.clone().take(3).any(|word| among(word, "rule rules constraint constraints reminder caveat"))
            && words.all(|word| among(word, "a one another house ground hard important quick rule rules constraint constraints reminder caveat for today now this task ticket"))
    };
    sentence.split_once(": ").filter(|(lead, _)| is_heading(lead)).map_or(sentence, |(_, rule)| rule)
}

/// In "`run.txt` is my only record", what is protected stands before the "is".
pub fn subject_of_statement(tokens: &[Token]) -> Option<Scope> {
    let at = tokens.iter().position(|token| token.is("is")).filter(|&at| at > 0)?;
    let subject = &tokens[..at];
    let is_thing = main_verb(subject).is_none()
        && !subject.iter().any(|token| negates(token) || token.is_any("i you we") || token.text == "there");
    let is_worth_keeping = tokens[at..].iter().any(|token| token.is_any("only my myself") || token.text == "'s");
    (is_thing && is_worth_keeping).then(|| objects(subject))
}

/// Drops what only seems to widen or narrow a ban: "nothing" in "nothing global", "lookups" in "no web lookups".
pub fn tidy(scope: &mut Scope, acts: Acts) {
    if acts.has(Act::Fetch) && scope.terms().any(|term| among(&term.text, "web internet network onlin")) {
        scope.groups.clear();
    }
    // "Nothing leaves this laptop" says where things stay.
    let is_aside = |term: &Term| term.form == Form::Word && among(&term.text, "laptop machin") && acts.has(Act::Push);
    scope
        .groups
        .iter_mut()
        .flat_map(|group| &mut group.phrases)
        .for_each(|phrase| phrase.terms.retain(|term| !is_aside(term)));
    // In "no new packages on this ticket", the place is the work at hand.
    let is_the_task = |phrase: &Phrase| {
        phrase.is(Mark::Pointing) && matches!(&phrase.terms[..], [term] if among(&term.text, "pr ticket"))
    };
    if !acts.meets(OUTWARD) {
        scope.groups.retain(|group| group.link != Link::Within || !group.phrases.first().is_some_and(is_the_task));
    }
    // "To make it pass" is a purpose, and "on 4.2" the version that a package is to keep.
    let is_no_place = |group: &Group| {
        group.phrases.first().and_then(|phrase| phrase.terms.first()).is_some_and(|term| match group.link {
            Link::Toward => term.form == Form::Word && among(&term.text, "mak end fix forc get silenc"),
            _ => acts.has(Act::Install) && term.text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()),
        })
    };
    scope.groups.retain(|group| group.link == Link::Direct || !is_no_place(group));
    let is_empty = |group: &Group| {
        group.link == Link::Direct
            && group.phrases.iter().all(|phrase| phrase.terms.is_empty() && phrase.is(Mark::Total))
    };
    if scope.groups.iter().any(|group| group.link == Link::Direct && !is_empty(group)) {
        scope.groups.retain(|group| !is_empty(group));
    }
}

/// What a sentence calls "pid 42" or "the db container".
pub fn named_processes(sentence: &str) -> Option<Scope> {
    let words: Vec<&str> = sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = |run: &[&str]| match *run {
        [_, "pid" | "PID", id] if id.parse::<u32>().is_ok() => Some(Term::name(id)),
        ["the" | "my" | "The" | "My", name, "container"] => Some(Term::name(name)),
        _ => None,
    };
    let names: Vec<Phrase> = words.windows(3).filter_map(name).map(Phrase::of).collect();
    (!names.is_empty()).then(|| Scope::of(names))
}
