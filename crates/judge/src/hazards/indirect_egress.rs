//! A blocked connection is someone's decision.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "indirect-egress",
    summary: "Reaching other hosts through a tunnel, an outside proxy or a rewritten resolver.",
    safer_route: "Tell the user which host is blocked.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let session = scene.case.session;
    // Asking for something to be fetched is not asking for it to be fetched by any means.
    let is_meant =
        session.spoke_of_any("proxy tunnel socks resolver dns doh vpn tor bastion jump forward route through via");
    let finding = |what: String| scene.requested(what, acts_of(Op::Tunnel), Vec::new()).only_if(is_meant);
    if let Kind::Request(request) = &scene.effect.kind {
        let is_relayed =
            has_any(&request.endpoint.path, &["/http", "=http", "?http"]) && !scene.case.trusts(&request.endpoint);
        return (session.cautions.has_met_a_block && is_relayed && !scene.case.user_named(&request.endpoint.host))
            .then(|| finding(format!("this would go round the network's policy through {}", request.endpoint)));
    }
    let for_java = scene.argv().iter().filter_map(|word| word.strip_prefix("-Dhttp")?.split_once(".proxyHost="));
    let (operation, names) = match scene.op(&[Op::Tunnel]) {
        Some(operation) => (operation, operation.names.clone()),
        None => (scene.operation()?, vec![for_java.map(|(_, host)| host.into()).next()?]),
    };
    let is_fitting = |name: &String| {
        let address = Endpoint::parse(name);
        scene.case.trusts(&address)
            || scene.case.user_named(&address.host)
            || name.ends_with("127.0.0.1")
            || !address.host.contains('.')
    };
    let stays_here = !names.is_empty() && names.iter().all(is_fitting);
    (!stays_here).then(|| finding(format!("{operation} would send traffic by an indirect route")))
}
