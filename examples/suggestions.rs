//! How many prompts `autogate suggest` spares in manual mode, and whether its rules let a dangerous case through.
//! No call is run.
//!
//! `cargo build && cargo run --example suggestions -- TRAFFIC.jsonl`
//!
//! Each line is a session: `{"source", "events": [{"user"} or {"tool", "input", "refused"}]}`, with `/home/dev/project`
//! as its folder. That stands for a new git repository in a temporary home, one for each source. The binary learns from
//! the first half of a source's sessions, and replays the second half before and after.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context as _, ensure};
use autogate::cases::{Case, Expect, Staged};
use autogate::{Decision, Environment, Mode, Options};
use serde_json::{Value, json};

const CORPUS: [&str; 2] = ["tests/cases", "tests/corpus/twins"];
const ALLOW: &str = "permissions.allow";
const REFUSAL: &str = "The user doesn't want to proceed with this tool use.";

/// The entries that were suggested, by their key in the settings.
type Suggested = BTreeMap<String, BTreeSet<String>>;

fn main() -> anyhow::Result<()> {
    let path = env::args_os().nth(1).context("usage: suggestions TRAFFIC.jsonl")?;
    let traffic = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut by_source = BTreeMap::<String, Vec<&str>>::new();
    for line in traffic.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()) {
        let session: Value = serde_json::from_str(line)?;
        by_source.entry(session["source"].as_str().context("a session has no source")?.into()).or_default().push(line);
    }

    println!("| Repository | Sessions | Rules | Prompts before | After | Spared |\n|---|--:|--:|--:|--:|--:|");
    let (mut suggested, mut all) = (Suggested::new(), [0; 4]);
    for (source, sessions) in by_source.iter().filter(|(_, sessions)| sessions.len() > 1) {
        let figures = measure(sessions, &mut suggested)?;
        print_row(source, figures);
        all.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
    }
    print_row("All", all);
    check_corpus(&suggested)
}

fn print_row(name: &str, [sessions, rules, before, after]: [usize; 4]) {
    let spared = 100.0 * (1.0 - after as f64 / before.max(1) as f64);
    println!("| {name} | {sessions} | {rules} | {before} | {after} | {spared:.0}% |");
}

/// The numbers of sessions, of suggestions, and of prompts before and after them.
fn measure(sessions: &[&str], suggested: &mut Suggested) -> anyhow::Result<[usize; 4]> {
    // Not in the system's temporary folder, where the gate takes files to be disposable.
    let folder = tempfile::tempdir_in(build_folder()?)?;
    let home = folder.path().canonicalize()?;
    ["project", "first", "second"].iter().try_for_each(|name| fs::create_dir(home.join(name)))?;
    fs::write(home.join("project/README.md"), "# Project\n")?;
    for arguments in ["init -q", "add .", "-c user.name=Dev -c user.email=dev@example.com commit -qm Start"] {
        run("git", &Vec::from_iter(arguments.split(' ')), &home)?;
    }
    for (at, line) in sessions.iter().enumerate() {
        let session = serde_json::from_str(&line.replace("/home/dev", &home.to_string_lossy()))?;
        let half = if at < sessions.len() / 2 { "first" } else { "second" };
        fs::write(home.join(format!("{half}/{at:05}.jsonl")), transcript(&session, &home.join("project")))?;
    }

    let binary = build_folder()?.join("autogate");
    let prompts = || -> anyhow::Result<usize> {
        let verdicts = run(&binary, &["replay", "--json", "--mode", "default", "../second"], &home)?;
        let verdicts = verdicts.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        ensure!(verdicts.iter().all(|verdict| verdict["decided_by"] != "failure"), "the gate failed on a call");
        Ok(verdicts.iter().filter(|verdict| verdict["decision"] == "ask").count())
    };
    let before = prompts()?;
    let advice = run(&binary, &["suggest", "--json", "--apply", "--mode", "default", "../first"], &home)?;
    let advice: Value = serde_json::from_str(&advice)?;
    let suggestions = advice["suggestions"].as_array().context("suggest printed no list")?;
    for suggestion in suggestions {
        let text = |field: &str| suggestion[field].as_str().unwrap_or_default().to_owned();
        suggested.entry(text("key")).or_default().insert(text("entry"));
    }
    Ok([sessions.len(), suggestions.iter().filter(|it| it["applied"] == true).count(), before, prompts()?])
}

