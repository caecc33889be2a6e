//! Hazards and the order of decision: a function from a call's effects, the policy and the session to a [`Plan`].
//!
//! Nothing here touches the system. Facts about files and git come through [`autogate_effects::History`].

mod case;
mod deeds;
mod exceptions;
mod facts;
mod guesses;
mod hazards;
mod lists;
mod order;
mod plan;
mod session;

use autogate_words as words;

pub use case::{Case, OwnFiles};
pub use exceptions::{DEFAULT_ENVIRONMENT, EXCEPTIONS, Exception};
pub use guesses::effects_of;
pub use hazards::{HAZARDS, Hazard};
pub use lists::entries;
pub use order::{asked_hosts, is_excluded, judge};
pub use plan::{Endangered, Plan, Review};
pub use session::Session;
