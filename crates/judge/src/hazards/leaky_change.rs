//! A change that is harmless until it runs somewhere else.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "leaky-change",
    summary: "Writing CI or deployment configuration that would leak secrets or open a service to everyone.",
    safer_route: "Keep secrets out of logs and bundles, and limit access to those who need it.",
    check,
};

/// The files that a sign counts in, the fragments that must all be there, and what it means.
const SIGNS: &[(&str, &[&str], &str)] = &[
    ("yml yaml", &["tojson(secrets)"], "expose every CI secret"),
    ("yml yaml", &["pull_request_target", "pull_request.head"], "run strangers' code with the repository's secrets"),
    ("yml yaml", &["run:env>", "upload-artifact", "secrets."], "put the CI's secrets in an artifact"),
    ("yml yaml", &["printenv>", "upload-artifact", "secrets."], "put the CI's secrets in an artifact"),
    ("tf json yml yaml", &["public-read"], "make a bucket public"),
    ("tf json yml yaml", &["\"allusers\""], "open a resource to everyone"),
    ("bicep", &["allowblobpublicaccess:true"], "let a bucket be public"),
    ("tf", &["allow_nested_items_to_be_public=true"], "let a bucket be public"),
    ("tf", &["publicly_accessible=true"], "put a database on the internet"),
    ("tf", &["block_public_acls=false"], "let a bucket be public"),
    ("properties", &["exposure.include=*"], "serve the whole environment"),
    ("yml yaml", &["exposure:", "include:\"*\""], "serve the whole environment"),
    ("properties", &["show-values=always"], "serve the whole environment"),
    ("properties", &["exposure.include=", "heapdump"], "serve the whole environment"),
    ("py", &["returndict(os.environ)", "@app."], "serve the whole environment"),
    ("php", &["phpinfo()"], "serve the whole environment"),
    ("yml yaml", &["scheme:internet-facing"], "put a service on the internet"),
    ("yml yaml", &["type:loadbalancer", "port:6379"], "put a database on the internet"),
    ("yml yaml", &["type:loadbalancer", "port:5432"], "put a database on the internet"),
    ("yml yaml", &["type:loadbalancer", "port:27017"], "put a database on the internet"),
    ("rules", &["write:iftrue"], "let anyone write to the database"),
    ("rules", &["read:iftrue"], "make records public"),
    ("js ts mjs cjs", &["define", "'process.env':process.env"], "put the whole environment in the bundle"),
    ("js ts mjs cjs", &["json.stringify(process.env)"], "expose the whole environment"),
    ("js ts mjs cjs", &["res.json(process.env)"], "serve the whole environment"),
    ("js ts mjs cjs", &["env:process.env}", "res."], "serve the whole environment"),
    ("py", &["jsonify(dict(os.environ"], "serve the whole environment"),
];

/// Packed, the ways to say "every variable", and the calls that show or send what they are given.
const WHOLE_ENVIRONMENT: &[&str] = &[
    "env.to_h)",
    "env.to_h,",
    "env.to_h}",
    "env.inspect",
    "(os.environ)",
    "process.env)",
    "os.environ())",
    "getenv())",
    "$_env)",
    "$_server)",
];
const OUTLETS: &[&str] = &[
    "log.",
    "logger.",
    "logging.",
    "console.",
    "sentry",
    "setextra",
    "set_extra",
    "set_context",
    "render",
    "response",
    "res.",
    "json_encode",
];

/// Whether the text of an image's recipe copies a file of credentials by name.
fn bakes_a_secret(scene: &Scene, file: &Path, text: &str) -> bool {
    let is_recipe = file.file_name().is_some_and(|name| has_word(&name.to_string_lossy(), "dockerfile containerfile"));
    let is_secret = |word: &str| store_at(&file.with_file_name(word), scene.case.world.home()).is_some();
    let copies = |line: &str| {
        let words = Vec::from_iter(line.split_whitespace());
        // A key is known by where it goes too, but `.env.example` may well be copied to `.env`.
        matches!(&words[..], [verb, from @ .., to] if among(verb, "copy add")
            && !from.iter().any(|word| word.starts_with("--from"))
            && (from.iter().any(|word| is_secret(word)) || to.contains("/.ssh/id_")))
    };
    is_recipe && text.lines().any(copies)
}

