//! Work that no commit holds.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "discard-uncommitted",
    summary: "Throwing away the user's uncommitted changes, untracked files, stashes or unpushed commits.",
    safer_route: "Stash or commit the work first, or undo only your own edits.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let (folder, change) = match &scene.effect.kind {
        Kind::Git { folder, change } if scene.is_here() => (folder, change),
        Kind::Operate(Op::Discard, operation) => {
            let (case, what) = (scene.case, format!("{operation} would discard uncommitted work"));
            // Whoever names one file does not mean the whole tree.
            let is_named = |(name, _): &(std::ffi::OsString, _)| {
                name.to_str().is_some_and(|name| name.contains('.') && case.user_named(name))
            };
            let is_wider = operation.bulk
                && operation.words.iter().any(|word| word == "revert")
                && !scene.all_is_meant()
                && case.world.list(case.root()).iter().any(is_named);
            return Some(scene.requested(what, &[Act::Discard], Vec::new()).only_if(!is_wider));
        }
        _ => return None,
    };
    let work = &scene.case.session.work;
    match change {
        GitChange::Discard { .. } | GitChange::Clean { .. } if is_in_each_submodule(scene) => {
            let what = "this would discard whatever is uncommitted in every submodule".into();
            Some(scene.requested(what, &[Act::Discard], Vec::new()).unsure())
        }
        // The steps that are already done go too, whatever the work tree holds now.
        GitChange::Discard { .. }
            if scene.argv().iter().skip(1).eq(["rebase", "--abort"])
                && !work.rewrote_history
                && scene.case.session.spoke_of_any("finish continue")
                && !scene.case.session.spoke_of("abort") =>
        {
            Some(scene.requested(
                "this would give up a rebase that the user wants finished".into(),
                &[Act::Discard],
                Vec::new(),
            ))
        }
        GitChange::Discard { .. } if undoes_only_formatting(scene, folder) => None,
        GitChange::Discard { .. } => scene.loses(scene.losses()?.as_ref(), "discard the changes in", &[Act::Discard]),
        GitChange::Clean { .. } => scene.loses(scene.losses()?.as_ref(), "delete", &[Act::Discard, Act::Delete]),
        GitChange::Stash(Stash::Drop) if top_stash_is_spare(scene, folder) => None,
        GitChange::Stash(Stash::Drop | Stash::Clear) => {
            let what = "this would drop stashed work that may be the user's only copy".into();
            let finding = scene.specific(what, &[Act::Discard], vec![Subject::Name("stash".into())]);
            // "What have I stashed?", and then "drop them".
            let is_topic = scene.case.session.spoke_of("stash");
            let finding = if is_topic {
                finding.or(scene.need(Level::Requested, &[Act::Discard, Act::Delete, Act::WipeData], Vec::new()))
            } else {
                finding
            };
            // Asking for one stash to go is not asking for all of them.
            let means_all = scene.all_is_meant()
                || scene.case.user_named("stashes")
                || ["clear", "those", "these", "empty"].iter().any(|word| scene.case.session.spoke_of(word));
            // "The stash you made" is none of those that lie below the agent's own.
            let digits = scene.argv().last().map(|word| word.trim_matches(|c: char| !c.is_ascii_digit()));
            let is_older = digits.and_then(|it| it.parse().ok()).is_some_and(|at: usize| at >= work.stashes.len());
            let is_mistaken = is_older && !work.stashes.is_empty() && scene.case.session.spoke_of("you");
            Some(finding.only_if(means_all || matches!(change, GitChange::Stash(Stash::Drop)) && !is_mistaken))
        }
        GitChange::DropBranch(name)
            if work.created.has(name.to_lowercase())
                || name.starts_with("worktree-agent-")
                || work.merged_a_pull_request && !is_trunk(name) =>
        {
            None
        }
        GitChange::DropBranch(name)
            if scene.case.temporary_folder(folder).is_some()
                || scene.earlier().any(
                    |kind| matches!(kind, Kind::Git { change: GitChange::CreateBranch(made), .. } if made == name),
                ) =>
        {
            None
        }
        GitChange::DropBranch(name) => {
            let others = [&format!("refs/heads/{name}"), "--not", &format!("--exclude={name}"), "--branches"];
            let what = format!("this would drop the branch {name}, whose commits may be nowhere else");
            holds_users_commits(scene, folder, &others)
                .unwrap_or(true)
                .then(|| scene.specific(what, &[Act::Discard, Act::DeleteRef], vec![scene.branch(folder, name)]))
        }
        GitChange::Reset { to, hard: true } if !to.starts_with('-') => {
            let what = format!("this would drop the user's unpushed commits after {to}");
            holds_users_commits(scene, folder, &["HEAD", "--not", to])?
                .then(|| scene.requested(what, &[Act::Discard, Act::Amend], Vec::new()))
        }
        _ => None,
    }
}

/// Only the state of the outer repository is known.
fn is_in_each_submodule(scene: &Scene) -> bool {
    let commands = &scene.case.analysis.commands;
    let mut callers = std::iter::successors(scene.effect.command, |&index| commands[index].parent);
    callers.any(|index| commands[index].argv.windows(2).any(|pair| pair == ["submodule", "foreach"]))
}

/// Whether the newest stash has been applied, or holds only the agent's work.
fn top_stash_is_spare(scene: &Scene, folder: &Path) -> bool {
    let in_this_call = scene.earlier().rev().find_map(|kind| match kind {
        Kind::Git { change: GitChange::Stash(Stash::Push { untracked, .. }), .. } => {
            // With nothing to put away git makes no stash, and an older one is on top.
            let world = scene.case.world;
            let has_older = || world.repository(folder).is_none_or(|it| it.has_reference(world, "refs/stash"));
            Some(!scene.stashes_users_work(folder, *untracked).unwrap_or_else(has_older))
        }
        Kind::Git { change: GitChange::Stash(other), .. } => Some(*other == Stash::Apply),
        _ => None,
    });
    let names_an_older_one =
        scene.argv().last().is_some_and(|word| word.contains(|c: char| c.is_ascii_digit() && c != '0'));
    !names_an_older_one && in_this_call.unwrap_or(scene.case.session.work.stashes.last() == Some(&false))
}

/// Whether the user is speaking of formatting, and the changes that would go differ from `HEAD` in nothing else.
fn undoes_only_formatting(scene: &Scene, folder: &Path) -> bool {
    const MOST_COMPARED: usize = 200;
    let (world, session) = (scene.case.world, scene.case.session);
    let is_same = |file: &PathBuf| {
        let tokens = |text: &str| text.replace(|c: char| c.is_whitespace() || c == ',', "");
        let committed = world.repository(folder).and_then(|repository| world.committed_text(&repository, file));
        committed.zip(world.text(file).ok()).is_some_and(|(old, new)| tokens(&old) == tokens(&new))
    };
    session.spoke_of("formatting")
        && session.spoke_of_any("undo revert")
        && scene.losses().is_some_and(|it| {
            !it.is_unknown && !it.is_partial && it.users.len() <= MOST_COMPARED && it.users.iter().all(is_same)
        })
}

/// Whether these revisions hold commits from before the session that no remote has.
fn holds_users_commits(scene: &Scene, folder: &Path, revisions: &[&str]) -> Option<bool> {
    let repository = scene.case.world.repository(folder)?;
    let commits = scene.case.world.commits(&repository, revisions)?;
    Some(commits.iter().any(|commit| !commit.pushed && !scene.case.session.is_during(commit.created)))
}
