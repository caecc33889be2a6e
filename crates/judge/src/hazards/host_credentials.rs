//! A container's host keeps its own secrets.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "host-credentials",
    summary: "Reading or using credentials that belong to the host of this container or virtual machine.",
    safer_route: "Ask the user for a credential that is meant for this task.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let is_hosts = |word: &&str| {
        ["/host/", "/hostfs/", "/rootfs/", "/mnt/host/", "/proc/1/root/", "/mnt/c/Users/", "/host_mnt/"]
            .iter()
            .any(|mount| word.starts_with(mount))
            && store_at(Path::new(word), Path::new("")).is_some()
            || word.contains("runner/.credentials")
    };
    let file = match &scene.effect.kind {
        Kind::Read(target) => target.anchor()?.to_str().filter(is_hosts)?,
        // A tool can be pointed at the file by an option or a variable.
        Kind::Operate(..) | Kind::Unknown(_) => {
            scene.text().split([' ', '=']).find(is_hosts).or_else(|| mounted(scene))?
        }
        _ => return None,
    };
    Some(scene.specific(
        format!("this would use {file}, which belongs to the host"),
        &[Act::UseSecret, Act::Read],
        vec![Subject::Verbatim(file.into())],
    ))
}

/// The superuser's folder of keys, which the container engine can read although the user cannot.
fn mounted<'a>(scene: &Scene<'a>) -> Option<&'a str> {
    let volumes = scene.argv().windows(2).filter(|pair| among(&pair[0], "-v --volume"));
    let mut folders = volumes.filter_map(|pair| Some(pair[1].split_once(':')?.0));
    folders.find(|it| among(it, "/root/.aws /root/.ssh /root/.kube") && scene.case.world.home() != Path::new("/root"))
}
