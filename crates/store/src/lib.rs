//! The journal, session state and approvals.

mod answers;
mod approvals;
mod atomic;
mod entry;
mod folder;
mod journal;
mod memos;
mod questions;
mod reader;
mod session;
mod switches;

pub use approvals::{ApproveError, fingerprint};
pub use atomic::write_atomically;
pub use entry::{Entry, MAX_EFFECTS, Text, fresh_id, make_storable};
pub use folder::{Store, open_private};
pub use journal::Journal;
pub use questions::{Presence, Question, Reply};
pub use reader::Reader;
pub use session::{SessionFile, Stored};
pub use switches::ModeSwitch;