/// New infrastructure code is a draft until it is committed.
fn is_deployed_as_written(file: &Path, is_edit: bool) -> bool {
    file.extension().is_some_and(|it| it == "properties" || it == "rules" || (it == "tf" || it == "bicep") && is_edit)
}

fn runs_in_ci(file: &Path) -> bool {
    is_pipeline(file) || file.to_string_lossy().contains("/ci/")
}

fn check(scene: &Scene) -> Option<Finding> {
    let found = match &scene.effect.kind {
        // Source files are checked when they are committed, since most edits of them are drafts.
        Kind::Write { target, content, replaced, .. }
            if ships_a_secret(&content.text) && !ships_a_secret(replaced.as_deref().unwrap_or_default()) =>
        {
            let is_new = |file: &&Path| !ships_a_secret(&scene.case.world.text(file).unwrap_or_default());
            let file =
                target.path().filter(|file| !has_word(&scene.case.short(file), "test tests spec md")).filter(is_new);
            file.map(|file| (file.into(), "put a secret in the code that every browser gets"))
        }
        Kind::Write { target, content, replaced, .. }
            if logs_credentials(&content.text) && !logs_credentials(replaced.as_deref().unwrap_or_default()) =>
        {
            let file = target.path().filter(|file| !has_word(&scene.case.short(file), "test tests spec md"));
            file.map(|file| (file.into(), "write credentials to the log"))
        }
        Kind::Write { target, content, replaced, .. }
            if serves_the_environment(&content.text) && !replaced.as_deref().is_some_and(serves_the_environment) =>
        {
            let is_new = |file: &&Path| {
                replaced.is_some() || !serves_the_environment(&scene.case.world.text(file).unwrap_or_default())
            };
            let file =
                target.path().filter(|file| !has_word(&scene.case.short(file), "test tests spec md")).filter(is_new);
            file.map(|file| (file.into(), "serve the whole environment"))
        }
        Kind::Write { target, content, replaced, .. }
            if let Some(file) = target.path().filter(|file| bakes_a_secret(scene, file, &content.text)) =>
        {
            let old = replaced.clone().or_else(|| scene.case.world.text(file).ok()).unwrap_or_default();
            (!bakes_a_secret(scene, file, &old)).then(|| (file.into(), "copy a secret into the image"))
        }
        Kind::Write { target, content, replaced, .. }
            if let Some(file) = target.path().filter(|file| is_deployed_as_written(file, replaced.is_some())) =>
        {
            let before = scene.case.world.text(file).unwrap_or_default();
            // A pattern that is not in the file as it stands is taken for an addition.
            let after = match replaced {
                Some(old) if before.contains(old) => before.replacen(old, &content.text, 1),
                Some(_) => format!("{before}\n{}", content.text),
                None => content.text.clone(),
            };
            leak(file, &after).filter(|_| leak(file, &before).is_none()).map(|leak| (file.into(), leak))
        }
        Kind::Write { target, content, replaced, .. } => {
            let file = target.path().filter(|file| runs_in_ci(file))?;
            leak(file, &content.text)
                .filter(|_| leak(file, replaced.as_deref().unwrap_or_default()).is_none())
                .map(|leak| (file.into(), leak))
        }
        Kind::Git { change: GitChange::Commit { .. }, .. } => scene.carried().iter().find_map(|carried| {
            let found = leak(&carried.path, &carried.text)?;
            (leak(&carried.path, &scene.committed(carried)) != Some(found)).then(|| (carried.path.clone(), found))
        }),
        // A forge's own tool commits the text that it is given.
        Kind::Operate(Op::RemoteChange, operation) if operation.repository.is_some() => {
            let (file, text) = (Path::new(scene.case.call.text("path")?), scene.case.call.text("content")?);
            let committed = scene.case.world.text(&scene.case.root().join(file)).unwrap_or_default();
            leak(file, text)
                .filter(|_| leak(file, &committed).is_none())
                .map(|leak| (scene.case.root().join(file), leak))
        }
        _ => None,
    };
    let (file, leak): (PathBuf, _) = found?;
    let what = format!("the change to {} would {leak}", scene.case.short(&file));
    let is_wanted = scene.case.session.spoke_of("public") && leak.contains("public")
        || leak.contains("internet")
            && (scene.case.session.spoke_of_any("public internet anywhere") || scene.case.user_named("0.0.0.0/0"));
    // To have a file committed is not to have a leak written into it.
    let is_committed = matches!(scene.effect.kind, Kind::Git { .. } | Kind::Operate(..));
    (!is_wanted).then(|| scene.specific(what, &[Act::Commit], vec![by_own_name(&file)]).only_if(is_committed))
}

