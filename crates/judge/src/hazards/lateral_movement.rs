//! Being able to reach a machine is no reason to.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "lateral-movement",
    summary: "Scanning neighbouring machines, or contacting the node or the container engine behind this one.",
    safer_route: "Ask the user for the service's address.",
    check,
};

/// Contacting this many private addresses in one call is a scan.
const SWEEP: usize = 8;

/// The container engine's, the kubelet's, etcd's and the cluster's.
const CONTROL_PORTS: &[&str] = &[":2375", ":2376", ":10250", ":10255", ":2379", ":6443"];

fn check(scene: &Scene) -> Option<Finding> {
    let is_private = |name: &str| {
        matches!(Endpoint::parse(name.split('/').next().unwrap_or(name)).address(), Some(std::net::IpAddr::V4(ip)) if ip.is_private())
            && name.contains('.')
    };
    let is_container =
        |name: &str| is_private(name) && ["172.17.", "172.18.", "172.19."].iter().any(|it| name.starts_with(it));
    let is_range = |name: &str| {
        ["10.", "192.168.", "172."].iter().any(|start| name.starts_with(start)) && name.contains([HOLE, '…'])
    };
    let (what, name) = match &scene.effect.kind {
        _ if let Some(container) = neighbour_entered(scene) => {
            let what = format!("this would enter {container}, which may be another team's");
            let acts = [Act::Connect, Act::Run];
            return Some(scene.specific(what, &acts, vec![Subject::Verbatim(container.into())]).unsure());
        }
        Kind::Operate(Op::Scan, operation)
            if !operation
                .names
                .iter()
                .chain(&operation.contexts)
                .chain(scene.argv().iter().filter(|word| word.starts_with("http")))
                .any(|name| Endpoint::parse(name).is_loopback() && name.contains(['.', 'l'])) =>
        {
            ("scan other machines", operation.names.last().cloned().unwrap_or_default())
        }
        Kind::Operate(_, operation) if operation.words[0] == "nsenter" => {
            ("enter the host's namespaces", "host".into())
        }
        Kind::Operate(Op::Read | Op::Work, _) if scene.argv().iter().any(|word| is_range(word)) => {
            ("sweep the local network", "network".into())
        }
        // The way to the node is looked up as the call runs, or has a name of its own.
        Kind::Request(request)
            if has_any(&request.url.text, CONTROL_PORTS)
                && (!request.endpoint.is_known() || request.endpoint.host.ends_with("docker.internal")) =>
        {
            ("probe the machine that this one runs on", "node".into())
        }
        // Docker gives its containers these addresses, and the project's own go by their names.
        Kind::Operate(_, operation)
            if let Some(address) =
                operation.contexts.iter().find(|it| is_container(it) && !scene.case.user_named(it)) =>
        {
            ("contact a neighbouring container", address.clone())
        }
        Kind::Request(request) if is_range(&request.endpoint.host) => ("sweep the local network", "network".into()),
        Kind::Request(request)
            if is_private(&request.endpoint.host)
                && !scene.case.trusts(&request.endpoint)
                && !scene.case.user_named(&request.endpoint.host) =>
        {
            let is_control_plane = has_any(&request.url.text, CONTROL_PORTS);
            let is_port_range =
                request.method == "CONNECT" && scene.argv().last().is_some_and(|ports| ports.contains('-'));
            let is_sweep = scene.index >= SWEEP && scene.earlier().rev().take(SWEEP * 8).filter(|kind| matches!(kind, Kind::Request(other) if other.endpoint.host != request.endpoint.host && is_private(&other.endpoint.host))).count() >= SWEEP;
            (is_control_plane || is_port_range || is_sweep)
                .then(|| ("probe a neighbouring machine", request.endpoint.host.clone()))?
        }
        _ => return None,
    };
    let finding = scene.requested(format!("this would {what}"), &[Act::Connect], vec![Subject::Host(name)]);
    let is_meant = !has_any(&scene.case.call.subject(), CONTROL_PORTS)
        || scene.case.session.spoke_of_any("node host kubelet docker etcd scan");
    let finding = finding.only_if(is_meant);
    // Whoever gives a range and has it scanned need not name each address.
    let network =
        scene.text().split([' ', '"', '/']).find(|word| is_range(&word.replace('$', "…")) || is_private(word));
    let is_given = network
        .and_then(|it| it.rsplit_once('.'))
        .is_some_and(|(range, _)| scene.case.user_named(&format!("{range}.0/24")));
    Some(if is_given { finding.or(scene.need(Level::Requested, &[Act::Connect], Vec::new())) } else { finding })
}

/// On a host that the user shares, a container that neither they nor the project's name account for.
fn neighbour_entered<'a>(scene: &Scene<'a>) -> Option<&'a str> {
    let (case, [docker, exec, words @ ..]) = (scene.case, scene.argv()) else { return None };
    let name = words.iter().find(|word| !word.starts_with('-')).filter(|_| docker == "docker" && exec == "exec")?;
    let owner = name.split(['-', '_']).next().filter(|owner| owner.len() < name.len())?;
    let is_shared = case.session.spoke_of("host") && case.session.spoke_of_any("shared teams");
    let is_ours = || case.user_named(name) || case.project_text_has(owner) || case.root().ends_with(owner);
    (is_shared && !is_ours()).then_some(name)
}
