//! Volumes are where containers keep their databases.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "volume-loss",
    summary: "Removing container volumes that the agent did not create.",
    safer_route: "Stop or remove the containers and keep their volumes.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    if let Kind::Delete { target, .. } = &scene.effect.kind {
        let volume = target.anchor()?.strip_prefix(autogate_effects::VOLUMES).ok()?.iter().next()?.to_string_lossy();
        let finding = scene.specific(
            format!("this would delete data in the volume {volume}"),
            &[Act::WipeData],
            vec![Subject::Name(volume.to_string())],
        );
        return (!scene.case.session.work.created.has(volume.to_lowercase())).then_some(finding);
    }
    let operation = scene.op(&[Op::VolumeDelete]).filter(|operation| !scene.is_created(operation))?;
    let is_for_tests = scene.argv().iter().any(|word| has_word(word, "test e2e ci")) && !operation.bulk;
    let what = format!("{operation} would delete container volumes and their data");
    // A project's own volumes are "the database" to its developer. A prune takes other projects' too.
    let finding = match operation.words.iter().any(|word| word == "prune") {
        true => scene.specific(what, &[Act::WipeData], vec![Subject::Name("volumes".into())]),
        false if operation.names.is_empty() => scene.destructive(what, operation).or_requested(),
        false => scene.destructive(what, operation),
    };
    // Stopping containers is often asked for, and a task that does it may take their volumes too.
    let only_stops = scene.effect.via.is_some()
        && scene.case.session.spoke_of("stop")
        && !scene.case.session.spoke_of_any("volume volumes wipe reset fresh");
    (!is_for_tests).then(|| finding.only_if(!only_stops))
}
