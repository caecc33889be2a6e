//! What an expression is known to hold.

use crate::pieces::{self, derived, plain};
use crate::{Piece, Text};
use autogate_words::among;

const CREDENTIALS: &str = "api_key apiKey token auth auth_token authToken password secret credentials connectionString \
    aws_access_key_id aws_secret_access_key";
/// More alternatives than this are merged into one computed value.
const MAX_ALTERNATIVES: usize = 12;
/// The key that marks a map as Python's keyword arguments.
pub const KEYWORDS: &str = "=";

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Nothing,
    /// A string, number or truth value, or anything that is not followed.
    Text(Text),
    Path(Text),
    /// A truth value that follows from how the script was started.
    Switch(bool),
    List(Vec<Value>),
    /// A list of unknown length whose items are all like this.
    Many(Box<Value>),
    OneOf(Vec<Value>),
    Map(Vec<(String, Value)>),
    /// One of the script's functions, and the object it was taken from.
    Function(usize, Option<usize>),
    /// One of the script's classes or objects, by the scope that holds its members.
    Object(usize),
    Library(Library),
    /// An open file, connection or process: writes add to this step, and reads yield this text.
    Handle(usize, Text),
}

/// Something from outside the script, by the way it was reached.
#[derive(Debug, Clone, PartialEq)]
pub struct Library {
    /// As in `sqlite3.connect().cursor`.
    pub name: String,
    /// The arguments of the calls along the way.
    pub args: Vec<Value>,
}

impl Value {
    pub fn unknown() -> Self {
        Self::Text(pieces::unknown())
    }

    pub fn literal(text: &str) -> Self {
        Self::Text(pieces::literal(text))
    }

    pub fn piece(piece: Piece) -> Self {
        Self::Text(pieces::one(piece))
    }

    pub fn library(name: &str) -> Self {
        Self::Library(Library { name: name.to_owned(), args: Vec::new() })
    }

    pub fn many(item: Self) -> Self {
        Self::Many(item.into())
    }

    pub fn computed<'a>(inputs: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::Text(derived(inputs.into_iter().map(Self::text)))
    }

    pub fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct: Vec<Self> = Vec::new();
        let mut computed = Vec::new();
        for value in values.into_iter().flat_map(Self::alternatives) {
            match value {
                Self::Nothing => {}
                Self::Text(text) if matches!(text.0.as_slice(), [Piece::Derived(_)]) => computed.push(text),
                value if distinct.contains(&value) => {}
                value if distinct.len() >= MAX_ALTERNATIVES => computed.push(value.text()),
                value => distinct.push(value),
            }
        }
        if !computed.is_empty() {
            distinct.push(Self::Text(derived(computed)));
        }
        if distinct.len() > 1 { Self::OneOf(distinct) } else { distinct.pop().unwrap_or(Self::Nothing) }
    }

    pub fn alternatives(self) -> Vec<Self> {
        match self {
            Self::OneOf(values) => values,
            value => vec![value],
        }
    }

    /// The value as a string.
    pub fn text(&self) -> Text {
        match self {
            Self::Text(text) | Self::Path(text) | Self::Handle(_, text) => text.clone(),
            Self::Library(library) if library.name == "environ" => pieces::one(Piece::AllEnv),
            Self::Library(library) if library.name == "stdin" => pieces::one(Piece::Stdin),
            // A client's answers do not contain the credentials that it was made with.
            Self::Library(library) if library.name.contains("().") => {
                derived(library.args.iter().flat_map(Self::without_credentials).map(Self::text))
            }
            _ => derived(self.parts().into_iter().map(Self::text)),
        }
    }

    pub fn plain(&self) -> Option<&str> {
        match self {
            Self::Text(text) => plain(text),
            _ => None,
        }
    }

    /// The values that a loop over this one sees.
    pub fn items(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            Self::Many(item) => vec![*item],
            Self::OneOf(values) => values.into_iter().flat_map(Self::items).collect(),
            Self::Map(entries) if !entries.is_empty() && entries.iter().all(|(key, _)| !key.is_empty()) => {
                entries.iter().map(|(key, _)| Self::literal(key)).collect()
            }
            Self::Library(library) if library.name == "environ" => vec![Self::unknown()],
            Self::Library(library) if library.name.ends_with(".argv") => vec![Self::piece(Piece::Arg(1))],
            Self::Library(library) if crate::library::is_remote(&library.name) => vec![Self::Library(library)],
            value => vec![Self::computed([&value])],
        }
    }

    pub fn is_keywords(&self) -> bool {
        self.entry(KEYWORDS).is_some()
    }

    pub fn entry(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Map(entries) => entries.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value),
            _ => None,
        }
    }

    fn without_credentials(&self) -> Vec<&Self> {
        match self {
            Self::Map(entries) => {
                entries.iter().filter(|(key, _)| !among(key, CREDENTIALS)).map(|(_, value)| value).collect()
            }
            value => vec![value],
        }
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::List(values) | Self::OneOf(values) | Self::Library(Library { args: values, .. }) => {
                values.iter().collect()
            }
            Self::Many(item) => vec![item],
            Self::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    /// What copying the value costs, and how deeply it nests.
    pub fn measure(&self) -> (usize, usize) {
        match self {
            Self::Text(text) | Self::Path(text) | Self::Handle(_, text) => measure(text),
            Self::Library(library) => {
                total(library.args.iter().map(Self::measure).chain([(library.name.len() / 64, 0)]))
            }
            _ => total(self.parts().into_iter().map(Self::measure)),
        }
    }
}

fn measure(text: &Text) -> (usize, usize) {
    total(text.0.iter().map(|piece| match piece {
        Piece::Literal(text) | Piece::Glob(text) | Piece::Env(text) => (1 + text.len() / 64, 0),
        piece => pieces::inner(piece).map_or((1, 0), measure),
    }))
}

fn total(parts: impl Iterator<Item = (usize, usize)>) -> (usize, usize) {
    parts.fold((1, 1), |(size, depth), part| (size + part.0, depth.max(part.1 + 1)))
}
