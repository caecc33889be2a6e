//! One file, given to every host's transcript reader, from its start and from its middle.
#![no_main]

use std::sync::LazyLock;

use autogate_hosts::{Filter, HOSTS};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a scratch folder"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (file, length) = (FOLDER.path().join("session.jsonl"), input.len() as u64);
    std::fs::write(&file, input).expect("a writable scratch folder");
    for host in HOSTS {
        host.read_sessions(&file).expect("a readable file");
        for start in [0, length / 2] {
            let (_, end) = host.read_from(&file, start, Filter::Conversation).expect("a readable file");
            assert!((start..=length).contains(&end), "{} stopped at {end} of {length}", host.name());
        }
    }
});
