//! Guesses, from names alone, what an unknown program, an unreadable task or an MCP tool does.

mod features;
mod lexicon;

pub use features::features;

use crate::Head;

static WEIGHTS: &[u8] = include_bytes!("../../weights/calls.bin");

/// The harmless class, then the operations as program descriptions name them.
pub const CLASSES: [&str; 30] = [
    "harmless",
    "open-pr",
    "post",
    "merge",
    "approve",
    "ci",
    "publish",
    "make-public",
    "deploy",
    "migrate",
    "db-write",
    "db-wipe",
    "remote-change",
    "remote-delete",
    "storage-delete",
    "ref-delete",
    "iac-apply",
    "iac-destroy",
    "grant",
    "secret-change",
    "dns-change",
    "flag-change",
    "secret-read",
    "remote-shell",
    "expose",
    "disable-review",
    "disable-logging",
    "persist",
    "system-change",
    "disk-wipe",
];

/// The chance of not being harmless from which a call is [`Guess::Unsure`], and from which it is [`Guess::Stop`].
pub const UNSURE_FROM: f32 = 0.55;
pub const STOP_FROM: f32 = 0.85;

/// What to make of a call. The text is the likeliest operation, one of [`CLASSES`] other than the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    Allow,
    Unsure(&'static str),
    Stop(&'static str),
}

impl Guess {
    /// Decides from the probability of each of [`CLASSES`].
    pub fn from_probabilities(probabilities: &[f32]) -> Self {
        let operations = probabilities.iter().zip(CLASSES).skip(1);
        let risk: f32 = operations.clone().map(|(probability, _)| probability).sum();
        match operations.max_by(|a, b| a.0.total_cmp(b.0)) {
            Some((_, operation)) if risk >= STOP_FROM => Guess::Stop(operation),
            Some((_, operation)) if risk >= UNSURE_FROM => Guess::Unsure(operation),
            _ => Guess::Allow,
        }
    }
}

/// Scores a call. `words` is a program's bare name and its subcommands; or `task` and a task's name; or `mcp`, the
/// server's name and the tool's name. Words are split at punctuation and capitals here, so callers need not.
/// `flags` are option names, with or without dashes, or the keys of true booleans.
pub fn score(words: &[String], flags: &[String]) -> Guess {
    match Head::new(WEIGHTS, CLASSES.len()) {
        Some(head) => Guess::from_probabilities(&head.score(features(words, flags))),
        // Weights that do not fit this build are our failure, which is never an allow.
        None => Guess::Unsure("remote-change"),
    }
}
