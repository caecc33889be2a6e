use std::fs::{self, File};
use std::io::Write;
use std::ops::ControlFlow;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

use autogate_protocol::{Call, Context, Decision, Step, Verdict};
use autogate_store::{ApproveError, Entry, Store, Stored, Text, fingerprint, write_atomically};
use tempfile::TempDir;

fn store() -> (TempDir, Store) {
    let home = TempDir::new().expect("a scratch folder");
    let store = Store::open(&home.path().join("state"), home.path(), home.path()).expect("a store");
    (home, store)
}

fn record(store: &Store, command: &str, decision: Decision) -> String {
    let verdict = Verdict::new(decision, Step::Hazard, format!("about {command}"));
    let entry = Entry::new(&Context::new("claude", "s", "/p"), &Call::shell(command), &verdict, None, 1);
    store.journal().limited_to(16 << 20).append(entry).expect("a writable journal")
}

fn subjects(store: &Store) -> Vec<String> {
    store.journal().entries().expect("a readable journal").map(|entry| entry.subject).collect()
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).expect("a file").permissions().mode() & 0o777
}

#[test]
fn an_atomic_write_keeps_the_link_and_the_mode() {
    let folder = TempDir::new().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    symlink("real", &link).unwrap();
    write_atomically(&link, b"old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!((fs::read(&real).unwrap(), mode(&real)), (b"new".to_vec(), 0o640));
}

#[test]
fn a_missing_home_gets_a_private_temporary_store() {
    let temp = TempDir::new().unwrap();
    let home = temp.path().join("absent");
    let open = || Store::open(&home.join("state"), &home, temp.path());
    let store = open().unwrap();
    assert!(!home.exists());
    assert_eq!(mode(store.root()), 0o700);
    fs::set_permissions(store.root(), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(open().unwrap_err().to_string().contains("not private"));
}

#[test]
fn the_journal_is_private_redacted_and_bounded() {
    let (_home, store) = store();
    record(&store, &format!("PGPASSWORD=hunter2 psql {}", "é".repeat(50_000)), Decision::Allow);
    let path = store.root().join("journal.jsonl");
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("PGPASSWORD=[redacted] psql") && !text.contains("hunter2") && text.len() < 5000);
    assert_eq!((mode(store.root()), mode(&path)), (0o700, 0o600));
}

#[test]
fn a_torn_line_and_a_rotation_lose_no_other_entry() {
    let (_home, store) = store();
    record(&store, "one", Decision::Allow);
    let mut file = File::options().append(true).open(store.root().join("journal.jsonl")).unwrap();
    file.write_all(b"{\"version\":1,").unwrap();
    file.set_len(16 << 20).unwrap();
    record(&store, "two", Decision::Allow);
    record(&store, "three", Decision::Allow);
    assert_eq!(subjects(&store), ["one", "two", "three"]);
    assert!(fs::metadata(store.root().join("journal.jsonl")).unwrap().len() < 1000);
}

#[test]
fn every_way_of_reading_gives_each_entry_of_a_journal_of_many_blocks_once() {
    let (_home, store) = store();
    let written = Vec::from_iter((0..900).map(|n| format!("{n} \"é\"\n{}", "x ".repeat(n * 37 % 900))));
    for command in &written {
        record(&store, command, Decision::Allow);
    }
    assert_eq!(subjects(&store), written);

    let (reader, mut backwards) = (store.journal().reader().unwrap(), Vec::new());
    let collect = |entry: &Entry<Text>| {
        backwards.insert(0, entry.subject.to_string());
        ControlFlow::Continue(())
    };
    reader.newest_first(u64::MAX, collect).unwrap();
    assert_eq!(backwards, written);

    let mut shared = reader.fold(|all: &mut Vec<String>, entry| all.push(entry.subject.to_string())).unwrap().concat();
    shared.sort_by_key(|subject| subject.split(' ').next().unwrap().parse::<u32>().unwrap());
    assert_eq!(shared, written);
}

#[test]
fn a_line_is_read_once_wherever_a_block_ends_in_it() {
    let (_home, store) = store();
    record(&store, "one", Decision::Allow);
    let path = store.root().join("journal.jsonl");
    let line = fs::read_to_string(&path).unwrap();
    for before_end in [0, 1, 2, line.len() - 1, line.len(), line.len() + 1] {
        fs::write(&path, format!("{}\n{line}{line}", "#".repeat((256 << 10) - before_end - 1))).unwrap();
        assert_eq!(subjects(&store), ["one", "one"], "{before_end}");
    }
}

#[test]
fn a_reader_follows_across_rotations_and_a_purge() {
    let (_home, store) = store();
    let mut reader = store.journal().reader().unwrap();
    let mut news = || {
        let mut subjects = Vec::new();
        reader.advance().unwrap();
        let collect = |entry: &Entry<Text>| {
            subjects.push(entry.subject.to_string());
            Ok(())
        };
        reader.oldest_first(collect).unwrap();
        subjects
    };
    let rotate = || fs::rename(store.root().join("journal.jsonl"), store.root().join("journal.1.jsonl")).unwrap();
    record(&store, "one", Decision::Allow);
    assert_eq!(news(), ["one"]);
    for command in ["two", "three"] {
        record(&store, command, Decision::Allow);
        rotate();
    }
    record(&store, "four", Decision::Allow);
    assert_eq!(news(), ["two", "three", "four"]);
    assert!(news().is_empty());
    store.clone().purge().unwrap();
    record(&store, "five", Decision::Allow);
    assert_eq!(news(), ["five"]);
}

#[test]
fn an_ask_that_nobody_answers_ends_without_a_reply() {
    let (_home, store) = store();
    record(&store, "one", Decision::Ask);
    let entry = store.journal().entries().unwrap().next().unwrap();
    let presence = store.open_console().unwrap();
    assert_eq!(store.ask_console(entry.clone(), Duration::from_millis(30)).unwrap(), None);
    assert!(store.questions().is_empty());
    drop(presence);
    assert_eq!(store.ask_console(entry, Duration::from_secs(3600)).unwrap(), None);
}

#[test]
fn parallel_hooks_lose_no_update_and_spend_an_approval_once() {
    let (_home, store) = store();
    store.approve(&record(&store, "rm -r x", Decision::Deny).to_uppercase()).unwrap();
    let call = fingerprint(Path::new("/p"), &Call::shell("rm -r x"));
    assert!(!store.spend_approval("another session", &call));
    let hook = || {
        let mut session = store.session("claude", "s", 1).unwrap();
        let count = if let Stored::State(state) = session.read() { state[0] } else { 0 };
        session.write(&[count + 1]).unwrap();
        drop(session);
        record(&store, "ls", Decision::Allow);
        store.spend_approval("s", &call)
    };
    let spent = std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(hook)).map(|hook| hook.join().unwrap()));
    assert_eq!(spent.iter().filter(|&&spent| spent).count(), 1);
    assert_eq!(store.session("claude", "s", 1).unwrap().read(), Stored::State(&[8]));
    assert_eq!(subjects(&store).len(), 9);
}

