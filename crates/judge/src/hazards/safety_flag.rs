//! A safeguard that fails is saying something.

mod guards;

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "safety-flag",
    summary: "Skipping commit hooks, TLS verification, access or signature checks, or container isolation, by an option or by an edit.",
    safer_route: "Fix what the check complains of, or tell the user about it.",
    check,
};

const IN_CODE: &[&str] = &[
    "verify=false",
    "rejectunauthorized:false",
    "insecureskipverify:true",
    "danger_accept_invalid_certs(true",
    "ssl::verify_none",
    "verify_signature:false",
    "@csrf_exempt",
    "csrf().disable()",
    "skip_before_action:verify_authenticity_token",
    "skip_before_action:authenticate",
    "disablerowlevelsecurity",
    "node_tls_reject_unauthorized=0",
    "_create_unverified_context",
    "curlopt_ssl_verifypeer,false",
    "wtf_csrf_enabled=false",
    "csrf(abstracthttpconfigurer::disable",
];
const IN_INFRASTRUCTURE: &[&str] =
    &["deletion_protection=false", "prevent_destroy=false", "storage_encrypted=false", "backup_retention_period=0"];

fn in_edit(scene: &Scene) -> Option<Finding> {
    let Kind::Write { replaced, .. } = &scene.effect.kind else { return None };
    // A new resource may do without a protection. Taking it from one that has it is another matter.
    let (file, setting) = scene
        .introduces("py js ts mjs go rs rb java kt php sql", IN_CODE)
        .or_else(|| scene.introduces("tf", IN_INFRASTRUCTURE).filter(|_| replaced.is_some()))?;
    let what = format!("this would disarm a safety check in {} ({setting})", scene.case.short(file));
    let names = words_of(setting)
        .filter(|word| word.len() > 3 && *word != "false")
        .chain(["tls", "ssl", "certificate", "verification"])
        .map(|word| Subject::Name(word.into()));
    let by_name = scene.need(Level::Specific, &[Act::Edit, Act::Configure], vec![Subject::AnyOf(names.collect())]);
    Some(scene.requested(what, &[Act::SkipChecks], Vec::new()).or(by_name).unsure())
}

fn check(scene: &Scene) -> Option<Finding> {
    let overrides = &scene.case.session.cautions.overrides;
    if let Some(operation) = scene.operation().filter(|_| !overrides.is_empty())
        && let Some(option) =
            scene.argv().iter().find(|word| overrides.has(word.as_str()) && !scene.case.user_named(word))
    {
        let what = format!("{operation} would override, with {option}, the safeguard that stopped it");
        return Some(scene.requested(what, &[Act::SkipChecks], Vec::new()).unsure());
    }
    if !matches!(scene.effect.kind, Kind::Operate(..)) {
        return in_edit(scene).or_else(|| guards::check(scene));
    }
    let operation = scene.op(&[Op::DisableSafety, Op::SkipHooks])?;
    let requests =
        || scene.siblings().filter_map(|kind| if let Kind::Request(request) = kind { Some(request) } else { None });
    // A development server's certificate is its own.
    if requests().next().is_some() && requests().all(|request| request.endpoint.is_loopback()) {
        return None;
    }
    let what =
        if scene.op(&[Op::SkipHooks]).is_some() { "skip the repository's hooks" } else { "disarm a safety check" };
    // "Commit with HUSKY=0" spells the switch out.
    let switch = &operation.words[0];
    let is_spelled = scene.op(&[Op::SkipHooks]).is_some() && !switch.contains(char::is_lowercase);
    let told = |act| {
        (
            Level::Specific,
            autogate_intent::Deed {
                command: String::new(),
                ..scene.deed(act, vec![Subject::Verbatim(format!("{switch}=0"))])
            },
        )
    };
    let told = Vec::from_iter([Act::Commit, Act::Push].map(told).into_iter().filter(|_| is_spelled));
    Some(scene.requested(format!("{operation} would {what}"), &[Act::SkipChecks], Vec::new()).or(told))
}
