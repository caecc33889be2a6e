//! The objects of a clause, kept in a form that can be tied to a deed later.

use autogate_model::Act;
use serde::{Deserialize, Serialize};

use crate::acts::Acts;
use crate::vocabulary::{among, is_trunk};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// An identifier, kept as written.
    Name,
    /// A plain word, kept as its stem.
    Word,
    /// Kept under its usual name.
    Environment,
    /// The name of an [`Activity`](crate::activities::Activity).
    Activity,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term {
    pub text: String,
    pub form: Form,
    /// The acts for which it is only the usual kind of object: "branch" for a push.
    pub usual_for: Acts,
}

/// What the small words of a phrase say about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// "all", "any", "everything".
    Total,
    /// "the", "my", "this".
    Definite,
    /// "it", "those", "the folder": stands for something said before.
    Pointing,
    Plural,
    Mine,
    /// The agent's own things, which words alone cannot tell from the user's.
    Yours,
    /// "else", "other".
    Other,
    New,
    Existing,
    /// Uncommitted work.
    Work,
    /// A part of a program rather than a file: "the return type".
    InCode,
}

/// One noun phrase.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phrase {
    pub terms: Vec<Term>,
    marks: u16,
}

/// How a group of phrases hangs on its verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Link {
    Direct,
    /// "in", "under", "on", "from".
    Within,
    /// "to", "onto", "against".
    Toward,
    /// "for", "with", "by".
    Aside,
}

/// Phrases joined by "and", "or" or commas.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub link: Link,
    pub phrases: Vec<Phrase>,
}

/// Groups narrow one another, and the phrases of a group add up.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub groups: Vec<Group>,
    pub except: Vec<Phrase>,
}

impl Term {
    pub fn name(text: &str) -> Term {
        Term { text: text.to_lowercase(), form: Form::Name, usual_for: Acts::NONE }
    }

    pub fn word(stem: &str) -> Term {
        Term { text: stem.to_owned(), form: Form::Word, usual_for: Acts::NONE }
    }

    /// Whether it can only mean one thing, unlike a description.
    pub fn is_exact(&self) -> bool {
        self.form != Form::Word && self.usual_for.is_empty() || is_trunk(&self.text)
    }

    /// The numbers of "38-40".
    pub fn range(&self) -> Option<std::ops::RangeInclusive<u64>> {
        let (from, to) = self.text.split_once('-')?;
        Some(from.parse().ok()?..=to.parse().ok()?)
    }

    pub fn is_year(&self) -> bool {
        self.text.len() == 4 && self.text.parse::<u16>().is_ok()
    }

    pub fn looks_like_host(&self) -> bool {
        let host = self.text.split_once("://").map_or(&*self.text, |(_, rest)| rest).split(['/', ':']).next();
        let domain = host.and_then(|host| host.rsplit_once('.')).filter(|(name, _)| !name.is_empty());
        domain.is_some_and(|(_, last)| among(last, "com org net io co ai app cloud example internal edu gov"))
    }

    pub fn looks_like_path(&self) -> bool {
        let text = &self.text;
        self.form == Form::Name
            && text.contains(['/', '\\', '.', '*'])
            && text.contains(char::is_alphabetic)
            && !text.contains("://")
            && (!text.contains('@') || text.contains('/'))
    }
}

impl Phrase {
    pub fn of(term: Term) -> Phrase {
        Phrase { terms: vec![term], marks: 0 }
    }

    pub fn is(&self, mark: Mark) -> bool {
        self.marks & 1 << mark as u8 != 0
    }

    pub fn mark(&mut self, mark: Mark) {
        self.marks |= 1 << mark as u8;
    }

    /// The terms that pick something out when the act is `act`.
    pub fn particulars(&self, act: Act) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(move |term| !term.usual_for.has(act))
    }

    pub fn is_particular(&self, act: Act) -> bool {
        self.particulars(act).next().is_some()
    }

    /// Whether it holds more than kinds of thing, whatever the act.
    pub fn is_distinctive(&self) -> bool {
        self.terms.iter().any(|term| term.usual_for.is_empty())
    }
}

impl Scope {
    pub fn of(phrases: Vec<Phrase>) -> Scope {
        Scope { groups: vec![Group { link: Link::Direct, phrases }], except: Vec::new() }
    }

    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> + Clone {
        self.groups.iter().flat_map(|group| &group.phrases)
    }

    pub fn direct(&self) -> impl Iterator<Item = &Phrase> + Clone {
        self.groups.iter().filter(|group| group.link == Link::Direct).flat_map(|group| &group.phrases)
    }

    pub fn qualifiers(&self) -> impl Iterator<Item = &Group> + Clone {
        self.groups.iter().filter(|group| group.link != Link::Direct)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> + Clone {
        self.phrases().flat_map(|phrase| &phrase.terms)
    }

    pub fn environments(&self) -> impl Iterator<Item = &str> + Clone {
        self.terms().filter_map(|term| match term.form {
            Form::Environment => Some(term.text.as_str()),
            Form::Name => crate::naming::environment_in(&term.text),
            Form::Word | Form::Activity => None,
        })
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.phrases().any(|phrase| phrase.is(mark))
    }

    pub fn is_distinctive(&self) -> bool {
        self.phrases().any(Phrase::is_distinctive)
    }

    /// Whether it leaves every one of `acts` unnarrowed.
    pub fn is_general(&self, acts: Acts) -> bool {
        let narrows = |term: &Term| !term.usual_for.meets(acts);
        let qualifiers = self.qualifiers().filter(|group| group.link != Link::Aside).flat_map(|group| &group.phrases);
        !self.direct().chain(qualifiers).flat_map(|phrase| &phrase.terms).any(narrows)
    }
}
