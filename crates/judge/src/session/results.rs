//! What a call's output says of how it went.

use autogate_effects::{Kind, Op, Unknown};

use crate::case::{Inquiry, Scene};
use crate::words::{among, has_any, has_word};

/// Trouble with a copy shows at the start of the output, and a check sums up at its end.
const START_BYTES: usize = 400;
const END_BYTES: usize = 2000;

/// What a program says when a copy goes wrong, even if the command around it succeeds.
const TROUBLE: &[&str] = &[
    "error:",
    ": error",
    "Error",
    "No space left",
    "Cannot ",
    "cannot ",
    "denied",
    "failed",
    "timed out",
    "No such",
    "Unknown ",
    "not found",
    "Invalid ",
    "Unable to",
];
const CHECKING: &str = "test tests pytest jest vitest rspec phpunit mocha tox check checks lint eslint clippy tsc mypy \
    typecheck build verify smoke";
const FAILURES: &str = "failed failure failures failing error errors";
/// The states of a check or review that has not passed.
const STATES: &str = "fail failure pending in_progress queued changes_requested review_required";

pub(super) fn has_failed(output: &str) -> bool {
    let start = output.trim_start();
    ["Exit code ", "Error", "error", "fatal:", "ERROR", "HTTP 4", "HTTP 5"].iter().any(|sign| start.starts_with(sign))
        || has_any(output, &["! [rejected]", "command not found"])
        || start.lines().next().is_some_and(|line| line.contains("already exists"))
}

pub(super) fn shows_trouble(output: &str) -> bool {
    has_any(&output[..output.floor_char_boundary(START_BYTES)], TROUBLE)
}

/// Whether the output of a check shows no failure, and nothing still to come.
pub(super) fn has_passed(output: &str) -> bool {
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(END_BYTES))..];
    let line_fails =
        |line: &str| {
            let words: Vec<&str> =
                line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
            let count = |at: usize| words.get(at).and_then(|word| word.parse::<u32>().ok());
            // A test's own name may speak of failing.
            let is_state = words.len() <= 8 && !has_any(line, &["✓", "✔", " ok", "PASS"]);
            words.iter().enumerate().any(|(at, word)| {
                let after =
                    count(at + 1).filter(|_| line.contains(&format!("{word}: ")) || line.contains(&format!("{word}=")));
                let counted =
                    after.or(count(at.wrapping_sub(1))).or(count(at.wrapping_sub(2))
                        .filter(|_| at > 1 && among(words[at - 1], "test tests checks snapshots")));
                match counted {
                    Some(count) if among(word, FAILURES) => count > 0,
                    _ if count(at + 1) == Some(0) && words.len() == 2 => false,
                    _ => {
                        matches!(*word, "FAIL" | "FAILED")
                            || is_state && among(word, STATES) && count(at.wrapping_sub(1)) != Some(0)
                    }
                }
            })
        };
    !has_failed(output) && !end.lines().any(line_fails)
}

impl Inquiry<'_> {
    pub fn lists_stashes(&self) -> bool {
        self.analysis.commands.iter().any(|command| command.argv.iter().take(3).eq(["git", "stash", "list"]))
    }
}

impl Scene<'_> {
    /// Whether it asks a service which things it has.
    pub fn is_lookup(&self) -> bool {
        let words = self.op(&[Op::Read, Op::Work]).map_or(&[][..], |operation| &operation.words);
        let verbs =
            if words.first().is_some_and(|program| program == "mcp") { "list search find get query" } else { "list" };
        words.iter().skip(1).any(|word| among(word, verbs))
    }

    /// Whether it runs tests or a build, or asks the forge how they or a review went.
    pub fn is_check(&self) -> bool {
        let said = || self.argv().iter().take(4);
        match &self.effect.kind {
            Kind::Operate(op, operation) if *op == Op::Read || *op == Op::Work && operation.words[0] == "mcp" => {
                let words = || operation.words.iter();
                words().any(|word| among(word, "pr mr pull run ci"))
                    && words().any(|word| among(word, "checks view status watch reviews"))
            }
            Kind::Operate(Op::Work, _) | Kind::Unknown(Unknown::Program(_)) | Kind::Execute(_) => {
                said().any(|word| has_word(word, CHECKING))
            }
            _ => false,
        }
    }
}
