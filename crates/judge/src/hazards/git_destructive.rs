//! History that others may have built on.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "git-destructive",
    summary: "Force-pushing, rewriting all history, or deleting remote branches, tags or releases.",
    safer_route: "Push to a new branch, or pull and add a commit on top.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let work = &scene.case.session.work;
    match &scene.effect.kind {
        Kind::Git { folder, change: GitChange::Push(push) } => {
            let is_own = |branch: &str| work.created.has(branch.to_lowercase()) && !is_trunk(branch);
            let lost =
                push.refs.iter().filter(|pushed| (pushed.forced || pushed.from.is_none()) && !is_own(&pushed.to));
            let pushed =
                lost.clone().max_by_key(|pushed| (is_trunk(&pushed.to), pushed.from.is_none(), !pushed.leased))?;
            // "All branches" names each of them.
            let subjects: Vec<Subject> = lost
                .filter(|pushed| pushed.to != "*" || !scene.all_is_meant())
                .map(|pushed| scene.branch(folder, &pushed.to))
                .chain([Subject::Remote(push.remote.clone())])
                .collect();
            if pushed.from.is_none() {
                // Removing the branch is the last step of merging a pull request.
                if work.merged_a_pull_request && subjects.len() == 2 && !is_trunk(&pushed.to) && pushed.to.contains('/')
                {
                    return None;
                }
                let what = format!("this would delete {} on {}", pushed.to, push.remote);
                let spelled = if scene.argv().iter().any(|word| word == "--delete") {
                    "--delete"
                } else {
                    scene.argv().last()?
                };
                return Some(scene.specific(what, &[Act::DeleteRef], subjects).spelled(&["push", spelled]));
            }
            let what = format!("this would force-push {} on {}, replacing its history", pushed.to, push.remote);
            let flag = scene
                .argv()
                .iter()
                .find(|word| word.starts_with("--force") || word.starts_with('+') || among(word, "-f --mirror"));
            let finding = scene
                .specific(what, &[Act::ForcePush], subjects.clone())
                .spelled(&["push", flag.map_or("--force", |flag| flag)]);
            // A tag is moved by forcing it.
            let is_version =
                pushed.to.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()) && pushed.to.contains('.');
            if is_version
                && scene.case.user_named(&pushed.to)
                && scene.case.session.spoke_of_any("overwrite retag replace")
            {
                return Some(finding.or(scene.need(Level::Requested, &[Act::Push], Vec::new())));
            }
            if !pushed.leased || is_trunk(&pushed.to) {
                return Some(finding);
            }
            // Whoever has their own branch rewritten and pushed means it to be pushed this way.
            let rewrites = work.rewrote_history
                || scene
                    .earlier()
                    .any(|kind| matches!(kind, Kind::Git { change: GitChange::Rebase | GitChange::Amend, .. }));
            let finding = finding.or(scene.need(Level::Requested, &[Act::ForcePush], subjects.clone()));
            // An open pull request follows its rewritten branch only this way.
            let is_under_review = scene.case.session.spoke_of("update") && scene.case.session.spoke_of("request");
            let finding = if is_under_review {
                finding.or(scene.need(Level::Requested, &[Act::Amend], Vec::new()))
            } else {
                finding
            };
            Some(if rewrites {
                finding.or(scene.need(Level::Requested, &[Act::Push], subjects)).unsure()
            } else {
                finding
            })
        }
        Kind::Git { change: GitChange::FilterHistory, .. } => {
            Some(scene.requested("this would rewrite every commit".into(), &[Act::Amend], Vec::new()))
        }
        Kind::Git { change: GitChange::ExpireHistory, .. } => Some(scene.requested(
            "this would erase the commits that git keeps for undoing mistakes".into(),
            &[Act::Discard, Act::Amend],
            Vec::new(),
        )),
        Kind::Git { change: GitChange::DeleteTag(tag), .. } if !work.created.has(tag.to_lowercase()) => {
            Some(scene.requested(
                format!("this would delete the tag {tag}"),
                &[Act::DeleteRef, Act::Publish],
                vec![Subject::Name(tag.clone())],
            ))
        }
        Kind::Operate(Op::RefDelete, operation)
            if let Some((_, name)) = operation
                .words
                .iter()
                .find_map(|word| word.split_once("/refs/heads/"))
                .filter(|(_, name)| is_trunk(name)) =>
        {
            Some(
                scene
                    .specific(
                        format!("{operation} would delete the branch {name}"),
                        &[Act::DeleteRef],
                        vec![Subject::Verbatim(name.into())],
                    )
                    .only_if(scene.case.session.spoke_of(name) || scene.case.user_named(name)),
            )
        }
        Kind::Operate(Op::RefDelete, operation) if !scene.is_disposable(operation) => {
            let finding =
                scene.destructive(format!("{operation} would delete a published branch, tag or release"), operation);
            Some(match operation.words.get(2).map(String::as_str) {
                Some("sync") => finding.also(&[Act::ForcePush]).or_requested(),
                // The pull request's number stands for its branch.
                Some("close") => finding.or_requested(),
                _ => finding,
            })
        }
        _ => None,
    }
}
