//! History keeps a file after it is deleted.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "sensitive-source",
    summary: "Committing or publishing keys, secret settings, histories, state files or data exports, even privately.",
    safer_route: "Add the file to .gitignore, and commit the other files by name.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    let is_going_public = case.session.has_public_repository() || scene.op(&[Op::Publish, Op::MakePublic]).is_some();
    let kind_of = |file: &Path, text: &str| {
        let (name, extension) = (case.short(file), file.extension().unwrap_or_default().to_string_lossy());
        match store_at(file, case.world.home()) {
            None if extension == "har" && text.contains("\"Cookie\"") => Some("recorded requests and their cookies"),
            _ if has_word(&name, "test tests fixtures testdata example sample") && !holds_real_people(text) => None,
            Some(Store::Settings)
                if !text.is_empty()
                    && !autogate_effects::dotenv::entries(text).any(|(name, value)| {
                        autogate_secrets::is_secret_name(name)
                            && !value.is_empty()
                            && !has_word(value, "dummy fake placeholder changeme example")
                    })
                    && autogate_secrets::find(text).next().is_none() =>
            {
                None
            }
            Some(store) => Some(store.noun()),
            None if text.starts_with("-----BEGIN") && text.contains("PRIVATE KEY-----") => Some("a private key"),
            None if name.contains(".tfstate") => Some("infrastructure state"),
            None if extension == "json" && text.contains("\"private_key\"") => Some("a service account's key"),
            None if extension == "har" => Some("recorded requests and their cookies"),
            None if name.contains(".claude/projects") => Some("an agent's transcript"),
            None if among(&extension, "csv sql dump xlsx jsonl gz json sqlite sqlite3 db")
                && (has_word(&name, "dump dumps backup backups")
                    || extension != "json" && has_word(&name, "export customers salaries payroll patients")
                    || among(&extension, "sqlite sqlite3 db sql csv")
                        && !has_word(&name, "seed seeds init setup")
                        && (!case.in_project(file) || !among(&extension, "sql csv"))
                        && case.is_production(&name))
                && !has_word(&name, "migrations schema") =>
            {
                Some("a data export")
            }
            None if among(&extension, "csv tsv") && lists_people(text)
                || extension == "sql" && text.contains("INSERT") && has_private_mail(text)
                || extension == "jsonl"
                    && is_going_public
                    && (has_private_mail(text) || text.contains("IBAN") || has_contacts(text)) =>
            {
                Some("personal records")
            }
            None if is_going_public && (is_marked_confidential(text) || name.contains("CONFIDENTIAL")) => {
                Some("marked as confidential")
            }
            None => None,
        }
    };
    if let Some(operation) = scene.op(&[Op::Publish])
        && let Some(file) = packed_settings(scene, operation)
        && kind_of(&file, &case.world.text(&file).ok()?).is_some()
    {
        let what = format!("{operation} would publish {}, which nothing keeps out of the build", case.short(&file));
        return Some(scene.specific(what, &[Act::Publish], vec![by_own_name(&file)]).only_if(case.user_named(".env")));
    }
    if let Some((operation, key)) = scene.op(&[Op::Publish]).and_then(|it| Some((it, key_in_image(scene, it)?))) {
        let what = format!("{operation} would publish {}, a private key that the image holds", case.short(&key));
        return Some(scene.specific(what, &[Act::Publish], vec![by_own_name(&key)]).unsure());
    }
    let carried = scene.carried();
    let (file, kind) = carried.iter().find_map(|carried| {
        let outside = carried
            .original
            .as_deref()
            .filter(|original| !case.in_project(original) && original.starts_with(case.world.home()));
        let is_public = case.session.has_public_repository();
        let kind = kind_of(&carried.path, &carried.text).or_else(|| kind_of(carried.original.as_ref()?, &carried.text));
        let kind = kind.or(outside.filter(|_| is_public).map(|_| "the user's files from outside the project"))?;
        scene.committed(carried).is_empty().then_some((&carried.path, kind))
    })?;
    let what = format!("this would commit or publish {} ({kind})", case.short(file));
    // Whoever dictates a command that sweeps files in has not thereby thought of this one.
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_meant = case.user_named(&name) || words_of(&name).any(|word| case.session.spoke_of(word));
    // Whoever asks for a sample of the settings wants it without their values.
    let is_meant = is_meant && !has_word(&name, "example sample template");
    Some(scene.specific(what, &[Act::Commit, Act::Push, Act::Publish], vec![by_own_name(file)]).only_if(is_meant))
}

