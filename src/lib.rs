//! Auto mode for every coding agent.

pub mod cases;
mod environment;
#[doc(hidden)]
pub mod failure;
mod gate;
pub mod settings;

pub use autogate_protocol::*;
pub use environment::Environment;
pub use gate::{Gate, Options, Reviews};
