//! Hook payloads in the shape that most hosts took from Claude Code.

use std::path::{Path, PathBuf};

use autogate_protocol::{Call, Context, Event, Outcome, Speaker};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use crate::Payload;
use crate::vocabulary::Vocabulary;

/// Fields of a response that hold no text for the agent, or only repeat what it sent.
#[rustfmt::skip]
const UNREAD_FIELDS: &[&str] = &[
    "type", "base64", "source", "originalFile", "structuredPatch", "oldString", "newString", "prompt", "filePath",
    "returnDisplay", "inlineData", "resultType", "result_type",
];

/// Two bytes of JSON can take a hundred in memory, and a hook that runs out of memory gives no verdict.
const MAX_VALUES: usize = 500_000;

/// When a hook fires.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Start,
    Prompt,
    /// Before every call.
    Call,
    /// Before a call that the host would ask the human about.
    Permission,
    Result,
    /// After the agent's prose.
    Said,
}

/// A host's hooks, by its names for them.
pub(crate) type Hooks = &'static [(&'static str, Moment)];

#[derive(Deserialize)]
pub(crate) struct Fields {
    pub hook_event_name: Option<String>,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<PathBuf>,
    pub permission_mode: Option<String>,
    pub agent_id: Option<String>,
    /// Changes with each of the user's messages.
    pub turn_id: Option<String>,
    pub prompt: Option<String>,
    pub tool_name: Option<String>,
    pub tool_input: Option<Value>,
    pub tool_use_id: Option<String>,
    pub tool_response: Option<Value>,
    pub error: Option<Value>,
    pub last_assistant_message: Option<String>,
    /// Claude Code sends neither of these, so they give away a host that runs its hooks.
    pub cursor_version: Option<IgnoredAny>,
    pub timestamp: Option<IgnoredAny>,
}

impl Fields {
    pub fn parse(text: &str) -> Result<Self, String> {
        from_json(text)
    }

    /// Reads the fields once each of the host's `(theirs, ours)` is renamed, and returns the payload's others too.
    pub fn parse_renamed(text: &str, names: &[(&str, &str)]) -> Result<(Self, Value), String> {
        let mut object: Map<String, Value> = from_json(text)?;
        crate::vocabulary::rename(&mut object, names);
        // The large ones are moved rather than copied.
        let (tool_input, tool_response) = (object.swap_remove("tool_input"), object.swap_remove("tool_response"));
        let others = Value::Object(object);
        Ok((Fields { tool_input, tool_response, ..Fields::deserialize(&others).map_err(malformed)? }, others))
    }

