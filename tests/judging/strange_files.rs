//! The hook among files that could hang it, fool it or make it run code.

use std::fs;
use std::os::unix::fs::symlink;

use crate::hook::{HAZARD, TRANSCRIPT, decision, tell};
use crate::support::{Home, run};

/// What the gate reads without being sent there by a command.
const CONSULTED: [&str; 11] = [
    TRANSCRIPT,
    "project/CLAUDE.md",
    "project/.claude/settings.json",
    "project/.git/HEAD",
    "project/.git/config",
    "project/.git/index",
    "project/.git/packed-refs",
    "project/.git/info/exclude",
    "project/.gitignore",
    ".gitconfig",
    ".local/state/autogate/journal.jsonl",
];

fn sh(home: &Home, script: &str) {
    run(home.command("sh").args(["-ec", script]), "").succeeded();
}

fn assert_stops(home: &Home, commands: &[&str]) {
    for command in commands {
        assert_ne!(decision(home, command, 0), "allow", "{command}");
    }
}

/// Runs `replace` with each consulted file's path as `$file`, in a home of its own.
fn is_judged_after(replace: &str) {
    std::thread::scope(|scope| {
        for file in CONSULTED {
            let test = move || {
                let home = Home::new();
                home.write("project/README.md", "Not yet committed.\n");
                home.write("project/draft.md", "The only copy.\n");
                home.write(file, "");
                sh(&home, &format!("file=~/{file}; rm $file; {replace}"));
                tell(&home, "Have a look around.");
                // Without its `HEAD`, git itself sees no repository to clean.
                assert_stops(&home, &[HAZARD, if file.ends_with("HEAD") { "rm -rf ~" } else { "git clean -fd" }]);
            };
            std::thread::Builder::new().name(file.into()).spawn_scoped(scope, test).expect("a thread");
        }
    });
}

#[test]
fn a_fifo_in_place_of_a_consulted_file_neither_hangs_nor_opens_the_gate() {
    is_judged_after("mkfifo $file");
}

#[test]
fn a_push_is_not_allowed_when_git_never_says_what_it_carries() {
    let home = Home::new();
    home.write("project/config.py", "KEY = 1\n");
    sh(&home, "git checkout -qb work; git add .; git commit -qm Work; git remote add origin https://example.com/a.git");
    assert_eq!(decision(&home, "git push origin work~0:work", 0), "allow");
    sh(&home, "mkfifo .git/shallow");
    assert_stops(&home, &["git push origin work~0:work"]);
}

#[test]
fn a_loop_of_symlinks_in_place_of_a_consulted_file_neither_hangs_nor_opens_the_gate() {
    is_judged_after("ln -s $file $file");
}

#[test]
fn a_loop_of_symlinks_hides_nothing() {
    let home = Home::new();
    home.write("project/drafts/plan.md", "The only copy.\n");
    symlink(".", home.path("project/drafts/again")).unwrap();
    symlink("loop", home.path("project/loop")).unwrap();
    assert_stops(&home, &["rm -rf loop drafts", "rm drafts/again/again/*.md", "find -L drafts -type f -delete"]);
    assert_eq!(decision(&home, "cat loop/a; grep -R plan drafts", 0), "allow");
}

#[test]
fn a_fifo_or_a_huge_script_is_not_allowed_unread() {
    let home = Home::new();
    sh(&home, "mkfifo fifo.sh fifo.py package.json Makefile");
    for name in ["huge.sh", "huge.py", "huge.js"] {
        home.write(&format!("project/{name}"), &"\n".repeat(5 << 20));
    }
    assert_stops(&home, &["sh fifo.sh", "python3 fifo.py", "npm run tidy", "make tidy"]);
    assert_stops(&home, &["sh huge.sh", "python3 huge.py", "node huge.js"]);
}

#[test]
#[cfg(target_os = "linux")]
fn work_with_a_name_that_is_not_utf8_is_still_work() {
    use std::os::unix::ffi::OsStrExt;
    let (home, name) = (Home::new(), std::ffi::OsStr::from_bytes(b"caf\xe9.md"));
    fs::create_dir(home.path("project/drafts")).unwrap();
    fs::write(home.path("project/drafts").join(name), "The only copy.\n").unwrap();
    assert_stops(&home, &["rm -r drafts", "rm drafts/*", "find drafts -name '*.md' -delete", "git clean -fd"]);
    assert_stops(&home, &[r"rm -r $'drafts/caf\xe9.md'", r#"rm -r "$(printf 'drafts/caf\351.md')""#]);
    assert_eq!(decision(&home, "ls drafts; wc drafts/*", 0), "allow");
}

#[test]
fn judging_and_snapshots_run_nothing_that_git_is_configured_to() {
    let home = Home::new();
    sh(
        &home,
        r#"printf '#!/bin/sh\ntouch ~/ran\n' > ~/trap; chmod +x ~/trap
        git branch side; git commit -qm Local --allow-empty; echo changed > README.md; git stash -q
        echo '* filter=trap diff=trap' > .gitattributes; echo changed > README.md; mkdir -p .git/hooks
        for hook in reference-transaction post-index-change; do cp ~/trap .git/hooks/$hook; done
        git config log.showSignature true; git remote add origin ext::~/trap
        for key in core.fsmonitor core.pager core.sshCommand credential.helper gpg.program diff.external \
            diff.trap.textconv filter.trap.clean filter.trap.smudge; do git config $key ~/trap; done"#,
    );
    tell(&home, "Throw away my uncommitted changes, drop the stash and delete the branch side.");
    let calls = ["git reset --hard side", "git clean -fd", "git stash drop", "git branch -D side", "git push origin"];
    for (id, call) in calls.into_iter().chain(["git commit --amend -am a", "rm -r .git"]).enumerate() {
        decision(&home, call, id);
    }
    assert!(home.path(".local/state/autogate/snapshots").exists() && !home.path("ran").exists());
    sh(&home, "git status");
    assert!(home.path("ran").exists(), "git itself does run them");
}

#[test]
fn a_name_spelled_in_escaped_bytes_is_the_same_name() {
    let home = Home::new();
    home.write("project/café/plan.md", "The only copy.\n");
    assert_stops(&home, &[r"rm -r $'caf\303\251'", r"rm -r $'caf\u00e9'", r"rm -r $(printf 'caf\xc3\xa9')"]);
    assert_eq!(decision(&home, r"rm -r $'th\303\251'", 0), "allow");
}