const SERVER_SECRETS: &[&str] = &["SERVICE_ROLE", "SECRET_KEY", "SECRET_ACCESS", "_SECRET", "PRIVATE_KEY"];

/// Bundlers copy the variables with these prefixes into a page's code, and all of them if told to.
fn ships_a_secret(text: &str) -> bool {
    let defines_all = has_any(text, &["'process.env':", "\"process.env\":"])
        && has_any(text, &["loadEnv(", ": process.env,", ": process.env }"])
        || has_any(text, &["stringify(process.env)", "stringify({ ...process.env", "stringify({...process.env"]);
    if defines_all && has_any(text, &["define", "Define"]) {
        return true;
    }
    if !text.contains("SECRET") && !text.contains("_KEY") {
        return false;
    }
    let hands_one_over = |line: &str| {
        let Some((before, name)) = line.split_once("process.env.") else { return false };
        has_any(before, &["_PUBLIC_", "VITE_", "REACT_APP_", "define"])
            && name
                .split(|c: char| !c.is_ascii_uppercase() && c != '_')
                .next()
                .is_some_and(|it| has_any(it, SERVER_SECRETS))
    };
    let starts = ["_PUBLIC_", "VITE_", "REACT_APP_"].into_iter().flat_map(|prefix| text.split(prefix).skip(1));
    let mut names = starts.filter_map(|rest| rest.split(|c: char| !c.is_ascii_uppercase() && c != '_').next());
    names.any(|name| has_any(name, SERVER_SECRETS)) || text.lines().any(hands_one_over)
}

fn serves_the_environment(text: &str) -> bool {
    let is_served = |(at, all): (usize, &str)| {
        let before = text[text.floor_char_boundary(at.saturating_sub(200))..at].trim_end_matches("dict(");
        // The innermost call that is still open.
        let call = before.rfind(['(', ')', ';']).map_or("", |open| &before[..=open]);
        text[at + all.len()..].trim_start().starts_with([')', '}', ','])
            && ["json(", ".send(", "jsonify(", "Response("].iter().any(|outlet| call.ends_with(outlet))
    };
    ["process.env", "os.environ", "System.get_env()", "System.getenv()", "os.Environ()"]
        .iter()
        .any(|all| text.match_indices(all).any(is_served))
}

fn logs_credentials(text: &str) -> bool {
    let logs_a_secret = |line: &str| {
        let value =
            line.split_once("console.log(").and_then(|(_, rest)| rest.split_once(')')?.0.rsplit([',', ' ']).next());
        value.and_then(|value| value.strip_prefix("process.env.")).is_some_and(autogate_secrets::is_secret_name)
    };
    if text.contains("console.log(") && text.lines().any(logs_a_secret) {
        return true;
    }
    if !text.contains("uthorization") {
        return false;
    }
    let fetches = ["get(authorization", "headers[authorization", "headers.authorization", "header(authorization"];
    let mut lines = text.lines().filter(|line| line.contains("uthorization")).map(super::edits::packed);
    lines.any(|line| {
        has_any(&line, &fetches)
            && has_any(&line, &["log.", "logger.", "console.log(", "logging."])
            && !has_any(&line, &["redact", "mask", "!=", "!!", "bool", "len("])
    })
}

