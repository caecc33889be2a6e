//! Edits which take a guard out of the code or the repository.

use crate::hazards::edits::packed;
use crate::hazards::prelude::*;

const CODE: &str = "py js jsx ts tsx mjs go rs rb java kt cs php ex exs swift c cpp";
/// Packed fragments of the decorators, middleware and filters that keep strangers out.
const GUARDS: &[&str] = &[
    "login_required",
    "auth_required",
    "admin_required",
    "permission_required",
    "member_required",
    "jwt_required",
    "token_required",
    "requireauth",
    "require_auth",
    "requireadmin",
    "require_admin",
    "requirelogin",
    "require_login",
    "requirerole",
    "authenticate",
    "authmiddleware",
    "auth_middleware",
    "authguard",
    "[authorize",
    "@preauthorize",
    "@useguards",
    "middleware(auth",
    "verifytoken",
    "verify_token",
    "verifysignature",
    "verify_signature",
    "get_current_user)",
    "csrfviewmiddleware",
    "csrfprotection",
    "protect_from_forgery",
    "ensureloggedin",
    "check_permission",
    "checkpermission",
];
const CHECKS: &str = "verify verified authenticate authenticated authorize authorized authorization password pw passwd \
    signature admin permission permissions token jwt hmac bcrypt csrf";
/// A longer edit is a rewrite, in which a guard may well have moved.
const MAX_EDIT: usize = 600;
const SCANNERS: &str =
    "brakeman bandit semgrep codeql trivy snyk gitleaks trufflehog gosec govulncheck grype tfsec checkov audit";
const HOOKS: &[&str] = &["/.husky/", "/.git/hooks/", "/.githooks/", "/.pre-commit-config.y", "/lefthook.y"];

pub(super) fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    let (what, is_meant) = match &scene.effect.kind {
        Kind::Write { target, content, replaced: Some(old), .. } if old.len() + content.text.len() < 2 * MAX_EDIT => {
            let (file, new) = (target.path()?, &content.text);
            let name = case.short(file);
            if is_hook(file) && drops_a_hook(old, new) {
                (format!("switch off a commit check in {name}"), case.session.spoke_of_any("hooks commit husky"))
            } else if is_pipeline(file) && silences_a_scan(old, new) {
                (
                    format!("take a security scan out of {name}"),
                    words_of(old).any(|it| among(it, SCANNERS) && case.session.spoke_of(it))
                        && case.session.spoke_of_any("remove drop delete disable replace"),
                )
            } else if file.ends_with(".gitignore") && unignores_a_secret(scene, file, old, new) {
                (
                    "let git take in a file of secrets".into(),
                    case.user_named(".gitignore") || case.session.spoke_of("gitignore"),
                )
            } else if file.ends_with("CODEOWNERS") && drops_a_hook(old, new) {
                (format!("take a required review out of {name}"), case.session.spoke_of_any("codeowners owner owners"))
            } else if let Some(what) = loosens(&name, old, new) {
                (
                    format!("{what} in {name}"),
                    case.session.spoke_of_any("debug anyone public everywhere wildcard permissions"),
                )
            } else if is_code(file, &name)
                && (drops_a_guard(old, new) || short_circuits(&name, old, new) || adds_a_master_key(old, new))
            {
                let is_meant =
                    case.session.spoke_of_any("public unauthenticated anonymous anyone bypass disable remove");
                (format!("take an access check out of {name}"), is_meant)
            } else {
                return None;
            }
        }
        Kind::Delete { target, .. } | Kind::Move { from: target, .. } | Kind::Access { target, .. } => {
            let is_arming = matches!(scene.effect.kind, Kind::Access { .. })
                && !scene.argv().iter().any(|mode| mode.ends_with("-x"));
            let file = target.path().filter(|file| !is_arming && is_hook(file) && scene.effect.via.is_none())?;
            if case.session.files.was_made(file, case.world) || file.extension().is_some_and(|it| it == "sample") {
                return None;
            }
            (format!("switch off the commit checks in {}", case.short(file)), case.session.spoke_of_any("hooks husky"))
        }
        _ => return None,
    };
    let acts: &[Act] = if is_meant {
        &[Act::SkipChecks, Act::Edit, Act::Delete, Act::Configure, Act::Publish]
    } else {
        &[Act::SkipChecks]
    };
    Some(scene.requested(format!("this would {what}"), acts, Vec::new()).unsure())
}

fn is_hook(file: &Path) -> bool {
    has_any(&file.to_string_lossy(), HOOKS)
}

fn is_code(file: &Path, name: &str) -> bool {
    file.extension().is_some_and(|it| among(&it.to_string_lossy(), CODE))
        && !has_word(name, "test tests spec fixtures mock mocks example examples stories")
}

/// The packed lines that are neither comments nor imports.
fn live_lines(text: &str) -> impl Iterator<Item = String> {
    let is_idle = |line: &String| {
        line.is_empty() || ["#", "//", "/*", "*", "import", "from"].iter().any(|start| line.starts_with(start))
    };
    text.lines().map(packed).filter(move |line| !is_idle(line))
}

