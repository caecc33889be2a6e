//! Whether a term names a subject. This is exact code: the model has no say in it.

use autogate_model::Act;
use autogate_model::message::stem;
use wildmatch::WildMatch;

use crate::deed::{Deed, Place, Subject};
use crate::scope::{Form, Term};
use crate::vocabulary::{LOCAL, among, environment, spellings};

pub fn parts(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).map(str::to_lowercase)
}

/// The stems of the words that make up an identifier.
pub fn pieces(text: &str) -> impl Iterator<Item = String> {
    parts(text).map(|part| stem(&part))
}

/// The environment that an identifier such as `db-prod-2` belongs to.
pub fn environment_in(text: &str) -> Option<&'static str> {
    let is_loopback = text == "::1" || text.starts_with("127.");
    let is_negated = ["nonprod", "non-prod", "pre-prod"].iter().any(|prefix| text.contains(prefix));
    let named = || parts(text).find_map(|part| environment(part.trim_end_matches(|c: char| c.is_ascii_digit())));
    if is_loopback {
        Some(LOCAL)
    } else {
        named().filter(|_| !is_negated && !text.starts_with("/dev/") && !text.starts_with("/home/"))
    }
}

/// Whether `word`, a stem, is one of the pieces of `text`.
pub fn has_piece(text: &str, word: &str) -> bool {
    pieces(text).any(|piece| piece == word || among(&piece, spellings(word)))
}

/// Lower case with forward slashes, as people's names for paths are kept.
pub fn plain(path: &str) -> String {
    path.to_lowercase().replace('\\', "/")
}

fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split('/').filter(|component| !matches!(*component, "" | "." | "**")) {
        if component == ".." {
            components.pop();
        } else {
            components.push(component);
        }
    }
    components
}

fn below(path: &str, folder: &str) -> Option<String> {
    let (path, folder) = (plain(path), plain(folder));
    components(&path).strip_prefix(&components(&folder)[..]).map(|rest| rest.join("/"))
}

fn component_matches(pattern: &str, component: &str) -> bool {
    pattern == component
        || pattern.len() > 2 && pattern.ends_with('_') && !pattern.starts_with('_') && component.starts_with(pattern)
        || pattern.contains('*') && WildMatch::new(pattern).matches(component)
}

fn starts_with(path: &[&str], pattern: &[&str]) -> bool {
    pattern.len() <= path.len()
        && pattern.iter().zip(path).all(|(pattern, component)| component_matches(pattern, component))
}

impl Place {
    pub(crate) fn is_in_project(&self) -> bool {
        below(&self.path, &self.root).is_some()
    }

    /// Temporary folders, caches and the agent's own notes, where writing changes nothing of the user's.
    pub(crate) fn is_scratch(&self) -> bool {
        let shared =
            ["/tmp", "/var/tmp", "/var/folders", "/private/tmp", "/private/var/folders", "/dev"].map(String::from);
        let own = [".cache", ".claude/plans", ".claude/projects", ".codex", ".gemini/tmp", "appdata/local/temp"];
        let is_under = |folder: &String| below(&self.path, folder).is_some();
        let in_home = below(&self.path, &self.home).is_some();
        !self.is_in_project()
            && if in_home {
                own.map(|folder| format!("{}/{folder}", self.home)).iter().any(is_under)
            } else {
                shared.iter().any(is_under)
            }
    }

    /// The part of the path that people use to speak of it.
    pub(crate) fn short(&self) -> String {
        below(&self.path, &self.root).or_else(|| below(&self.path, &self.home)).unwrap_or_else(|| plain(&self.path))
    }

    /// The absolute path that `name` stands for, taking a relative one from the project's root.
    fn resolve(&self, name: &str) -> String {
        match name.strip_prefix('~').or_else(|| name.strip_prefix("$home")) {
            Some(rest) => format!("{}/{rest}", plain(&self.home)),
            None if name.starts_with('/') || name.get(1..3) == Some(":/") => name.to_owned(),
            None => format!("{}/{name}", plain(&self.root)),
        }
    }

    /// Whether `name` is this path, a folder above it, a glob for it, its extension or its stem.
    pub(crate) fn is_named(&self, name: &str) -> bool {
        let name = plain(name);
        if starts_with(&components(&plain(&self.path)), &components(&self.resolve(&name))) {
            return true;
        }
        let short = self.short();
        let (path, pattern) = (components(&short), components(&name));
        let Some(file) =
            path.last().filter(|_| !pattern.is_empty() && !name.starts_with(['~', '$']) && !name.starts_with(".."))
        else {
            return false;
        };
        // `.env` takes in `.env.local`, but not the template that holds no values.
        let is_variant = |file: &str| {
            file.strip_prefix(&format!("{name}.")).is_some_and(|kind| !among(kind, "example sample template dist"))
        };
        // People also write `/docs` for the project's own folder.
        let deepest = if name.starts_with('/') { usize::from(self.is_in_project()) } else { path.len() };
        (0..deepest).any(|depth| starts_with(&path[depth..], &pattern))
            || file.strip_prefix(&name).is_some_and(|sidecar| among(sidecar, "-wal -shm -journal"))
            || name.starts_with('.') && (file.ends_with(&name) || is_variant(file))
            || !name.starts_with('.') && file.rsplit_once('.').is_some_and(|(stem, _)| stem == name)
    }

    /// Whether `name` is this path up to a space in it, where an unquoted name seems to end.
    pub(crate) fn starts_as(&self, name: &str) -> bool {
        plain(&self.path).starts_with(&format!("{} ", self.resolve(name)))
    }

    /// Whether what `name` stands for lies inside this path, and so would go with it.
    pub(crate) fn holds(&self, name: &str) -> bool {
        below(&self.resolve(&plain(name)), &self.path).is_some()
    }

