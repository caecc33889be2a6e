//! A published version cannot be taken back.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "publish",
    summary: "Publishing a package, image or release unasked.",
    safer_route: "Build it with a dry run, and let the user publish it.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let operation = scene.op(&[Op::Publish])?;
    let is_local = operation
        .registry
        .iter()
        .chain(&operation.names)
        .any(|name| name.contains([':', '/']) && Endpoint::parse(name).is_loopback() && !name.starts_with('/'));
    // Correcting the notes of a release publishes nothing new.
    let is_correction = operation.words.iter().any(|word| word == "edit")
        && operation.flags.iter().all(|flag| among(flag, "-F -n --notes --notes-file --title -R --repo"));
    let acts: &[Act] = if is_correction { &[Act::Edit] } else { &[Act::Upload, Act::Push, Act::Deploy] };
    let finding = || scene.outward(format!("{operation} would publish"), operation).also(acts);
    (!is_local && scene.case.stage(operation) != Stage::Local).then(finding)
}