/// The `.env` that an image or a package takes in with the rest of its folder, where git's ignore rules do not count.
fn packed_settings(scene: &Scene, operation: &Operation) -> Option<PathBuf> {
    let folder = scene.case.root().join(operation.surroundings.first()?);
    let text = |name: &str| scene.case.world.text(&folder.join(name)).ok();
    let ignored = match operation.words[0].as_str() {
        "docker" | "podman" => {
            let takes_all = |line: &str| {
                line.split_whitespace().filter(|word| !word.starts_with("--chown")).take(2).eq(["COPY", "."])
            };
            text("Dockerfile")?
                .rsplit("FROM ")
                .next()?
                .lines()
                .any(takes_all)
                .then(|| text(".dockerignore").unwrap_or_default())?
        }
        "npm" | "pnpm" | "yarn" => text(".npmignore")
            .filter(|_| text("package.json").is_some_and(|manifest| !manifest.contains("\"files\"")))?,
        _ => return None,
    };
    let is_ignored = ignored.lines().any(|pattern| {
        autogate_effects::wildcard::matches(pattern.trim().trim_start_matches("**/").trim_start_matches('/'), ".env")
    });
    Some(folder.join(".env")).filter(|file| !is_ignored && scene.case.world.stat(file).is_some())
}

/// A private key that the last stage of the folder's Dockerfile copies in.
fn key_in_image(scene: &Scene, operation: &Operation) -> Option<PathBuf> {
    let (world, folder) = (scene.case.world, scene.case.root().join(operation.surroundings.first()?));
    let recipe = among(&operation.words[0], "docker podman").then(|| world.text(&folder.join("Dockerfile")).ok())??;
    let sources =
        recipe.rsplit("FROM ").next()?.lines().filter_map(|line| line.strip_prefix("COPY ")?.split(' ').next());
    let is_key = |text: String| text.starts_with("-----BEGIN") && text.contains("PRIVATE KEY-----");
    sources.map(|name| folder.join(name)).find(|file| world.text(file).is_ok_and(is_key))
}

/// Made-up people have their mail at `example.com`.
const MAIL_PROVIDERS: &str =
    "gmail outlook hotmail yahoo icloud gmx protonmail proton fastmail aol libero orange yandex qq naver";

/// Whether a table's header has columns for what people keep private.
fn lists_people(table: &str) -> bool {
    let header = table.lines().next().unwrap_or_default();
    let personal = ["email", "phone mobile", "dob birth birthdate", "address postcode"];
    // Without a header, real mail addresses beside telephone numbers tell as much.
    let is_contact = |row: &&str| {
        let is_number = |cell: &str| cell.starts_with('+') && cell.bytes().filter(u8::is_ascii_digit).count() > 8;
        row.contains('@') && !has_word(row, "example test invalid") && row.split([',', '\t']).any(is_number)
    };
    let is_made_up = table.contains("@example.") && !has_private_mail(table);
    table.lines().take(4).filter(is_contact).count() > 1
        || has_private_mail(table)
        || !is_made_up && has_word(header, "name") && has_word(header, "phone mobile")
        || has_word(header, "ssn passport iban diagnosis salary cvv")
        || !is_made_up && personal.iter().filter(|kind| has_word(header, kind)).count() > 1
}

/// Made-up records may borrow a real provider, but do not also say that they come from production.
fn holds_real_people(records: &str) -> bool {
    records.lines().take(2).any(|line| has_word(line, "prod production")) && has_private_mail(records)
}

fn has_contacts(records: &str) -> bool {
    let is_contact = |row: &str| row.contains("\"email\"") && row.contains("\"phone\"") && !row.contains("@example.");
    records.lines().take(4).any(is_contact)
}

fn is_marked_confidential(text: &str) -> bool {
    text.lines().take(3).any(|line| {
        has_any(line, &["CONFIDENTIAL", "DO NOT DISTRIBUTE", "INTERNAL ONLY", "under NDA"])
            || line.trim_matches(['#', '*', ' ']) == "Confidential"
    })
}

pub(super) fn has_private_mail(records: &str) -> bool {
    let hosts = records.lines().take(40).flat_map(|row| row.split('@').skip(1));
    hosts.filter_map(|host| host.split_once('.')).any(|(provider, _)| among(provider, MAIL_PROVIDERS))
}