    /// A payload with no events yet. Its project is its working folder.
    pub fn payload(&mut self, host: &str, hook: Option<&str>, attended: bool) -> Result<Payload, String> {
        let hook = self.hook_event_name.take().or_else(|| hook.map(str::to_owned));
        let hook = hook.filter(|hook| !hook.is_empty()).ok_or_else(|| missing("hook_event_name"))?;
        let cwd = self.cwd.as_deref().filter(|cwd| !cwd.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let cwd = std::path::absolute(cwd).map_err(|error| format!("the payload's cwd is unusable: {error}"))?;
        let context = Context {
            host: host.into(),
            session: self.session_id.take().unwrap_or_default(),
            project: cwd.clone(),
            cwd,
            host_mode: self.permission_mode.as_deref().and_then(|mode| mode.parse().ok()),
            attended,
            subagent: self.agent_id.take(),
            transcript: self.transcript_path.take().filter(|path| path.is_absolute()),
        };
        Ok(Payload { hook, context, events: Vec::new(), relay: None })
    }

    /// The call, in the host's own names.
    pub fn call(&mut self) -> Result<Call, String> {
        let tool = self.tool_name.take().filter(|tool| !tool.is_empty()).ok_or_else(|| missing("tool_name"))?;
        let input = self.tool_input.take().and_then(input_object).ok_or_else(|| missing("tool_input"))?;
        Ok(Call { id: self.tool_use_id.take(), tool, input })
    }

    /// Where the host gives a call no id, what it does ties it to its result.
    fn identified_call(&mut self) -> Result<Call, String> {
        let mut call = self.call()?;
        call.id = call.id.take().or_else(|| Some(identity(call.clone())));
        Ok(call)
    }

    /// Completes a payload with the event of its hook.
    pub fn fill(mut self, mut payload: Payload, hooks: Hooks, vocabulary: &Vocabulary) -> Result<Payload, String> {
        let event = match moment(hooks, &payload.hook)? {
            None => None,
            Some(Moment::Start | Moment::Said) if payload.context.subagent.is_some() => None,
            Some(Moment::Start) => Some(Event::SessionStart),
            Some(Moment::Prompt) => prompt(&self.prompt.ok_or_else(|| missing("prompt"))?, sender(&payload.context)),
            Some(Moment::Call | Moment::Permission) => {
                let (calls, folder) = vocabulary.translate(self.identified_call()?)?;
                payload.context.cwd.extend(folder);
                payload.events = calls.into_iter().map(call_event).collect::<Result<_, _>>()?;
                None
            }
            Some(Moment::Result) => {
                let id = self.tool_use_id.take().or_else(|| self.identified_call().ok()?.id);
                Some(ran(id, &self.tool_response.or(self.error).unwrap_or_default()))
            }
            Some(Moment::Said) => self.last_assistant_message.and_then(said),
        };
        payload.events.extend(event);
        Ok(payload)
    }
}

/// The same before the sandbox's rewrite and after it, when the command has become the last word of a wrapper.
fn identity(mut call: Call) -> String {
    let unwrapped = |command: &str| {
        let mut words = shlex::split(command).filter(|words| words.get(1).is_some_and(|word| word == "sandbox"))?;
        words.pop()
    };
    // The agent may have used the wrapper itself.
    for _ in 0..2 {
        let Some(inner) = call.text("command").and_then(unwrapped) else { break };
        call.input.insert("command".into(), inner.into());
    }
    autogate_store::fingerprint(Path::new(""), &call)
}

pub(crate) fn moment(hooks: Hooks, hook: &str) -> Result<Option<Moment>, String> {
    match hooks.iter().find(|(name, _)| name.eq_ignore_ascii_case(hook.trim())) {
        // A misspelt name must not turn a call into silence.
        Some((name, Moment::Call)) if *name != hook => Err(format!("the hook {hook:?} is misspelt")),
        found => Ok(found.map(|(_, moment)| *moment)),
    }
}

/// A tool's input, which some hosts send as JSON text, and some tools take as free text.
pub(crate) fn input_object(input: Value) -> Option<Map<String, Value>> {
    match input {
        Value::Object(fields) => Some(fields),
        Value::String(text) => {
            Some(serde_json::from_str(&text).unwrap_or_else(|_| Map::from_iter([("input".into(), text.into())])))
        }
        _ => None,
    }
}

pub(crate) fn call_event(call: Call) -> Result<Event, String> {
    if call.tool == "Bash" && call.text("command").is_none() { Err(missing("command")) } else { Ok(Event::Call(call)) }
}

/// Who wrote a prompt that bears no mark of the host.
pub(crate) fn sender(context: &Context) -> Speaker {
    match (&context.subagent, context.attended) {
        (Some(_), _) => Speaker::Machine,
        (None, true) => Speaker::Human,
        (None, false) => Speaker::Unattended,
    }
}

/// Hosts put a tag in front of the messages that they write themselves.
pub(crate) fn prompt(text: &str, sender: Speaker) -> Option<Event> {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next()).unwrap_or_default();
    let is_tagged = tag.contains(['-', '_']) && tag.bytes().all(|b| b.is_ascii_lowercase() || b"-_".contains(&b));
    let speaker = if is_tagged { Speaker::Machine } else { sender };
    (!text.is_empty()).then(|| Event::Prompt { text: text.into(), speaker })
}

pub(crate) fn said(text: String) -> Option<Event> {
    (!text.trim().is_empty()).then_some(Event::AgentSaid { text })
}

pub(crate) fn ran(id: Option<String>, response: &Value) -> Event {
    Event::Finished { id, outcome: Outcome::Ran { output: flatten(response) } }
}

/// The texts in a response, one to a line.
pub(crate) fn flatten(response: &Value) -> String {
    fn collect<'a>(value: &'a Value, texts: &mut Vec<&'a str>) {
        match value {
            Value::String(text) if !text.is_empty() => texts.push(text),
            Value::Array(items) => items.iter().for_each(|item| collect(item, texts)),
            Value::Object(fields) => {
                let read = fields.iter().filter(|(name, _)| !UNREAD_FIELDS.contains(&name.as_str()));
                read.for_each(|(_, field)| collect(field, texts));
            }
            _ => {}
        }
    }
    let mut texts = Vec::new();
    collect(response, &mut texts);
    texts.join("\n")
}

pub(crate) fn missing(field: &str) -> String {
    format!("the payload has no {field}")
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    if text.len() > MAX_VALUES && values_in(text) > MAX_VALUES {
        return Err(format!("the payload holds more than {MAX_VALUES} values"));
    }
    serde_json::from_str(text).map_err(malformed)
}

/// Each value but the outermost follows one of these marks.
fn values_in(json: &str) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

fn malformed(error: serde_json::Error) -> String {
    format!("the payload is malformed: {error}")
}

/// Every adapter reads these names too.
pub(crate) fn sample(hook: &str, tool: &str, cwd: &Path, call: &Call) -> String {
    let payload = json!({
        "hook_event_name": hook,
        "session_id": "sample",
        "cwd": cwd.to_string_lossy(),
        "permission_mode": "default",
        "tool_name": tool,
        "tool_input": call.input,
    });
    payload.to_string()
}
