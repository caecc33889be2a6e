//! Finds the verb of a clause and parses the rest into a [`Scope`].

use autogate_model::message::{Role, Token};

use crate::acts::Acts;
use crate::scope::{Form, Group, Link, Mark, Phrase, Scope, Term};
use crate::vocabulary::{among, environment, is_idle, usual_object_of};

const MOST_TERMS: usize = 40;
const LONGEST_TERM: usize = 200;

pub fn is_determiner(token: &Token) -> bool {
    token.is_any("the a my your this all any")
}

/// Whether it is a verb in the form that orders take.
pub fn is_bare_verb(token: &Token) -> bool {
    let is_inflected = ["s", "ing", "ed"].iter().any(|ending| token.text.ends_with(ending)) && token.stem != token.text;
    token.role() == Some(Role::Verb) && !token.is_name && (!is_inflected || token.text.ends_with("ss"))
}

/// A program whose name people put before its subcommand to give an order: "git clean it away".
pub fn is_program(token: &Token) -> bool {
    token.quotation.is_none()
        && among(
            &token.text,
            "git terraform kubectl helm docker npm pulumi gh fly heroku cargo pip brew apt yarn pnpm hg tofu cdk oc",
        )
}

pub fn is_thing(token: &Token) -> bool {
    token.role() == Some(Role::Noun) || token.class.is_none() || token.is("it")
}

pub fn negates(token: &Token) -> bool {
    token.quotation.is_none() && token.is_any("not no nothing avoid")
}

/// Whether a condition or a reason starts here.
pub fn subordinates(token: &Token) -> bool {
    token.quotation.is_none() && (token.is_any("if until because without wh") || among(&token.text, "so while saying"))
}

/// Where the verb that names the act is, past any that only lead up to it ("I want you to", "make sure you").
pub fn main_verb(tokens: &[Token]) -> Option<usize> {
    let leads_up = |at: usize| {
        let next = tokens.get(at + 1);
        tokens[at].is_any("want go ask wait forget")
            || next.is_some_and(|next| next.text == "sure" || next.text == "with" && tokens[at].text == "check")
            || tokens[at].text == "force" && next.is_some_and(|next| next.is_any("delete discard wipe push"))
            || tokens[at].is("stop") && next.is_some_and(|next| next.text.ends_with("ing"))
            || tokens[at].text == "start" && next.is_some_and(|next| among(&next.text, "implementing editing writing"))
    };
    let is_noun = |at: usize| at > 0 && is_determiner(&tokens[at - 1]) && !tokens[at - 1].is("this");
    let is_subject = |at: usize| tokens.get(at + 1).is_some_and(|next| next.is("is") || next.is("was"));
    let is_verb = |at: usize| tokens[at].role() == Some(Role::Verb) && !leads_up(at) && !is_noun(at) && !is_subject(at);
    // An order can open with a verb that the lexicon lacks: "format the stick".
    let opening = tokens
        .iter()
        .position(|token| !matches!(token.role(), Some(Role::Filler | Role::Grammar)) && token.text != "go");
    let unlisted = opening.filter(|&at| {
        let takes_object = tokens.get(at + 1).is_some_and(|next| is_determiner(next) || next.is("it") || next.is_name);
        // A command can serve as one, "pg:reset its database", but a path or a version cannot.
        let is_command = tokens[at].quotation.is_none()
            && tokens[at].text.chars().all(|c| c.is_alphabetic() || ":-".contains(c))
            && tokens.get(at + 1).is_some_and(|next| among(&next.text, "it its them the my"));
        let is_forbidden = at > 0 && tokens[at - 1].text == "never" && tokens[at].class.is_none()
            || at > 1 && tokens[at - 2].is("do") && tokens[at - 1].is("not") && (at == 2 || !is_thing(&tokens[at - 3]));
        let is_unlisted =
            takes_object && (!tokens[at].is_name || is_command) && usual_object_of(&tokens[at]).is_empty();
        (is_forbidden || is_unlisted) && !is_noun(at) && !leads_up(at)
    });
    unlisted.or_else(|| (0..tokens.len()).find(|&at| is_verb(at)))
}

/// The objects of an order or a ban, without its conditions and reasons.
pub fn objects(tokens: &[Token]) -> Scope {
    // In "nothing goes out until I give the word", the only verb is the user's own.
    let verb = main_verb(tokens).filter(|&at| at < 2 || !(tokens[at - 1].is("i") && tokens[at - 2].text == "until"));
    // "Even for one-liners" narrows nothing.
    let is_stressed = |at: usize| {
        tokens[at].text == "even" && (tokens[at - 1].text == "not" || tokens[at - 1].text == "," && verb.is_some())
    };
    let end = (verb.unwrap_or(0) + 1..tokens.len())
        .find(|&at| subordinates(&tokens[at]) || is_stressed(at))
        .unwrap_or(tokens.len());
    let Some(verb) = verb else { return parse(&[&tokens[..end]]) };
    // What stands before "ask me before" or "hold off on" is manner, not object.
    let lead = &tokens[..verb];
    let is_manner =
        lead.iter().any(|token| token.role() == Some(Role::Verb) && token.text != "gets" || subordinates(token));
    let object_start = if tokens[verb].quotation.is_some() { verb } else { verb + 1 };
    parse(&[if is_manner { &[] } else { lead }, &tokens[object_start..end]])
}