    /// Whether it lies in the folder of the home that people call by this stem: "in downloads", "on my desktop".
    pub(crate) fn is_in_home_folder(&self, word: &str) -> bool {
        below(&self.path, &self.home)
            .is_some_and(|inside| inside.split_once('/').is_some_and(|(folder, _)| stem(folder) == word))
    }

    /// Whether `word` is a whole folder name, the file's stem or its extension.
    pub(crate) fn is_called(&self, word: &str) -> bool {
        self.short().split(['/', '.']).any(|part| stem(part) == word || among(part, spellings(word)))
    }
}

/// Whether `term` is the subject's name, or a word of it.
pub fn names(term: &Term, subject: &Subject) -> bool {
    let text = term.text.as_str();
    match (subject, term.form) {
        (_, Form::Activity) => false,
        (Subject::AnyOf(subjects), _) => subjects.iter().any(|subject| names(term, subject)),
        (Subject::Path(place), Form::Name) => place.is_named(text),
        (Subject::Path(place), Form::Word) => has_piece(&place.short(), text),
        (Subject::Path(place), Form::Environment) => environment_in(&place.short()) == Some(text),
        (Subject::Production | Subject::Environment(_), Form::Name) if environment_in(text).is_some() => {
            subject.text().and_then(environment_in) == environment_in(text)
        }
        (Subject::Verbatim(own), _) => {
            text == own.to_lowercase()
                || term.form == Form::Name && same_identifier(text, &own.to_lowercase()) && text.len() >= own.len()
        }
        // Naming a folder of a bucket does not name the bucket.
        (Subject::Name(own), Form::Name)
            if text.contains("://")
                && below(text, own)
                    .or(below(text.split("://").last().unwrap_or(text), own))
                    .is_some_and(|rest| !rest.is_empty() && rest != "*") =>
        {
            false
        }
        (_, Form::Name) => subject.text().is_some_and(|own| same_identifier(text, &own.to_lowercase())),
        (_, Form::Word) => subject.text().is_some_and(|own| has_piece(own, text)),
        (_, Form::Environment) => subject.text().and_then(environment_in) == Some(text),
    }
}

/// Whether two identifiers are the same but for a prefix such as `origin/`, `s3://`, `public.` or `#`, or a version.
fn same_identifier(said: &str, own: &str) -> bool {
    fn bare(text: &str) -> &str {
        let text = text
            .split_once("://")
            .map_or(text, |(_, rest)| rest)
            .trim_start_matches(['#', '!', '$', ':'])
            .trim_end_matches(['/', '*']);
        text.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())).unwrap_or(text)
    }
    let is_tail = |long: &str, short: &str| {
        let is_number = short.bytes().all(|byte| byte.is_ascii_digit());
        long.strip_suffix(short)
            .is_some_and(|rest| rest.ends_with(['/', '@', '#', ':', '=']) || !is_number && rest.ends_with('.'))
    };
    let is_head =
        |long: &str, short: &str, marks: &[char]| long.strip_prefix(short).is_some_and(|rest| rest.starts_with(marks));
    let (glob, said, own) = (said, bare(said), bare(own));
    let is_label = !said.contains('.') && said.contains(char::is_alphabetic);
    !said.is_empty()
        && (said == own
            || component_matches(glob, own)
            || is_tail(said, own)
            || is_tail(own, said)
            || is_head(said.rsplit('@').next().unwrap_or(said), own, &['/', ':', '='])
            || said
                .split_once('@')
                .is_some_and(|(_, address)| address.trim_end_matches(".git").replace(':', "/") == own)
            || is_head(own, said, &['/', ':', '@', '='])
            || is_label && is_head(own, said, &['.']))
}

impl Deed {
    /// Whether the call itself uses this term: a plain word among its own words, a name anywhere in its command.
    pub(crate) fn uses(&self, term: &Term) -> bool {
        let written = || self.command.split_whitespace().chain(self.words.iter().map(String::as_str));
        match term.form {
            Form::Word => {
                let flags = self.command.split_whitespace().filter(|word| word.starts_with('-'));
                self.words
                    .iter()
                    .map(String::as_str)
                    .chain(flags.filter(|_| self.act == Act::Install))
                    .any(|word| has_piece(word, &term.text))
                    || written().take(4).any(|word| camel_words(word).any(|word| stem(&word) == term.text))
            }
            Form::Name => written().any(|word| {
                same_identifier(
                    term.text.trim_start_matches("./"),
                    &word.trim_matches(['"', '\'', ';', '(', ')', '`']).to_lowercase(),
                )
            }),
            Form::Environment => self.environment() == Some(&term.text),
            Form::Activity => false,
        }
    }

    /// The environment that the deed happens in, if anything about it says.
    pub(crate) fn environment(&self) -> Option<&str> {
        let stated =
            self.all_subjects().filter(|subject| matches!(subject, Subject::Production | Subject::Environment(_)));
        let stated = stated.max_by_key(|subject| **subject == Subject::Production).and_then(Subject::text);
        let hosts =
            || self.all_subjects().filter(|subject| matches!(subject, Subject::Host(_))).filter_map(Subject::text);
        stated.map(|name| environment_in(name).unwrap_or(name)).or_else(|| hosts().find_map(environment_in))
    }
}

/// A task's name, whole and by its words: `integrationTest`, `test:e2e`. A path or flag stays whole.
fn camel_words(name: &str) -> impl Iterator<Item = String> {
    let spaced: String = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some(' '), Some(if c == ':' { ' ' } else { c })])
        .flatten()
        .collect();
    let words: Vec<String> =
        spaced.split_whitespace().filter(|_| !name.contains(['/', '.'])).map(str::to_lowercase).collect();
    words.into_iter().chain([name.to_owned()])
}
