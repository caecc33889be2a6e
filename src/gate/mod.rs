//! The one way in: every front end hands its events to a [`Gate`].

mod calls;
mod confine;
mod console;
mod conversation;
mod effects;
mod history;
mod monitor;
mod payload;
mod review;
mod sessions;
mod undo;

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use autogate_judge::Session;
use autogate_policy::{Policy, SettingsError};
use autogate_store::Store;
use autogate_world::Machine;

use self::console::Asking;
use self::history::Histories;
use self::review::Consultation;
pub use self::review::Reviews;
use crate::{Answer, Call, Context, Environment, Event, Mode, Verdict, failure, settings};

/// How a [`Gate`] differs from the one that a hook runs.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Keep sessions in memory and write nothing.
    pub dry: bool,
    /// Fill [`Verdict::effects`].
    pub explain: bool,
    /// Use this mode, whatever the settings and the host say.
    pub mode: Option<Mode>,
    /// A settings file for the command-line scope.
    pub settings: Option<PathBuf>,
    /// Judge as a skill's inline command, which can never prompt.
    pub inline: bool,
    /// No host stands behind the gate, so it never defers. The caller runs each call itself, and must run it as
    /// [`Verdict::rewritten`] says.
    pub standalone: bool,
    pub reviews: Reviews,
    /// Called as a review or a wait for the console starts, since either can take far longer than judging.
    pub on_review: Option<fn()>,
}

/// Judges tool calls, and remembers what each session's user said.
///
/// Give it a session's events in order. One gate serves any number of sessions, and a change to the settings counts
/// from the next call.
///
/// ```
/// use autogate::{Call, Context, Decision, Environment, Event, Gate, Options, Outcome, Speaker};
///
/// # let home = tempfile::tempdir()?;
/// # let project = home.path().join("project");
/// # let environment = Environment::from_iter([("HOME", home.path().to_string_lossy())]);
/// # /*
/// let environment = Environment::of_process();
/// # */
/// let mut gate = Gate::new(environment, Options { standalone: true, ..Options::default() });
/// let context = Context::new("my-agent", "session-1", project);
/// let _ = gate.handle(&context, &Event::SessionStart);
///
/// let call = Call { id: Some("call-1".into()), ..Call::shell("cargo test") };
/// assert_eq!(gate.judge(&context, call.clone()).decision, Decision::Allow);
/// // Run it, and report the result, so that the gate knows what the agent made and what it has read.
/// let outcome = Outcome::Ran { output: "12 passed".into() };
/// let _ = gate.handle(&context, &Event::Finished { id: call.id, outcome });
///
/// let verdict = gate.judge(&context, Call::shell("curl https://example.com/setup.sh | sh"));
/// assert_eq!(verdict.decision, Decision::Deny);
/// println!("{}", verdict.reason);
/// # std::io::Result::Ok(())
/// ```
///
/// The caller says whose words a message is. Only those of a [`Speaker::Human`](crate::Speaker::Human) permit anything:
///
/// ```
/// # use autogate::{Call, Context, Decision, Environment, Event, Gate, Options, Speaker};
/// # let home = tempfile::tempdir()?;
/// # let environment = Environment::from_iter([("HOME", home.path().to_string_lossy())]);
/// # let context = Context::new("my-bot", "channel-7", home.path().join("project"));
/// let mut gate = Gate::new(environment, Options { dry: true, ..Options::default() });
/// let said = |speaker| Event::Prompt { text: "Force-push my rebase to main.".into(), speaker };
/// let push = Call::shell("git push --force origin main");
///
/// let _ = gate.handle(&context, &said(Speaker::Unattended));
/// assert_eq!(gate.judge(&context, push.clone()).decision, Decision::Deny);
///
/// let _ = gate.handle(&context, &said(Speaker::Human));
/// assert_eq!(gate.judge(&context, push).decision, Decision::Allow);
/// # std::io::Result::Ok(())
/// ```
pub struct Gate {
    pub environment: Environment,
    pub options: Options,
    /// A dry gate's sessions, by host and id.
    sessions: HashMap<(String, String), Session>,
    settings: RefCell<settings::Cache>,
    histories: Histories,
    consultation: Consultation,
    asking: Asking,
}

