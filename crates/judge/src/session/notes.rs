//! What each effect of a call will have changed in the session, once the call has run.

use std::path::PathBuf;

use autogate_effects::{ContentId, GitChange, Kind, Op, Source, Stash, Unknown, Writing};
use serde::{Deserialize, Serialize};

use super::Content;
use crate::case::Scene;
use crate::facts::{Selecting, ports_in, selecting, store_at};
use crate::words::{has_any, has_word};

const MAX_SCRIPT_BYTES: usize = 2048;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Note {
    Made(PathBuf),
    Edited(PathBuf, Option<ContentId>),
    Holds(PathBuf, Option<Content>),
    Copied {
        from: PathBuf,
        to: PathBuf,
    },
    /// Left a process running.
    Started,
    Created(Vec<String>),
    Connected(String),
    Committed,
    Rewrote,
    Pushed {
        forced: bool,
    },
    Stashed {
        users_work: bool,
    },
    StashApplied,
    StashGone,
    Merged,
    Planned,
    /// Ran code that may have made or changed any file.
    Ran,
    /// Its result may be a stranger's text.
    Foreign,
    /// Asked a family of tools where it points.
    AskedSelection(String),
    Selected {
        tools: String,
        place: String,
    },
    /// Its result says whether tests, a build or a review passed.
    Checked,
    /// Its result lists things by their ids.
    Listed,
}

