//! A real disk that can be filled.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::run;

const IN_OWN_NAMESPACE: &str = "AUTOGATE_TEST_IN_OWN_NAMESPACE";

/// Runs the named test again where it may mount, and says whether this is that run.
pub fn may_mount(test: &str) -> bool {
    if env::var_os(IN_OWN_NAMESPACE).is_some() {
        return true;
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--user", "--map-root-user", "--mount"]).env(IN_OWN_NAMESPACE, "1");
        command
    };
    let probe = unshare().args(["mount", "-t", "tmpfs", "tmpfs", env!("CARGO_TARGET_TMPDIR")]).output();
    if probe.is_ok_and(|probe| probe.status.success()) {
        let ran = run(unshare().arg(env::current_exe().unwrap()).args(["--exact", test]), "").succeeded();
        assert!(ran.stdout.contains("1 passed"));
    } else {
        eprintln!("skipped {test}: this system gives no mount namespace");
    }
    false
}

/// A file system of 1 MiB.
pub struct SmallDisk<'a>(&'a Path);

impl<'a> SmallDisk<'a> {
    pub fn at(folder: &'a Path) -> Self {
        fs::create_dir_all(folder).unwrap();
        run(Command::new("mount").args(["-t", "tmpfs", "-o", "size=1m", "tmpfs"]).arg(folder), "").succeeded();
        SmallDisk(folder)
    }

    pub fn fill_up(&self) {
        fs::write(self.0.join("ballast"), vec![1; 1 << 20]).unwrap_err();
    }

    pub fn make_room(&self) {
        fs::remove_file(self.0.join("ballast")).unwrap();
    }
}

impl Drop for SmallDisk<'_> {
    fn drop(&mut self) {
        run(Command::new("umount").arg(self.0), "");
    }
}