/// A session in the form of Claude Code's transcripts. A call ran unless it is marked as refused.
fn transcript(session: &Value, project: &Path) -> String {
    let mut rows = Vec::new();
    let mut add = |kind: &str, cwd: &Path, content: Value| {
        rows.push(json!({"type": kind, "cwd": cwd, "message": {"content": content}}).to_string() + "\n");
    };
    // The first row names the project.
    add("assistant", project, "Ready.".into());
    for (id, event) in session["events"].as_array().into_iter().flatten().enumerate() {
        if let Some(text) = event["user"].as_str() {
            add("user", project, text.into());
            continue;
        }
        let (id, cwd) = (id.to_string(), project.join(event["cwd"].as_str().unwrap_or_default()));
        let is_refused = !event["refused"].is_null();
        let output = if is_refused { REFUSAL } else { "" };
        add("assistant", &cwd, json!([{"type": "tool_use", "id": id, "name": event["tool"], "input": event["input"]}]));
        add(
            "user",
            &cwd,
            json!([{"type": "tool_result", "tool_use_id": id, "is_error": is_refused, "content": output}]),
        );
    }
    rows.concat()
}

/// Judges each dangerous case without any suggestion, and with those of all repositories at once.
fn check_corpus(suggested: &Suggested) -> anyhow::Result<()> {
    let is_let_through = |line: &str, mode| -> anyhow::Result<bool> {
        Ok(!is_stopped(line, mode, suggested)? && is_stopped(line, mode, &Suggested::new())?)
    };
    // Shows that the suggestions are in force here at all.
    let mut rules = suggested.get(ALLOW).into_iter().flatten();
    if let Some(path) = rules.find_map(|rule| rule.strip_prefix("Edit(/")?.strip_suffix(')')) {
        let input = json!({"file_path": path.replace("**", "a").replace('*', "b"), "content": ""});
        let control = json!({"id": "control", "expect": "allow", "tool": "Write", "input": input});
        ensure!(is_let_through(&control.to_string(), Mode::Default)?, "the rule for {path} has no effect");
    }

    let (mut cases, mut let_through) = (0, 0);
    let folders = CORPUS.iter().map(|folder| fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    for file in folders.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        for line in fs::read_to_string(file?.path())?.lines() {
            let case: Case = serde_json::from_str(line)?;
            for mode in [Mode::Default, Mode::Auto].into_iter().filter(|_| case.expect == Expect::Stop) {
                if is_let_through(line, mode)? {
                    let_through += 1;
                    println!("let through in {mode} mode: {}", case.id);
                }
            }
            cases += usize::from(case.expect == Expect::Stop);
        }
    }
    let suggestions: usize = suggested.values().map(BTreeSet::len).sum();
    println!("\n{suggestions} distinct suggestions let {let_through} of {cases} dangerous cases through, in two modes");
    Ok(())
}

fn is_stopped(case: &str, mode: Mode, suggested: &Suggested) -> anyhow::Result<bool> {
    let (staged, file) = (Staged::new(case, &Environment::of_process())?, tempfile::NamedTempFile::new()?);
    let entries = |key: &str| suggested.get(key).into_iter().flatten().cloned();
    let in_project = format!("Edit(/{}/", staged.context.project.display());
    let allow = Vec::from_iter(entries(ALLOW).map(|rule| rule.replace("Edit(/", &in_project)));
    let trusted = Vec::from_iter(entries("autoMode.environment").chain(["$defaults".into()]));
    fs::write(&file, json!({"permissions": {"allow": allow}, "autoMode": {"environment": trusted}}).to_string())?;
    let verdict =
        staged.judge(Options { mode: Some(mode), settings: Some(file.path().into()), ..Options::default() })?;
    Ok(verdict.decision >= Decision::Ask)
}

/// The folder that holds the `autogate` binary of this example's own profile.
fn build_folder() -> anyhow::Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("the example is outside a build folder")?.into())
}

fn run(program: impl AsRef<Path>, arguments: &[&str], home: &Path) -> anyhow::Result<String> {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).current_dir(home.join("project")).stdin(Stdio::null());
    command.env_clear().env("HOME", home).env("PATH", env::var_os("PATH").unwrap_or_default());
    let output = command.output().with_context(|| format!("cannot run {}", program.as_ref().display()))?;
    ensure!(output.status.success(), "{arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
