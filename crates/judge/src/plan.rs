//! A decision, and what it depends on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use autogate_intent::{Deed, GrantId};
use autogate_protocol::Verdict;

use crate::facts::Losses;

#[derive(Debug, Clone)]
#[must_use]
pub struct Plan {
    pub verdict: Verdict,
    pub review: Review,
    pub endangered: Endangered,
    /// The call is allowed only because what it destroys can be brought back.
    pub relies_on_snapshot: bool,
    /// The grants that the call uses up.
    pub(crate) grants: Vec<(GrantId, Deed)>,
    /// What the effects would destroy, as far as that was looked up, by their index.
    pub(crate) losses: HashMap<usize, Rc<Losses>>,
}

/// Whether a language-model reviewer may decide the call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Review {
    /// A rule, the mode, a hard hazard or a proof has settled it.
    Settled,
    /// Allowed on a guess.
    Undecided,
    /// The judge would ask, because it cannot tell.
    Unsure,
    /// A prose rule that the judge did not understand may apply.
    ProseRule,
}

/// What a call would destroy that git cannot bring back.
#[derive(Debug, Clone, Default)]
pub struct Endangered {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// The root of a work tree, and a revision whose commits may become unreachable. `refs/stash` stands for every stash.
    pub revisions: Vec<(PathBuf, String)>,
}

impl Plan {
    /// A plan that depends on nothing.
    pub fn settled(verdict: Verdict) -> Self {
        Plan {
            verdict,
            review: Review::Settled,
            endangered: Endangered::default(),
            relies_on_snapshot: false,
            grants: Vec::new(),
            losses: HashMap::new(),
        }
    }
}
