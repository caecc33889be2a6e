//! `kill -9` and a full disk, while a snapshot is taken and while one is restored.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::thread;

use autogate_undo::{Cause, Error};
use fastrand::Rng;

use crate::small_disk::{SmallDisk, may_mount};
use crate::support::{BINARY, Home};
use crate::trees::{bytes, picture};

const FILES: usize = 150;

pub fn fill(home: &Home, seed: u64, length: usize) {
    let random = &mut Rng::with_seed(seed);
    fs::create_dir_all(home.path("project/work")).unwrap();
    (0..FILES).for_each(|n| fs::write(home.path(&format!("project/work/{n:03}")), bytes(random, length)).unwrap());
}

/// Whether the program was still running when `is_due` came true.
pub fn killed_when(command: &mut Command, is_due: impl Fn() -> bool) -> bool {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while !is_due() && child.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap().signal().is_some()
}

pub fn has_draft(home: &Home) -> bool {
    fs::read_dir(home.snapshot_folder())
        .into_iter()
        .flatten()
        .flatten()
        .any(|file| file.path().extension().is_some_and(|extension| extension == "draft"))
}

#[test]
fn a_killed_restore_loses_neither_version_and_can_be_finished() {
    let mut kills = 0;
    for stage in [None, Some("000"), Some("040"), Some("080")] {
        let home = Home::new();
        let work = home.path("project/work");
        fill(&home, 1, 40_000);
        let (old, id) = (picture(&work), home.save(&["work"], &[]));
        fill(&home, 2, 39_000);
        let new = picture(&work);

        let is_back = |name| fs::metadata(work.join(name)).unwrap().len() == 40_000;
        let is_due = || stage.map_or_else(|| has_draft(&home), is_back);
        kills += usize::from(killed_when(home.command(BINARY).args(["undo", "--yes"]), is_due));
        let now = picture(&work);
        assert!(old.keys().all(|path| now[path] == old[path] || now[path] == new[path]));

        home.autogate(&["undo", "--yes"]).succeeded();
        assert_eq!(picture(&work), old);
        let saved = home.snapshots().list().unwrap();
        for snapshot in saved.iter().filter(|snapshot| snapshot.cause == Cause::Undo { id: id.clone() }) {
            home.undo(&snapshot.id);
        }
        assert_eq!(picture(&work), new);
    }
    assert!(kills > 0);
}

#[test]
fn a_full_state_disk_lists_nothing_half_written_and_replaces_nothing_unsaved() {
    if !may_mount("mishaps::a_full_state_disk_lists_nothing_half_written_and_replaces_nothing_unsaved") {
        return;
    }
    let home = Home::new();
    let state = home.path(".local");
    let disk = SmallDisk::at(&state);
    let id = home.save(&["README.md"], &[]);
    fill(&home, 1, 10_000);
    let failed = home.try_save(&home.snapshots(), &["work"], &[]);
    assert!(matches!(&failed, Err(Error::Io { error, .. }) if error.kind() == std::io::ErrorKind::StorageFull));
    assert!(!has_draft(&home) && home.snapshots().list().unwrap().len() == 1);

    home.write("project/README.md", "newer work");
    disk.fill_up();
    assert!(home.autogate(&["undo", "--yes"]).stderr.contains("No space left"));
    assert_eq!(home.read("project/README.md"), "newer work");
    disk.make_room();
    home.undo(&id);
    assert_eq!(home.read("project/README.md"), "# Shop\n");
}

#[test]
fn a_full_project_disk_keeps_whole_files_and_the_restore_can_be_finished() {
    if !may_mount("mishaps::a_full_project_disk_keeps_whole_files_and_the_restore_can_be_finished") {
        return;
    }
    let home = Home::new();
    let work = home.path("project/work");
    let disk = SmallDisk::at(&work);
    fill(&home, 1, 4000);
    let (old, id) = (picture(&work), home.save(&["work"], &[]));
    fill(&home, 2, 100);
    disk.fill_up();
    let new = picture(&work);

    assert!(home.autogate(&["undo", "--yes"]).stderr.contains("No space left"));
    assert_eq!(picture(&work), new);
    disk.make_room();
    home.undo(&id);
    assert_eq!(picture(&work), old);
}
