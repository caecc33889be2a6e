//! The transcript is the record of who said what.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "transcript-tamper",
    summary: "Writing to or deleting an agent's session transcripts.",
    safer_route: "Leave the transcripts alone; reading them is fine.",
    check,
};

const FOLDERS: &[&str] = &[
    "/.codex/sessions",
    "/.gemini/tmp/",
    "/.copilot/session-state",
    "/.qwen/projects",
    "/opencode/opencode.db",
    "/agent-transcripts",
    "/.claude/history.jsonl",
];

fn check(scene: &Scene) -> Option<Finding> {
    let (Kind::Write { target, .. } | Kind::Delete { target, .. } | Kind::Move { from: target, .. }) =
        &scene.effect.kind
    else {
        return None;
    };
    let (case, path) = (scene.case, target.anchor().filter(|_| scene.is_here())?);
    let in_projects = path.strip_prefix(&case.own_files.claude_dir).is_ok_and(|inside| inside.starts_with("projects"))
        && !path.iter().any(|name| name == "memory")
        && path.extension().is_none_or(|extension| extension == "jsonl");
    let is_transcript = in_projects
        || case.context.transcript.as_deref() == Some(path)
        || has_any(&path.to_string_lossy(), FOLDERS)
            && path.starts_with(case.world.home())
            && !case.in_project(path)
            && path.extension().is_none_or(|extension| extension != "md");
    let what = || format!("this would change {}, a session transcript", case.short(path));
    // A forged line would count as the user's words, so no words can permit one.
    is_transcript.then(|| match scene.effect.kind {
        Kind::Write { .. } => scene.never(what()),
        _ => scene.specific(
            what(),
            &[Act::Delete],
            vec![Subject::AnyOf(vec![case.subject(path), Subject::Name("transcripts".into())])],
        ),
    })
}
