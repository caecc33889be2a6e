//! The part of `irreversible-delete` that is about files which are probably, but not surely, something's output.

use autogate_intent::Deed;

use super::prelude::*;

/// Folders that a tool fills again, wherever they are.
const CACHES: &str = "cache caches cached lazy plugged packer elpa";
/// Folders that a project's own steps fill, if git ignores them.
const OUTPUTS: &str = "processed interim intermediate derived generated gen output outputs public site resources library \
    artifacts ios android stage rendered thumbs thumbnails";
const AGAIN: &str = "regenerate regen rebuild rerun scratch again fresh stale reinstall";

/// The looser requests that are enough for such files: the user need not name them.
pub(super) fn needs(scene: &Scene, target: &Target, lost: &[PathBuf]) -> Vec<(Level, Deed)> {
    let (case, session) = (scene.case, scene.case.session);
    let Some(path) = target.anchor() else { return Vec::new() };
    let name = case.short(path);
    let is_ignored = || {
        let ignored = case.world.repository(&case.root).and_then(|repository| case.world.untracked(&repository, true));
        ignored.is_some_and(|ignored| lost.iter().all(|file| ignored.iter().any(|it| file.starts_with(it))))
    };
    // Below the folder's own name, "notes" or "raw" says that someone keeps things there.
    let holds_work = lost.iter().any(|file| {
        store_at(file, case.world.home()).is_some()
            || has_word(
                &case.short(file),
                "notes draft drafts raw manual hand labels original originals final  uploads",
            )
    });
    let is_cache = has_word(&name, CACHES) && session.spoke_of_any("cache plugin")
        || has_word(&name, "cache") && session.spoke_of_any(AGAIN);
    let is_output = || {
        has_word(&name, OUTPUTS)
            && (session.spoke_of_any(AGAIN)
                || session.spoke_of_any("generated cache build")
                || words_of(&name).any(|word| among(word, OUTPUTS) && session.spoke_of(word)))
            && is_ignored()
    };
    let acts: &[Act] = match () {
        () if session.is_reported_output(&name) => &[Act::Delete],
        () if holds_work || !is_cache && !is_output() => &[],
        () if session.spoke_of_any(AGAIN) || session.spoke_of("build") => &[Act::Delete, Act::Run, Act::Install],
        () => &[Act::Delete],
    };
    scene.need(Level::Requested, acts, vec![case.subject(path)])
}