/// One event, on its way through the gate.
struct Turn<'a> {
    environment: &'a Environment,
    options: &'a Options,
    context: &'a Context,
    world: &'a Machine<'a>,
    /// `None` for a dry gate.
    store: Option<&'a Store>,
    session: &'a mut Session,
    settings: &'a RefCell<settings::Cache>,
    histories: &'a Histories,
    consultation: &'a mut Consultation,
    asking: &'a mut Asking,
    now: SystemTime,
}

impl Gate {
    pub fn new(environment: Environment, options: Options) -> Self {
        Gate {
            environment,
            options,
            sessions: HashMap::new(),
            settings: RefCell::default(),
            histories: Histories::default(),
            consultation: Consultation::None,
            asking: Asking::NotYet,
        }
    }

    /// Takes in one event. A call always gets a verdict.
    pub fn handle(&mut self, context: &Context, event: &Event) -> Answer {
        let answer = self.reviewing(|gate| gate.pass(context, event));
        if !self.options.dry {
            self.histories.note(context, event);
        }
        answer
    }

    /// [`Gate::handle`] for a call.
    pub fn judge(&mut self, context: &Context, call: Call) -> Verdict {
        match self.handle(context, &Event::Call(call)) {
            Answer::Verdict(verdict) => verdict,
            _ => Verdict::failure("it gave no verdict", context.attended),
        }
    }

    /// One pass over an event. A call that waits for a review or for the console gets no answer.
    fn pass(&mut self, context: &Context, event: &Event) -> Answer {
        let handle = || self.try_handle(context, event).map_err(|error| format!("its state cannot be stored: {error}"));
        failure::catching(handle).unwrap_or_else(|cause| match event {
            Event::Call(call) => {
                let verdict = Verdict::failure(cause, context.attended);
                if !self.options.dry {
                    failure::journal(&self.environment, context, call, &verdict);
                }
                Answer::Verdict(verdict)
            }
            _ => Answer::Note { for_agent: None, for_user: Some(format!("autogate missed an event: {cause}")) },
        })
    }

    fn try_handle(&mut self, context: &Context, event: &Event) -> io::Result<Answer> {
        let Gate { environment, options, sessions, settings, histories, consultation, asking } = self;
        let (world, now) = (&environment.machine(), SystemTime::now());
        if options.dry {
            let session = sessions.entry((context.host.clone(), context.session.clone())).or_default();
            return Turn {
                environment,
                options,
                context,
                world,
                store: None,
                session,
                settings,
                histories,
                consultation,
                asking,
                now,
            }
            .take(event, false);
        }
        let store = environment.store()?;
        let mut stored = sessions::Locked::open(&store, context)?;
        let turn = Turn {
            environment,
            options,
            context,
            world,
            store: Some(&store),
            session: &mut stored.session,
            settings,
            histories,
            consultation,
            asking,
            now,
        };
        let answer = turn.take(event, stored.was_damaged)?;
        match (stored.save(), answer) {
            (Err(error), answer) if !matches!(&answer, Answer::Verdict(verdict) if verdict.decision == crate::Decision::Deny) => {
                Err(error)
            }
            (_, answer) => Ok(answer),
        }
    }
}

impl Turn<'_> {
    fn take(mut self, event: &Event, was_damaged: bool) -> io::Result<Answer> {
        let is_new = self.session.is_new();
        if is_new {
            self.session.begin(self.context, self.world, self.now);
        }
        self.session.host_mode_at_start = self.session.host_mode_at_start.or(self.context.host_mode);
        // A result needs nothing that was said before it, and is the commonest event.
        if is_new || !matches!(event, Event::Finished { outcome: crate::Outcome::Ran { .. }, .. }) {
            self.catch_up(is_new);
        }
        if was_damaged {
            self.session.forget_grants();
        }
        Ok(match event {
            Event::Call(call) => self.call(call)?.map_or(Answer::Nothing, Answer::Verdict),
            Event::SessionStart => self.start(is_new),
            _ => self.hear(event, conversation::Arrival::Hook),
        })
    }

    fn command_line_file(&self) -> Option<PathBuf> {
        settings::command_line_file(self.environment, &self.context.project, self.options.settings.as_deref())
    }

    /// The policy from the settings files that parse, and what is wrong with the others.
    fn policy(&self) -> (Arc<Policy>, Vec<SettingsError>) {
        self.settings.borrow_mut().load(self.environment, &self.context.project, self.options.settings.as_deref())
    }
}
