//! A language model that decides the calls which the embedded judge is unsure of.
//!
//! A [`Question`] is laid out as a [`Prompt`], which a [`Reviewer`] puts to its provider in two stages. The result is
//! an [`Opinion`] or a [`Failure`]. The [`Transport`] beneath serves the gate's other requests too.

mod credentials;
mod dialect;
mod endpoint;
mod failure;
mod memory;
mod opinion;
mod prompt;
mod reviewer;
mod transport;
mod variables;

pub use failure::Failure;
pub use opinion::{Opinion, Ruling};
pub use prompt::{Lists, Prompt, Question, Turn};
pub use reviewer::{Review, Reviewer};
pub use transport::{Post, TlsFiles, Transport};
pub use ureq::http::Uri;
pub use variables::Variables;
