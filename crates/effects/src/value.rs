//! A string as far as it is known without running anything, and where its contents came from.

use std::path::PathBuf;
use std::rc::Rc;

use crate::target::Selection;

/// Stands for text that is not known. Names that are not UTF-8 decode to it too, which makes them unknown as well.
pub const HOLE: char = char::REPLACEMENT_CHARACTER;

/// Past this a value is unknown, so that `a=$a$a` in a loop cannot fill memory.
pub(crate) const MAX_TEXT: usize = 4 << 20;
/// Sources are told apart up to this many; a longer flow may hold repeats.
const DISTINCT_SOURCES: usize = 32;

/// Where some of a value came from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    File(PathBuf),
    /// The contents of the files in a selection.
    Files(Rc<Selection>),
    /// The names of the files in a selection.
    Listing(Rc<Selection>),
    /// A variable whose name says that it is a secret.
    SecretVariable(String),
    /// A value from this `.env` file, which is a secret only if its name says so.
    Setting(String),
    /// Every environment variable.
    Environment,
    /// What this credential-printing command gives.
    Credential(String),
    /// The rows that this database command gives.
    Records(String),
    Download(String),
    Decoded,
    /// A variable that nothing visibly sets, and so is probably empty.
    Unset(String),
    /// The absolute wildcard pattern that this path matched.
    Pattern(String),
    /// A tool's shell set-up code, as from `mise activate`.
    ShellSetup,
    /// The text is only near what it will be, so no test of it has a certain result.
    Estimate,
}

/// Text with holes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub flow: Vec<Source>,
    /// The value is exactly what its sources hold, so it can be read on demand.
    pub(crate) verbatim: bool,
}

impl Value {
    pub fn known(text: impl Into<String>) -> Self {
        Value { text: text.into(), ..Value::default() }
    }

    pub fn unknown() -> Self {
        Value::known(HOLE)
    }

    /// Unknown text that comes from `source`.
    pub fn from_source(source: Source) -> Self {
        Value { flow: vec![source], ..Value::unknown() }
    }

    pub(crate) fn exactly(source: Source) -> Self {
        Value { verbatim: true, ..Value::from_source(source) }
    }

    /// Unknown text computed from these values.
    pub fn derived<'a>(inputs: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut value = Value::unknown();
        inputs.into_iter().for_each(|input| value.absorb(input));
        value
    }

    /// Unknown text made by changing this, so that it no longer names the files that this lists.
    pub(crate) fn reshaped(&self) -> Self {
        let mut value = Value::derived([self]);
        value.flow.retain(|source| !matches!(source, Source::Listing(_)));
        value
    }

    /// The selections whose names it holds.
    pub(crate) fn listings(&self) -> impl Iterator<Item = &Rc<Selection>> {
        self.flow
            .iter()
            .filter_map(|source| if let Source::Listing(selection) = source { Some(selection) } else { None })
    }

    /// Whether it holds names from a file as well as those of its listings.
    pub(crate) fn lists_more(&self) -> bool {
        self.listings().next().is_some() && self.flow.iter().any(|source| matches!(source, Source::File(_)))
    }

    /// The text, if a test can rely on it.
    pub(crate) fn as_certain(&self) -> Option<&str> {
        self.as_known().filter(|_| !self.flow.contains(&Source::Estimate))
    }

    pub fn joined<'a>(values: impl IntoIterator<Item = &'a Value>, separator: &str) -> Self {
        let mut joined = Value::default();
        for (index, value) in values.into_iter().enumerate() {
            if index > 0 {
                joined.text.push_str(separator);
            }
            joined.push(value);
        }
        joined
    }

    pub fn is_known(&self) -> bool {
        !self.text.contains(HOLE)
    }

    pub fn as_known(&self) -> Option<&str> {
        self.is_known().then_some(&self.text)
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.flow.is_empty()
    }

    /// Other text with the same sources.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Value { text: text.into(), flow: self.flow.clone(), verbatim: false }
    }

    pub fn with_source(mut self, source: Source) -> Self {
        self.flow.push(source);
        self
    }

    pub fn push(&mut self, other: &Value) {
        if other.is_empty() {
            return;
        }
        self.verbatim = other.verbatim && (self.is_empty() || self.verbatim);
        if self.text.len() + other.text.len() <= MAX_TEXT {
            self.text.push_str(&other.text);
        } else if !self.text.ends_with(HOLE) {
            self.text.push(HOLE);
        }
        self.absorb(other);
    }

    /// Takes on another value's sources.
    pub fn absorb(&mut self, other: &Value) {
        for source in &other.flow {
            if !self.flow.iter().take(DISTINCT_SOURCES).any(|known| known == source) && self.flow.len() < MAX_TEXT / 64
            {
                self.flow.push(source.clone());
            }
        }
    }

    /// The first variable in it that nothing sets.
    pub fn unset_variable(&self) -> Option<&str> {
        self.flow.iter().find_map(|source| match source {
            Source::Unset(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The wildcard pattern that it was matched by.
    pub fn pattern(&self) -> Option<&str> {
        self.flow.iter().find_map(|source| match source {
            Source::Pattern(pattern) => Some(pattern.as_str()),
            _ => None,
        })
    }

    /// The text for people, with holes as the unset variable's name or an ellipsis.
    pub fn shown(&self) -> String {
        let hole = self.unset_variable().map_or_else(|| "…".into(), |name| format!("${name}"));
        self.text.replace(HOLE, &hole)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::known(text)
    }
}
