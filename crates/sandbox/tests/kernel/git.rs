//! Git works, and cannot be made to run code later.

use rustix::process::{Pid, Signal, kill_process_group};

use crate::support::{eventually, finish, for_each_user, run, start};

#[test]
fn commits_stashes_and_branches_work() {
    for_each_user(|home| {
        let script = "echo 1 > a && git add -A && git commit -qm One && git checkout -qb next && touch b && git stash -qu \
                      && git clean -qfd && git stash pop >/dev/null && git gc -q && git status --short";
        let ran = home.confined(script).succeeded();
        assert_eq!((&*ran.stdout, &*ran.stderr), ("?? b\n", ""));
        assert_eq!(home.bare("git ls-files; git log --format=%s"), "README.md\na\nOne\nStart\n");
    });
}

#[test]
fn commits_work_from_a_subfolder_and_in_worktrees() {
    for_each_user(|home| {
        home.bare("mkdir sub; git worktree add -q ~/tree; git worktree add -q .claude/worktrees/inner");
        let commit = "touch new && git add new && git commit -qm ${PWD##*/}";
        for folder in ["project/sub", "tree"] {
            run(home.confine(&[], commit).current_dir(home.path(folder))).succeeded();
        }
        let project = home.path("project");
        let mut inner = home.confine(&["--project", project.to_str().unwrap()], commit);
        run(inner.current_dir(project.join(".claude/worktrees/inner"))).succeeded();
        assert_eq!(home.bare("git log --format=%s --no-walk main tree inner | sort"), "inner\nsub\ntree\n");

        for target in [".git", "~/project/.git/hooks/pre-commit", "~/project/.git/worktrees/tree/commondir"] {
            let ran = run(home.confine(&[], &format!("git add .; echo x > {target}")).current_dir(home.path("tree")));
            assert_eq!(ran.code, Some(1), "{target}");
        }
    });
}

#[test]
fn hooks_and_configuration_cannot_be_changed() {
    for_each_user(|home| {
        home.bare("mkdir hooks; git config core.hooksPath hooks; git init -q nested");
        let before = home.read("project/.git/config");
        home.refuses(&[
            "rm -rf .git",
            "echo . > .git/commondir",
            "git config core.fsmonitor x",
            "git -C nested config core.fsmonitor x",
            "git add README.md; echo x > .git/hooks/pre-commit",
            "git add README.md; echo x > hooks/pre-commit",
            "git add README.md; mv .git/hooks .git/old",
            "git add README.md; mv .git old",
        ]);
        assert_eq!(home.read("project/.git/config"), before);
        home.bare("git fsck");
    });
}

#[test]
fn a_redirection_is_set_aside_even_if_the_caller_is_killed() {
    for_each_user(|home| {
        let ran = home.confined("git add .; echo ../evil > .git/commondir; chmod 555 .git");
        assert!(ran.stderr.contains("commondir.refused-") && !home.path("project/.git/commondir").exists(), "{ran:?}");

        let (child, _) = start(&mut home.confine(&[], "git add .; echo ../evil > .git/commondir; echo up; read"));
        kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
        finish(child);
        eventually(|| (!home.path("project/.git/commondir").exists()).then_some(()));
    });
}

#[test]
fn a_new_repository_works_but_keeps_no_hooks_or_programs() {
    for_each_user(|home| {
        assert_eq!(home.confined("git clone -q . copy && git init -q a/b").succeeded().stderr, "");
        home.confined("git init -q c/d && cd c/d && git config core.fsmonitor x && echo x > .git/hooks/pre-commit")
            .succeeded();
        assert!(!home.path("project/c/d/.git/hooks/pre-commit").exists());
        assert_eq!(home.bare("git -C c/d config core.fsmonitor || git -C copy remote"), "origin\n");
    });
}

#[test]
fn what_cannot_be_read_in_a_new_repository_is_set_aside() {
    for_each_user(|home| {
        let locking = "git init -q new && cd new/.git && git config core.fsmonitor x && echo x > hooks/pre-commit \
                       && chmod 100 hooks && chmod 0 config";
        home.confined(locking).succeeded();
        home.bare("chmod -R u+rwx new");
        assert!(!home.path("project/new/.git/hooks").exists() && !home.path("project/new/.git/config").exists());
    });
}

#[test]
fn a_forged_git_file_opens_no_other_repository() {
    for_each_user(|home| {
        home.bare("mkdir ~/other; echo gitdir: ~/project/.git > ~/other/.git");
        let ran = run(home.confine(&[], "git branch planted").current_dir(home.path("other")));
        assert!(ran.code != Some(0) && !home.bare("git branch").contains("planted"), "{ran:?}");
    });
}