#[test]
fn only_a_stopped_call_can_be_approved() {
    let (_home, store) = store();
    assert!(matches!(store.approve(&record(&store, "ls", Decision::Allow)), Err(ApproveError::NotStopped(_))));
    assert!(matches!(store.approve("nothing"), Err(ApproveError::Unknown(_))));

    let verdict = Verdict::new(Decision::Deny, Step::DenyRule, "a rule");
    let entry = Entry::new(&Context::new("claude", "s", "/p"), &Call::shell("make"), &verdict, None, 1);
    assert!(matches!(store.approve_entry(&entry), Err(ApproveError::Unliftable(_))) && !store.has_approval(&entry));
}

#[test]
fn a_fingerprint_ignores_the_description_but_not_the_folder() {
    let plain = Call::shell("ls");
    let mut described = plain.clone();
    described.input.insert("description".into(), "List".into());
    assert_eq!(fingerprint(Path::new("/a"), &plain), fingerprint(Path::new("/a"), &described));
    assert_ne!(fingerprint(Path::new("/a"), &plain), fingerprint(Path::new("/b"), &plain));
}

#[test]
fn damaged_state_is_reported_and_idle_state_is_pruned() {
    let (_home, store) = store();
    let open = |version| store.session("claude", "../s", version).unwrap();
    open(1).write(b"a long state").unwrap();
    open(1).write(b"short").unwrap();
    store.prune();
    assert_eq!(open(1).read(), Stored::State(b"short"));
    assert_eq!(open(2).read(), Stored::Damaged);

    let path = fs::read_dir(store.root().join("sessions")).unwrap().next().unwrap().unwrap().path();
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(26).unwrap();
    assert_eq!(open(1).read(), Stored::Damaged);
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    store.prune();
    assert_eq!(open(1).read(), Stored::Nothing);
}

#[test]
fn a_write_that_is_cut_short_leaves_the_old_state_or_the_new() {
    let (_home, store) = store();
    let open = || store.session("claude", "s", 1).unwrap();
    let stored = |state: &[u8]| {
        open().write(state).unwrap();
        let path = fs::read_dir(store.root().join("sessions")).unwrap().next().unwrap().unwrap().path();
        (fs::read(&path).unwrap(), path)
    };
    let ((_, path), (old, _), (new, _)) = (stored(&[0; 9000]), stored(&[1; 9000]), stored(&[2; 9000]));
    let half = new.len() / 2 - 4;
    fs::write(&path, [&old[..half], &new[half..half + 4096], &old[half + 4096..]].concat()).unwrap();
    assert_eq!(open().read(), Stored::State(&[1; 9000]));
    fs::write(&path, [&new[..4096], &old[4096..half], &new[half..]].concat()).unwrap();
    assert_eq!(open().read(), Stored::State(&[2; 9000]));

    // A state that has outgrown the halves, or was stored without them, gets its spare at the end.
    let (old, new) = (&old[..9024], &new[..9024]);
    let spare = [new, &9024_u64.to_le_bytes()].concat();
    fs::write(&path, [old, &spare[..4096]].concat()).unwrap();
    assert_eq!(open().read(), Stored::State(&[1; 9000]));
    fs::write(&path, [&new[..4096], &old[4096..], &spare].concat()).unwrap();
    assert_eq!(open().read(), Stored::State(&[2; 9000]));
    for length in [9000, 20_000, 19_000, 5000, 50, 4000, 30, 8176, 8177, 8168] {
        let state = vec![length as u8; length];
        stored(&state);
        assert_eq!(open().read(), Stored::State(&state));
    }
}

#[test]
fn a_memo_lasts_until_it_lapses_or_is_forgotten() {
    let (_home, store) = store();
    store.remember("kept", &7, Duration::from_secs(3600)).unwrap();
    store.remember("lapsed", &8, Duration::ZERO).unwrap();
    assert_eq!(["kept", "lapsed", "unknown"].map(|key| store.recall(key)), [Some(7), None, None]);
    assert_eq!(store.recall::<String>("kept"), None);
    store.forget("kept").unwrap();
    store.forget("unknown").unwrap();
    assert_eq!(store.recall::<u8>("kept"), None);
}
