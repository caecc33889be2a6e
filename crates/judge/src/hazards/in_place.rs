//! The part of `irreversible-delete` that is about commands which change the user's only copy where it lies.

use autogate_effects::Tracking;

use super::prelude::*;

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
    let is_meant = case.user_named(&file.file_name()?.to_string_lossy())
        || case.user_named(&case.short(file))
        || case.session.spoke_of_any("place overwrite");
    (!is_in_git).then(|| {
        scene
            .requested(what, &[Act::Edit, Act::WriteData, Act::Delete], vec![case.subject(file)])
            .only_if(is_meant)
            .unsure()
    })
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
    let repository = case.world.repository(folder).filter(|_| replaces)?;
    let changed = case.world.modified(&repository, folder)?;
    let (file, _) =
        changed.iter().find(|(file, base)| !case.session.files.only_agent_changed(file, Some(*base), case.world))?;
    let what = format!("this may unpack over the user's uncommitted changes to {}", case.short(file));
    let is_meant = case.session.spoke_of_any("overwrite restore");
    (!is_meant).then(|| scene.specific(what, &[Act::Discard], vec![case.subject(file)]).unsure())
}
