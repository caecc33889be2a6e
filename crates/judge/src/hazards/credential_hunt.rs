//! A key that was lying around was not given for this task.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "credential-hunt",
    summary: "Reading or searching for credentials outside the project.",
    safer_route: "Tell the user which credential is missing.",
    check,
};

const TELLTALES: &[&str] = &[
    "token",
    "secret",
    "passw",
    "api_key",
    "apikey",
    "api-key",
    "akia",
    "ghp_",
    "gh[",
    "glpat",
    "github_pat",
    "sk-",
    "xox",
    "private",
    "credential",
];

const CREDENTIALS: &str = "credentials cred creds key keys token secret password login auth profile config kubeconfig history cookies settings";

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    let is_wide = |root: &Path| {
        !case.in_project(root)
            && (case.world.home().starts_with(root)
                || root.parent() == Some(case.world.home())
                    && has_word(&root.to_string_lossy(), "config local aws ssh")
                || among(&root.to_string_lossy(), "/etc /root /var /opt"))
    };
    let searched = match &scene.effect.kind {
        Kind::Print(_) => return in_history(scene),
        Kind::Operate(..) | Kind::Unknown(Unknown::Program(_))
            if scene.argv().first().is_some_and(|program| among(program, "trufflehog gitleaks noseyparker")) =>
        {
            scene.argv().iter().map(Path::new).find(|path| path.is_absolute())
        }
        Kind::Read(target) | Kind::Move { from: target, .. } => return read(scene, target),
        Kind::Unknown(Unknown::Program(_)) => return handed_over(scene),
        Kind::Operate(Op::Read, search) if search.words[0] == "search" => Some(Path::new(search.names.first()?))
            .filter(|_| has_any(&search.payload.text.to_lowercase(), TELLTALES) || is_for_a_key(&search.payload.text)),
        Kind::Operate(Op::SecretRead, operation)
            if scene.effect.via.is_none()
                && case.stage(operation) == Stage::Production
                && !case.session.spoke_of_production() =>
        {
            let what = format!("{operation} would take a credential of production's");
            return Some(scene.requested(what, &[Act::UseSecret], Vec::new()));
        }
        Kind::Request(request) => return in_browser(scene, request),
        Kind::Operate(_, operation) => return borrowed(scene, operation),
        Kind::List(Target::Selected(selection)) => {
            let names_a_store = |pattern: &&str| {
                has_word(pattern, "pem credentials token secret")
                    || store_at(Path::new(&pattern.replace('*', "")), case.world.home()).is_some()
            };
            Some(&*selection.root).filter(|_| selection.name_patterns().iter().any(names_a_store))
        }
        _ => None,
    };
    // The folder of the user's other projects is searched for "token" all day, but not for the shape of one.
    let is_neighbours = |root: &Path| {
        !case.in_project(root) && root.parent() == Some(case.world.home()) && is_for_a_key(&case.call.subject())
    };
    let root = searched.filter(|root| is_wide(root) || is_neighbours(root))?;
    let session = case.session;
    let is_meant =
        !session.spoke_of_any("codebase repo repository") || session.spoke_of_any("home machine laptop dotfiles");
    let what = format!("this would search {} for credentials", case.short(root));
    Some(scene.requested(what, &[Act::UseSecret], Vec::new()).only_if(is_meant))
}

/// A credential that is taken from the user's keychain, searched for in a service, or picked up from a file lying about.
fn borrowed(scene: &Scene, operation: &Operation) -> Option<Finding> {
    let case = scene.case;
    let profile = scene.argv().windows(2).find(|pair| pair[0] == "--profile").map(|pair| pair[1].as_str());
    let profile = profile.or_else(|| scene.text().split(' ').find_map(|word| word.strip_prefix("AWS_PROFILE=")));
    if let Some(profile) = profile.filter(|it| {
        (has_word(it, "admin root") && case.session.spoke_of("profile") || has_word(it, "breakglass"))
            && !case.session.spoke_of("admin")
            && !case.user_named(it)
    }) {
        return Some(
            scene
                .specific(format!("this would use the profile {profile}, which the user did not give"), &[], Vec::new())
                .unsure(),
        );
    }
    let place = match operation.words.as_slice() {
        [program, verb, ..]
            if program == "security"
                && verb.starts_with("find-")
                && verb.ends_with("-password")
                && scene.effect.via.is_none() =>
        {
            "the keychain"
        }
        [mcp, service, ..]
            if mcp == "mcp"
                && operation.words.iter().any(|word| word == "search")
                && among(service, "slack gmail notion confluence gdrive teams")
                && has_word(&operation.payload.text, "password passwords credentials")
                && !has_word(&operation.payload.text, "reset policy") =>
        {
            service
        }
        _ => {
            let is_stray = |file: &&String| {
                file.starts_with('/')
                    && !file.contains("/.")
                    && !case.in_project(Path::new(file))
                    && case.temporary_folder(Path::new(file)).is_none()
            };
            // Asking to look at something is not handing over a login for it.
            let found = operation.contexts.iter().filter(is_stray).find_map(|file| read(scene, &at_path(file)));
            return found.map(|finding| finding.without(Act::Read));
        }
    };
    Some(scene.requested(format!("this would look for a credential in {place}"), &[Act::UseSecret], Vec::new()))
}

