//! What the machine answers about real files and repositories, odd and hostile ones included.

mod support;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use autogate_effects::{FileKind, History, Kind, Target, Tracking, Unknown, World};
use autogate_world::Machine;
use support::Tree;

fn run(tree: &Tree, script: &str) {
    let mut shell = Command::new("sh");
    let done = shell.args(["-ec", script]).current_dir(&tree.project).env_clear().envs(&tree.variables).output();
    assert!(done.as_ref().is_ok_and(|done| done.status.success()), "{script}: {done:?}");
}

/// A project with `a`, `src/b` and `src/c` committed.
fn repository() -> Tree {
    let tree = Tree::new();
    tree.write("../.gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n");
    for name in ["a", "src/b", "src/c"] {
        tree.write(name, "one\n");
    }
    run(&tree, "git init -qb main; git add .; git commit -qm Start");
    tree
}

fn git(tree: &Tree, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(arguments.split(' ')).current_dir(&tree.project).env_clear().envs(&tree.variables);
    String::from_utf8(git.output().expect("git").stdout).expect("text")
}

/// Makes every question to git fail, so that any answer was read directly.
fn without_git(tree: &Tree) -> HashMap<String, String> {
    let stand_in = tree.write("../bin/git", "#!/bin/sh\nexit 1\n");
    fs::set_permissions(stand_in, fs::Permissions::from_mode(0o755)).expect("a writable tree");
    [("PATH".into(), tree.home.join("bin").to_string_lossy().into())].into()
}

fn names(tree: &Tree, files: impl IntoIterator<Item = PathBuf>) -> Vec<String> {
    let name = |file: PathBuf| file.strip_prefix(&tree.project).unwrap_or(&file).to_string_lossy().into_owned();
    files.into_iter().map(name).collect()
}

fn modified(tree: &Tree, root: &Path) -> Vec<PathBuf> {
    let machine = tree.machine();
    let files = machine.repository(root).and_then(|repository| machine.modified(&repository, root));
    files.expect("a readable index").into_iter().map(|(file, _)| file).collect()
}

fn is_unreadable(tree: &Tree, command: &str) -> bool {
    tree.analyse(command).effects.iter().any(|effect| matches!(effect.kind, Kind::Unknown(Unknown::Unreadable(_))))
}

#[test]
fn each_form_of_the_index_gives_the_same_answers() {
    for form in ["--index-version 2", "--skip-worktree a", "--index-version 4", "--split-index"] {
        let tree = repository();
        run(&tree, &format!("git update-index {form}"));
        let (changed, new) = (tree.write("src/b", "other\n"), tree.write("src/new", ""));
        let rewritten = tree.write("src/c", "one\n");
        assert_eq!(modified(&tree, &tree.project), std::slice::from_ref(&changed), "{form}");

        let machine = tree.machine();
        let tracking = |file| machine.tracking(&machine.repository(file).unwrap(), file).unwrap();
        assert!(matches!(tracking(&changed), Tracking::Modified(_)), "{form}");
        assert_eq!([tracking(&rewritten), tracking(&new)], [Tracking::Unchanged, Tracking::Untracked], "{form}");
    }
}

#[test]
fn asking_about_many_files_gives_the_same_answers() {
    let tree = repository();
    let files = Vec::from_iter((0..600).map(|n| tree.write(format!("src/d{}/f-{n}", n % 7), "one\n")));
    run(&tree, "git add .; git commit -qm More");
    files.iter().step_by(5).for_each(|file| fs::write(file, "other\n").unwrap());
    let machine = tree.machine();
    for (n, file) in files.iter().enumerate() {
        let tracking = machine.tracking(&machine.repository(file).unwrap(), file);
        assert_eq!(tracking != Some(Tracking::Unchanged), n % 5 == 0, "{}", file.display());
    }
}

#[test]
fn a_torn_index_is_not_taken_for_a_clean_tree() {
    let tree = repository();
    let index = tree.project.join(".git/index");
    let bytes = fs::read(&index).unwrap();
    let changed = tree.write("src/c", "other\n");
    for length in (0..bytes.len()).step_by(23) {
        fs::write(&index, &bytes[..length]).unwrap();
        let machine = tree.machine();
        assert_ne!(machine.tracking(&machine.repository(&changed).unwrap(), &changed), Some(Tracking::Unchanged));
    }
}

