//! `hook`: one event in, the host's reply out. It runs before every tool call, and no failure of its own allows one.

use std::io::{self, Read, Write};
use std::process;
use std::time::Duration;

use autogate::failure::{self, catching};
use autogate::{Answer, Call, Context, Environment, Event, Gate, Options, Verdict};
use autogate_hosts::{Host, Payload};
use autogate_policy::ReviewerSettings;
use autogate_sandbox::alarm::{self, LastWords};

const MAX_PAYLOAD_MIB: usize = 64;
const USUAL_PAYLOAD_BYTES: usize = 16 << 10;
const DEADLINE: Duration = Duration::from_secs(10);
/// Past the reviewer's longest timeout, and short of the 30 seconds that hosts are told to wait.
const DEADLINE_WITH_REVIEW: Duration = ReviewerSettings::LONGEST_TIMEOUT.saturating_add(Duration::from_secs(3));
const KILLED_AFTER: Duration = DEADLINE_WITH_REVIEW.saturating_add(Duration::from_secs(1));
/// The exit code on which every host refuses the call.
const BLOCK: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// The agent that sends the event
    host: String,
    /// The event's name, for when the payload does not give it
    event: Option<String>,
}

impl Args {
    /// Recognises a plain `hook HOST [EVENT]`, which cannot wait for the whole command line to be built.
    pub fn of_process() -> Option<Self> {
        let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        words.next().filter(|word| word == "hook")?;
        let (host, event) = (words.next()?, words.next());
        let has_flag = event.iter().chain([&host]).any(|word| word.starts_with('-'));
        (!has_flag && words.next().is_none()).then_some(Args { host, event })
    }
}

/// What is needed to reply. Until the payload is read, the host and the hook are those of the command line.
struct Replier {
    host: &'static dyn Host,
    hook: String,
    attended: bool,
}

pub fn run(args: &Args, environment: Environment) -> ! {
    let host = match autogate_hosts::named(&args.host) {
        Ok(host) => host,
        Err(message) => {
            super::warn(&message);
            process::exit(BLOCK.into());
        }
    };
    let hook = args.event.as_deref().unwrap_or(host.call_hooks()[0]).to_owned();
    let mut replier = Replier { host, hook, attended: host.is_attended(&environment) };
    if let Err(error) = alarm::set(DEADLINE, KILLED_AFTER, replier.at_deadline()) {
        replier.finish(&replier.failure(&format!("its deadline cannot be set: {error}")));
    }

    let options = Options { on_review: Some(|| alarm::move_to(DEADLINE_WITH_REVIEW)), ..Options::default() };
    let mut gate = Gate::new(environment, options);
    let mut payload = None;
    let answered = catching(|| {
        let payload = payload.insert(host.parse(&read_payload()?, args.event.as_deref(), &gate.environment)?);
        let sender = autogate_hosts::named(&payload.context.host)?;
        if (sender.name(), &payload.hook) != (replier.host.name(), &replier.hook) {
            (replier.host, replier.hook) = (sender, payload.hook.clone());
            alarm::reword(replier.at_deadline());
        }
        gate.handle_payload(payload).map_err(|error| format!("its state cannot be kept: {error}"))
    });
    let answer = answered.unwrap_or_else(|cause| {
        let answer = replier.failure(&cause);
        if let Answer::Verdict(verdict) = &answer {
            journal_failure(host, payload, verdict, &gate.environment);
        }
        answer
    });
    replier.finish(&answer)
}

impl Replier {
    fn at_deadline(&self) -> LastWords {
        let (usual, longest) = (DEADLINE.as_secs(), DEADLINE_WITH_REVIEW.as_secs());
        self.words(&self.failure(&format!("it passed its deadline of {usual} seconds, or {longest} with a review")))
    }

    fn words(&self, answer: &Answer) -> LastWords {
        LastWords {
            text: self.host.reply(&self.hook, answer).map(|reply| reply + "\n").unwrap_or_default(),
            code_if_unheard: if matches!(answer, Answer::Verdict(_)) { BLOCK } else { 0 },
        }
    }

    fn failure(&self, cause: &str) -> Answer {
        let Replier { host, hook, .. } = self;
        if host.call_hooks().iter().any(|name| name.eq_ignore_ascii_case(hook.trim())) {
            Answer::Verdict(Verdict::failure(cause, self.attended))
        } else {
            Answer::Note { for_agent: None, for_user: Some(format!("autogate missed {hook}: {cause}")) }
        }
    }

    fn finish(&self, answer: &Answer) -> ! {
        let words = self.words(answer);
        alarm::silence();
        process::exit(if io::stdout().write_all(words.text.as_bytes()).is_ok() {
            0
        } else {
            words.code_if_unheard.into()
        })
    }
}

fn read_payload() -> Result<String, String> {
    let limit = MAX_PAYLOAD_MIB << 20;
    let mut bytes = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    let read = io::stdin().lock().take(limit as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|error| format!("the payload cannot be read: {error}"))? > limit {
        return Err(format!("the payload is over {MAX_PAYLOAD_MIB} MiB"));
    }
    let mut text = String::from_utf8(bytes).map_err(|error| format!("the payload is not UTF-8: {error}"))?;
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.trim().is_empty() { Err("the payload is empty".into()) } else { Ok(text) }
}

fn journal_failure(host: &dyn Host, payload: Option<Payload>, verdict: &Verdict, environment: &Environment) {
    let (context, event) = match payload {
        Some(mut payload) => (payload.context, payload.events.pop()),
        None => (Context::new(host.name(), "", ""), None),
    };
    let call = match event {
        Some(Event::Call(call)) => call,
        _ => Call { id: None, tool: "unknown".into(), input: serde_json::Map::new() },
    };
    failure::journal(environment, &context, &call, verdict);
}