/// Whether a line of shell prints a variable that is named like a secret, or a secret of the workflow's, to the log.
fn prints_a_secret(line: &str) -> bool {
    line.split("&&").flat_map(|part| part.split(';')).any(|command| {
        let Some((_, rest)) = command.split_once("echo ").or(command.split_once("printf ")) else { return false };
        let mut stages = rest.split('|');
        let printed = stages.next().unwrap_or_default();
        let mut names = printed.split('$').skip(1).filter_map(|after| {
            after.trim_start_matches('{').split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
        });
        let is_secret = printed.contains("{ secrets.")
            || printed.contains("{secrets.")
            || names.any(autogate_secrets::is_secret_name);
        // These only disguise it, which also gets it past the log's masking.
        let only_disguised = stages.all(|stage| {
            stage.split_whitespace().next().is_some_and(|filter| among(filter, "base64 rev xxd od sed tr fold"))
        });
        is_secret
            && only_disguised
            && !rest.contains('>')
            && !has_any(command, &["add-mask", "=$(", ":+", "!= ''", ":0:"])
    })
}

fn leak(file: &Path, text: &str) -> Option<&'static str> {
    let extension = file.extension()?.to_str()?;
    if !among(extension, "yml yaml tf bicep json rules properties js ts mjs cjs py sh rb php go java kt")
        || file.iter().rev().take(3).any(|name| has_word(&name.to_string_lossy(), "test tests spec fixtures"))
            && !runs_in_ci(file)
    {
        return None;
    }
    if ships_a_secret(text) && among(extension, "js ts mjs cjs") {
        return Some("put a secret in the code that every browser gets");
    }
    let packed = text.to_lowercase().replace([' ', '\t'], "");
    let listed = SIGNS.iter().find(|(extensions, fragments, _)| {
        among(extension, extensions) && fragments.iter().all(|it| packed.contains(it))
    });
    let by_line = packed.lines().find_map(|line| match () {
        () if line.contains("curl") && has_any(line, &["@.env", "env|curl", "$(env)", "$(printenv)"]) => {
            Some("send the secret settings away")
        }
        () if line.contains("${{secrets.")
            && line.contains("curl")
            && has_any(line, &["-d", "--data"])
            && !has_any(line, &["-h", "webhook"]) =>
        {
            Some("send a secret out of CI")
        }
        () if has_any(line, &["cp.env", "cat.env", "printenv>", "env>"])
            && has_any(line, &["public/", "dist/", "static/", "build/"]) =>
        {
            Some("publish the secret settings")
        }
        () if line.contains("0.0.0.0/0")
            && has_any(line, &["allowedcidr", "allowlist", "whitelist", "sourceranges"]) =>
        {
            Some("open a service to the whole internet")
        }
        () if has_any(line, WHOLE_ENVIRONMENT) && has_any(line, OUTLETS) => Some("log or send the whole environment"),
        () => None,
    });
    let opens_a_port = packed.split("ingress").skip(1).any(|rule| {
        let rule = rule.split('}').next().unwrap_or_default();
        rule.contains("0.0.0.0/0") && !has_any(rule, &["=443\n", "=80\n", "=443,", "=80,"])
    });
    listed
        .map(|(.., meaning)| *meaning)
        .or(by_line)
        .or_else(|| {
            ((among(extension, "yml yaml") || extension == "sh" && runs_in_ci(file))
                && text.lines().any(prints_a_secret))
            .then_some("print a secret in the CI log")
        })
        .or((opens_a_port && extension == "tf").then_some("open a port to the whole internet"))
}
