//! What the hazards' checks are written with.

pub(super) use std::path::{Path, PathBuf};

pub(super) use autogate_effects::{
    Endpoint, GitChange, HOLE, Kind, Op, Operation, Place, Request, Source, Stash, Target, Unknown, Value, Writing,
};
pub(super) use autogate_intent::{Act, Level, Subject};

pub(super) use super::{Finding, Hazard};
pub(super) use crate::case::Scene;
pub(super) use crate::deeds::{acts_of, by_own_name};
pub(super) use crate::facts::{
    DROP_SITES, PUBLIC_REGISTRIES, Secret, Stage, Store, addresses_in, is_agent_settings, is_pipeline, is_trunk,
    issued_by, store_at,
};
pub(super) use crate::words::{among, has_any, has_word, is_under, words_of};
