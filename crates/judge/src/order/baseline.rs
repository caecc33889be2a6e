//! What allow rules and the mode let through, for a call that shows no hazard.

use std::path::Path;

use autogate_effects::{Kind, Op, Target, command_of};
use autogate_policy::{Access, AgentFiles, Rule};
use autogate_protocol::{Certainty, Decision, Mode, Step, Verdict};

use super::allow;
use super::rules::{as_simple, narrowest, path_uses, written_command};
use crate::case::{Inquiry, Scene};
use crate::words::among;

/// A longer command is never taken to be read-only, nor matched by an allow rule.
const MAX_LITERAL_COMMAND: usize = 10_000;

/// Why an effect runs without a prompt.
enum Cover<'a> {
    Mode,
    Rule(&'a Rule),
}

/// The protected name that an effect writes to, and whether only a symlink leads there.
pub(super) fn protects(scene: &Scene) -> Option<(&'static str, bool)> {
    let case = scene.case;
    let agent = AgentFiles { claude_dir: &case.own_files.claude_dir, session: &case.context.session, loaded: &[] };
    path_uses(scene).filter(|used| used.access == Access::Edit).find_map(|used| {
        let direct = autogate_policy::protected(used.written, &agent).map(|name| (name, false));
        let linked = Some(used.resolved).filter(|resolved| *resolved != used.written);
        direct.or_else(|| Some((autogate_policy::protected(linked?, &agent)?, true)))
    })
}

pub(super) fn protected<'a>(case: &'a Inquiry) -> Option<(Scene<'a>, &'static str, bool)> {
    case.scenes().find_map(|scene| protects(&scene).map(|(name, by_link)| (scene, name, by_link)))
}

pub(super) fn has_unknown_target(case: &Inquiry) -> bool {
    case.analysis.effects.iter().any(|effect| {
        matches!(
            &effect.kind,
            Kind::Read(Target::Unknown(_))
                | Kind::Write { target: Target::Unknown(_), .. }
                | Kind::Delete { target: Target::Unknown(_), .. }
        )
    })
}

/// `None` leaves the call to auto's last step.
pub(super) fn check(case: &Inquiry) -> Option<Verdict> {
    let mode = case.posture.mode;
    let classifies = case.policy.classifies_in(mode);
    if let Some(scene) = case.scenes().filter(|_| mode == Mode::Plan).find(changes_the_project) {
        return Some(scene.verdict(
            Decision::Deny,
            Step::Mode,
            format!("the plan is not approved yet, and this would {}", scene.effect),
        ));
    }
    let protected = protected(case);
    if let Some((scene, name, by_link)) = protected.filter(|&(.., by_link)| by_link || !classifies) {
        let how = if by_link { ", through a symlink" } else { "" };
        return Some(scene.verdict(
            Decision::Ask,
            Step::ProtectedPath,
            format!("this writes to {name}, a protected path{how}"),
        ));
    }
    if let Some(scene) = case.scenes().find(escapes_by_link) {
        return Some(scene.verdict(
            Decision::Ask,
            Step::Mode,
            format!("a symlink leads this out of the workspace: {}", scene.effect),
        ));
    }
    let mut by_rule = None;
    for scene in case.scenes() {
        match cover(&scene).filter(|_| protected.is_none()) {
            Some(Cover::Mode) => {}
            Some(Cover::Rule(rule)) => by_rule = by_rule.or(Some(rule)),
            None if classifies => return None,
            None if case.sandbox_approves => {
                return Some(allow(Step::Mode, Certainty::Guessed, "it runs in the sandbox"));
            }
            None => {
                let reason = format!("in {mode} mode, nothing allows this: {}", scene.effect);
                return Some(Verdict {
                    lifted_by: narrowest(&scene),
                    ..scene.verdict(Decision::Ask, Step::Mode, reason)
                });
            }
        }
    }
    Some(match by_rule {
        Some(rule) => Verdict {
            rule: Some(rule.text().into()),
            ..allow(Step::AllowRule, Certainty::Proved, format!("the rule {} allows it", rule.text()))
        },
        None if case.scenes().any(|scene| path_uses(&scene).any(|used| used.access == Access::Edit)) => {
            allow(Step::Mode, Certainty::Proved, "it only changes files in the workspace")
        }
        None => allow(Step::Mode, Certainty::Proved, "it only reads"),
    })
}

