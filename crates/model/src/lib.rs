//! The embedded classifiers: features and inference.
//!
//! The call scorer and the injection probe are each a function from the input to [`Features`], and a [`Head`] of
//! linear weights. The message tagger is a small transformer. All weights are quantised, and read in place from the
//! binary. `xtask` trains them.

mod act;
pub mod call;
mod features;
mod head;
pub mod injection;
pub mod message;
mod word_classes;

pub use act::Act;
pub use features::{Features, hash};
pub use head::{Head, softmax};
