//! How many recorded calls a [`Gate`] judges in a second, on one thread. No call is run.
//!
//! `cargo run --release --example throughput -- TRAFFIC.jsonl`
//!
//! Each line is a session: `{"id", "events": [{"user"} or {"tool", "input"}]}`, with `/home/dev/project` as its folder.
//! That stands for a new git repository in a temporary home.

#[path = "benchmark/recorded.rs"]
mod recorded;

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context as _, ensure};
use autogate::{Answer, Call, Context, Environment, Event, Gate, Options, Speaker, Step};
use recorded::Recorded;
use serde::Deserialize;

#[derive(Deserialize)]
struct Session {
    id: String,
    events: Vec<Recorded>,
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args_os().nth(1).context("usage: throughput TRAFFIC.jsonl")?;
    let traffic = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    for (name, dry) in [("in memory", true), ("with journal and state on disk", false)] {
        // A real home is not a hidden folder.
        let home = tempfile::Builder::new().prefix("home").tempdir()?;
        let (mut times, whole) = measure(&traffic, &home.path().canonicalize()?, dry)?;
        ensure!(!times.is_empty(), "{} holds no calls", path.display());
        times.sort();
        let rate = |time: Duration| times.len() as f64 / time.as_secs_f64();
        println!(
            "{name}: {} calls, {:.0} a second ({:.0} with the messages between them); median {:?}, 99th percentile {:?}",
            times.len(),
            rate(times.iter().sum()),
            rate(whole),
            times[times.len() / 2],
            times[times.len() * 99 / 100],
        );
    }
    Ok(())
}

/// The time that each call took, and that all events took.
fn measure(traffic: &str, home: &Path, dry: bool) -> anyhow::Result<(Vec<Duration>, Duration)> {
    let (project, home_text) = (home.join("project"), home.to_string_lossy());
    let environment = Environment::from_iter([("HOME", &*home_text), ("PATH", &std::env::var("PATH")?)]);
    fs::create_dir(&project)?;
    fs::write(project.join("README.md"), "# Project\n")?;
    for arguments in ["init -q", "add .", "-c user.name=Dev -c user.email=dev@example.com commit -qm Start"] {
        let mut git = Command::new("git");
        git.args(arguments.split(' ')).current_dir(&project).env_clear().envs(environment.variables());
        ensure!(git.status()?.success(), "git {arguments} failed");
    }

    let mut gate = Gate::new(environment, Options { dry, ..Options::default() });
    let (mut times, mut whole) = (Vec::new(), Duration::ZERO);
    for line in traffic.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()) {
        let session: Session = serde_json::from_str(&line.replace("/home/dev", &home_text))?;
        let mut context = Context::new("benchmark", &session.id, &project);
        for recorded in session.events {
            let (event, cwd) = match recorded {
                Recorded::Message { user } => (Event::Prompt { text: user, speaker: Speaker::Human }, None),
                Recorded::Call { tool, input, cwd } => (Event::Call(Call { id: None, tool, input }), cwd),
            };
            context.cwd = project.join(cwd.unwrap_or_default());
            let started = Instant::now();
            let answer = black_box(gate.handle(&context, &event));
            let time = started.elapsed();
            whole += time;
            if let Answer::Verdict(verdict) = answer {
                ensure!(verdict.decided_by != Step::Failure, "{}", verdict.reason);
                times.push(time);
            }
        }
    }
    Ok((times, whole))
}