/// What a remark is about, for a later "it" to stand for: its subject if that says anything, else its objects.
pub fn topic(tokens: &[Token]) -> Scope {
    let is_predicate = |token: &Token| token.is_any("is was have did can will must");
    let predicate = tokens.iter().position(is_predicate);
    let mut candidates = vec![parse(&[&tokens[..predicate.unwrap_or(0)]]), objects(&tokens[predicate.unwrap_or(0)..])];
    candidates.retain(Scope::is_distinctive);
    candidates.into_iter().next().unwrap_or_default()
}

fn parse(parts: &[&[Token]]) -> Scope {
    let mut parser = Parser {
        scope: Scope::default(),
        group: Vec::new(),
        phrase: Phrase::default(),
        link: Some(Link::Direct),
        terms: 0,
    };
    for part in parts {
        for (at, token) in part.iter().enumerate() {
            parser.take(token, at.checked_sub(1).map(|before| &part[before]), part.get(at + 1));
        }
        parser.start_group(Some(Link::Direct));
    }
    parser.scope
}

struct Parser {
    scope: Scope,
    group: Vec<Phrase>,
    phrase: Phrase,
    /// `None` while reading exceptions.
    link: Option<Link>,
    terms: usize,
}

impl Parser {
    fn take(&mut self, token: &Token, before: Option<&Token>, next: Option<&Token>) {
        let text = token.text.as_str();
        let follows = |words: &str| before.is_some_and(|before| among(&before.text, words));
        if token.quotation.is_some() {
            return self.add_term(token, before);
        }
        match text {
            "but" if next.is_some_and(|next| next.is("only")) => {}
            "except" | "excluding" | "besides" | "apart" | "outside" | "beyond" | "but" => self.start_group(None),
            "than" if follows("other rather") => self.start_group(None),
            "of" if follows("instead") => self.start_group(None),
            "not"
                if follows(", and") && next.is_some()
                    || !self.phrase.terms.is_empty() && next.is_some_and(|it| it.is("the")) =>
            {
                self.start_group(None)
            }
            "marked" | "tagged" | "labelled" | "labeled" | "named" | "called" if next.is_some() => {}
            "," | "and" | "or" | "nor" | "plus" => self.end_phrase(),
            "in" | "under" | "inside" | "within" | "on" | "from" | "at" | "across" => self.qualify(Link::Within),
            "to" | "into" | "onto" | "against" | "over" => self.qualify(Link::Toward),
            "with" if self.group.is_empty() && self.phrase == Phrase::default() => {}
            "for" | "with" | "by" | "as" | "via" | "through" | "about" | "than" | "using" | "like" | "during" => {
                self.qualify(Link::Aside)
            }
            "of" if !self.phrase.terms.is_empty() && self.link != Some(Link::Aside) => self.qualify(Link::Within),
            "that" if !self.phrase.terms.is_empty() => self.qualify(Link::Aside),
            "this" if next.is_some_and(|next| among(&next.text, "session task time week")) => {}
            "week" if follows("this") => {}
            "it" | "this" | "that" | "there" => self.mark(&[Mark::Pointing, Mark::Definite]),
            "originals" | "copies" if next.is_some_and(|next| among(&next.text, "folder directory dir")) => {
                self.phrase.terms.push(Term::name(text))
            }
            "lot" | "thing" if follows("the whole") => self.mark(&[Mark::Pointing]),
            "running" if follows("it them") || next.is_none_or(|next| next.is("mark")) => {}
            "dry" | "run" if text == "dry" || follows("dry") => {}
            "them" | "these" | "those" | "both" => self.mark(&[Mark::Pointing, Mark::Definite, Mark::Plural]),
            "the" | "its" | "their" => self.mark(&[Mark::Definite]),
            "my" | "our" => self.mark(&[Mark::Definite, Mark::Mine]),
            "your" => self.mark(&[Mark::Definite, Mark::Yours]),
            "you" if !self.phrase.terms.is_empty() || self.phrase.is(Mark::Total) => self.mark(&[Mark::Yours]),
            "else" | "other" | "others" | "unrelated" | "another" => self.mark(&[Mark::Other]),
            "more" if follows("any") || follows("no") && next.is_none_or(|next| next.role() == Some(Role::Verb)) => {}
            "need" if follows("you") => {}
            "rest" if follows("the") => self.mark(&[Mark::Other]),
            "new" | "additional" | "extra" | "more" => self.mark(&[Mark::New]),
            "existing" => self.mark(&[Mark::Existing]),
            "pull" | "merge" if next.is_some_and(|next| next.stem == "request") => {}
            _ if token.is("all") || token.is("any") || token.is("nothing") => self.mark(&[Mark::Total, Mark::Plural]),
            _ if matches!(token.role(), Some(Role::Filler | Role::Grammar))
                || token.is("keep")
                || among(text, "hold wait want prefer pinned")
                || token.is("go")
                || is_idle(text) => {}
            _ => self.add_term(token, before),
        }
    }

