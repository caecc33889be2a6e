//! A request, as it is kept for later calls.

use autogate_model::Act;
use serde::{Deserialize, Serialize};

use crate::acts::Acts;
use crate::scope::Scope;
use crate::text::excerpt;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub quote: String,
    /// Its own clause, and the earlier words that "it" or a yes stands for.
    pub wording: String,
    pub acts: Acts,
    /// What else it may be asking for, which counts once it names the target.
    pub possible: Acts,
    /// It is an accepted offer in a language that the tagger cannot read.
    pub is_foreign: bool,
    /// Its object is a pronoun, and `wording` ends with the clause that it points to.
    pub points_back: bool,
    /// It asks only for something to be looked at, written down or drafted.
    pub is_inquiry: bool,
    pub scope: Scope,
    /// The stems of its verbs and flags, to compare with a call's own words.
    pub verbs: Vec<String>,
    pub is_sure: bool,
    /// "You can", rather than an order.
    pub is_permission: bool,
    /// "From now on".
    pub is_standing: bool,
    /// It asks for something to be written or explained, so a command in it is text and not an order.
    pub is_about_text: bool,
    /// "Tidy up".
    pub is_vague: bool,
}

impl Statement {
    /// A yes to a question that cannot be read agrees to the commands and names that the question spells out.
    pub fn accepting_foreign(question: &str) -> Statement {
        Statement { possible: Act::ALL.iter().copied().collect(), is_foreign: true, ..Statement::plain(question) }
    }

    /// A request for nothing yet, in these words.
    pub fn plain(words: &str) -> Statement {
        Statement {
            quote: excerpt(words),
            wording: excerpt(words),
            acts: Acts::NONE,
            possible: Acts::NONE,
            is_foreign: false,
            points_back: false,
            is_inquiry: false,
            scope: Scope::default(),
            verbs: Vec::new(),
            is_sure: true,
            is_permission: false,
            is_standing: false,
            is_about_text: false,
            is_vague: false,
        }
    }
}