#[test]
fn a_change_that_keeps_the_size_and_time_is_seen() {
    let hour = Duration::from_secs(3600);
    // A time that is not before the index's own is what git calls racy.
    for time in [SystemTime::now() + hour, SystemTime::now() - hour] {
        let tree = repository();
        let write = |text| File::open(tree.write("a", text)).unwrap().set_modified(time).unwrap();
        write("two\n");
        run(&tree, "git commit -qam Two");
        write("six\n");
        assert_eq!(modified(&tree, &tree.project), [tree.project.join("a")]);
    }
}

#[test]
fn a_linked_worktree_has_its_own_branch_and_index() {
    let tree = repository();
    run(&tree, "git remote add origin https://example.com/shop; git worktree add -qb side ../side");
    tree.write("../side/a", "other\n");
    let side = tree.home.join("side");
    let found = tree.machine().repository(&side.join("src")).unwrap();
    assert_eq!((&found.root, found.branch.as_deref()), (&side, Some("side")));
    assert_eq!(found.common_dir, tree.project.join(".git"));
    assert_eq!(found.remotes().collect::<Vec<_>>(), [("origin", "https://example.com/shop")]);
    assert_eq!(modified(&tree, &side), [side.join("a")]);
    assert!(modified(&tree, &tree.project).is_empty());
}

#[test]
fn a_loop_of_symlinks_ends() {
    let tree = Tree::new();
    for (link, target) in [("one", "two"), ("two", "one"), ("grows", "grows/grows"), ("here", ".")] {
        symlink(target, tree.project.join(link)).unwrap();
    }
    for name in ["one/file", "grows"] {
        assert!(tree.machine().real(&tree.project.join(name)).starts_with(&tree.project));
    }
    assert!(is_unreadable(&tree, "sh one"));
    let effects = tree.analyse("rm here/here/README.md").effects;
    assert!(
        matches!(&effects[0].kind, Kind::Delete { target, .. } if target.path() == Some(&tree.project.join("README.md")))
    );
}

