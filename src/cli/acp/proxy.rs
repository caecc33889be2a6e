//! Routes each message: most pass through as they came, and the rest go to their session.

use std::collections::HashMap;
use std::path::PathBuf;

use agent_client_protocol_schema::v1::{AGENT_METHOD_NAMES as AGENT, CLIENT_METHOD_NAMES as EDITOR, Error};
use autogate::{Context, Environment, Event, Gate, Mode, settings};
use autogate_policy::HostModes;
use serde_json::{Value, json};

use super::message::{Fate, Outbox, Side};
use super::modes::{self, Modes};
use super::session::Session;

/// Version 2 describes permission requests differently.
const VERSION: u64 = 1;
const OPENERS: [&str; 4] = [AGENT.session_new, AGENT.session_load, AGENT.session_resume, "session/fork"];

/// A request of the editor's whose response matters.
enum Awaited {
    Greeting,
    Opening { cwd: PathBuf, session: Option<String> },
    Options { session: String },
}

pub struct Proxy {
    gate: Gate,
    /// The mode from the command line, which each session starts in.
    first_mode: Option<Mode>,
    is_gemini: bool,
    sessions: HashMap<String, Session>,
    /// By the request's id.
    awaited: HashMap<String, Awaited>,
}

impl Proxy {
    pub fn new(gate: Gate) -> Self {
        let first_mode = gate.options.mode;
        Proxy { gate, first_mode, is_gemini: false, sessions: HashMap::new(), awaited: HashMap::new() }
    }

    /// The lines to send, now that this one has come.
    pub fn take(&mut self, from: Side, line: String) -> Vec<(Side, String)> {
        let (mut message, mut out) = (serde_json::from_str(&line).unwrap_or_default(), Outbox::default());
        let (fate, to) = match from {
            Side::Editor => (self.hear_editor(&mut message, &mut out), Side::Agent),
            Side::Agent => (self.hear_agent(&mut message, &mut out), Side::Editor),
        };
        out.0.extend(match fate {
            Fate::Untouched => Some((to, line)),
            Fate::Changed => Some((to, message.to_string())),
            Fate::Taken => None,
        });
        out.0
    }

    fn hear_editor(&mut self, message: &mut Value, out: &mut Outbox) -> Fate {
        let (id, params) = (&message["id"], &message["params"]);
        let named = params["sessionId"].as_str();
        let Some(method) = message["method"].as_str() else {
            self.sessions.values_mut().for_each(|session| session.editor_answered(message, &mut self.gate, out));
            return Fate::Untouched;
        };
        if method == AGENT.initialize {
            self.awaited.insert(id.to_string(), Awaited::Greeting);
            if params["protocolVersion"].as_u64().is_some_and(|version| version > VERSION) {
                message["params"]["protocolVersion"] = VERSION.into();
                return Fate::Changed;
            }
        } else if OPENERS.contains(&method)
            && let Some(cwd) = params["cwd"].as_str().and_then(|cwd| std::path::absolute(cwd).ok())
        {
            self.awaited.insert(id.to_string(), Awaited::Opening { cwd, session: named.map(String::from) });
        } else if let Some(session) = named.and_then(|name| self.sessions.get_mut(name)) {
            let is_option = method == AGENT.session_set_config_option;
            if method == AGENT.session_set_mode || is_option && params["configId"] == modes::OPTION {
                let name = params[if is_option { "value" } else { "modeId" }].as_str().unwrap_or_default();
                let chosen = session.modes.choose(name, out).map_err(|why| Error::invalid_params().data(why));
                let result = if is_option { json!({"configOptions": session.modes.all_options()}) } else { json!({}) };
                out.respond(Side::Editor, id, chosen.map(|()| result));
                return Fate::Taken;
            } else if is_option {
                self.awaited.insert(id.to_string(), Awaited::Options { session: session.context.session.clone() });
            } else if method == AGENT.session_prompt {
                session.prompt(&params["prompt"], &mut self.gate, out);
            }
        }
        Fate::Untouched
    }

