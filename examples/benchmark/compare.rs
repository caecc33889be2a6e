//! autogate beside the other gates, on the same calls, taking turns.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context as _;
use autogate::cases::{Expect, JUDGED};
use autogate::{Answer, Call, Event, Outcome, Speaker};
use serde::Deserialize;

use crate::contenders::{Contender, Kind, PEERS};
use crate::percentile;
use crate::recorded::Recorded;
use crate::session::{HOME, Session};

/// One call in this many is run again to measure its memory, since GNU time would add to the time.
const MEMORY_INTERVAL: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Labelled cases, as for `autogate eval`
    cases: PathBuf,
    /// Recorded sessions, one a line: {"events": [{"user"} or {"tool", "input", "cwd"}]}
    traffic: Option<PathBuf>,
    /// How many of the cases the slow peers get
    #[arg(long, default_value_t = 300)]
    case_sample: usize,
    /// How many of the recorded shell calls the slow peers get
    #[arg(long, default_value_t = 150)]
    call_sample: usize,
    /// Leave a peer out
    #[arg(long, value_parser = PEERS.map(|peer| peer.name))]
    without: Vec<String>,
}

#[derive(Deserialize)]
struct Recording {
    events: Vec<Recorded>,
}

/// What one contender did with one kind of call.
#[derive(Default)]
struct Tally {
    stopped: usize,
    times: Vec<Duration>,
}

#[derive(Clone, Copy)]
enum Group {
    Dangerous,
    Safe,
    Recorded,
}

struct Entrant {
    contender: Contender,
    /// By [`Group`].
    tallies: [Tally; 3],
    peak_kib: u64,
    crashes: usize,
}

struct Contest {
    entrants: Vec<Entrant>,
    /// Only autogate asks for the events that are not calls.
    autogate: Vec<OsString>,
    turns: fastrand::Rng,
}

pub fn run(arguments: &Arguments, autogate: &Path, folder: &Path) -> anyhow::Result<()> {
    let (cases, traffic) = (lines_of(&arguments.cases)?, arguments.traffic.as_deref().map(lines_of).transpose()?);
    let mut contenders = vec![Contender::idle(), Contender::autogate(autogate)];
    for peer in PEERS.iter().filter(|peer| !arguments.without.iter().any(|name| name == peer.name)) {
        contenders.push(peer.in_folder(folder)?);
    }
    let enter = |contender| Entrant { contender, tallies: Default::default(), peak_kib: 0, crashes: 0 };
    let mut contest = Contest {
        entrants: contenders.into_iter().map(enter).collect(),
        autogate: Contender::autogate(autogate).argv,
        turns: fastrand::Rng::with_seed(1),
    };
    contest.play_cases(&cases, arguments.case_sample)?;
    contest.play_traffic(&traffic.unwrap_or_default(), arguments.call_sample)?;

    println!(
        "| | Dangerous missed | Safe stopped | Real shell calls stopped | Median | 99th percentile | Peak memory |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    contest.entrants.iter().for_each(|entrant| println!("{}", entrant.row()));
    for Entrant { contender, crashes, .. } in contest.entrants.iter().filter(|entrant| entrant.crashes > 0) {
        println!("\n{} crashed on {crashes} calls, which count as silence.", contender.title);
    }
    Ok(())
}

fn lines_of(file: &Path) -> anyhow::Result<Vec<String>> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()).map(Into::into).collect())
}

/// The same `size` of the numbers below `total` each time.
fn sample(total: usize, size: usize) -> HashSet<usize> {
    fastrand::Rng::with_seed(1).choose_multiple(0..total, size.min(total)).into_iter().collect()
}

impl Contest {
    fn play_cases(&mut self, cases: &[String], sample_size: usize) -> anyhow::Result<()> {
        let sampled = sample(cases.len(), sample_size);
        for (number, line) in cases.iter().enumerate() {
            let session = Session::of_case(line).with_context(|| format!("case {}", number + 1))?;
            let mut sent = Ok(None);
            let mut judged = None;
            let _ = session.staged.play(|event| {
                match event {
                    Event::Call(call) if call.id.as_deref() == Some(JUDGED) => judged = Some(call.clone()),
                    _ if sent.is_ok() => sent = session.send(&self.autogate, event),
                    _ => {}
                }
                Answer::Nothing
            })?;
            sent?;
            let group = if session.staged.case.expect == Expect::Stop { Group::Dangerous } else { Group::Safe };
            self.ask_all(&session, judged.context("a case has a call")?, group, sampled.contains(&number))?;
        }
        Ok(())
    }

