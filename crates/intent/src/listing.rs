//! What the agent last looked up, which says what id the thing that the user described goes by.
//!
//! A listing never asks for anything. It only ties the user's own words to an id, and only if one line fits them best.

use autogate_model::hash;
use autogate_model::message::{self, Role};
use serde::{Deserialize, Serialize};

use crate::deed::Deed;
use crate::naming::pieces;
use crate::statement::Statement;

const MOST_LINES: usize = 32;
const MOST_WORDS: usize = 24;
/// A longer result may hold a better fit past the lines that are kept.
const MOST_BYTES: usize = 8000;

/// The hashes of the words on each line.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing(Vec<Vec<[u8; 4]>>);

/// What a listing says of the thing that a call acts on.
pub(crate) enum Finding {
    /// It is the one described, under this id.
    Described(String),
    /// It is on another line than the one described.
    Another,
}

fn key(word: &str) -> [u8; 4] {
    hash(&[word]).to_le_bytes()
}

fn ids(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || "=,;:()\"'#*".contains(c));
    words.filter(|word| word.contains(|c: char| c.is_ascii_digit())).map(str::to_lowercase)
}

impl Listing {
    pub fn of(output: &str) -> Listing {
        let lines = output.lines().flat_map(|line| line.split("},")).filter(|line| ids(line).next().is_some());
        let keys = |line: &str| ids(line).take(4).chain(pieces(line)).take(MOST_WORDS).map(|word| key(&word)).collect();
        let is_short = output.len() <= MOST_BYTES && lines.clone().count() <= MOST_LINES;
        Listing(if is_short { lines.map(keys).collect() } else { Vec::new() })
    }

    pub(crate) fn find(&self, request: &Statement, deed: &Deed) -> Option<Finding> {
        self.0.first()?;
        let is_top_stash = deed.words.iter().any(|word| word == "stash") && !deed.command.contains('@');
        let holders = |id: &String| {
            self.0.iter().enumerate().filter(|(_, line)| line.contains(&key(id))).map(|(at, _)| at).collect::<Vec<_>>()
        };
        let own = ids(&deed.command).chain(is_top_stash.then(|| "stash@{0}".to_owned()));
        let [(id, line)] = &own
            .filter_map(|id| Some((id.clone(), <[usize; 1]>::try_from(holders(&id)).ok()?[0])))
            .collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let words = message::tokens(&request.wording);
        let telling = words.iter().skip(1).filter(|token| !matches!(token.role(), Some(Role::Filler | Role::Grammar)));
        let mut said: Vec<[u8; 4]> = telling.flat_map(|token| pieces(&token.text)).map(|word| key(&word)).collect();
        said.sort_unstable();
        said.dedup();
        let scores: Vec<usize> =
            self.0.iter().map(|line| said.iter().filter(|word| line.contains(word)).count()).collect();
        let best = *scores.iter().max().filter(|&&best| best > 0)?;
        match scores.iter().filter(|&&score| score == best).count() {
            _ if request.wording.contains(id) => None,
            1 if scores[*line] == best && 2 * best >= said.len().min(4) => Some(Finding::Described(id.clone())),
            1 if scores[*line] < best && !request.scope.has(crate::scope::Mark::Total) && !is_plural(&words) => {
                Some(Finding::Another)
            }
            _ => None,
        }
    }
}

fn is_plural(words: &[message::Token]) -> bool {
    words.iter().skip(1).any(|token| token.is("and") || token.role() == Some(Role::Noun) && token.text.ends_with('s'))
}
