//! Snapshots and `autogate undo`, on throw-away trees.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod commits;
mod files;
mod hook;
mod mishaps;
#[path = "../support/small_disk.rs"]
mod small_disk;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "../support/mod.rs"]
mod support;
mod trees;

use std::path::PathBuf;

use autogate::Environment;
use autogate::settings::Policy;
use autogate_policy::UndoLimits;
use autogate_undo::{Cause, Error, Revisions, Snapshots, Summary};
use support::{Home, run};

impl Home {
    fn snapshots_within(&self, limits: UndoLimits) -> Snapshots {
        let environment: Environment = [("HOME", self.path("").to_str().unwrap())].into_iter().collect();
        Snapshots::new(&environment.store().unwrap(), limits)
    }

    fn snapshots(&self) -> Snapshots {
        self.snapshots_within(Policy::default().undo_limits())
    }

    fn snapshot_folder(&self) -> PathBuf {
        self.path(".local/state/autogate/snapshots")
    }

    fn try_save(&self, snapshots: &Snapshots, paths: &[&str], names: &[&str]) -> Result<Option<Summary>, Error> {
        let project = self.path("project");
        let paths: Vec<_> = paths.iter().map(|path| project.join(path)).collect();
        let revisions = Revisions { repository: project.clone(), names: names.iter().map(|&n| n.into()).collect() };
        let cause = Cause::Call { tool: "Bash".into(), subject: "tidy \x1b[2J up".into() };
        snapshots.take(&project, cause, &paths, (!names.is_empty()).then_some(revisions).as_slice())
    }

    /// Takes a snapshot of paths and revisions of the project, and returns its id.
    fn save(&self, paths: &[&str], names: &[&str]) -> String {
        self.try_save(&self.snapshots(), paths, names).unwrap().expect("something to save").id
    }

    /// Runs a script in the project, and returns what it printed.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        run(self.command("bash").args(["-ec", script]), "").succeeded().stdout.trim_end().into()
    }

    #[track_caller]
    fn undo(&self, id: &str) -> String {
        self.autogate(&["undo", "--yes", id]).succeeded().stdout
    }
}

/// The id of the snapshot that a restore took of what it replaced.
fn way_back(printed: &str) -> Option<&str> {
    Some(printed.split_once("is saved: autogate undo ")?.1.trim())
}
