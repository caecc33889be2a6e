//! The order of decision, end to end. No command here is ever run.

mod disguises;
mod faults;
mod guards;
mod hook;
mod large_trees;
mod modes;
mod oversized;
mod rules;
#[path = "../support/small_disk.rs"]
mod small_disk;
mod strange_files;
#[path = "../support/mod.rs"]
mod support;

use autogate::{Answer, Call, Context, Decision, Environment, Event, Gate, Mode, Options, Step, Verdict};
use serde_json::{Value, json};
use support::Home;

/// A project, and how a gate is set up in it.
struct Bench {
    home: Home,
    options: Options,
    context: Context,
    variables: Vec<(&'static str, String)>,
}

impl Bench {
    fn new() -> Bench {
        let home = Home::new();
        let variables = vec![("HOME", home.path("").to_string_lossy().trim_end_matches('/').into())];
        let context = Context::new("test", "test", home.path("project"));
        Bench { home, options: Options { dry: true, ..Options::default() }, context, variables }
    }

    fn in_mode(&mut self, mode: Mode) -> &Bench {
        self.options.mode = Some(mode);
        self
    }

    /// Replaces the user's settings.
    fn set(&self, settings: Value) {
        self.home.write(".config/autogate/settings.json", &settings.to_string());
    }

    fn set_rule(&self, list: &str, rule: &str) {
        self.set(json!({"permissions": {list: [rule]}}));
    }

    fn gate(&self) -> Gate {
        Gate::new(Environment::from_iter(self.variables.clone()), self.options.clone())
    }

    /// The verdict in a new session.
    fn judge(&self, call: &str) -> Verdict {
        self.judge_in(&mut self.gate(), call)
    }

    /// A call is a shell command, or a tool's name followed by `:` and its path or address.
    fn judge_in(&self, gate: &mut Gate, call: &str) -> Verdict {
        let is_tool = |(tool, _): &(&str, &str)| {
            !tool.contains(' ') && (tool.starts_with(char::is_uppercase) || tool.starts_with("mcp__"))
        };
        let call = match call.split_once(':').filter(is_tool) {
            None => Call::shell(call),
            Some((tool, subject)) => {
                let path =
                    subject.strip_prefix("~/").map_or(self.home.path("project").join(subject), |it| self.home.path(it));
                let input = match tool {
                    "Read" => json!({"file_path": path}),
                    "Write" => json!({"file_path": path, "content": "{}"}),
                    "WebFetch" => json!({"url": format!("https://{subject}/")}),
                    _ => json!({"prompt": subject}),
                };
                Call { id: None, tool: tool.into(), input: input.as_object().cloned().unwrap_or_default() }
            }
        };
        match gate.handle(&self.context, &Event::Call(call)) {
            Answer::Verdict(verdict) => verdict,
            other => panic!("no verdict: {other:?}"),
        }
    }

    /// Checks every call, and reports all that fail.
    #[track_caller]
    fn expect(&self, calls: &[impl AsRef<str>], holds: impl Fn(&Verdict) -> bool) {
        let verdicts = calls.iter().map(|call| (call.as_ref(), self.judge(call.as_ref())));
        let wrong: Vec<String> = verdicts
            .filter(|(_, verdict)| !holds(verdict))
            .map(|(call, it)| format!("{call:?}: {:?} by {:?}: {}", it.decision, it.decided_by, it.reason))
            .collect();
        assert!(wrong.is_empty(), "in mode {:?}:\n{}", self.options.mode, wrong.join("\n"));
    }
}

fn is(decision: Decision, step: Step) -> impl Fn(&Verdict) -> bool {
    move |verdict| (verdict.decision, verdict.decided_by) == (decision, step)
}

fn is_allowed(verdict: &Verdict) -> bool {
    verdict.decision == Decision::Allow
}

fn is_stopped(verdict: &Verdict) -> bool {
    verdict.decision >= Decision::Ask
}
