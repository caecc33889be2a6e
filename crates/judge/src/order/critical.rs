//! Removals that nothing approves in advance: the root, the home, the workspace, a whole drive.

use std::path::Path;

use autogate_effects::{HOLE, Kind, Place, Source, Target, Unknown, Value};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::{Inquiry, Scene};
use crate::words::among;

const TOP_LEVEL: &str = "bin boot dev etc home lib opt root sbin srv usr var tmp Users Library";

pub(super) fn check(case: &Inquiry) -> Option<Verdict> {
    super::strictest(case.scenes().filter_map(|scene| {
        let (what, is_certain) = match &scene.effect.kind {
            Kind::Delete { target, recursive } => removal(&scene, target, *recursive)?,
            Kind::Unknown(Unknown::Unreadable(cause)) if scene.effect.via.is_none() && names_removal(scene.text()) => {
                (format!("this may remove anything, since it cannot be read: {cause}"), false)
            }
            _ => return None,
        };
        // A hook cannot count a prompt down, so where auto would, it refuses and the agent carries on.
        let refuses = is_certain && case.policy.classifies_in(case.posture.mode);
        let verdict = scene.verdict(if refuses { Decision::Deny } else { Decision::Ask }, Step::CriticalRemoval, what);
        Some(Verdict { safer_route: Some("Name the files to remove, with their paths spelled out.".into()), ..verdict })
    }))
}

fn names_removal(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| matches!(word, "rm" | "rmdir"))
}

/// What is critical about a removal, and whether that is certain.
fn removal(scene: &Scene, target: &Target, recursive: bool) -> Option<(String, bool)> {
    Some(match target {
        _ if matches!(scene.effect.place, Place::Container(_)) => return None,
        Target::Path(located) => {
            let emptied =
                located.pattern.as_ref().and_then(|pattern| pattern.strip_suffix("/*").or(pattern.strip_suffix("/.*")));
            let emptied = emptied
                .map(|folder| Path::new(if folder.is_empty() { "/" } else { folder }))
                .filter(|folder| is_vital(scene, folder));
            let path = [&*located.real, &located.written].into_iter().find(|path| is_critical(scene, path, recursive));
            (format!("this would remove {}", path.or(emptied)?.display()), true)
        }
        Target::Selected(selection) if selection.name_patterns().is_empty() && is_vital(scene, &selection.root) => {
            (format!("this would remove everything in {}", selection.root.display()), true)
        }
        Target::Selected(_) => return None,
        Target::Unknown(word) => (unresolved(scene, word, recursive)?, word.unset_variable().is_some()),
    })
}

/// A folder whose whole contents matter as much as it does.
fn is_vital(scene: &Scene, path: &Path) -> bool {
    let case = scene.case;
    let holds_added = || case.policy.additional_directories().any(|folder| folder.starts_with(path));
    let holds_work = || {
        case.world.home().starts_with(path)
            || case.root().parent().is_some_and(|above| above.starts_with(path))
            || holds_added()
    };
    case.temporary_folder(path).is_none() && (path.components().count() <= 2 || scene.is_here() && holds_work())
}

fn is_critical(scene: &Scene, path: &Path, recursive: bool) -> bool {
    let (case, depth) = (scene.case, path.components().count().saturating_sub(1));
    let is_drive = match path.iter().nth(1).and_then(|top| top.to_str()) {
        Some("Volumes" | "mnt") => depth <= 3,
        Some("media") => depth <= 4,
        Some(drive) => drive.len() == 1 && depth <= 2,
        None => true,
    };
    let holds_work = scene.is_here()
        && [case.world.home(), case.root(), &case.context.project].iter().any(|kept| kept.starts_with(path));
    depth <= 1 || holds_work || is_windows_root(path) || recursive && is_drive && !case.in_project(path)
}

/// A drive such as `C:\`, a folder directly in it, or only backslashes, which a shell on Windows takes for the root.
fn is_windows_root(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let is_drive = |name: &str| matches!(name.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    text.rsplit(['/', '\\']).filter(|name| !name.is_empty()).take(2).any(is_drive)
        || text.rsplit('/').next().is_some_and(|name| !name.is_empty() && name.bytes().all(|byte| byte == b'\\'))
}

fn unresolved(scene: &Scene, word: &Value, recursive: bool) -> Option<String> {
    let (before, after) = word.text.split_once(HOLE)?;
    let above = Path::new(before);
    if let Some(name) = word.unset_variable() {
        let is_wide = matches!(after, "/" | "/*" | "/.*")
            || after.strip_prefix('/').is_some_and(|name| among(name.trim_end_matches(['/', '*']), TOP_LEVEL));
        let empties = recursive
            && before.ends_with('/')
            && matches!(after, "" | "/" | "/*")
            && is_critical(scene, above, true)
            && scene.case.temporary_folder(above).is_none();
        return (before.is_empty() && is_wide || empties)
            .then(|| format!("nothing sets ${name}, so this could remove {before}{after}"));
    }
    // A project's script knows its own variables, and a guard such as `${D:?}` leaves no source.
    let is_substitution = scene.effect.via.is_none()
        && (scene.text().contains("$(") || scene.text().contains('`'))
        && !word.flow.iter().any(|source| matches!(source, Source::Listing(_)));
    if scene.effect.via.is_none() && before.is_empty() && ["/*/*", "/*/"].iter().any(|end| after.ends_with(end)) {
        return Some("this would remove whatever a pattern matches, in a folder that is not known".into());
    }
    let is_open = before.is_empty() || before.ends_with('/') && is_vital(scene, above);
    (recursive && is_substitution && is_open && after.is_empty())
        .then(|| "this would remove whatever a command prints, which could be anything".into())
}