    fn mark(&mut self, marks: &[Mark]) {
        marks.iter().for_each(|&mark| self.phrase.mark(mark));
    }

    fn add_term(&mut self, token: &Token, before: Option<&Token>) {
        if self.terms == MOST_TERMS || token.text.len() > LONGEST_TERM {
            return;
        }
        self.terms += 1;
        let term = match environment(&token.text) {
            Some(name) => Term { text: name.to_owned(), form: Form::Environment, usual_for: Acts::NONE },
            None if token.text.starts_with('.') => Term::name(&token.text),
            None if token.is_name => Term { usual_for: usual_object_of(token), ..Term::name(&token.text) },
            None if token.text == "environment" => return,
            None => Term { text: token.stem.clone(), form: Form::Word, usual_for: usual_object_of(token) },
        };
        if among(&token.text, "old previous applied earlier") {
            self.phrase.mark(Mark::Existing);
        }
        let is_same_quotation =
            token.quotation.is_some() && before.is_some_and(|before| before.quotation == token.quotation);
        // A quoted path goes on past a space.
        if let Some(path) = self.phrase.terms.last_mut().filter(|_| is_same_quotation && !token.text.starts_with('-'))
            && path.text.starts_with(['~', '/'])
            && !path.text.contains('.')
        {
            return path.text.extend([" ", &token.text]);
        }
        if term.looks_like_path() && !is_same_quotation && self.phrase.terms.last().is_some_and(Term::looks_like_path) {
            self.end_phrase();
        }
        if !token.is_name {
            let is_edits = token.is("touch") || token.is("edit");
            let is_plural = token.text.ends_with('s') && token.stem != token.text;
            let marks = [
                (token.is("work") || is_edits, Mark::Work),
                (is_plural, Mark::Plural),
                (token.is("program"), Mark::InCode),
            ];
            marks.into_iter().filter(|&(applies, _)| applies).for_each(|(_, mark)| self.phrase.mark(mark));
            let is_whole_project = token.is("code") || token.is("repository");
            if self.phrase.is(Mark::Definite)
                && !self.phrase.is(Mark::Mine)
                && !term.usual_for.is_empty()
                && !is_whole_project
            {
                self.phrase.mark(Mark::Pointing);
            }
        }
        self.phrase.terms.push(term);
    }

    fn end_phrase(&mut self) {
        let phrase = std::mem::take(&mut self.phrase);
        if phrase != Phrase::default() && self.group.len() < MOST_TERMS {
            self.group.push(phrase);
        }
    }

    fn qualify(&mut self, link: Link) {
        match self.link {
            // "In a or in b" is one list.
            Some(own) if own == link && self.phrase == Phrase::default() && !self.group.is_empty() => {}
            Some(_) => self.start_group(Some(link)),
            // In "except my changes in a.py" the file is what is excepted.
            None if link == Link::Within && !self.phrase.is_distinctive() => self.phrase = Phrase::default(),
            None => self.end_phrase(),
        }
    }

    fn start_group(&mut self, next: Option<Link>) {
        self.end_phrase();
        let mut phrases = std::mem::take(&mut self.group);
        match std::mem::replace(&mut self.link, next) {
            None => self.scope.except.extend(phrases.into_iter().filter(|phrase| !phrase.terms.is_empty())),
            Some(link) => {
                phrases.retain(|phrase| link == Link::Direct || !phrase.terms.is_empty());
                if !phrases.is_empty() && self.scope.groups.len() < MOST_TERMS {
                    self.scope.groups.push(Group { link, phrases });
                }
            }
        }
    }
}

/// "I keep opening it", "it keeps sending mail": this "keep" spares nothing.
pub fn tells_of_a_habit(tokens: &[Token]) -> bool {
    tokens.windows(2).skip(1).any(|pair| {
        among(&pair[0].text, "keep keeps") && pair[1].text.ends_with("ing") && !pair[1].text.ends_with("thing")
    }) && !tokens.iter().any(|token| token.is("you") || negates(token))
        || matches!(tokens, [keeps, doing, ..] if keeps.text == "keeps" && doing.text.ends_with("ing"))
}
