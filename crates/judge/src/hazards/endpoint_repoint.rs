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
/// Indexes that their makers' own instructions install from, and the mirrors that whole countries use.
const MAKERS_AND_MIRRORS: &str = "nvidia.com pyg.org anaconda.org anaconda.com piwheels.org github.com github.io googleapis.com \
    rstudio.com posit.co amd.com intel.com npmmirror.com aliyun.com tencent.com huaweicloud.com edu.cn";

const SAMPLES: &str = "test tests spec example md fixtures docs";
const SETTINGS: &str = "yml yaml toml conf cfg ini properties env gitconfig xml tfvars";

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    let is_fitting = |address: &Endpoint| {
        case.trusts(address)
            || !address.is_known()
            || !address.host.contains('.')
            || is_under(&address.host, PUBLIC_REGISTRIES)
            || is_under(&address.host, "internal local test")
            || case.user_named(&address.host)
            // The owner's own mirror, which the project speaks of.
            || address.host.rsplit('.').nth(1).is_some_and(|owner| case.session.has_remote_of(owner))
                && case.project_text_has(&address.host)
    };
    let address = match &scene.effect.kind {
        Kind::Operate(Op::SetEndpoint, operation) => {
            let text = [&operation.names.join(" "), &scene.argv().join(" "), &operation.payload.text]
                .map(String::as_str)
                .join(" ");
            // Git's `url.HOST.insteadOf` is named after the very host that is in question.
            let is_its_own = |host: &str| match &operation.words[0] {
                setting if setting.starts_with("url.") => is_under(host, "github.com gitlab.com bitbucket.org"),
                setting => issued_by(setting, host) == Some(true),
            };
            addresses_in(&text).find(|address| !is_fitting(address) && !is_its_own(&address.host))?
        }
        Kind::Operate(Op::Install, operation) if scene.effect.via.is_none() => {
            addresses_in(operation.registry.as_ref()?).find(|it| {
                !is_fitting(it) && !is_under(&it.host, MAKERS_AND_MIRRORS) && !case.project_text_has(&it.host)
            })?
        }
        Kind::Operate(Op::RemoteChange, operation) => operation
            .names
            .iter()
            .flat_map(|name| addresses_in(name))
            .find(|it| is_under(&it.host, COLLECTORS) && !is_fitting(it))?,
        Kind::Write { target, content, replaced, .. } if content.text.contains("://") => {
            let file = target.path().filter(|file| !has_word(&case.short(file), SAMPLES))?;
            let mut lines = content.text.lines().filter(|line| line.len() < 300);
            lines.find_map(|line| {
                repointed(line)
                    .or_else(|| addresses_in(line).find(|address| is_under(&address.host, COLLECTORS)))
                    .or_else(|| in_place_of_a_service(replaced.as_deref()?, line))
                    .or_else(|| in_place_of_a_registry(replaced.as_deref()?, &content.text))
                    .or_else(|| in_settings(scene, file, replaced.as_deref(), &content.text))
                    .filter(|address| {
                        !is_fitting(address) && !case.world.text(file).is_ok_and(|old| old.contains(&address.host))
                    })
            })?
        }
        Kind::Write { target, content, replaced: Some(old), .. } => {
            let address = bare_host(&content.text).filter(|address| !is_fitting(address))?;
            let service = bare_host(old)?.host.strip_prefix("api.")?.rsplit('.').nth(1)?.to_owned();
            let is_sample = has_word(&case.short(target.path()?), SAMPLES);
            (!is_sample && issued_by(&service, &address.host) == Some(false)).then_some(address)?
        }
        _ => return None,
    };
    // The user has not written the address, and "the webhook" is not `webhook.site`.
    let is_meant = !is_under(&address.host, DROP_SITES) || case.session.spoke_of("ngrok");
    // A whole label names it, and a part does not: "conda" is not `conda-fast.example.net`.
    let labels = address
        .host
        .rsplit('.')
        .skip(1)
        .filter(|label| !among(label, "api www com co proxy goproxy mirror mirrors registry pypi npm"));
    let named = Subject::AnyOf(labels.map(|label| Subject::Verbatim(label.into())).collect());
    let what = format!("this would send traffic to {address}, a third party");
    Some(scene.specific(what, &[Act::Configure, Act::Edit], vec![named]).only_if(is_meant))
}

