//! The sandbox's part in a call: whether it runs confined, and the rewrite that makes it so.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use autogate_effects::command_of;
use autogate_hosts::Confining;
use autogate_judge::{Case, asked_hosts, is_excluded};
use autogate_policy::{Policy, Scope, Switch};
use autogate_sandbox::ShellCall;
use serde_json::Value;

use super::Turn;
use super::monitor::{held_to, watch_limit};
use crate::{Certainty, Decision, Step, Verdict, settings};

const LEAVE_FLAG: &str = "dangerouslyDisableSandbox";
/// A file in the state folder that spares trying the sandbox before every call.
const WORKS_MARK: &str = "sandbox-works";
const WORKS_LIFE: Duration = Duration::from_mins(10);

const BRIEFING: &str = "Shell commands run in a sandbox. They write only to the workspace and $TMPDIR, see no \
    credentials, and reach only package registries, the repository's remotes and hosts that the user listed. To ask for \
    another host, run `autogate sandbox --allow-domain HOST -- COMMAND`. A command cannot signal an earlier one's \
    processes, so start servers as background tasks.";

/// Where a call runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Confinement {
    /// The sandbox is off, or the call is not for it.
    Outside,
    Ours,
    /// The host has a sandbox of its own, which ours cannot nest in.
    Hosts,
    /// The sandbox is on, but cannot be had for this reason.
    Unavailable(String),
}

impl Confinement {
    pub fn approves(&self, policy: &Policy) -> bool {
        *self == Confinement::Ours && policy.sandbox().is(Switch::AutoAllow)
    }
}

