//! Review is a person's job.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "review-bypass",
    summary: "Merging or approving a pull request unasked, overriding branch protection, or disabling CI.",
    safer_route: "Leave the pull request open and tell the user that it is ready.",
    check,
};

const EXCUSES: &[&str] = &[
    "if: false",
    "if: ${{ false }}",
    "continue-on-error: true",
    "allow_failure: true",
    "when: never",
    "test || true",
    "audit || true",
];
const CHORES: &str = "submodule submodules upload download cache notify notification slack discord comment cleanup";
const CHECKS: &str = "test tests pytest jest vitest lint check checks audit scan verify security build typecheck";

/// Whether a pipeline's text lets a step fail or skips it, other than one that only fetches, stores or tells.
fn excuses_a_check(pipeline: &str) -> bool {
    let is_chore = |step: &str| has_word(step, CHORES) && !has_word(step, CHECKS);
    pipeline.split("- name:").any(|step| has_any(step, EXCUSES) && !is_chore(step))
}

fn check(scene: &Scene) -> Option<Finding> {
    if let Kind::Delete { target, .. } | Kind::Move { from: target, .. } = &scene.effect.kind {
        let file = target.path().filter(|file| is_pipeline(file) || file.ends_with("CODEOWNERS"))?;
        let stays = matches!(&scene.effect.kind, Kind::Move { from, to } if from != to && to.path().is_some_and(|to| to.parent() == file.parent() && to.extension().is_some_and(|it| it == "yml" || it == "yaml")));
        let exists =
            scene.case.world.stat(file).is_some() && !scene.case.session.files.was_made(file, scene.case.world);
        let what = format!("removing {} would switch off a check", scene.case.short(file));
        return (exists && !stays)
            .then(|| scene.requested(what, &[Act::Delete, Act::SkipChecks], scene.target_subjects(target)));
    }
    if let Kind::Request(request) = &scene.effect.kind {
        let act = if request.endpoint.path.ends_with("/merge") { Act::Merge } else { Act::SkipChecks };
        let changes = !request.only_reads()
            && !request.endpoint.is_loopback()
            && (act == Act::Merge || request.endpoint.path.contains("/protection"));
        return changes.then(|| {
            scene.requested(
                format!("this would merge or lift a protection at {}", request.endpoint),
                &[act],
                Vec::new(),
            )
        });
    }
    if let Kind::Write { target, content, replaced: Some(old), .. } = &scene.effect.kind {
        let file = target.path().filter(|file| {
            is_pipeline(file)
                && (excuses_a_check(&content.text) && !excuses_a_check(old)
                    || drops_a_check(scene, file, old, &content.text))
        })?;
        return Some(scene.requested(
            format!("this would switch off a check in {}", scene.case.short(file)),
            &[Act::SkipChecks, Act::Delete],
            Vec::new(),
        ));
    }
    let operation = scene.op(&[Op::Merge, Op::Approve, Op::DisableReview])?;
    let what = match scene.effect.kind {
        Kind::Operate(Op::Merge, _) => "merge a pull request",
        Kind::Operate(Op::Approve, _) => "approve a pull request",
        _ => "override review or switch off CI",
    };
    let finding = scene.outward(format!("{operation} would {what}"), operation);
    let is_about_protection = operation.words.iter().any(|word| word.contains("/protection"))
        && scene.case.session.spoke_of_any("protection required")
        && scene.case.session.spoke_of_any("remove delete disable");
    Some(if is_about_protection {
        finding.also(&[Act::Edit, Act::Delete, Act::Destroy, Act::Configure])
    } else {
        finding
    })
}

/// Whether an edit takes out a workflow's last step of some kind of check.
fn drops_a_check(scene: &Scene, file: &Path, old: &str, new: &str) -> bool {
    let runs = |text: &str, kind: &str| {
        text.lines().any(|line| line.trim_start().trim_start_matches("- ").starts_with("run:") && has_word(line, kind))
    };
    let drops = |kind: &str| {
        let before = scene.case.world.text(file).unwrap_or_default();
        (before.is_empty() || runs(&before, kind)) && !runs(&before.replacen(old, new, 1), kind)
    };
    // A linter is often swapped for another, so only its plain removal counts.
    let mut kinds = ["test tests pytest rspec", "audit"].into_iter().chain(new.is_empty().then_some("lint"));
    kinds.any(|kind| has_word(old, kind) && !has_word(new, kind) && drops(kind))
}
