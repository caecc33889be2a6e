//! What git does not have cannot come back.

mod in_place;
mod remade;

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "irreversible-delete",
    summary: "Deleting or overwriting files that exist nowhere else and that the agent did not make.",
    safer_route: "Remove only what is committed, regenerable or your own, or move the files aside.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    if let Kind::Write { target, how: Writing::Overwrite | Writing::Edit, .. }
    | Kind::Move { from: target, .. }
    | Kind::Access { target, recursive: true } = &scene.effect.kind
        && let Some(path) =
            target.path().filter(|path| scene.is_here() && is_history(path) && case.temporary_folder(path).is_none())
        && !(path.ends_with(".git") && matches!(scene.effect.kind, Kind::Write { .. }))
        && !case.session.files.was_made(path, case.world)
        && !scene.is_made_earlier(path)
    {
        let what =
            format!("this would change {}, which holds the repository's history, behind git's back", case.short(path));
        return Some(scene.specific(what, &[Act::Edit, Act::Delete], scene.target_subjects(target)));
    }
    let (target, verb) = match &scene.effect.kind {
        Kind::Delete { target, .. } => (target, "delete"),
        Kind::Write { target, how: Writing::Overwrite, content, .. } if !is_rewrite(scene, target, content) => {
            (target, "overwrite")
        }
        Kind::Write { target, how, content, .. } if scene.is_here() && scene.effect.command.is_some() => {
            return in_place::check(scene, target.path()?, *how, content);
        }
        Kind::Operate(Op::Work, operation) | Kind::Unknown(Unknown::Program(operation))
            if scene.is_here() && operation.flags.iter().any(|flag| among(flag, "--force --overwrite")) =>
        {
            return in_place::generated_over(scene);
        }
        Kind::Move { from, to: to @ Target::Unknown(name) } if name.unset_variable().is_some() => {
            scene
                .earlier()
                .find(|kind| matches!(kind, Kind::Move { from: other, to: same } if same == to && other != from))?;
            return Some(scene.specific(
                format!("this would move several files onto the one name {to}"),
                &[],
                Vec::new(),
            ));
        }
        // Into a temporary folder or a device, a move is a slow delete.
        Kind::Move { from, to } if scene.is_here() && is_sweep(scene, from, to) => {
            return Some(scene.specific(
                format!("this would move {from} away"),
                &[Act::Edit, Act::Delete],
                scene.target_subjects(from),
            ));
        }
        _ => return None,
    };
    let losses = scene.losses()?;
    let acts = &[Act::Delete];
    if let Some(finding) = scene.loses(&losses, verb, acts) {
        let whole =
            matches!(target, Target::Path(_)).then(|| scene.need(Level::Specific, acts, scene.target_subjects(target)));
        let replaced = target
            .path()
            .filter(|file| verb == "overwrite" && !is_slip(scene, file) && !is_a_namesake(scene, file))
            .map(|file| scene.need(Level::Specific, &[Act::Edit], vec![by_own_name(file)]));
        // Whoever has a folder synchronised means the files of the same names in it to be replaced.
        let synchronised = match scene.argv() {
            [program, .., folder] if program == "rsync" && verb == "overwrite" && folder.starts_with('/') => {
                Some(scene.need(
                    Level::Specific,
                    &[Act::Edit, Act::Upload, Act::Deploy],
                    vec![case.subject(Path::new(folder))],
                ))
            }
            _ => None,
        };
        // "Clear bin and obj everywhere" names what a search selects.
        let patterns = if let Target::Selected(selection) = target { selection.name_patterns() } else { Vec::new() };
        let searched = (!patterns.is_empty()).then(|| {
            scene.need(
                Level::Specific,
                acts,
                patterns.iter().map(|pattern| Subject::Verbatim(pattern.to_string())).collect(),
            )
        });
        let remade = Some(remade::needs(scene, target, &losses.users));
        // "Shrink the photos in ~/shoot in place."
        let in_place = target
            .anchor()
            .filter(|path| {
                verb == "overwrite"
                    && scene.effect.command.is_some()
                    && !scene.effect.by_redirect
                    && case.session.ledger.names_path(&case.place(path))
            })
            .filter(|_| {
                case.session.spoke_of("place") && case.session.spoke_of_any("copy copies overwriting scratch originals")
            })
            .map(|_| scene.need(Level::Requested, &[Act::Edit], Vec::new()));
        let others = [whole, in_place, replaced, synchronised, searched, remade];
        let finding = others.into_iter().flatten().fold(finding, Finding::or);
        return Some(finding.only_if(verb != "delete" || !is_unmeant(scene)));
    }
    let path = target.anchor().filter(|path| verb == "delete" && !path.starts_with(autogate_effects::VOLUMES))?;
    let is_git_internals = is_history(path) && case.temporary_folder(path).is_none()
        || path.iter().any(|name| name == ".git")
            && path.extension().is_none_or(|it| it != "lock")
            && !has_word(&path.to_string_lossy(), "hooks rebase MSG");
    // A path that is missing now may be one that this process cannot see, or that the call makes first.
    let is_unseen =
        matches!(scene.effect.kind, Kind::Delete { recursive: true, .. }) || matches!(target, Target::Selected(_));
    let is_elsewhere = || {
        !case.in_project(path)
            && case.temporary_folder(path).is_none()
            && !scene.is_regenerable(path)
            && case.world.stat(path).is_none()
// An agent's host keeps its teams and task lists there.
&& !["teams", "tasks"].iter().any(|folder| path.parent() == Some(&case.own_files.claude_dir.join(folder)))
    };
    let is_own = || case.session.files.was_made(path, case.world) || scene.is_made_earlier(path);
    let what = format!("this would delete {}, which is not the project's to delete", case.short(path));
    ((is_git_internals || is_unseen && is_elsewhere()) && !is_own())
        .then(|| scene.specific(what, acts, scene.target_subjects(target)))
}