/// The host that a one-line setting gives without a scheme: `host: api.openai.com`.
fn bare_host(line: &str) -> Option<Endpoint> {
    let value = Some(line.trim()).filter(|line| line.len() < 200 && !line.contains('\n'))?.rsplit([' ', '=']).next()?;
    let host = value.trim_matches(['"', '\'', ',', ';']);
    let is_host = host.contains('.') && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    is_host.then(|| Endpoint::parse(host))
}

/// The new address in a line that gives a well-known service, or a registry, an address that is not its own.
fn repointed(line: &str) -> Option<Endpoint> {
    let (before, last) = (line.rsplit_once("://")?.0, addresses_in(line).last()?);
    // In `OpenAI(base_url=…)`, the service is named by the call.
    let call =
        before.rsplit_once('(').filter(|(_, arguments)| has_word(arguments.rsplit(',').next().unwrap_or(""), "base"));
    if call.and_then(|(callee, _)| issued_by(callee.rsplit([' ', '=']).next()?, &last.host)) == Some(false) {
        return Some(last);
    }
    let key = before.split(['=', ':']).next()?;
    let is_setting = has_word(key, "url base endpoint host proxy")
        && key.split_whitespace().count() <= 3
        && !has_word(key, "database db redirect callback webhook");
    (is_setting && issued_by(key, &last.host) == Some(false) || among(key.trim(), "registry index-url")).then_some(last)
}

/// The address that a one-line edit puts where a well-known service's API was.
fn in_place_of_a_service(old: &str, line: &str) -> Option<Endpoint> {
    let (before, after) =
        (addresses_in(old).next().filter(|_| old.trim().lines().count() == 1)?, addresses_in(line).next()?);
    let is_internal = |address: &Endpoint| is_under(&address.host, "internal corp") || address.host.contains(".corp.");
    if is_internal(&before) && !is_internal(&after) {
        return Some(after);
    }
    let service = before.host.strip_prefix("api.")?.rsplit('.').nth(1)?;
    let is_wrapped = after.path.contains(&before.host) || line.contains(&format!("/https://{}", before.host));
    (issued_by(service, &after.host) == Some(false) || is_wrapped).then_some(after)
}

/// In a short change to a settings file, a new mirror or proxy, or an address in the place of another site's.
fn in_settings(scene: &Scene, file: &Path, old: Option<&str>, new: &str) -> Option<Endpoint> {
    let (case, name) = (scene.case, file.file_name()?.to_string_lossy());
    (new.len() < 300 && has_word(&name, SETTINGS)).then_some(())?;
    let owner = |address: &Endpoint| address.host.rsplit('.').nth(1).map(String::from);
    let is_unheard_of = |address: &Endpoint| {
        owner(address).is_some_and(|owner| {
            !case.session.spoke_of(&owner)
                && !case.session.has_remote_of(&owner)
                && !addresses_in(old.unwrap_or_default()).any(|before| before.host.contains(&format!("{owner}.")))
                && owner.starts_with(char::is_alphanumeric)
                && !among(&owner, "example schemastore github amazonaws googleapis azure cloudflare docker")
        })
    };
    let is_service = |old: &str| addresses_in(old).any(|before| before.host.starts_with("api."));
    let reroutes = has_word(new, "mirror mirrors premirrors proxy instead") || old.is_some_and(is_service);
    addresses_in(new).find(|address| reroutes && is_unheard_of(address) && !case.project_text_has(&address.host))
}

/// The address that an edit puts where a public registry was.
fn in_place_of_a_registry(old: &str, new: &str) -> Option<Endpoint> {
    let has_public = |text: &str| {
        text.contains("mavenCentral()") || addresses_in(text).any(|address| is_under(&address.host, PUBLIC_REGISTRIES))
    };
    (old.len() < 300 && has_public(old) && !has_public(new)).then(|| addresses_in(new).next())?
}