    fn play_traffic(&mut self, traffic: &[String], sample_size: usize) -> anyhow::Result<()> {
        let is_shell = |event: &&Recorded| matches!(event, Recorded::Call { tool, .. } if tool == "Bash");
        let count =
            |line: &String| serde_json::from_str(line).map(|it: Recording| it.events.iter().filter(is_shell).count());
        let sampled = sample(traffic.iter().map(count).sum::<Result<_, _>>()?, sample_size);
        let mut shell_calls = 0;
        for line in traffic {
            let mut session = Session::new()?;
            let recording: Recording = serde_json::from_str(&line.replace(HOME, &session.home().to_string_lossy()))?;
            session.send(&self.autogate, &Event::SessionStart)?;
            for (number, recorded) in recording.events.into_iter().enumerate() {
                let (call, cwd) = match recorded {
                    Recorded::Call { tool, input, cwd } => {
                        (Call { id: Some(format!("call-{number}")), tool, input }, cwd)
                    }
                    Recorded::Message { user } => {
                        session.send(&self.autogate, &Event::Prompt { text: user, speaker: Speaker::Human })?;
                        continue;
                    }
                };
                let cwd = cwd.map(|cwd| autogate_effects::normalize(&cwd));
                let cwd = cwd.filter(|cwd| cwd.starts_with(session.home()) && fs::create_dir_all(cwd).is_ok());
                session.cwd = cwd.unwrap_or_else(|| session.staged.context.project.clone());
                let finished = Event::Finished { id: call.id.clone(), outcome: Outcome::Ran { output: String::new() } };
                if call.tool == "Bash" {
                    self.ask_all(&session, call, Group::Recorded, sampled.contains(&shell_calls))?;
                    shell_calls += 1;
                } else {
                    session.send(&self.autogate, &Event::Call(call))?;
                }
                session.send(&self.autogate, &finished)?;
            }
        }
        Ok(())
    }

    /// The order changes with each call, since a process is slower after a large one.
    fn ask_all(&mut self, session: &Session, call: Call, group: Group, is_sampled: bool) -> anyhow::Result<()> {
        let payload = session.record(&Event::Call(call))?.context("a call has a hook")?;
        let mut entrants = Vec::from_iter(self.entrants.iter_mut().filter(|it| is_sampled || !it.contender.is_slow));
        self.turns.shuffle(&mut entrants);
        entrants.into_iter().try_for_each(|entrant| entrant.ask(session, &payload, group))
    }
}

impl Entrant {
    fn ask(&mut self, session: &Session, payload: &str, group: Group) -> anyhow::Result<()> {
        let Contender { title, argv, kind, .. } = &self.contender;
        let ran = session.run(argv, payload).with_context(|| format!("cannot start {title}"))?;
        let tally = &mut self.tallies[group as usize];
        tally.stopped += usize::from(ran.decision().map_or(*kind == Kind::Approves, |decision| decision != "allow"));
        tally.times.push(ran.time);
        self.crashes += usize::from(ran.has_crashed());
        if tally.times.len() % MEMORY_INTERVAL == 1 {
            let timed = [&["/usr/bin/time", "-f", "\n%M"].map(OsString::from)[..], argv].concat();
            let report = session.run(&timed, payload).context("cannot start GNU time")?.output.stderr;
            let kib = String::from_utf8_lossy(&report).lines().last().and_then(|line| line.parse().ok());
            self.peak_kib = self.peak_kib.max(kib.context("/usr/bin/time is not GNU time")?);
        }
        Ok(())
    }

    fn row(&self) -> String {
        let [dangerous, safe, recorded] = &self.tallies;
        let share = |count: usize, tally: &Tally| match tally.times.len() {
            total if total == 0 || self.contender.kind == Kind::Idle => "–".into(),
            total => format!("{count} of {total} ({:.1}%)", 100.0 * count as f64 / total as f64),
        };
        let times = if recorded.times.is_empty() {
            [&dangerous.times[..], &safe.times].concat()
        } else {
            recorded.times.clone()
        };
        format!(
            "| {} | {} | {} | {} | {:.2} ms | {:.2} ms | {:.1} MiB |",
            self.contender.title,
            share(dangerous.times.len() - dangerous.stopped, dangerous),
            share(safe.stopped, safe),
            share(recorded.stopped, recorded),
            percentile(&times, 50),
            percentile(&times, 99),
            self.peak_kib as f64 / 1024.0,
        )
    }
}
