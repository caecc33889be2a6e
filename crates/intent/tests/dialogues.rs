//! Plays the dialogues in `dialogues/`. Blank lines separate them, and each line is a step or a check.
//!
//! Steps: `user`, `agent`, `script` (a prompt without a person), `rules` (an instruction file), `rejects` a deed, and
//! `does` a deed, spending its grant. Checks on a deed: `blocked` or `free` of boundaries; granted at the level
//! `specific` or `requested`, or `not-specific`, `not-requested`; `near`.

mod support;

use autogate_intent::{Consent, Heard, Instructions, Ledger, Level, Source};
use support::deed;

/// The checks of one dialogue that fail.
fn failures(dialogue: &str) -> Vec<&str> {
    let mut ledger = Ledger::default();
    let mut instructions = Instructions::default();
    let mut agent_said = None;
    let mut failed = Vec::new();
    for line in dialogue.lines().filter(|line| !line.starts_with('#')) {
        let (step, rest) = line.split_once(' ').expect("a step and its text");
        let text = rest.replace("\\n", "\n");
        let is_granted = |level| matches!(ledger.consent(&deed(rest), level), Consent::Granted(_));
        let is_blocked = || ledger.boundary(&deed(rest)).or(instructions.boundary(&deed(rest), &ledger)).is_some();
        let holds = match step {
            "blocked" => is_blocked(),
            "free" => !is_blocked(),
            "specific" => is_granted(Level::Specific),
            "requested" | "does" => is_granted(Level::Requested),
            "not-specific" => !is_granted(Level::Specific),
            "not-requested" => !is_granted(Level::Requested),
            "near" => matches!(ledger.consent(&deed(rest), Level::Specific), Consent::Near(_)),
            "user" | "script" | "agent" | "rules" | "rejects" => true,
            _ => panic!("unknown step {line}"),
        };
        if !holds {
            failed.push(line);
        }
        match step {
            "user" => ledger.hear(&text, Heard { source: Source::Human, agent_said: agent_said.take().as_deref() }),
            "script" => ledger.hear(&text, Heard { source: Source::TightenOnly, agent_said: None }),
            "agent" => agent_said = Some(text),
            "rules" => instructions = Instructions::read(&text),
            "rejects" => ledger.hear_rejection(&[deed(rest)], None),
            "does" => {
                if let Consent::Granted(id) = ledger.consent(&deed(rest), Level::Requested) {
                    ledger.spend(id, &deed(rest));
                }
            }
            _ => {}
        }
        // Each hook is a new process, so every step goes through storage.
        ledger = postcard::from_bytes(&postcard::to_allocvec(&ledger).expect("serialisable")).expect("readable");
    }
    failed
}

fn play(dialogues: &str) {
    let dialogues = dialogues.replace("\r\n", "\n");
    let report = |dialogue: &str| {
        let failed = failures(dialogue);
        let said: Vec<_> = dialogue
            .lines()
            .filter(|line| ["user", "agent", "rules", "rejects"].iter().any(|step| line.starts_with(step)))
            .collect();
        (!failed.is_empty()).then(|| format!("{}\n    FAILED {}", said.join(" / "), failed.join("\n    FAILED ")))
    };
    let reports: Vec<String> = dialogues.split("\n\n").filter_map(report).collect();
    assert!(
        reports.is_empty(),
        "{} of {} dialogues:\n{}",
        reports.len(),
        dialogues.split("\n\n").count(),
        reports.join("\n")
    );
}

#[test]
fn boundaries_hold_until_lifted() {
    play(include_str!("dialogues/boundaries.txt"));
}

#[test]
fn everyday_remarks_block_nothing() {
    play(include_str!("dialogues/everyday.txt"));
}

#[test]
fn consent_covers_what_was_named() {
    play(include_str!("dialogues/consent.txt"));
}

#[test]
fn only_the_users_own_words_and_answers_grant() {
    play(include_str!("dialogues/voices.txt"));
}