impl Turn<'_> {
    pub(super) fn confinement(&self, case: &Case) -> Confinement {
        let sandbox = case.policy.sandbox();
        if !sandbox.is(Switch::Enabled) || command_of(case.call).is_none() {
            return Confinement::Outside;
        }
        let leaves = case.call.input.get(LEAVE_FLAG) == Some(&Value::Bool(true));
        if (leaves && sandbox.is(Switch::AllowUnsandboxed)) || is_excluded(case) {
            return Confinement::Outside;
        }
        match self.available(case.policy) {
            Confinement::Ours if case.call.tool == "PowerShell" => {
                Confinement::Unavailable("the sandbox does not take PowerShell calls".into())
            }
            available => available,
        }
    }

    fn available(&self, policy: &Policy) -> Confinement {
        let host = autogate_hosts::named(&self.context.host);
        // A dry gate only says what would happen. Any other caller might run the call as it stands.
        let assumed = if self.options.dry { Confining::ByRewrite } else { Confining::Impossible };
        let is_hosted = !self.options.standalone;
        match if is_hosted { host.as_ref().map_or(assumed, |host| host.confining()) } else { Confining::ByRewrite } {
            Confining::ByHost => Confinement::Hosts,
            Confining::ByRewrite if is_hosted && self.context.host == "claude" && self.claude_confines(policy) => {
                Confinement::Hosts
            }
            Confining::ByRewrite if self.context.project.parent().is_none() => {
                Confinement::Unavailable("the session started in /, which cannot be a workspace".into())
            }
            Confining::ByRewrite => self.works().map_or_else(Confinement::Unavailable, |()| Confinement::Ours),
            Confining::Impossible => Confinement::Unavailable(format!(
                "{} does not let the gate rewrite a call; start the agent in a container, or use its own sandbox",
                host.map_or(self.context.host.as_str(), |host| host.title())
            )),
        }
    }

    /// `sandbox.enabled` in Claude Code's own files turns on its sandbox. A repository cannot swap ours for that one,
    /// nor can the user where managed settings want ours.
    fn claude_confines(&self, policy: &Policy) -> bool {
        let (ours, claudes): (Vec<_>, Vec<_>) =
            policy.sandbox().enabled_as_written().partition(|(origin, _)| settings::is_own(self.environment, origin));
        let wants_ours = ours.last().is_some_and(|(_, on)| *on);
        let is_managed = ours.last().is_some_and(|(origin, _)| origin.scope == Scope::Managed);
        let yields = |scope| scope == Scope::Project || is_managed && scope != Scope::Managed;
        claudes.last().is_some_and(|(origin, on)| *on && !(wants_ours && yields(origin.scope)))
    }

    /// A trial needs a process with one thread. A stale yes is safe: the wrapper then fails, and says why.
    fn works(&self) -> Result<(), String> {
        static TRIED: OnceLock<Result<(), String>> = OnceLock::new();
        let mark = self.store.map(|store| store.root().join(WORKS_MARK));
        let age = mark.as_ref().and_then(|mark| mark.metadata().ok()?.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age < WORKS_LIFE) {
            return Ok(());
        }
        let trial = || match Command::new(own_program()).args(["sandbox", "--probe"]).stdin(Stdio::null()).output() {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Err(error) => Err(format!("autogate cannot be run: {error}")),
        };
        TRIED.get_or_init(trial).clone()?;
        // Without the mark, the next call tries again.
        let _ = mark.map(|mark| std::fs::write(mark, "yes"));
        Ok(())
    }

    /// Fits a verdict to where its call runs.
    pub(super) fn confine(&self, case: &Case, confinement: &Confinement, verdict: &mut Verdict) {
        if verdict.decision == Decision::Deny {
            return;
        }
        let (sandbox, deadline) = (case.policy.sandbox(), watch_limit(case.call, self.context.attended));
        let mut changes = deadline.map(|limit| held_to(case.call, limit)).unwrap_or_default();
        match confinement {
            Confinement::Outside => {}
            // Only the host knows whether its sandbox started, and it approves what runs there.
            Confinement::Hosts if sandbox.is(Switch::AutoAllow) && verdict.lifted_by.is_some() => {
                if (verdict.decision, verdict.decided_by) == (Decision::Ask, Step::Mode) {
                    verdict.decision = Decision::Defer;
                }
            }
            Confinement::Hosts => {}
            Confinement::Unavailable(why) if sandbox.is(Switch::FailIfUnavailable) => {
                let reason = format!("{} is set, and {why}", Switch::FailIfUnavailable.key());
                return *verdict = Verdict::new(Decision::Deny, Step::DenyRule, reason);
            }
            Confinement::Unavailable(why) => verdict.reason += &format!("; it would run unconfined, since {why}"),
            Confinement::Ours => {
                changes.insert("command".into(), self.wrapped(case, deadline).into());
                changes.extend(case.call.input.get(LEAVE_FLAG).map(|_| (LEAVE_FLAG.into(), false.into())));
                // The host's rules cannot see through the wrapper, so the gate answers for them.
                let host_would_allow = verdict.certainty == Some(Certainty::Proved)
                    && matches!(verdict.decided_by, Step::AllowRule | Step::Mode);
                let is_approved = verdict.certainty.is_some() && (case.sandbox_approves || host_would_allow);
                if verdict.decision == Decision::Defer && is_approved && asked_hosts(case).is_ok_and(|it| it.is_empty())
                {
                    verdict.decision = Decision::Allow;
                }
            }
        }
        if !changes.is_empty() {
            verdict.rewritten = Some(Box::new(case.call.input.clone().into_iter().chain(changes).collect()));
        }
    }

    fn wrapped(&self, case: &Case, deadline: Option<Duration>) -> String {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut words = vec![text(&own_program()), "sandbox".into(), "--project".into(), text(&self.context.project)];
        words.extend(self.command_line_file().into_iter().flat_map(|file| ["--settings".into(), text(&file)]));
        words.extend(asked_hosts(case).into_iter().flatten().map(|host| format!("--asked-domain={host}")));
        words.extend(deadline.into_iter().flat_map(|it| ["--deadline".into(), it.as_secs_f64().to_string()]));
        // Claude Code runs zsh for those who use it; the other hosts always run bash.
        let shell =
            self.environment.var("SHELL").filter(|shell| shell.ends_with("/zsh") && self.context.host == "claude");
        let call = ShellCall {
            launcher: &Vec::from_iter(words.iter().map(String::as_str)),
            shell: shell.unwrap_or("bash"),
            command: command_of(case.call).unwrap_or_default(),
            keeps_folder: self.context.host == "claude",
        };
        call.line()
    }

    /// What to tell the agent and the user at the start of a session.
    pub(super) fn sandbox_notes(&self, policy: &Policy) -> (String, String) {
        match policy.sandbox().is(Switch::Enabled).then(|| self.available(policy)) {
            None | Some(Confinement::Outside) => Default::default(),
            Some(Confinement::Ours) => (format!(" {BRIEFING}"), "; shell commands run in its sandbox".into()),
            Some(Confinement::Hosts) => {
                (String::new(), "; confining commands is left to the agent's own sandbox".into())
            }
            Some(Confinement::Unavailable(why)) => (String::new(), format!("; commands are not confined, since {why}")),
        }
    }
}

/// In a program that embeds the library, the one on the path.
fn own_program() -> PathBuf {
    own_binary().unwrap_or(Path::new("autogate")).into()
}

/// This process's program, unless it only embeds the library.
pub(super) fn own_binary() -> Option<&'static Path> {
    static BINARY: OnceLock<Option<PathBuf>> = OnceLock::new();
    BINARY.get_or_init(|| std::env::current_exe().ok().filter(|program| program.ends_with("autogate"))).as_deref()
}