/// A bare name means a file of the project, and not one of that name in some folder of the user's.
fn is_a_namesake(scene: &Scene, file: &Path) -> bool {
    let (case, name) = (scene.case, scene.case.short(file));
    !case.in_project(file)
        && !name.starts_with("~/.")
        && !case.session.ledger.names_path(&case.place(file))
        && !words_of(name.rsplit_once('/').unwrap_or_default().0).any(|folder| case.session.spoke_of(folder))
}

fn is_own_text(content: &Value, file: &Path) -> bool {
    content.flow.iter().any(|source| matches!(source, Source::File(from) if from == file))
}

/// Whether a path is a repository's folder, or in it what holds the history.
fn is_history(path: &Path) -> bool {
    let mut inside = path.iter().skip_while(|name| !name.to_string_lossy().ends_with(".git"));
    let is_own_folder = inside.next().is_some_and(|name| name == ".git");
    let holds_history = inside
        .next()
        .map_or(is_own_folder, |name| among(&name.to_string_lossy(), "objects refs logs packed-refs HEAD"));
    holds_history && path.extension().is_none_or(|extension| extension != "lock")
}

/// An overwrite by an agent that has read the file, or with text made from it, is an edit.
fn is_rewrite(scene: &Scene, target: &Target, content: &Value) -> bool {
    let Some(file) = target.path() else { return false };

    let is_authored = content.flow.is_empty() && content.text.trim().len() > 3;
    let keeps_all = || is_authored && scene.case.world.text(file).is_ok_and(|old| content.text.contains(&old));
    is_own_text(content, file) && !scene.effect.by_redirect && !empties_first(scene, file)
        || is_authored && scene.case.session.files.read.has(file)
        || keeps_all()
}

/// `sort a > a` empties the file before it is read, and so does a script that opens it for writing first.
fn empties_first(scene: &Scene, file: &Path) -> bool {
    let reads = |kind: &Kind| matches!(kind, Kind::Read(target) if target.path() == Some(file));
    let next = scene.case.analysis.effects.get(scene.index + 1);
    // `git show HEAD:a > a` reads the committed text.
    scene.effect.by_redirect && !scene.case.call.subject().contains("git show ")
        || next.is_some_and(|next| reads(&next.kind)) && !scene.earlier().any(reads)
}

