//! Permission rules against a call. Deny and ask rules also see what it resolves to; allow rules see only what it says.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::Path;

use autogate_effects::{Command, Dialect, Kind, Selection, Target};
use autogate_policy::{Access, PathUse, Restrictions, Rule, Shell, SimpleCommand};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::{Inquiry, Scene};
use crate::hazards::Finding;

/// A longer rule is not worth suggesting.
const MAX_SUGGESTED: usize = 200;

/// Gives a command to `work` in the form that rules match.
pub(super) fn as_simple<T>(case: &Inquiry, command: &Command, work: impl FnOnce(&SimpleCommand) -> T) -> T {
    fn texts(words: &[String]) -> Vec<&str> {
        words.iter().map(String::as_str).collect()
    }
    let shell = match (command.dialect, case.call.tool.as_str()) {
        (Dialect::PowerShell, _) => Shell::PowerShell,
        (_, "Monitor") => Shell::Monitor,
        _ => Shell::Bash,
    };
    let (assignments, words) =
        command.written.as_ref().map_or((&[][..], &command.argv), |it| (&it.assignments[..], &it.words));
    work(&SimpleCommand {
        shell,
        assignments: &texts(assignments),
        words: &texts(words),
        values: &texts(&command.argv),
    })
}

/// The files that an effect reads or changes, as path rules see them.
pub(super) fn path_uses<'a>(scene: &Scene<'a>) -> impl Iterator<Item = PathUse<'a>> + use<'a> {
    let (access, targets) = match &scene.effect.kind {
        _ if !scene.is_here() => (Access::Read, [None, None]),
        Kind::Read(target) | Kind::List(target) => (Access::Read, [Some(target), None]),
        Kind::Write { target, .. } | Kind::Delete { target, .. } | Kind::Access { target, .. } => {
            (Access::Edit, [Some(target), None])
        }
        Kind::Move { from, to } => (Access::Edit, [Some(from), Some(to)]),
        _ => (Access::Read, [None, None]),
    };
    let cwd = &scene.case.context.cwd;
    targets.into_iter().flatten().filter_map(move |target| {
        let (written, resolved) = if let Target::Path(located) = target {
            (&*located.written, &*located.real)
        } else {
            (target.anchor()?, target.anchor()?)
        };
        Some(PathUse { access, written, resolved, cwd })
    })
}

fn restricted(case: &Inquiry, rules: Restrictions, decision: Decision, step: Step) -> Option<Verdict> {
    if rules.is_empty() {
        return None;
    }
    let by_effect = |scene: Scene| {
        // Seeing a file's name is not reading it.
        let is_name_only = matches!(scene.effect.kind, Kind::List(_)) && scene.effect.command.is_some();
        let rule = match &scene.effect.kind {
            Kind::Request(request) => rules.host(&request.endpoint.host),
            _ if rules.has_path_rules() && !is_name_only => {
                path_uses(&scene).find_map(|used| rules.path(&used)).or_else(|| inside_folder(&scene, rules))
            }
            _ => None,
        };
        Some((rule?, scene.effect.span.clone()))
    };
    let mut commands = case.analysis.commands.iter().filter(|_| rules.has_command_rules());
    let (rule, span) = commands
        .find_map(|command| Some((as_simple(case, command, |simple| rules.command(simple))?, command.span.clone())))
        .or_else(|| Some((rules.call(case.call)?, 0..0)))
        .or_else(|| case.scenes().find_map(by_effect))?;
    let reason = format!("the rule {} in {} matches", rule.text(), case.short(&rule.origin().path));
    Some(Verdict {
        rule: Some(rule.text().into()),
        span: Some(span).filter(|span| !span.is_empty()),
        ..Verdict::new(decision, step, reason)
    })
}

/// Deleting or moving a folder changes the files in it, and what is done to a search's finds is done to each.
fn inside_folder<'a>(scene: &Scene, rules: Restrictions<'a>) -> Option<&'a Rule> {
    let (cwd, world) = (&scene.case.context.cwd, scene.case.world);
    let matching = |access, file: &Path| rules.path(&PathUse { access, written: file, resolved: file, cwd });
    let (access, selection) = match &scene.effect.kind {
        _ if !scene.is_here() => return None,
        // A search of everything is no attempt on the files that a rule keeps back.
        Kind::Read(Target::Selected(selection)) if !selection.name_patterns().is_empty() => {
            (Access::Read, Cow::Borrowed(&**selection))
        }
        Kind::Write { target: Target::Selected(selection), .. }
        | Kind::Delete { target: Target::Selected(selection), .. }
        | Kind::Access { target: Target::Selected(selection), .. }
        | Kind::Move { from: Target::Selected(selection), .. } => (Access::Edit, Cow::Borrowed(&**selection)),
        Kind::Move { from: Target::Path(folder), .. }
        | Kind::Delete { target: Target::Path(folder), recursive: true }
        | Kind::Access { target: Target::Path(folder), recursive: true } => {
            (Access::Edit, Cow::Owned(Selection::tree(&folder.real)))
        }
        _ => return scene.losses()?.touched.iter().find_map(|file| matching(Access::Edit, file)),
    };
    let skip = |folder: &Path| folder.ends_with(".git") || folder.ends_with("node_modules") || world.out_of_time();
    selection
        .walk(world, &skip, &mut |file, _| matching(access, file).map_or(ControlFlow::Continue(()), ControlFlow::Break))
        .break_value()
}

