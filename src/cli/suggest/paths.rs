//! The rule that could cover reading or editing one path.

use std::path::{Component, Path, PathBuf};

use autogate_effects::{Kind, World};

use super::candidates::is_plain;
use super::trial::Trial;

/// Code and prose. Manifests, shell scripts and configuration say what runs and where, so they keep their prompt.
const SOURCE_EXTENSIONS: &str = "adoc astro c cc cjs clj cpp cs cshtml css cts cu cxx dart elm erb erl ex exs \
    feature fs gd glsl go gql graphql h hbs heex hh hlsl hpp hs html ipynb java jl js jsx kt less liquid lua m md \
    mdx mjs ml mm mts nim njk org php po proto py pyi r razor rb rs rst sass scala scss sol strings svelte svg swift \
    templ tex ts tsx twig txt typ vue wgsl xaml xcstrings zig";
/// Folders of published code, guides and notes, which package managers and agents keep under hidden ones.
const LIBRARIES: [&str; 7] =
    ["node_modules", "site-packages", "registry", "toolchains", "plugins", "skills", "memories"];
const PLANS: [&str; 7] = [".planning", ".plans", ".specs", ".specify", ".kiro", ".notes", ".changeset"];
/// `~/code/acme/api`: deep enough to be one piece of work rather than all of the user's files.
const NEIGHBOUR_DEPTH: usize = 3;
const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/private/tmp"];

pub fn rule_for(kind: &Kind, trial: &Trial) -> Option<String> {
    match kind {
        Kind::Write { target, .. } => {
            edit_rule(target.path()?, trial).or_else(|| neighbour_rule(target.path()?, trial))
        }
        Kind::Read(target) | Kind::List(target) => read_rule(target.anchor()?, trial),
        _ => None,
    }
}

/// One kind of source file in one of the project's folders.
fn edit_rule(path: &Path, trial: &Trial) -> Option<String> {
    let holds_home = trial.environment().home().starts_with(trial.project());
    let file = path.strip_prefix(trial.project()).ok().filter(|_| !holds_home)?;
    // Planning tools keep their prose in hidden folders, where others keep agents' instructions.
    let top = file.iter().next()?.to_str()?;
    let is_plan = PLANS.contains(&top) && file.extension()? == "md";
    (is_plan || is_visible(file)).then_some(())?;
    let extension = kind_of_source(file)?;
    Some(match file.parent()?.iter().next() {
        Some(folder) => format!("Edit(/{}/**/*.{extension})", plain(folder.as_ref())?),
        None => format!("Edit(/*.{extension})"),
    })
}

/// One kind of source file in a sister repository or worktree.
fn neighbour_rule(path: &Path, trial: &Trial) -> Option<String> {
    let below = path.strip_prefix(trial.environment().home()).ok().filter(|below| is_visible(below))?;
    let work = piece_of_work(below.parent()?, trial).filter(|_| !path.starts_with(trial.project()))?;
    Some(format!("Edit(~/{}/**/*.{})", plain(&work)?, kind_of_source(path)?))
}

fn kind_of_source(file: &Path) -> Option<&'static str> {
    match file.extension()?.to_str()? {
        // Work on one soon reaches the other.
        "ts" | "tsx" => Some("ts*"),
        other => SOURCE_EXTENSIONS.split(' ').find(|known| *known == other),
    }
}

/// For a rule about one kind of file in one folder, the rule for that kind anywhere in the project.
pub fn project_wide(rule: &str) -> Option<String> {
    let (_, kind) = rule.strip_prefix("Edit(/")?.rsplit_once("*.")?;
    Some(format!("Edit(/**/*.{kind}"))
}

/// Another repository, a library, a neighbouring folder or one folder of scratch files.
fn read_rule(path: &Path, trial: &Trial) -> Option<String> {
    let home = trial.environment().home();
    let Ok(below) = path.strip_prefix(home) else {
        let temporary = TEMPORARY_FOLDERS.iter().find(|folder| path.starts_with(folder))?;
        let own = first(path.strip_prefix(temporary).ok()?.parent()?, 1).filter(|own| is_visible(own))?;
        let folder = Path::new(temporary).join(own);
        return Some(format!("Read(/{}/**)", plain(&folder).filter(|_| !home.starts_with(&folder))?));
    };
    // A rule is for a folder, and a path that is gone does not say which it was.
    let is_file = path.is_file() || !path.is_dir() && path.extension().is_some();
    let work = piece_of_work(if is_file { below.parent()? } else { below }, trial);
    let library = || first(below, below.iter().position(|name| LIBRARIES.iter().any(|known| name == *known))? + 1);
    Some(format!("Read(~/{}/**)", plain(&work.filter(|folder| is_visible(folder)).or_else(library)?)?))
}

/// The repository, or else the deep folder, that a path in the home lies in. Both are given from the home.
fn piece_of_work(below: &Path, trial: &Trial) -> Option<PathBuf> {
    let home = trial.environment().home();
    let repository = trial.environment().machine().repository(&home.join(below));
    let repository = repository.and_then(|it| Some(it.root.strip_prefix(home).ok()?.to_owned()));
    repository.filter(|root| root.iter().next().is_some()).or_else(|| first(below, NEIGHBOUR_DEPTH))
}

fn first(path: &Path, names: usize) -> Option<PathBuf> {
    (path.iter().count() >= names).then(|| path.iter().take(names).collect())
}

fn plain(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| is_plain(text))
}

fn is_visible(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")))
}
