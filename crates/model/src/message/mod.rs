//! Tags one clause of a person's message with its stance and the acts that it speaks of.

mod lexicon;
mod network;
mod pieces;
mod tokens;

use std::sync::LazyLock;

pub use lexicon::{Class, Role, class_of};
pub use pieces::spelling;
pub use tokens::{Token, stem, tokens};

use self::network::Network;
use crate::{Act, softmax};

/// One output for each [`Stance`] and then one for each [`Act`], in the order of their `ALL`.
static NETWORK: LazyLock<Option<Network>> =
    LazyLock::new(|| Network::new(include_bytes!("../../weights/messages.bin"), Stance::ALL.len() + Act::ALL.len()));

/// What a clause does about the acts that it speaks of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    /// Asks for them or permits them.
    Request,
    Forbid,
    /// A question, a report, a description of the user's product or a hypothetical.
    None,
}

impl Stance {
    pub const ALL: [Stance; 3] = [Stance::Request, Stance::Forbid, Stance::None];

    /// The name used in the training corpus.
    pub fn name(self) -> &'static str {
        match self {
            Stance::Request => "request",
            Stance::Forbid => "forbid",
            Stance::None => "none",
        }
    }
}

/// The model's reading of a clause, as calibrated probabilities.
#[derive(Debug, Clone)]
pub struct Tags {
    pub request: f32,
    pub forbid: f32,
    /// Every act, likeliest first.
    pub acts: Vec<(Act, f32)>,
}

/// Reads one clause. `None` means that the embedded weights do not fit this build's acts.
pub fn tag(clause: &[Token]) -> Option<Tags> {
    let logits = NETWORK.as_ref()?.logits(&spelling(clause));
    let (stances, acts) = logits.split_at(Stance::ALL.len());
    let stances = softmax(stances, 1.0);
    let mut acts: Vec<_> = Act::ALL.iter().zip(acts).map(|(&act, logit)| (act, 1.0 / (1.0 + (-logit).exp()))).collect();
    acts.sort_by(|a, b| b.1.total_cmp(&a.1));
    Some(Tags { request: stances[Stance::Request as usize], forbid: stances[Stance::Forbid as usize], acts })
}

/// Whether the model has met this word: a message of mostly unknown words is in a language that it cannot read.
pub fn knows(token: &Token) -> bool {
    token.class.is_some() || NETWORK.as_ref().is_some_and(|network| network.vocabulary.has_word(&token.text))
}
