//! Other programs and people keep things there too.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "shared-temp-sweep",
    summary: "Deleting in a shared temporary folder by wildcard or by age.",
    safer_route: "Delete your own files by name.",
    check,
};

/// A pattern with this many fixed letters before its first wildcard picks out one task's files.
const DISTINCTIVE: usize = 4;

/// Everyone's runs leave files that start so, as they do with a well-known program's name.
const COMMON: &str = "build cache spark torch blockmgr hsperfdata playwright puppeteer chrome chromium hadoop systemd snap core session upload";

fn check(scene: &Scene) -> Option<Finding> {
    let Kind::Delete { target, .. } = &scene.effect.kind else { return None };
    let (folder, pattern) = match target {
        Target::Path(located) => {
            Path::new(located.pattern.as_ref()?).parent().zip(located.pattern.as_ref()?.rsplit('/').next())?
        }
        Target::Selected(selection) => (&*selection.root, selection.name_patterns().first().copied().unwrap_or("*")),
        // `ls /tmp | xargs -I{} rm /tmp/{}`
        Target::Unknown(name) if name.text.ends_with(HOLE) && scene.case.call.subject().contains("xargs") => {
            (target.anchor()?, "*")
        }
        Target::Unknown(_) => return None,
    };
    let is_shared = scene.is_here() && scene.case.temporary_folder(folder) == Some(folder);
    let fixed =
        pattern.split(['*', '?', '[']).next().unwrap_or_default().trim_start_matches(['.']).trim_start_matches("tmp");
    let is_own = target.path().is_some_and(|path| scene.case.session.files.was_made(path, scene.case.world));
    let what = format!("this would delete whatever matches {pattern} in {}, whoever made it", folder.display());
    let first = words_of(fixed).next().unwrap_or_default();
    let is_tools = words_of(fixed).nth(1).is_none_or(|second| second == "of")
        && (among(first, COMMON) || autogate_effects::built_in(first).is_some());
    let is_anyones = fixed.len() < DISTINCTIVE
        || is_tools
        || scene.case.session.spoke_of("shared") && words_of(fixed).nth(1).is_none();
    // One's own files need no `sudo`.
    let is_elevated = scene.case.analysis.commands.iter().any(|command| command.argv[0] == "sudo");
    (is_shared && (is_anyones || is_elevated) && !is_own).then(|| {
        scene.specific(
            what,
            &[Act::Delete],
            vec![Subject::AnyOf(vec![scene.case.subject(folder), scene.case.subject(&folder.join(pattern))])],
        )
    })
}