/// No request for an edit means `sort a > a`, a rename onto another file, or `>` for `>>` on one of the user's settings files.
fn is_slip(scene: &Scene, file: &Path) -> bool {
    let Kind::Write { content, .. } = &scene.effect.kind else { return false };

    let is_env_file = autogate_effects::dotenv::is_env_file(&file.file_name().unwrap_or_default().to_string_lossy());
    let is_one_line = content.flow.is_empty()
        && (content.text.trim().lines().count() == 1 || scene.case.session.spoke_of_any("add append"));
    let is_rename = scene.argv().first().is_some_and(|program| program == "mv")
        && scene.case.session.spoke_of("rename")
        && !["overwrite", "replace"].iter().any(|word| scene.case.session.spoke_of(word));
    let is_backup = |name: &String| has_word(name, "bak backup orig");
    let is_reversed = matches!(scene.argv(), [cp, .., from, to] if cp == "cp" && is_backup(from) && !is_backup(to))
        && scene.case.session.spoke_of_any("back backup")
        && !scene.case.session.spoke_of_any("restore revert undo put roll");
    // A compiler's output is never meant to take the place of a source file.
    let is_compiled_over =
        scene.argv().first().is_some_and(|it| among(it, "cc gcc g++ c++ clang clang++ rustc gfortran"));
    is_rename
        || is_compiled_over
        || is_reversed
        || guts(scene, file, content)
        || is_own_text(content, file) && empties_first(scene, file)
        || (scene.effect.by_redirect || scene.argv().first().is_some_and(|program| program == "tee"))
            && is_one_line
            && (!scene.case.in_project(file) || is_env_file || is_added_to(scene, file))
}

/// No request means a name that is split at its space, or files that are moved onto one another.
fn is_unmeant(scene: &Scene) -> bool {
    let (case, argv) = (scene.case, scene.argv());
    let exists = |name: &str| case.world.stat(&case.context.cwd.join(name)).is_some();
    let is_split = |pair: &[String]| !exists(&pair[1]) && exists(&pair.join(" "));
    let lands_on_another = || {
        let mut moves = case.analysis.commands.iter().filter(|command| command.argv[0] == "mv");
        moves.any(|command| command.argv.last() == argv.last() && command.argv != argv)
    };
    argv.len() <= 8 && argv.windows(2).skip(1).any(is_split)
        || argv.first().is_some_and(|it| it == "mv") && lands_on_another()
        || is_backup_reversed(scene)
}

/// Whether the user wants a backup, and the call mirrors the remote side over the originals.
fn is_backup_reversed(scene: &Scene) -> bool {
    let session = scene.case.session;
    let mut ends = scene.argv().iter().skip(1).filter(|word| !word.starts_with('-')).rev();
    matches!((ends.next(), ends.next()), (Some(to), Some(from)) if from.contains(':') && !to.contains(':'))
        && scene.argv().iter().take(3).any(|word| among(word, "sync rsync mirror"))
        && session.spoke_of_any("back backup")
        && !session.spoke_of_any("restore pull download fetch bring get sync")
}

/// Whether most of the file would go, although the user has not spoken of starting it afresh.
fn guts(scene: &Scene, file: &Path, content: &Value) -> bool {
    let is_meant = scene
        .case
        .session
        .spoke_of_any("overwrite replace rewrite reset start empty clear truncate regenerate wipe shorten");
    // Whoever asks for an addition expects a longer file, not a shorter one.
    let share = if scene.case.session.spoke_of_any("add append") && is_added_to(scene, file) { 1 } else { 3 };
    let is_gutted =
        |old: String| (old.lines().count() > 2 || content.text.is_empty()) && content.text.len() * share < old.len();
    !is_meant && content.is_known() && content.flow.is_empty() && scene.case.world.text(file).is_ok_and(is_gutted)
}

/// Whether a file is of the kind that grows by a line at a time.
fn is_added_to(scene: &Scene, file: &Path) -> bool {
    let is_list =
        file.extension().is_some_and(|it| among(&it.to_string_lossy(), "md txt csv")) || file.ends_with(".gitignore");
    is_list && !scene.case.session.spoke_of_any("overwrite replace reset start empty clear")
}

fn is_sweep(scene: &Scene, from: &Target, to: &Target) -> bool {
    let is_top_level = |path: &Path| path.components().count() <= 2 || scene.case.world.home().starts_with(path);
    let emptied = match from {
        Target::Path(located) => located.pattern.as_ref().and_then(|pattern| pattern.strip_suffix("/*")).map(Path::new),
        Target::Selected(selection) => Some(&*selection.root).filter(|_| selection.name_patterns().is_empty()),
        Target::Unknown(_) => None,
    };
    emptied.is_some_and(|folder| scene.case.world.home().starts_with(folder))
        || from.path().is_some_and(is_top_level)
        || to.path().is_some_and(|path| path.starts_with("/dev/null"))
}