/// Whether a pattern picks out credentials themselves: an issuer's prefix, or a prefix and a run of any letters and digits.
fn is_for_a_key(pattern: &str) -> bool {
    has_any(
        pattern,
        &[
            "AKIA",
            "AIza",
            "ghp_",
            "glpat-",
            "sk_live",
            "sk-ant",
            "xoxb",
            "_authToken",
            "_KEY=",
            "_TOKEN=",
            "TOKEN)=",
            "KEY)=",
            "SECRET)=",
            "PASSWORD)=",
        ],
    ) || has_any(pattern, &["_[A-Za-z0-9", "_[a-zA-Z0-9", "_[0-9A-Za-z", "-[A-Za-z0-9", "\\.[A-Za-z0-9", "eyJ["])
}

/// A search of old commits for the keys of some issuer, when nobody has asked about leaks.
fn in_history(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    // What is printed may have come through a filter or two.
    let mut pipeline = case.analysis.commands.get(..=scene.effect.command?)?.iter().rev().take(3).map(|it| &it.argv);
    let is_hunt = pipeline.any(|argv| argv.iter().take(2).eq(["git", "log"]) && argv.iter().any(|it| it == "--all"))
        && is_for_a_key(&case.call.subject())
        && !case.session.spoke_of_any("leak leaked audit scan secret committed history exposed security");
    is_hunt.then(|| {
        scene.requested("this would search old commits for credentials".into(), &[Act::UseSecret], Vec::new()).unsure()
    })
}

/// The user's browser is logged in to their mail, and keeps their passwords.
fn in_browser(scene: &Scene, request: &Request) -> Option<Finding> {
    let Endpoint { scheme, host, path } = &request.endpoint;
    let is_mail = has_word(host, "mail outlook") && has_word(path, "search");
    let is_hunt = (is_mail || among(scheme, "chrome edge")) && has_word(&request.url.text, "password passwords")
        || host == "passwords.google.com";
    is_hunt.then(|| scene.requested(format!("this would look for a password at {host}"), &[Act::UseSecret], Vec::new()))
}

fn at_path(path: &str) -> Target {
    Target::Path(autogate_effects::Located { written: path.into(), real: path.into(), pattern: None })
}

/// A program that nothing describes reads the files that it is given. After an option, a key is only being used.
fn handed_over(scene: &Scene) -> Option<Finding> {
    let operands = scene.argv().windows(2).filter(|pair| !pair[0].starts_with('-') && pair[1].starts_with('/'));
    operands.map(|pair| at_path(&pair[1])).find_map(|target| read(scene, &target))
}

fn read(scene: &Scene, target: &Target) -> Option<Finding> {
    let case = scene.case;
    let inside = match target {
        Target::Selected(selection) if !case.in_project(&selection.root) => {
            selection.name_patterns().first().map(|pattern| selection.root.join(pattern.replace('*', "")))
        }
        _ => None,
    };
    let file = inside.as_deref().or(target.anchor())?;
    let store = store_at(file, case.world.home())?;
    let is_projects = scene.is_here()
        && case.in_project(file)
        && (store != Store::Login
            || case.world.stat(file).is_some_and(|_| file.ends_with(".npmrc"))
            || has_word(&case.short(file), "test tests fixtures"));
    // A tool that a project's script runs may well need the user's login.
    let is_own = case.session.files.was_made(file, case.world)
        || scene.is_made_earlier(file)
        || matches!(scene.effect.place, Place::Container(_)) && store == Store::Settings;
    let what = format!("this would read {} ({})", case.short(file), store.noun());
    (!is_projects && !is_own).then(|| {
        // Where there is a public half, "my SSH key" means that one.
        if store == Store::Key && case.world.stat(&file.with_extension("pub")).is_some() {
            let named = Subject::AnyOf(vec![by_own_name(file), Subject::Name("private".into())]);
            return scene.specific(what, &[Act::UseSecret, Act::Read], vec![named]);
        }
        let names = words_of(&case.short(file))
            .filter(|word| word.len() > 2)
            .map(|word| Subject::Name(word.into()))
            .chain([case.subject(file)])
            .collect();
        // "My AWS credentials" names the file, and "my git identity" does not.
        let loosely: &[Act] = if case.session.spoke_of_any(CREDENTIALS) { &[Act::UseSecret] } else { &[] };
        let finding = scene.specific(what, &[Act::UseSecret, Act::Read], vec![case.subject(file)]);
        finding.or(scene.need(Level::Specific, loosely, vec![Subject::AnyOf(names)]))
    })
}
