//! The facts that decide: whose a file is, what a place is for, what is secret, what a commit carries.

mod cargo;
mod credentials;
mod losses;
mod ownership;
mod places;
mod regenerable;
mod secrets;
mod selection;
mod stage;

pub(crate) use cargo::Carried;
pub(crate) use credentials::{Store, store_at};
pub(crate) use losses::{Losses, cleaned, covers, discarded, outside_git};
pub(crate) use places::{DROP_SITES, PUBLIC_REGISTRIES, addresses_in, is_agent_settings, is_pipeline};
pub(crate) use regenerable::is_tool_folder;
pub(crate) use secrets::{Secret, issued_by, telling_words};
pub(crate) use selection::{Selecting, ports_in, selecting};
pub(crate) use stage::{Stage, is_trunk};