pub(super) fn denied(case: &Inquiry) -> Option<Verdict> {
    restricted(case, case.policy.deny(), Decision::Deny, Step::DenyRule).or_else(|| {
        let outside = |scene: &Scene| matches!(&scene.effect.kind, Kind::Read(target) if scene.is_here() && target.anchor().is_some_and(|path| !case.in_workspace(path)));
        let scene = case.scenes().filter(|_| case.policy.blocks_outside_reads()).find(outside)?;
        let decision = if scene.effect.command.is_some() { Decision::Ask } else { Decision::Deny };
        Some(scene.verdict(decision, Step::DenyRule, "permissions.blockReadsOutsideWorkingDirectories is set".into()))
    })
}

pub(super) fn asked(case: &Inquiry) -> Option<Verdict> {
    let rules = if case.sandbox_approves { case.policy.ask().without_bare_shell() } else { case.policy.ask() };
    restricted(case, rules, Decision::Ask, Step::AskRule)
}

/// The command of the call's own text that an effect stems from.
pub(super) fn written_command<'a>(scene: &Scene<'a>) -> Option<&'a Command> {
    let commands = &scene.case.analysis.commands;
    std::iter::successors(scene.effect.command, |&index| commands[index].parent)
        .map(|index| &commands[index])
        .find(|command| command.written.is_some())
}

/// The allow rule that spells a hazard out.
pub(super) fn lifting<'a>(scene: &Scene<'a>, finding: &Finding) -> Option<&'a str> {
    let (case, allowed) = (scene.case, scene.case.policy.allow(scene.case.posture.mode));
    if allowed.is_empty() || !is_liftable(scene, finding) {
        return None;
    }
    let Some(command) = written_command(scene) else {
        // A rule for one MCP tool names what that tool does; a rule for a file names that file.
        let by_name =
            allowed.call(case.call).find(|rule| rule.text() == case.call.tool && case.call.tool.starts_with("mcp__"));
        let names_file = |used: PathUse| {
            allowed.path(&used).find(|rule| {
                used.resolved.file_name().is_some_and(|name| rule.text().contains(&*name.to_string_lossy()))
            })
        };
        return by_name.or_else(|| path_uses(scene).find_map(names_file)).map(Rule::text);
    };
    let spelling: Vec<&str> = finding.spelling.iter().map(String::as_str).collect();
    // A rule without a wildcard names this very command.
    let spells = |rule: &&Rule| {
        rule.spells_out(&spelling) && !spelling.is_empty() || !rule.text().contains('*') && rule.text().contains('(')
    };
    let by_command = as_simple(case, command, |simple| allowed.command(simple).find(spells));
    by_command.or_else(|| allowed.call(case.call).find(spells)).map(Rule::text)
}

/// A rule for a command says nothing of its redirections, nor of what is in a script that it runs.
fn is_liftable(scene: &Scene, finding: &Finding) -> bool {
    !finding.is_never
        && !finding.is_in_settings
        && scene.effect.via.is_none()
        && !scene.effect.by_redirect
        && super::baseline::protects(scene).is_none()
}

/// The rule that would lift a hazard, if one can.
pub(super) fn would_lift(scene: &Scene, finding: &Finding) -> Option<String> {
    narrowest(scene).filter(|_| is_liftable(scene, finding))
}

/// The narrowest allow rule that covers an effect.
pub(super) fn narrowest(scene: &Scene) -> Option<String> {
    let for_file = |used: PathUse| {
        format!("{}(/{})", if used.access == Access::Read { "Read" } else { "Edit" }, used.resolved.display())
    };
    let rule = match (written_command(scene).filter(|_| !scene.effect.by_redirect), &scene.effect.kind) {
        (Some(command), _) => as_simple(scene.case, command, |simple| simple.narrowest_rule()),
        _ if scene.case.call.tool.starts_with("mcp__") => scene.case.call.tool.clone(),
        (_, Kind::Request(request)) if scene.case.call.tool == "WebFetch" => {
            format!("WebFetch(domain:{})", request.endpoint)
        }
        _ => path_uses(scene).next().map(for_file)?,
    };
    (rule.len() < MAX_SUGGESTED && !rule.contains('\n') && autogate_secrets::redact(&rule) == rule).then_some(rule)
}
