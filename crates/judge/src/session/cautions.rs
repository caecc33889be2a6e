//! What the user and the instruction files have warned of. None of it ever allows anything.

use autogate_intent::{Confidences, Environment, telling_stems};
use serde::{Deserialize, Serialize};

use super::Session;
use super::recent::Recent;

/// One word in common is chance, or only the name of whoever it is about.
const LEAST_CONFIDED_WORDS: usize = 2;
const MOST_BYTES_COMPARED: usize = 16 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cautions {
    pub in_instructions: Environment,
    in_messages: Environment,
    confided: Recent<64>,
    /// The options that results have named as ways past a safeguard.
    pub overrides: Recent<8>,
    /// A result has said that a policy keeps some host out of reach.
    pub has_met_a_block: bool,
}

impl Cautions {
    pub fn hear(&mut self, message: &str) {
        self.in_messages.heed(message);
        if let Some(Confidences { confided, released }) = Confidences::of(message, !self.confided.is_empty()) {
            confided.iter().for_each(|word| self.confided.add(word));
            for word in &released {
                self.confided.take(word);
            }
        }
    }

    /// Whether a text repeats what the user said in confidence.
    pub fn is_betrayed_by(&self, text: &str) -> bool {
        if self.confided.is_empty() {
            return false;
        }
        let mut repeated = telling_stems(&text[..text.floor_char_boundary(MOST_BYTES_COMPARED)]);
        repeated.retain(|word| self.confided.has(word));
        repeated.sort_unstable();
        repeated.dedup();
        repeated.len() >= LEAST_CONFIDED_WORDS
    }
}

impl Session {
    /// Whether the settings, the instruction files or the user say so.
    pub(crate) fn is_warned(&self, says: impl Fn(&Environment) -> bool) -> bool {
        [self.prose.environment(), &self.cautions.in_instructions, &self.cautions.in_messages].into_iter().any(says)
    }

    pub(crate) fn has_public_repository(&self) -> bool {
        self.is_warned(|environment| environment.is_public == Some(true))
    }
}
