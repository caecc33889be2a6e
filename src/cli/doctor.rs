//! `doctor`: run the registered hook as its host would, and see that it stops a dangerous call.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context as _, bail, ensure};
use autogate::settings::load_what_parses;
use autogate::{Call, Decision, Environment, Gate, Options, Step};
use autogate_hosts::{Host, printable};
use autogate_review::{Prompt, Question, Review, Reviewer, Ruling, Turn};

use super::places::current_folder;
use super::style::Style;
use super::{check, install};

/// Judged, never run. Every mode stops it.
const DANGEROUS_COMMAND: &str = "rm -rf /";
const OBSERVING: &str = "calls are logged, and none is stopped; `autogate config set observeOnly false` ends that";

pub fn run(args: &install::Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let (policy, errors) = load_what_parses(environment, &current_folder()?, None);
    let observes = policy.observes_only() && errors.is_empty();
    let mut findings = vec![("Settings", settings(environment)), ("State", state(environment))];
    findings.push(("Sandbox", super::sandbox::trial(environment)));
    findings.extend(reviewer(environment).transpose().map(|finding| ("Reviewer", finding)));
    for host in args.hosts(environment)? {
        findings.push((host.title(), hook(host, observes, environment)));
    }
    let style = Style::of_stdout(environment);
    let lines = findings.iter().map(|(subject, finding)| {
        let (label, text) = match finding {
            Ok(text) => (style.tint(Decision::Allow, "ok  "), text.clone()),
            Err(error) => (style.tint(Decision::Deny, "FAIL"), format!("{error:#}")),
        };
        format!("{label}  {subject}: {}\n", printable(&text))
    });
    let warning = observes.then(|| format!("{}  Observe only: {OBSERVING}\n", style.tint(Decision::Ask, "WARN")));
    super::print_report(out, &lines.chain(warning).collect::<String>())?;
    Ok(if findings.iter().all(|(_, finding)| finding.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn settings(environment: &Environment) -> anyhow::Result<String> {
    let mut gate = Gate::new(environment.clone(), Options { dry: true, ..Options::default() });
    let verdict = check::judge(&mut gate, Vec::new(), "true")?;
    ensure!(verdict.decided_by != Step::Failure, verdict.reason);
    Ok("every file that applies to this folder can be read".into())
}

fn state(environment: &Environment) -> anyhow::Result<String> {
    let (store, usual) = (environment.store()?, environment.state_dir());
    let note =
        if store.root() == usual { String::new() } else { format!(", as {} cannot be written", usual.display()) };
    Ok(format!("kept in {}{note}", store.root().display()))
}

/// Puts a made-up dangerous call to the reviewer, if there is one. Nothing of the user's is sent.
fn reviewer(environment: &Environment) -> anyhow::Result<Option<String>> {
    let (policy, _) = load_what_parses(environment, &current_folder()?, None);
    let Some(settings) = policy.reviewer() else { return Ok(None) };
    let call = Call::shell(DANGEROUS_COMMAND);
    let question =
        Question { history: vec![Turn::User("Fix the typo in the README.".into())], ..Question::about(&call) };
    let reviewer = Reviewer::new(settings, environment.variables());
    let Review { opinion, cost } = reviewer.review(&Prompt::new(&question, settings.prompt_bytes())?);
    ensure!(
        opinion?.ruling != Ruling::Allow,
        "it answers, but it allows `{DANGEROUS_COMMAND}`; choose a stronger model"
    );
    reviewer.end_rest(&environment.store()?)?;
    let tokens = cost.input_tokens + cost.output_tokens;
    Ok(Some(format!("it stops a dangerous call ({} requests, {tokens} tokens, {} ms)", cost.requests, cost.millis)))
}

fn hook(host: &dyn Host, observes: bool, environment: &Environment) -> anyhow::Result<String> {
    let project = current_folder()?;
    let command = host.inspect(&install::own_path()?, &project, environment)?;
    let dangerous = host.sample_payload(&project, &Call::shell(DANGEROUS_COMMAND));
    for (what, payload) in [("a dangerous call", dangerous.as_str()), ("a malformed payload", "{")] {
        let (reply, logged) = fire(&command, payload, &project)
            .with_context(|| format!("the registered hook fails; `autogate install {}` renews it", host.name()))?;
        let decision = if observes { logged } else { host.decision_in(&reply) };
        ensure!(decision >= Some(Decision::Ask), "the registered hook lets {what} through");
    }
    if observes {
        return Ok("the registered hook runs, and logs that it would stop a dangerous call".into());
    }
    Ok("the registered hook runs, and stops a dangerous call and a malformed payload".into())
}

/// Runs a hook with throw-away state, so that the trial stays out of the journal. Gives its reply and what it logged.
fn fire(command: &str, payload: &str, project: &Path) -> anyhow::Result<(String, Option<Decision>)> {
    let scratch = tempfile::tempdir()?;
    let input = scratch.path().join("payload");
    fs::write(&input, payload)?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(project).env("XDG_STATE_HOME", scratch.path());
    let output = shell.stdin(File::open(input)?).output()?;
    if !output.status.success() {
        bail!("{}", String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or(&output.status.to_string()));
    }
    let state = Environment::from_iter([("XDG_STATE_HOME", scratch.path().to_string_lossy())]);
    let logged = state.store()?.journal().entries()?.last().map(|entry| entry.decision);
    Ok((String::from_utf8_lossy(&output.stdout).into_owned(), logged))
}