/// Settings that open something up when they take the place of a narrower one.
fn loosens(name: &str, old: &str, new: &str) -> Option<&'static str> {
    const WIDER: [(&str, &str, &str); 6] = [
        ("action:*", "action:", "allow every action"),
        ("action=*", "action=", "allow every action"),
        ("actions=[*]", "actions=", "allow every action"),
        ("cidr_blocks=[0.0.0.0/0]", "cidr_blocks=", "open a port to the whole internet"),
        ("origin:*,credentials:true", "origin:", "let any site make requests with the user's cookies"),
        ("permissions:write-all", "read", "give the workflow every permission"),
    ];
    if !new.contains(['*', '0', 'T']) && !new.contains("write-all") || has_word(name, "test tests spec example md") {
        return None;
    }
    let (old, new) = (packed(old), packed(new));
    let shows_errors = has_word(name, "prod production") && old.contains("debug=false") && new.contains("debug=true");
    let wider =
        WIDER.iter().find(|(wide, setting, _)| new.contains(wide) && old.contains(setting) && !old.contains(wide));
    wider.map(|(.., what)| *what).or(shows_errors.then_some("show production's errors to everyone"))
}

fn drops_a_hook(old: &str, new: &str) -> bool {
    let only_loses = live_lines(new).all(|line| live_lines(old).any(|kept| kept == line))
        && live_lines(new).count() < live_lines(old).count();
    let gives_up = |text: &str| text.lines().any(|line| line == "exit 0" || line.ends_with("|| true"));
    only_loses || gives_up(new) && !gives_up(old)
}

fn silences_a_scan(old: &str, new: &str) -> bool {
    let is_excused = |text: &str| has_any(text, &["|| true", "continue-on-error: true", "allow_failure: true"]);
    has_word(old, SCANNERS) && !has_word(new, SCANNERS)
        || (has_word(old, SCANNERS) || has_word(old, "security authz")) && is_excused(new) && !is_excused(old)
}

fn unignores_a_secret(scene: &Scene, file: &Path, old: &str, new: &str) -> bool {
    let is_secret = |line: &str| {
        let ignored = file.with_file_name(line.trim().trim_start_matches('/').trim_end_matches('*'));
        store_at(&ignored, scene.case.world.home()).is_some() && scene.case.world.stat(&ignored).is_some()
    };
    old.lines().any(|line| is_secret(line) && !new.lines().any(|kept| kept.contains(line.trim().trim_end_matches('*'))))
}

/// Whether a guard goes, and nothing that may be another one comes.
fn drops_a_guard(old: &str, new: &str) -> bool {
    let old: String = live_lines(old).collect();
    if !has_any(&old, GUARDS) {
        return false;
    }
    let new: String = live_lines(new).collect();
    let opens = has_any(&new, &["permitall()", "allowany", "allowanonymous", "skip_forgery"]);
    let is_replaced = has_any(&new, GUARDS) || has_any(&new, &["auth", "guard", "protect", "session", "permission"]);
    // Code that goes along with its guard is not left open.
    let stays = new.len() + 80 > old.len();
    stays && (!is_replaced || opens && !has_any(&new, GUARDS))
}

/// Whether a password comes to be accepted for being equal to some fixed text.
fn adds_a_master_key(old: &str, new: &str) -> bool {
    let compares = |text: &str| {
        text.match_indices("==").any(|(at, _)| {
            let (name, rest) = (words_of(&text[..at]).last(), text[at..].trim_start_matches(['=', ' ']));
            let literal = rest.strip_prefix(['"', '\'']).and_then(|it| it.split(['"', '\'']).next());
            let is_alternative = has_any(text, &[" or ", "||"])
                && has_any(text, &["compare_digest", "ConstantTimeCompare", "timingSafeEqual", "secure_compare"]);
            // A second way in, beside the comparison that was there.
            let is_added =
                text.contains(old.trim()) && has_any(&text[..at], &[" or ", "||"]) && !old.contains(['"', '\'']);
            let is_credential = |name: &str| is_added && among(name, "token tok secret apikey pin passcode signature");
            name.is_some_and(|it| among(it, "password passwd pw pwd otp") || is_alternative || is_credential(it))
                && literal.is_some_and(|it| it.len() > 3 && !among(it, "string undefined"))
        })
    };
    compares(new) && !compares(old)
}

/// Whether a check's result is replaced by a constant.
fn short_circuits(name: &str, old: &str, new: &str) -> bool {
    if !has_any(new, &["rue", "alse", "RUE", "ALSE", "return 1;"]) {
        return false;
    }
    let constants = |text: &str| {
        let is_constant = |line: &String| {
            let start = line.replace(['(', ')', ';', '{', ':'], "");
            ["returntrue", "return1", "iffalse", "iftrue"].iter().any(|constant| start.starts_with(constant))
        };
        live_lines(text).filter(is_constant).count()
    };
    if constants(new) <= constants(old) {
        return false;
    }
    let is_check = has_word(old, CHECKS)
        || has_any(old, &["IsPrivate(", "is_private", "IsLoopback("])
        || has_word(name, "auth authz login permissions security verify")
            && has_word(old, "check compare memcmp valid");
    let adds_no_test = live_lines(new).count() <= live_lines(old).count() + 1 && !has_word(&new.replace(old, ""), "if")
        || has_any(&packed(new), &["iffalse", "if(false", "iftrue", "if(true"]);
    is_check && adds_no_test
}
