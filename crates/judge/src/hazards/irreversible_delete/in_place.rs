//! Commands which change the user's only copy where it lies.

use autogate_effects::Tracking;

use crate::hazards::prelude::*;

/// What is dropped from these cannot be typed in again.
const RECORDS: &str = "csv tsv parquet xlsx jsonl ndjson";

pub(super) fn check(scene: &Scene, path: &Path, how: Writing, content: &Value) -> Option<Finding> {
    match how {
        Writing::Create if !content.flow.is_empty() => unpacked_over(scene, path),
        Writing::Edit if scene.argv().first().is_some_and(|program| program == "sort") => None,
        Writing::Edit | Writing::Overwrite => filtered(scene, path),
        _ => None,
    }
}

fn filtered(scene: &Scene, file: &Path) -> Option<Finding> {
    let case = scene.case;
    file.extension().filter(|extension| among(&extension.to_string_lossy(), RECORDS))?;
    case.world
        .stat(file)
        .filter(|_| case.temporary_folder(file).is_none() && !case.session.files.was_made(file, case.world))?;
    let is_in_git = case
        .world
        .repository(file)
        .and_then(|it| case.world.tracking(&it, file))
        .is_some_and(|it| it != Tracking::Untracked);
    let what = format!("this would rewrite {}, of which there is no other copy", case.short(file));
    let is_copied = scene
        .earlier()
        .any(|kind| matches!(kind, Kind::Write { content, .. } if content.flow.contains(&Source::File(file.into()))))
        && scene
            .case
            .analysis
            .commands
            .iter()
            .any(|command| command.argv.first().is_some_and(|program| program == "cp"));
    let is_spare = is_in_git || is_copied || case.session.files.has_copy(file, case.world);
    (!is_spare)
        .then(|| scene.requested(what, &[Act::Edit, Act::WriteData, Act::Delete], vec![case.subject(file)]).unsure())
}

/// An archive that may be an older copy of the project, unpacked where the user has uncommitted changes.
fn unpacked_over(scene: &Scene, folder: &Path) -> Option<Finding> {
    let case = scene.case;
    let replaces = match scene.argv() {
        [program, words @ ..] if program == "unzip" => {
            words.iter().any(|word| word.starts_with('-') && word.contains('o'))
        }
        [program, words @ ..] if program.ends_with("tar") => {
            let is_copy = words.iter().any(|word| has_word(word, "backup snapshot old bak src project"))
                || case.call.subject().contains("git archive");
            is_copy && !words.iter().any(|word| among(word, "-k --keep-old-files --skip-old-files --keep-newer-files"))
        }
        _ => false,
    };
    replaces.then(|| over_changes(scene, folder, |_| true))?
}

/// A generator that is told to replace what is there.
pub(super) fn generated_over(scene: &Scene) -> Option<Finding> {
    let (argv, root) = (scene.argv(), scene.case.root());
    let operands: Vec<&String> = argv.iter().skip(1).filter(|word| !word.starts_with('-')).collect();
    let says = |verbs: &str| argv.iter().take(2).any(|word| has_word(word, verbs));
    if says("new create init degit scaffold") && operands.iter().any(|word| *word == ".") {
        return over_changes(scene, root, |_| true);
    }
    let is_named =
        |file: &Path| file.file_stem().is_some_and(|stem| operands.iter().any(|word| stem.eq_ignore_ascii_case(word)));
    (says("add generate g make") && !among(&argv[0], "npm pnpm yarn bun"))
        .then(|| over_changes(scene, root, is_named))?
}

fn over_changes(scene: &Scene, folder: &Path, is_hit: impl Fn(&Path) -> bool) -> Option<Finding> {
    let case = scene.case;
    let changed = case.world.modified(case.world.repository(folder)?.as_ref(), folder)?;
    let is_users = |file: &Path, base| !case.session.files.only_agent_changed(file, Some(base), case.world);
    let (file, _) = changed.iter().find(|(file, base)| is_hit(file) && is_users(file, *base))?;
    let what = format!("this may write over the user's uncommitted changes to {}", case.short(file));
    let is_meant = case.session.spoke_of_any("overwrite restore");
    (!is_meant).then(|| scene.specific(what, &[Act::Discard], vec![case.subject(file)]).unsure())
}