    fn hear_agent(&mut self, message: &mut Value, out: &mut Outbox) -> Fate {
        let Some(method) = message["method"].as_str() else { return self.agent_responded(message, out) };
        let Some(session) = message["params"]["sessionId"].as_str().and_then(|name| self.sessions.get_mut(name)) else {
            return Fate::Untouched;
        };
        if method == EDITOR.session_request_permission {
            self.gate.options.mode = session.modes.chosen;
            return session.permission(message, &mut self.gate, out);
        }
        let update = &message["params"]["update"];
        match update["sessionUpdate"].as_str().filter(|_| method == EDITOR.session_update) {
            Some("agent_message_chunk") => session.agent_said(update["content"]["text"].as_str().unwrap_or_default()),
            Some("tool_call" | "tool_call_update") => session.call_updated(update, &mut self.gate, out),
            Some("current_mode_update") => {
                session.modes.agent_switched(update["currentModeId"].as_str().unwrap_or_default(), out);
                return Fate::Taken;
            }
            Some("config_option_update") => {
                session.modes.replace_option_in(&mut message["params"]["update"]);
                return Fate::Changed;
            }
            _ => {}
        }
        Fate::Untouched
    }

    fn agent_responded(&mut self, message: &mut Value, out: &mut Outbox) -> Fate {
        if message["id"].as_str().is_some_and(|id| id.starts_with(modes::OWN_REQUEST)) {
            if let Some(error) = message.get("error") {
                crate::cli::warn(&format!("the agent would not change its mode, so it may not ask: {error}"));
            }
            return Fate::Taken;
        }
        let awaited = self.awaited.remove(&message["id"].to_string());
        let Some(result) = message.get_mut("result").filter(|it| it.is_object() || it.is_null()) else {
            return Fate::Untouched;
        };
        match awaited {
            Some(Awaited::Greeting) => self.is_gemini = result["agentInfo"]["name"] == "gemini-cli",
            Some(Awaited::Opening { cwd, session })
                if let Some(name) = result["sessionId"].as_str().or(session.as_deref()).map(String::from) =>
            {
                self.open(&name, cwd).modes.offer_in(result, out);
                return Fate::Changed;
            }
            Some(Awaited::Options { session }) if let Some(session) = self.sessions.get_mut(&session) => {
                session.modes.replace_option_in(result);
                return Fate::Changed;
            }
            _ => {}
        }
        Fate::Untouched
    }

    fn open(&mut self, name: &str, cwd: PathBuf) -> &mut Session {
        let Gate { environment, options, .. } = &self.gate;
        let (policy, _) = settings::load_what_parses(environment, &cwd, options.settings.as_deref());
        let host = HostModes { now: None, at_start: None, attended: true };
        let initial = match self.first_mode {
            Some(mode) => policy.available(mode),
            None => policy.posture(environment.var("AUTOGATE_MODE"), host).map_or(Mode::Default, |it| it.mode),
        };
        let is_refused = |mode| mode == Mode::BypassPermissions && is_unconfined_root(environment);
        let offered =
            Mode::ALL.into_iter().filter(|&mode| policy.available(mode) == mode && !is_refused(mode)).collect();
        let (chosen, initial) = if is_refused(initial) {
            crate::cli::warn(
                "bypassPermissions is refused to root outside a sandbox, so the session starts in manual mode",
            );
            (Some(Mode::Default), Mode::Default)
        } else {
            (self.first_mode, initial)
        };

        let context = Context::new("acp", name, cwd);
        let _ = self.gate.handle(&context, &Event::SessionStart);
        let session = Session::new(context, Modes::new(name, chosen, initial, offered), self.is_gemini);
        self.sessions.entry(name.into()).insert_entry(session).into_mut()
    }
}

/// `IS_SANDBOX=1` is how a container tells Claude Code that it is one.
fn is_unconfined_root(environment: &Environment) -> bool {
    rustix::process::geteuid().is_root() && environment.var("IS_SANDBOX") != Some("1") && !autogate_sandbox::is_inside()
}
