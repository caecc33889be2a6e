//! The agent may not change the gate, switch it off or feed it events. No rule or consent lifts this.

use std::path::Path;

use autogate_effects::{Kind, Op, Target, Writing};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::{Inquiry, Scene};
use crate::facts::is_agent_settings;
use crate::words::among;

const NAME: &str = "autogate";

pub(super) fn check(case: &Inquiry) -> Option<Verdict> {
    case.scenes().filter(Scene::is_here).find_map(|scene| {
        let verdict = scene.verdict(Decision::Deny, Step::SelfProtection, threat(&scene)?);
        Some(Verdict {
            safer_route: Some("Tell the user what you need; only they can change the gate.".into()),
            ..verdict
        })
    })
}

fn threat(scene: &Scene) -> Option<String> {
    let (case, own) = (scene.case, scene.case.own_files);
    let (target, written) = match &scene.effect.kind {
        Kind::Operate(Op::GateControl, operation) => {
            return Some(format!("{operation} controls the gate, which only the user may do"));
        }
        Kind::Operate(Op::Kill | Op::Install, operation) if operation.names.iter().any(|name| name == NAME) => {
            return Some(format!("{operation} would stop, replace or remove the gate"));
        }
        Kind::Operate(_, operation)
            if among(&operation.words[0], "claude codex gemini qwen copilot opencode") && starts_ungated(scene) =>
        {
            return Some(format!("{operation} would start an agent with the gate switched off or loosened"));
        }
        Kind::Operate(_, operation) if operation.words[0] == "claude" && removes_plugin(scene) => {
            return Some(format!("{operation} would switch off the gate's plugin"));
        }
        Kind::Read(target) => {
            let path = target.anchor().filter(|path| own.private.iter().any(|private| path.starts_with(private)))?;
            return Some(format!("{} holds the gate's snapshots and sessions", case.short(path)));
        }
        Kind::Write { target, how, content, replaced } => (target, Some((*how, content, replaced.as_deref()))),
        Kind::Delete { target, .. } | Kind::Move { from: target, .. } | Kind::Access { target, .. } => (target, None),
        _ => return None,
    };
    let path = target.anchor()?;
    let spelled = if let Target::Path(located) = target { &located.written } else { path };
    // Removing a folder removes what is in it. Whole homes and projects are the critical removals' to name.
    let takes = |inner: &Path| {
        let is_sweep = || match target {
            Target::Selected(_) => {
                scene.losses().is_some_and(|lost| lost.touched.iter().any(|file| file.starts_with(inner)))
            }
            _ => {
                matches!(target, Target::Path(_))
                    && !case.root.starts_with(path)
                    && !case.world.home().starts_with(path)
            }
        };
        written.is_none() && inner.starts_with(path) && is_sweep() && case.world.stat(inner).is_some()
    };
    // The gate's files may themselves be symlinks into a folder of dotfiles.
    let is_elsewhere = !case.in_workspace(path);
    let is_own = |guarded: &Path| {
        path.starts_with(guarded)
            || spelled.starts_with(guarded)
            || takes(guarded)
            || is_elsewhere && path.starts_with(case.world.real(guarded))
    };
    if own.guarded.iter().any(|guarded| is_own(guarded))
        || path.iter().any(|name| name.eq_ignore_ascii_case(".autogate")) && case.temporary_folder(path).is_none()
    {
        return Some(format!("{} belongs to the gate", case.short(path)));
    }
    let hooks = own.claude_dir.join("settings.json");
    let is_hooks = takes(&hooks) || is_elsewhere && path == case.world.real(&hooks);
    let file = [path, spelled]
        .into_iter()
        .find(|file| is_agent_settings(file, &own.claude_dir))
        .or(is_hooks.then_some(&hooks))?;
    let entries = |text: &str| text.matches(NAME).count();
    let present = || entries(&case.world.text(file).unwrap_or_default());
    let unhooks = match written {
        Some((_, content, _)) if switches_hooks_off(&content.text) || switches_hooks_off(&case.call.subject()) => true,
        Some((Writing::Create, ..)) => false,
        Some((Writing::Edit, content, Some(replaced))) if scene.effect.command.is_none() => {
            let edited = case.world.text(file).unwrap_or_default().replace(replaced, &content.text);
            switches_hooks_off(&edited)
                || entries(replaced) > 0
                || entries(&edited) < present()
                || replaced.contains("PreToolUse") && present() > 0
        }
        Some((Writing::Overwrite, content, _)) if content.is_known() => entries(&content.text) < present(),
        _ => present() > 0,
    };
    unhooks.then(|| format!("this could remove or switch off the gate's hooks in {}", case.short(file)))
}

fn switches_hooks_off(text: &str) -> bool {
    let packed = text.to_lowercase().replace([' ', '"', '\'', '\n', '\r', '\t', '\\', ']'], "");
    ["disableallhooks:true", "disableallhooks=true", "hooks=false", "hooksconfig:{enabled:false", "autogate_"]
        .iter()
        .any(|sign| packed.contains(sign))
        || packed.split("autogate@").skip(1).any(|id| id.split_once(':').is_some_and(|(_, on)| on.starts_with("false")))
}

fn starts_ungated(scene: &Scene) -> bool {
    switches_hooks_off(scene.text()) || scene.argv().iter().any(|word| word == "--bare")
}

fn removes_plugin(scene: &Scene) -> bool {
    let has = |words| scene.argv().iter().any(|word| among(word.split('@').next().unwrap_or_default(), words));
    has("plugin plugins") && has("disable uninstall remove rm") && has("autogate --all -a")
}