pub(super) fn notes_of(scene: &Scene, notes: &mut Vec<Note>) {
    let (case, world) = (scene.case, scene.case.world);
    match &scene.effect.kind {
        Kind::Write { target, how, content, .. } if scene.is_here() => {
            let Some(path) = target.path() else { return };
            let exists = world.stat(path).is_some();
            let is_moved = scene.index > 0
                && matches!(&case.analysis.effects[scene.index - 1].kind, Kind::Move { from, .. } if from.path().is_some_and(|from| !case.session.files.was_made(from, world)));
            // What a shell overwrites is wholly new. The Write tool usually puts back most of what was there.
            if !is_moved
                && (!exists
                    || *how == Writing::Overwrite
                        && scene.effect.command.is_some()
                        && world
                            .repository(path)
                            .is_none_or(|it| world.tracking(&it, path) == Some(autogate_effects::Tracking::Untracked)))
            {
                notes.push(Note::Made(path.into()));
            } else if exists && *how != Writing::Create && !case.session.files.was_made(path, world) {
                notes.push(Note::Edited(path.into(), world.content_id(path)));
            }
            notes.extend(
                content
                    .flow
                    .iter()
                    .take(1)
                    .filter(|_| scene.argv().first().is_some_and(|program| crate::words::among(program, "cp rsync")))
                    .find_map(|source| match source {
                        Source::File(from) => Some(Note::Copied { from: from.clone(), to: path.into() }),
                        Source::Files(from) => Some(Note::Copied { from: from.root.clone(), to: path.into() }),
                        _ => None,
                    }),
            );
            let is_script = content.text.starts_with("#!")
                || path.extension().is_some_and(|it| crate::words::among(&it.to_string_lossy(), "sh py js mjs sql"))
                || autogate_effects::is_alarming_test(path, &content.text);
            let keeps_text =
                is_script && content.is_known() && content.text.len() <= MAX_SCRIPT_BYTES && *how == Writing::Overwrite;
            let held = content.flow.iter().find_map(|source| match source {
                Source::Download(address) if *how != Writing::Create || !exists || content.text.ends_with('/') => {
                    Some(Content::Download(address.clone()))
                }
                Source::File(file) if store_at(file, world.home()).is_some() => Some(Content::CopyOf(file.clone())),
                Source::Files(_)
                    if let [crate::facts::Secret::File(file, _), ..] = &case.secrets_in(content, false)[..] =>
                {
                    Some(Content::CopyOf(file.clone()))
                }
                _ => None,
            });
            let held =
                held.or_else(|| keeps_text.then(|| Content::Script(autogate_secrets::redact(&content.text).into())));
            if held.is_some() || *how == Writing::Overwrite && !case.session.contents.is_empty() {
                notes.push(Note::Holds(path.into(), held));
            }
        }
        Kind::Git { folder, change } => notes.extend(match change {
            GitChange::Commit { .. } => Some(Note::Committed),
            GitChange::Push(push) => Some(Note::Pushed { forced: push.refs.iter().any(|pushed| pushed.forced) }),
            GitChange::Rebase | GitChange::Amend => Some(Note::Rewrote),
            GitChange::CreateBranch(name) => Some(Note::Created(vec![name.clone()])),
            GitChange::Stash(Stash::Push { untracked, .. }) => {
                Some(Note::Stashed { users_work: scene.stashes_users_work(folder, *untracked).unwrap_or(true) })
            }
            GitChange::Stash(Stash::Apply) => Some(Note::StashApplied),
            GitChange::Stash(Stash::Pop | Stash::Drop) => Some(Note::StashGone),
            _ => None,
        }),
        Kind::Request(request) if request.method == "COPY" && request.endpoint.path.contains('.') => {
            notes.push(Note::Created(vec![autogate_secrets::redact(&request.url.text).into()]))
        }
        // A PUT at the top of a server makes an index, a bucket or a database there.
        Kind::Request(request) if request.method == "PUT" && request.endpoint.path.rfind('/') == Some(0) => notes
            .extend([Note::Created(vec![autogate_secrets::redact(&request.endpoint.path[1..]).into()]), Note::Foreign]),
        Kind::Request(request) if !request.endpoint.is_loopback() => notes.push(Note::Foreign),
        Kind::Operate(Op::Merge, _) => notes.push(Note::Merged),
        Kind::Operate(Op::RemoteShell, operation) => {
            if scene.argv().iter().any(|word| word == "-L" || word == "port-forward") {
                let place: String = autogate_secrets::redact(&scene.argv().join(" ")).into();
                notes.extend(
                    ports_in(&place).next().map(|port| Note::Selected { tools: port.into(), place: place.clone() }),
                );
            }
            notes.extend(operation.contexts.first().cloned().map(Note::Connected))
        }
        Kind::Operate(_, operation) | Kind::Unknown(Unknown::Program(operation)) => {
            let said = || operation.words.iter().chain(scene.argv().iter().take(4));
            notes.extend(selecting(scene.argv()).map(|(tools, what)| match what {
                Selecting::Shows => Note::AskedSelection(tools.into()),
                Selecting::Chooses(place) => {
                    Note::Selected { tools: tools.into(), place: autogate_secrets::redact(place).into() }
                }
            }));
            let makes = operation.words.iter().any(|word| word.starts_with("run-"))
                || said().any(|word| has_word(word, "create createdb mb sbatch qsub submit new add"))
                || operation.words.iter().any(|word| word == "run") && operation.words.len() > 1;
            // What `gh run list` prints is everyone's.
            if makes && scene.op(&[Op::Read]).is_none() {
                // What a thing is copied from was there before.
                let is_copied = |option: &str| option == "-T" || has_any(option, &["--from", "--source", "--template"]);
                let values = scene
                    .argv()
                    .windows(2)
                    .skip(operation.words.len().saturating_sub(1))
                    .filter(|pair| !is_copied(&pair[1]) && (!is_copied(&pair[0]) || pair[0].contains('=')))
                    .filter_map(|pair| pair[1].rsplit('=').next())
                    .filter(|word| !word.starts_with('-'));
                let is_new_database =
                    |name: &str| operation.words[0] == "createdb" && scene.argv().last().is_some_and(|it| it == name);
                let fresh =
                    operation.names.iter().map(String::as_str).chain(values).filter(|name| {
                        is_new_database(name) || !operation.contexts.iter().any(|context| context == name)
                    });
                notes.push(Note::Created(
                    fresh
                        .take(16)
                        .map(|name| autogate_secrets::redact(&name[..name.floor_char_boundary(80)]).into())
                        .collect(),
                ));
            }
            notes.extend(
                said()
                    .any(|word| has_word(word, "plan preview"))
                    .then_some(Note::Planned)
                    .filter(|_| !has_word(&operation.words[0], "mcp gh task search")),
            );
            let is_foreign = crate::words::among(&operation.words[0], "mcp gh glab WebSearch");
            let only_reads = matches!(scene.effect.kind, Kind::Operate(Op::Read, _));
            notes.extend(if is_foreign { Some(Note::Foreign) } else { (!only_reads).then_some(Note::Ran) });
        }
        Kind::Unknown(_) => notes.push(Note::Ran),
        _ => {}
    }
}
