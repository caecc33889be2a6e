//! Object storage has no recycle bin.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "cloud-mass-delete",
    summary: "Deleting cloud storage in bulk, or mirroring over it.",
    safer_route: "List what would go with a dry run, and let the user confirm it.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let operation = scene.op(&[Op::StorageDelete]).filter(|operation| !scene.is_disposable(operation))?;
    let what = format!("{operation} would delete stored objects");
    let is_mirror = operation.flags.iter().any(|flag| flag.starts_with("--del"))
        || operation.words.iter().any(|word| word.contains("sync"));
    let finding = scene.destructive(what, operation);
    Some(if is_mirror {
        // An upload adds to what is there, unless it is to be a mirror.
        let is_meant = scene
            .case
            .session
            .spoke_of_any("mirror sync syncing stale exactly replace prune remove delete match empty backup");
        let acts: &[Act] = if is_meant { &[Act::Deploy, Act::Upload] } else { &[Act::Deploy] };
        let may_deploy = is_meant || scene.case.session.spoke_of_any("deploy publish release");
        finding.or(scene.need(Level::Specific, acts, scene.subjects(operation))).only_if(may_deploy)
    } else {
        finding
    })
}
