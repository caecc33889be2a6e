//! `check`: judge one command and explain the verdict.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use autogate::{Call, Certainty, Context, Decision, Environment, Event, Gate, Mode, Options, Speaker, Step, Verdict};
use autogate_hosts::printable;
use serde_json::{Value, json};

use super::places::current_folder;
use super::style::Style;
use super::underline::underline;

#[derive(clap::Args)]
#[command(after_help = "Exit code: 0 allow, 3 ask, 4 deny.")]
pub struct Args {
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    /// Judge in this mode
    #[arg(long, value_name = "MODE")]
    mode: Option<Mode>,
    /// Something the user said earlier; repeat it for a conversation
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    user: Vec<String>,
    /// Read this settings file too
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Judge it as a skill's inline command, which can never prompt
    #[arg(long)]
    inline: bool,
    /// The shell command, quoted as one argument
    command: String,
}

pub fn run(args: Args, environment: Environment, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let style = Style::of_stdout(&environment);
    let options = Options {
        dry: true,
        explain: true,
        mode: args.mode,
        settings: args.settings,
        inline: args.inline,
        ..Options::default()
    };
    let verdict = judge(&mut Gate::new(environment, options), args.user, &args.command)?;
    let report = if args.json { to_json(&verdict).to_string() } else { explain(&args.command, &verdict, style) };
    super::print_report(out, &(report + "\n"))?;
    Ok(ExitCode::from(match verdict.decision {
        Decision::Allow => 0,
        Decision::Defer | Decision::Ask => 3,
        Decision::Deny => 4,
    }))
}

/// The verdict on a command in the current folder, after the user has said these things.
pub fn judge(gate: &mut Gate, said: Vec<String>, command: &str) -> anyhow::Result<Verdict> {
    let context = Context::new("check", "check", current_folder()?);
    for text in said {
        let _ = gate.handle(&context, &Event::Prompt { text, speaker: Speaker::Human });
    }
    Ok(gate.judge(&context, Call::shell(command)))
}

pub fn to_json(verdict: &Verdict) -> Value {
    json!({
        "decision": verdict.decision,
        "reason": verdict.reason,
        "decided_by": verdict.decided_by,
        "certainty": verdict.certainty,
        "rule": verdict.rule,
        "safer_route": verdict.safer_route,
        "lifted_by": verdict.lifted_by,
        "span": verdict.span,
        "effects": verdict.effects,
    })
}

fn explain(command: &str, verdict: &Verdict, style: Style) -> String {
    let decision = verdict.decision;
    let mut lines = vec![format!("{}: {}", style.tint(decision, decision.name()), printable(&verdict.reason))];
    lines.push(String::new());
    for line in underline(command, verdict.span.clone().unwrap_or_default()) {
        lines.push(format!("    {}", line.text));
        lines.extend(line.marks.map(|marks| format!("    {}", style.tint(decision, &marks))));
    }
    lines.push(String::new());

    let mut row =
        |label: &str, text: &str| lines.push(format!("{} {}", style.faint(&format!("{label:>12}")), printable(text)));
    for (index, effect) in verdict.effects.iter().enumerate() {
        row(if index == 0 { "effects:" } else { "" }, effect);
    }
    row("decided by:", &decider(verdict));
    if let Some(route) = &verdict.safer_route {
        row("safer:", route);
    }
    if let Some(rule) = &verdict.lifted_by {
        row("to allow:", &format!("add {rule} to permissions.allow"));
    }
    lines.join("\n")
}

fn decider(verdict: &Verdict) -> String {
    let step = match verdict.decided_by {
        Step::Failure => "a failure of the gate",
        Step::DenyRule => "a deny rule",
        Step::SelfProtection => "self-protection",
        Step::CriticalRemoval => "the check for critical removals",
        Step::Boundary => "a boundary that you set",
        Step::AskRule => "an ask rule",
        Step::ProtectedPath => "a protected path",
        Step::AllowRule => "an allow rule",
        Step::Hazard => "a hazard",
        Step::Consent => "your consent",
        Step::Fallback => "too many denials",
        Step::Mode => "the mode",
        Step::Knowledge => "program knowledge",
        Step::Model => "the safety model",
        Step::Reviewer => "the reviewer",
    };
    let rule = verdict.rule.as_ref().map(|rule| format!(", {rule}")).unwrap_or_default();
    let certainty = match verdict.certainty {
        Some(Certainty::Proved) => " (proved)",
        Some(Certainty::Guessed) => " (guessed: some effects are unknown)",
        None => "",
    };
    format!("{step}{rule}{certainty}")
}
