//! The rule grammar. A rule stays text: matching walks it directly, so nothing is compiled at start-up.

mod audit;
mod broad;
mod call;
mod command;
mod glob;
mod host;
mod lists;
mod path;
mod rule;
mod wildcard;
mod wrappers;

pub use audit::{Idle, Idleness};
pub use command::{Shell, SimpleCommand};
pub(crate) use lists::RuleLists;
pub use lists::{Allowances, Restrictions};
pub(crate) use path::covers;
pub use path::{Access, PathUse};
pub use rule::Rule;
pub(crate) use rule::{Purpose, split_rule};
