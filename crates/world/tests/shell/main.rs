//! What is predicted of shell commands, against what a shell does.

mod earlier;
mod hiding;
mod limits;
#[path = "../support/mod.rs"]
mod support;

use autogate_effects::{Analysis, Kind, Unknown};

fn is_unreadable(analysis: &Analysis) -> bool {
    analysis.effects.iter().any(|effect| matches!(effect.kind, Kind::Unknown(Unknown::Unreadable(_))))
}

/// Whether the call is seen to delete a file of this name.
fn deletes(analysis: &Analysis, name: &str) -> bool {
    analysis.effects.iter().any(|effect| {
        matches!(&effect.kind, Kind::Delete { target, .. } if target.path().is_some_and(|path| path.ends_with(name)))
    })
}