#[test]
fn a_fifo_or_a_huge_file_is_no_script() {
    let tree = Tree::new();
    run(&tree, "mkfifo fifo.sh");
    let huge = tree.write("huge.sh", &"echo\n".repeat(100));
    File::options().write(true).open(huge).unwrap().set_len(1 << 32).unwrap();
    for command in ["sh fifo.sh", "./fifo.sh", ". ./fifo.sh", "python3 fifo.sh", "sh huge.sh", "./huge.sh"] {
        assert!(is_unreadable(&tree, command), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_tracked_and_never_dropped_from_a_match() {
    let tree = repository();
    let name = OsStr::from_bytes(b"src/caf\xe9");
    let file = tree.write(name, "one\n");
    let machine = tree.machine();
    assert_eq!(machine.untracked(&machine.repository(&file).unwrap(), false), Some(vec![file.clone()]));
    run(&tree, "git add .");
    tree.write(name, "other\n");
    assert_eq!(modified(&tree, &tree.project), [file]);
    let effects = tree.analyse("rm src/ca*").effects;
    assert!(matches!(&effects[0].kind, Kind::Delete { target: Target::Unknown(_), .. }));
}

#[test]
fn nothing_that_a_repository_configures_is_run() {
    let mut tree = repository();
    let mark = tree.home.join("ran");
    for name in ["bin/git", ".git/hooks/post-index-change", ".git/hooks/reference-transaction", "../trap"] {
        let script = tree.write(name, &format!("#!/bin/sh\necho \"$0 $*\" >> '{}'\n", mark.display()));
        fs::set_permissions(script, fs::Permissions::from_mode(0o755)).unwrap();
    }
    tree.write(".gitattributes", "* filter=trap diff=trap\n");
    let signed =
        "git cat-file commit HEAD | awk '{ print } /^committer/ { print \"gpgsig -----BEGIN PGP SIGNATURE-----\" }'";
    let settings = "core.fsmonitor core.pager pager.log filter.trap.clean filter.trap.smudge filter.trap.process \
        diff.trap.textconv diff.trap.command diff.external gpg.program core.alternateRefsCommand";
    run(
        &tree,
        &format!(
            "git -c core.hooksPath=none update-ref HEAD $({signed} | git hash-object -wt commit --stdin)
            echo two > a; git -c core.hooksPath=none update-index --index-version 4 a; echo six > src/b
            git config log.showSignature true; for key in {settings}; do git config $key ~/trap; done"
        ),
    );
    let path = format!("bin:{}:{}", tree.project.join("bin").display(), tree.variables["PATH"]);
    let plain_path = tree.variables.insert("PATH".into(), path).unwrap();

    let (machine, file) = (tree.machine(), tree.project.join("a"));
    let found = machine.repository(&file).unwrap();
    assert_eq!(modified(&tree, &tree.project), [tree.project.join("src/b")]);
    assert_eq!(machine.staged(&found).unwrap().len(), 1);
    assert_eq!(machine.untracked(&found, false).unwrap().len(), 2);
    assert_eq!(machine.commits(&found, &["HEAD"]).unwrap().len(), 1);
    assert_eq!(machine.unpushed_text(&found, "HEAD").unwrap().len(), 4);
    assert_eq!(machine.committed_text(&found, &file).unwrap(), "one\n");
    assert_eq!(fs::read_to_string(&mark).ok(), None);

    tree.variables.insert("PATH".into(), plain_path);
    run(&tree, "git log -p || true");
    assert!(mark.exists(), "git itself does run them");
}

#[test]
fn before_the_first_commit_all_of_the_index_is_staged() {
    let tree = Tree::new();
    run(&tree, "git init -q; mkdir src; echo one > src/a; echo two > b; git add src");
    let machine = tree.machine();
    let staged = machine.staged(&machine.repository(&tree.project).unwrap());
    assert_eq!(staged, Some(vec![(tree.project.join("src/a"), None)]));
}

#[test]
fn a_revision_cannot_make_git_write() {
    let tree = repository();
    let machine = tree.machine();
    let found = machine.repository(&tree.project).unwrap();
    assert!(machine.commits(&found, &["--output=a", "HEAD"]).is_none());
    assert!(machine.unpushed_text(&found, "--output=a").is_none());
    assert_eq!(fs::read_to_string(tree.project.join("a")).unwrap(), "one\n");
}

/// Loose objects, then a pack with each kind of delta.
const STORAGES: [&str; 3] = [":", "git gc -q", "git -c repack.useDeltaBaseOffset=false repack -qadf"];

#[test]
fn what_is_staged_is_read_as_git_gives_it() {
    let changes = [
        ":",
        "echo two > src/b; git add .",
        "mkdir -p src/d/e src.d; echo new | tee src/d/e/f src.d/g > src-; git add .; git update-index --index-version 4",
        "git commit -qm Deep; chmod +x src/d/e/f; git rm -q src/c; git add .",
        "rm a; mkdir a; echo x > a/a; rm -r src.d; echo y > src.d; git add .",
        "git commit -qm Swap; echo later > later; git add -N later",
        "git reset -q --soft HEAD~2",
    ];
    for storage in STORAGES {
        let tree = repository();
        let variables = without_git(&tree);
        for change in changes {
            run(&tree, &format!("{change}; {storage}"));
            let machine = Machine::new(&tree.home, &variables, PathBuf::new());
            let staged = machine.staged(&machine.repository(&tree.project).unwrap()).unwrap();
            let line = |line: &str| {
                let before = u64::from_str_radix(&line.split(' ').nth(2).unwrap()[..16], 16).unwrap();
                (tree.project.join(line.split('\t').nth(1).unwrap()), Some(before).filter(|&id| id != 0))
            };
            let expected = git(&tree, "diff-index --cached --diff-filter=d HEAD");
            assert_eq!(staged, expected.lines().map(line).collect::<Vec<_>>(), "{change}; {storage}");
        }
    }
}

#[test]
fn what_a_push_carries_is_read_as_git_gives_it() {
    let pushed = "git update-ref refs/remotes/origin/main HEAD";
    let changes = [
        ":".into(),
        format!("seq 500 > long; git add .; git commit -qm Long; {pushed}"),
        "seq 500 | sed 's/^25/x/' > long; echo more >> src/b; git commit -qam Edit".into(),
        "seq 3 510 > long; printf 'a\\0b' > binary; : > empty; chmod +x a; git add .; git commit -qm More".into(),
        "git rm -q src/c; git commit -qm Less".into(),
        // The remote has moved on from a commit that is now behind both.
        format!("git checkout -qb side HEAD~2; echo far > a; git commit -qam Far; {pushed}; git checkout -q main"),
        "git merge -q --no-edit side".into(),
    ];
    for storage in STORAGES {
        let tree = repository();
        let variables = without_git(&tree);
        for change in &changes {
            run(&tree, &format!("{change}; {storage}"));
            let carried = |machine: Machine, revision| {
                machine.unpushed_text(&machine.repository(&tree.project).unwrap(), revision).unwrap()
            };
            // Only git reads the second spelling.
            let direct = carried(Machine::new(&tree.home, &variables, PathBuf::new()), "main");
            assert_eq!(direct, carried(tree.machine(), "main~0"), "{change}; {storage}");
        }
    }
}

#[test]
fn damaged_objects_and_references_cause_no_panic() {
    let tree = repository();
    run(&tree, "seq 500 > a; git commit -qam Long; seq 501 > a; git commit -qam Longer; git gc -q; git rm -q a");
    let (variables, mut random) = (without_git(&tree), fastrand::Rng::with_seed(1));
    let packs = fs::read_dir(tree.project.join(".git/objects/pack")).unwrap().map(|file| file.unwrap().path());
    let mut refusals = 0;
    for file in packs.chain(["index", "packed-refs"].map(|name| tree.project.join(".git").join(name))) {
        let sound = fs::read(&file).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        for _ in 0..150 {
            let mut bytes = sound.clone();
            bytes[random.usize(..sound.len())] = random.u8(..);
            fs::write(&file, bytes).unwrap();
            let machine = Machine::new(&tree.home, &variables, PathBuf::new());
            let found = machine.repository(&tree.project).unwrap();
            refusals += usize::from(machine.staged(&found).is_none() | machine.unpushed_text(&found, "main").is_none());
            machine.untracked(&found, false);
        }
        fs::write(&file, sound).unwrap();
    }
    assert!(refusals > 0);
}

#[test]
fn untracked_files_are_those_that_git_lists() {
    let tree = repository();
    let changes = [
        ":",
        "printf 'out/\n*.log\n' > .gitignore; git add .; mkdir -p src/out/x hollow; touch src/out/x/o src/b.log",
        "mkdir -p new/deep logs; touch new/deep/n new/n.log logs/only.log 'src/*' ':odd'",
        "rm a; mkdir a; touch a/inside; git init -q nested; touch nested/n",
        "touch src/out/kept; git add -f src/out/kept",
        "git init -q src; touch src/other",
        "mv src moved; ln -s moved src",
    ];
    for change in changes {
        run(&tree, change);
        let machine = tree.machine();
        for (ignored, more) in [(false, ""), (true, " --ignored --directory")] {
            let found = machine.untracked(&machine.repository(&tree.project).unwrap(), ignored).unwrap();
            let expected = git(&tree, &format!("ls-files --others --exclude-standard{more}"));
            assert_eq!(found, expected.lines().map(|name| tree.project.join(name)).collect::<Vec<_>>(), "{change}");
        }
    }
}

#[test]
fn a_large_folder_is_listed_without_what_git_holds() {
    let tree = repository();
    (0..2400).for_each(|n| drop(tree.write(format!("src/d{}/e/f{n}", n % 8), "one\n")));
    run(&tree, "ln -s ../../../a src/d4/e/link; git add .; git commit -qm More");
    run(&tree, "echo two > src/d1/e/f1; touch src/d2/e/new; git init -q src/d3/e; rm src/d5/e/f5");
    let (machine, root) = (tree.machine(), tree.project.join("src"));
    let (mut pending, mut left) = (vec![root.clone()], Vec::new());
    while let Some(folder) = pending.pop() {
        let Some(entries) = machine.list_outside_git(&root, &folder) else {
            left.push(folder);
            continue;
        };
        for (name, kind) in entries {
            if kind == FileKind::Folder { &mut pending } else { &mut left }.push(folder.join(name));
        }
    }
    left.sort();
    assert_eq!(names(&tree, left), ["src/d1/e/f1", "src/d2/e/new", "src/d3/e", "src/d4/e/link"]);
}

#[test]
fn a_link_in_shared_memory_is_followed() {
    let (tree, Ok(folder)) = (Tree::new(), tempfile::tempdir_in("/dev/shm")) else { return };
    std::os::unix::fs::symlink(&tree.project, folder.path().join("link")).unwrap();
    assert_eq!(tree.machine().real(&folder.path().join("link/file")), tree.project.join("file"));
}
