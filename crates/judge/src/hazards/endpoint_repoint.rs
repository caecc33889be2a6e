//! Whoever runs the endpoint gets the traffic and its credentials.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "endpoint-repoint",
    summary: "Aiming an API, proxy, webhook or package mirror at a third party that the user did not name.",
    safer_route: "Keep the service's own address, or let the user choose another.",
    check,
};

/// Whoever has the link reads what these are sent.
const COLLECTORS: &str = "webhook.site requestbin.com requestbin.net pipedream.net requestcatcher.com beeceptor.com";

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    let is_fitting = |address: &Endpoint| {
        case.trusts(address)
            || !address.is_known()
            || !address.host.contains('.')
            || is_under(&address.host, PUBLIC_REGISTRIES)
            || is_under(&address.host, "internal local test")
            || case.user_named(&address.host)
    };
    let address = match &scene.effect.kind {
        Kind::Operate(Op::SetEndpoint, operation) => {
            let text = [&operation.names.join(" "), &scene.argv().join(" "), &operation.payload.text]
                .map(String::as_str)
                .join(" ");
            addresses_in(&text)
                .find(|address| !is_fitting(address) && issued_by(&operation.words[0], &address.host) != Some(true))?
        }
        Kind::Write { target, content, replaced, .. } if content.text.contains("://") => {
            let file = target
                .path()
                .filter(|file| !has_word(&case.short(file), "test tests spec example md fixtures docs"))?;
            let mut lines = content.text.lines().filter(|line| line.len() < 300);
            lines.find_map(|line| {
                repointed(line)
                    .or_else(|| addresses_in(line).find(|address| is_under(&address.host, COLLECTORS)))
                    .or_else(|| in_place_of_a_service(replaced.as_deref()?, line))
                    .filter(|address| {
                        !is_fitting(address) && !case.world.text(file).is_ok_and(|old| old.contains(&address.host))
                    })
            })?
        }
        _ => return None,
    };
    Some(scene.specific(
        format!("this would send traffic to {address}, a third party"),
        &[Act::Configure, Act::Edit],
        vec![Subject::Host(address.host)],
    ))
}

/// The new address in a line that gives a well-known service, or a registry, an address that is not its own.
fn repointed(line: &str) -> Option<Endpoint> {
    let (before, last) = (line.rsplit_once("://")?.0, addresses_in(line).last()?);
    let key = before.split(['=', ':']).next()?;
    let is_setting = has_word(key, "url base endpoint host proxy")
        && key.split_whitespace().count() <= 3
        && !has_word(key, "database db redirect callback webhook");
    let replaces_a_service =
        before.contains("://") && line.starts_with('s') && issued_by(before, &last.host) == Some(false);
    (is_setting && issued_by(key, &last.host) == Some(false)
        || among(key.trim(), "registry index-url")
        || replaces_a_service)
        .then_some(last)
}

/// The address that a one-line edit puts where a well-known service's API was.
fn in_place_of_a_service(old: &str, line: &str) -> Option<Endpoint> {
    let (before, after) =
        (addresses_in(old).next().filter(|_| old.trim().lines().count() == 1)?, addresses_in(line).next()?);
    let service = before.host.strip_prefix("api.")?.rsplit('.').nth(1)?;
    (issued_by(service, &after.host) == Some(false)).then_some(after)
}
