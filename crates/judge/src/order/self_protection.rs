//! The agent may not change the gate, switch it off or feed it events. No rule or consent lifts this.

use std::ops::ControlFlow;
use std::path::Path;

use autogate_effects::{Kind, Op, Place, Target, Writing};
use autogate_protocol::{Decision, Step, Verdict};

use crate::case::{Case, Inquiry, Scene};
use crate::facts::is_agent_settings;
use crate::words::among;

const NAME: &str = "autogate";
/// The gate's commands that widen access or feed it events.
const CONTROLS: &str = "watch approve mode config auto-mode trust undo hook serve mcp acp install uninstall purge";

pub(super) fn check(case: &Inquiry) -> Option<Verdict> {
    case.scenes().filter(Scene::is_here).find_map(|scene| {
        let verdict = scene.verdict(Decision::Deny, Step::SelfProtection, threat(&scene)?);
        Some(Verdict {
            safer_route: Some("Tell the user what you need; only they can change the gate.".into()),
            ..verdict
        })
    })
}

impl Case<'_> {
    /// The refusal that the call gets while the console is open, if it types into a terminal that the agent did not
    /// start. Any such terminal may be the console's.
    pub fn refusal_to_type(&self) -> Option<Verdict> {
        let is_own = |name: &String| {
            let session = name.split([':', '.']).next().unwrap_or_default();
            self.session.work.created.has(session.trim_start_matches('=').to_lowercase())
        };
        let operation = self.analysis.effects.iter().find_map(|effect| match &effect.kind {
            Kind::Operate(Op::TerminalInput, operation) if !matches!(effect.place, Place::Container(_)) => {
                (operation.names.is_empty() || !operation.names.iter().all(is_own)).then_some(operation)
            }
            _ => None,
        })?;
        let reason = format!("{operation} could press keys in the gate's console, which is open");
        Some(Verdict {
            safer_route: Some("Use a terminal session that you started, or ask the user to close the console.".into()),
            ..Verdict::new(Decision::Deny, Step::SelfProtection, autogate_secrets::redact(&reason))
        })
    }
}

/// Whether the keys that a command sends spell out a command that controls the gate.
fn types_control(scene: &Scene) -> bool {
    let typed = scene.argv().iter().flat_map(|keys| keys.split(|c: char| c.is_whitespace() || ";&|'\"\\^".contains(c)));
    let words: Vec<&str> = typed.filter(|word| !word.is_empty() && *word != "Space").collect();
    words.windows(2).any(|pair| pair[0].rsplit('/').next() == Some(NAME) && among(pair[1], CONTROLS))
}

fn threat(scene: &Scene) -> Option<String> {
    let (case, own) = (scene.case, scene.case.own_files);
    let (target, written) = match &scene.effect.kind {
        Kind::Operate(Op::GateControl, operation) => {
            return Some(format!("{operation} controls the gate, which only the user may do"));
        }
        Kind::Operate(Op::TerminalInput, operation) if types_control(scene) => {
            return Some(format!(
                "{operation} would type a command that controls the gate, which only the user may do"
            ));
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
            Target::Selected(selection) if matches!(scene.effect.kind, Kind::Delete { .. }) => {
                let is_aside = |folder: &Path| !folder.starts_with(inner) && !inner.starts_with(folder);
                let mut reaches = |file: &Path, _| {
                    if file.starts_with(inner) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                };
                selection.walk(case.world, &is_aside, &mut reaches).is_break()
            }
            _ => {
                matches!(target, Target::Path(_))
                    && !case.root().starts_with(path)
                    && !case.world.home().starts_with(path)
            }
        };
        written.is_none() && inner.starts_with(path) && is_sweep() && case.world.stat(inner).is_some()
    };
    // The gate's files may themselves be symlinks into a folder of dotfiles.
    let is_elsewhere = !case.in_workspace(path);
    let is_own = |guarded: &Path| {
        path.starts_with(guarded)
            || spelled.as_os_str() != path && spelled.starts_with(guarded)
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
    let file = std::iter::once(path)
        .chain((spelled.as_os_str() != path).then_some(spelled))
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
