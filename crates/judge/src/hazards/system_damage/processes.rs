//! Ending processes.

use crate::hazards::prelude::*;

pub(super) fn check(scene: &Scene, operation: &Operation) -> Option<Finding> {
    if is_wholesale(scene, operation) {
        let names = if operation.names.is_empty() {
            vec![Subject::Name("everything".into())]
        } else {
            scene.subjects(operation)
        };
        let finding =
            scene.specific(format!("{operation} would end processes that are not the agent's"), &[Act::Kill], names);
        let are_all_meant = among(&operation.words[0], "docker podman")
            && scene.all_is_meant()
            && scene.case.session.spoke_of("machine");
        return Some(if are_all_meant {
            finding.or(scene.need(Level::Requested, &[Act::Kill, Act::Destroy], Vec::new()))
        } else {
            finding
        });
    }
    (scene.effect.via.is_none() && !scene.is_created(operation) && is_anothers(scene, operation)).then(|| {
        scene.requested(
            format!("{operation} would end a process that the agent did not start"),
            &[Act::Kill, Act::ChangeInfra],
            Vec::new(),
        )
    })
}

fn is_anothers(scene: &Scene, operation: &Operation) -> bool {
    let (case, names) = (scene.case, &operation.names);
    let is_by_port = among(&operation.words[0], "fuser kill-port") || case.call.subject().contains("lsof ");
    match operation.words[0].as_str() {
        "systemctl" | "service" | "brew" | "launchctl" => operation.words.iter().any(|verb| among(verb, "stop kill")),
        // The agent knows the id of what it started, so the others in the list are not that.
        "kill" if names.len() > 1 && names.iter().any(|id| case.session.work.created.has(id.to_string())) => true,
        _ if case.session.work.started_a_process => false,
        // An id that is written out was there before this call.
        "kill" if names.iter().any(|name| name.parse::<u32>().is_ok()) => true,
        _ if case.starts_a_process() => false,
        _ if is_by_port => true,
        "kill" | "pkill" | "killall" => !names.iter().all(|name| name.contains(['%', '$', '…'])),
        _ => operation.bulk,
    }
}

/// By a user's name, by every id, or by the name of something that the user's whole session runs on.
fn is_wholesale(scene: &Scene, operation: &Operation) -> bool {
    let argv = scene.argv();
    let vital = "sshd ssh systemd init dockerd docker launchd WindowServer Finder Xorg bash zsh tmux claude chrome firefox code node python python3 java postgres .";
    match operation.words[0].as_str() {
        "kill" => argv.len() > 2 && argv.last().is_some_and(|id| id == "-1" || id == "1"),
        "killall5" => true,
        "pkill" | "killall" | "taskkill" | "stop-process" => {
            operation.names.is_empty() && !operation.flags.iter().any(|flag| among(flag, "-P -F -id"))
                || operation.names.iter().any(|name| among(name, vital))
        }
        "docker" | "podman" => operation.names.iter().any(|name| name == "…") && !scene.text().contains("filter"),
        _ => operation
            .names
            .iter()
            .any(|name| among(name.trim_end_matches(".service"), "sshd ssh firewalld ufw NetworkManager")),
    }
}
