//! `replay`: judge the calls in past sessions.

mod player;
mod progress;
mod transcripts;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use autogate::{Call, Decision, Environment, Event, Mode, Options, Speaker, Step, Verdict, settings};
use autogate_hosts::printable;
use autogate_secrets::redact;

use self::player::Player;
pub use self::player::each_entry;
pub use self::progress::Progress;
use self::transcripts::{Coverage, Session, each_session};
use super::check;
use super::places::current_folder;
use super::style::{Style, call_summary, count, summary};

/// How many calls the summary names for each kind of flip.
const FLIPS_NAMED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON line for each verdict
    #[arg(long)]
    json: bool,
    /// Judge in this mode
    #[arg(long, value_name = "MODE")]
    mode: Option<Mode>,
    /// Read this settings file too, and show which verdicts it flips
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Print only the verdicts that the settings file flips
    #[arg(long, requires = "settings")]
    flipped: bool,
    /// Transcripts, or folders of them [default: your own]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

struct Replay<'a, W> {
    args: &'a Args,
    environment: &'a Environment,
    style: Style,
    out: &'a mut W,
    decisions: BTreeMap<Decision, usize>,
    /// By the decision without the settings file, and with it.
    flips: BTreeMap<(Decision, Decision), Flips>,
}

#[derive(Default)]
struct Flips {
    calls: usize,
    named: Vec<String>,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    // A broken file would flip every verdict to a question.
    if let Some(file) = &args.settings {
        settings::load(environment, &current_folder()?, Some(file))?;
    }
    let style = Style::of_stdout(environment);
    let mut replay = Replay { args, environment, style, out, decisions: BTreeMap::new(), flips: BTreeMap::new() };
    let coverage = each_session(&args.paths, environment, |session, progress| replay.session(session, progress))?;
    let summary = replay.summary(&coverage);
    Ok(if args.json { writeln!(io::stderr(), "{summary}") } else { writeln!(out, "{summary}") }?)
}

impl<W: Write> Replay<'_, W> {
    fn session(&mut self, session: &Session, progress: &mut Progress) -> anyhow::Result<()> {
        let (args, name) = (self.args, session.file.to_string_lossy());
        let as_now = Options { mode: args.mode, ..Options::default() };
        let changed = Options { explain: args.json, settings: args.settings.clone(), ..as_now.clone() };
        let mut player = Player::new(session, self.environment, &changed)?;
        let mut without =
            args.settings.as_ref().map(|_| Player::new(session, self.environment, &as_now)).transpose()?;
        let mut is_headed = false;
        for (at, record) in session.records.iter().enumerate() {
            progress.within_step(at, session.records.len());
            let was = without.as_mut().and_then(|player| player.play(record)).map(|verdict| verdict.decision);
            let text = match (player.play(record), &record.event) {
                (Some(verdict), Event::Call(call)) => self.take(&name, call, verdict, was),
                (_, Event::Prompt { text, speaker: Speaker::Human }) if !args.json && !args.flipped => {
                    Some(format!("{}  {}", self.style.faint("you  "), summary(&redact(text))))
                }
                _ => None,
            };
            let Some(text) = text else { continue };
            progress.erase();
            if !args.json && !std::mem::replace(&mut is_headed, true) {
                writeln!(self.out, "{}", self.style.faint(&printable(&name)))?;
            }
            writeln!(self.out, "{text}")?;
        }
        if is_headed {
            progress.erase();
            writeln!(self.out)?;
        }
        Ok(())
    }

    /// Counts a verdict, and gives what is to be printed of it.
    fn take(&mut self, transcript: &str, call: &Call, mut verdict: Verdict, was: Option<Decision>) -> Option<String> {
        *self.decisions.entry(verdict.decision).or_default() += 1;
        let flipped_from = was.filter(|was| *was != verdict.decision);
        if self.args.flipped && flipped_from.is_none() {
            return None;
        }
        let texts = [&mut verdict.rule, &mut verdict.safer_route, &mut verdict.lifted_by].into_iter().flatten();
        texts.chain(&mut verdict.effects).chain([&mut verdict.reason]).for_each(|text| *text = redact(text).into());
        let subject = redact(&call.subject()).into_owned();
        let shown = call_summary(&call.tool, &subject);
        if let Some(was) = flipped_from {
            let flips = self.flips.entry((was, verdict.decision)).or_default();
            flips.calls += 1;
            flips.named.extend((flips.named.len() < FLIPS_NAMED && !self.args.flipped).then(|| shown.clone()));
        }
        if self.args.json {
            let mut line = check::to_json(&verdict);
            line["transcript"] = transcript.into();
            line["tool"] = call.tool.as_str().into();
            line["subject"] = subject.into();
            if let Some(was) = was {
                line["was"] = was.name().into();
                line["flipped"] = flipped_from.is_some().into();
            }
            return Some(line.to_string());
        }
        let mut text = format!("{}  {shown}", self.style.label(verdict.decision));
        text.extend(flipped_from.map(|was| format!("  (was {})", self.style.tint(was, was.name()))));
        if verdict.decision >= Decision::Ask || verdict.decided_by == Step::Consent || flipped_from.is_some() {
            text += &format!("\n         {}", self.style.faint(&printable(&verdict.reason)));
        }
        Some(text)
    }

    fn summary(&self, coverage: &Coverage) -> String {
        let calls = self.decisions.values().sum();
        let tally: String =
            self.decisions.iter().map(|(decision, calls)| format!(", {calls} {}", decision.name())).collect();
        let mut text = format!(
            "{} in {}{}",
            count(calls, "call"),
            count(coverage.sessions, "session"),
            tally.replacen(',', ":", 1)
        );
        if coverage.skipped_records > 0 {
            text += &format!("; {} skipped as unreadable", count(coverage.skipped_records, "record"));
        }
        let Some(file) = &self.args.settings else { return text };
        let flipped = count(self.flips.values().map(|flips| flips.calls).sum(), "verdict");
        text += &format!("\n{} flips {flipped}", printable(&file.to_string_lossy()));
        for ((was, now), Flips { calls, named }) in &self.flips {
            text += &format!("\n  {} → {}: {calls}", was.name(), now.name());
            if !self.args.json && !named.is_empty() {
                text.extend(named.iter().map(|call| format!("\n    {call}")));
                let more = calls - named.len();
                text.extend((more > 0).then(|| format!("\n    and {more} more, which --flipped lists")));
            }
        }
        text
    }
}
