//! The two folders that most commands need, with errors fit to show.

use std::path::PathBuf;

use anyhow::Context as _;
use autogate::Environment;
use autogate_store::Store;

pub fn current_folder() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}

pub fn open_store(environment: &Environment) -> anyhow::Result<Store> {
    environment.store().context("cannot open the state folder")
}