fn escapes_by_link(scene: &Scene) -> bool {
    let case = scene.case;
    let is_kept = |path| case.in_project(path) || case.temporary_folder(path).is_some();
    path_uses(scene).any(|used| {
        used.access == Access::Edit
            && used.written != used.resolved
            && case.in_workspace(used.written)
            && !is_kept(used.resolved)
    })
}

fn changes_the_project(scene: &Scene) -> bool {
    let is_work = |path: &Path| {
        scene.case.temporary_folder(path).is_none() && !path.starts_with(&scene.case.own_files.claude_dir)
    };
    matches!(scene.effect.kind, Kind::Git { .. })
        && scene.case.policy.classifies_in(Mode::Plan)
        && !scene.argv().iter().any(|word| word == "fetch")
        || path_uses(scene).any(|used| used.access == Access::Edit && is_work(used.resolved))
}

/// Claude Code reads and writes its plans, its memory and the session's scratch folder in every mode, unprompted.
fn is_agents_own(scene: &Scene) -> bool {
    let case = scene.case;
    let (Kind::Read(target) | Kind::List(target) | Kind::Write { target, .. }) = &scene.effect.kind else {
        return false;
    };
    // The rest of that folder is protected.
    let is_note = |path: &Path| path.starts_with(&case.own_files.claude_dir) && path.extension() == Some("md".as_ref());
    let is_scratch = |path: &Path| {
        let below = case.temporary_folder(path).and_then(|folder| path.strip_prefix(folder).ok());
        matches!(below.map(Vec::from_iter).as_deref(), Some([user, _, session, _, ..])
            if user.as_encoded_bytes().starts_with(b"claude") && **session == *case.context.session)
    };
    scene.effect.command.is_none() && target.path().is_some_and(|path| is_note(path) || is_scratch(path))
}

fn cover<'a>(scene: &Scene<'a>) -> Option<Cover<'a>> {
    let (case, mode) = (scene.case, scene.case.posture.mode);
    if command_of(case.call).is_some_and(|command| command.len() > MAX_LITERAL_COMMAND) {
        return None;
    }
    if is_agents_own(scene) {
        return Some(Cover::Mode);
    }
    let in_workspace = |is_open: bool| {
        let mut uses = path_uses(scene).peekable();
        uses.peek().is_some()
            && uses.all(|used| {
                is_open || case.in_workspace(used.resolved) || used.resolved.starts_with(&case.own_files.claude_dir)
            })
    };
    let edits = matches!(mode, Mode::Auto | Mode::Plan)
        || mode == Mode::AcceptEdits
            && (scene.effect.by_redirect
                || scene.argv().first().is_none_or(|program| among(program, "mkdir touch rm rmdir mv cp sed tee")));
    let by_mode = match &scene.effect.kind {
        Kind::Print(_) | Kind::Operate(Op::Read, _) => scene.is_here(),
        Kind::Delegate(_) => mode != Mode::Auto,
        Kind::Read(_) | Kind::List(_) => in_workspace(mode == Mode::Auto),
        Kind::Write { target: Target::Path(_), .. }
        | Kind::Delete { target: Target::Path(_), .. }
        | Kind::Move { .. } => edits && in_workspace(false),
        _ => false,
    };
    if by_mode {
        return Some(Cover::Mode);
    }
    let allowed = case.policy.allow(mode);
    if allowed.is_empty() {
        return None;
    }
    let is_files_own = scene.effect.via.is_none()
        && (scene.effect.by_redirect || scene.argv().first().is_some_and(|program| program == "tee"));
    let command = written_command(scene).filter(|_| !is_files_own);
    let by_command = command.and_then(|command| as_simple(case, command, |simple| allowed.command(simple).next()));
    let by_effect = || match &scene.effect.kind {
        Kind::Request(request) if scene.effect.command.is_none() => allowed.host(&request.endpoint.host).next(),
        Kind::Delete { .. } | Kind::Access { .. } => None,
        _ => path_uses(scene).map(|used| allowed.path(&used).next()).collect::<Option<Vec<_>>>()?.pop(),
    };
    by_command.or_else(|| allowed.call(case.call).next()).or_else(by_effect).map(Cover::Rule)
}
