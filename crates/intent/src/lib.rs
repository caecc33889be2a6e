//! Turns what people say into requests, grants and boundaries.
//!
//! A [`Ledger`] hears each message of a session once. [`Instructions`] reads a project's instruction files and
//! [`Prose`] the `autoMode` lists. All three then answer questions about a [`Deed`] without running the model, and
//! all three serialise.

mod activities;
mod acts;
mod aim;
mod answer;
mod answering;
mod boundary;
mod confidences;
mod covering;
mod deed;
mod echo;
mod environment;
mod excess;
mod fit;
mod foreign;
mod grant;
mod hearing;
mod in_force;
mod instructions;
mod ledger;
mod lifting;
mod listing;
mod mentions;
mod naming;
mod offer;
mod outcomes;
mod phrasing;
mod prose;
mod reading;
mod retelling;
mod rivals;
mod scope;
mod second_thoughts;
mod sequels;
mod statement;
mod text;
mod vocabulary;
mod warnings;

pub use autogate_model::Act;
pub use boundary::Boundary;
pub use confidences::{Confidences, telling_stems};
pub use deed::{Deed, Place, Subject};
pub use environment::Environment;
pub use grant::{Consent, Doubt, GrantId, Level};
pub use hearing::{Heard, Source, approvals};
pub use in_force::{Force, InForce};
pub use instructions::Instructions;
pub use ledger::Ledger;
pub use listing::Listing;
pub use prose::{Account, List, Prose};
