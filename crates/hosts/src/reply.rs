//! Replies in the shape that most hosts took from Claude Code.

use autogate_protocol::{Decision, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{printable, stop_message};

pub(crate) const CALL_HOOK: &str = "PreToolUse";
pub(crate) const PERMISSION_HOOK: &str = "PermissionRequest";

/// For a host that cannot be made to prompt: a question becomes a denial, which names the id to approve.
pub(crate) fn without_asking(verdict: &Verdict) -> Verdict {
    let decision = if verdict.decision == Decision::Ask { Decision::Deny } else { verdict.decision };
    Verdict { decision, ..verdict.clone() }
}

/// A structure, since every hook writes two of these and a JSON map is slow to build.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BeforeCall<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<&'a Map<String, Value>>,
}

pub(crate) fn before_call(verdict: &Verdict) -> Option<String> {
    let decides = verdict.decision != Decision::Defer;
    let output = BeforeCall {
        hook_event_name: CALL_HOOK,
        permission_decision: decides.then(|| verdict.decision.name()),
        permission_decision_reason: decides.then(|| stop_message(verdict)),
        updated_input: verdict.rewritten.as_deref(),
    };
    let output = serde_json::to_string(&output).expect("its keys are strings");
    (decides || verdict.rewritten.is_some()).then(|| format!(r#"{{"hookSpecificOutput":{output}}}"#))
}

/// Answers the host's own prompt in the human's place. Saying nothing leaves the prompt up.
pub(crate) fn at_prompt(verdict: &Verdict) -> Option<String> {
    let decision = match verdict.decision {
        Decision::Allow => json!({ "behavior": "allow" }),
        Decision::Deny => json!({ "behavior": "deny", "message": stop_message(verdict) }),
        Decision::Ask | Decision::Defer => return None,
    };
    Some(json!({ "hookSpecificOutput": { "hookEventName": PERMISSION_HOOK, "decision": decision } }).to_string())
}

pub(crate) fn note(hook: &str, for_agent: Option<&str>, for_user: Option<&str>) -> Option<String> {
    let mut reply = Map::new();
    if let Some(text) = for_agent {
        reply.insert("hookSpecificOutput".into(), json!({ "hookEventName": hook, "additionalContext": text }));
    }
    if let Some(text) = for_user {
        reply.insert("systemMessage".into(), text.lines().map(printable).collect::<Vec<_>>().join("\n").into());
    }
    (!reply.is_empty()).then(|| Value::Object(reply).to_string())
}

/// The decision at a JSON pointer.
pub(crate) fn decision_at(reply: &str, pointer: &str) -> Option<Decision> {
    Decision::deserialize(serde_json::from_str::<Value>(reply).ok()?.pointer(pointer)?).ok()
}

pub(crate) fn decision_before_call(reply: &str) -> Option<Decision> {
    decision_at(reply, "/hookSpecificOutput/permissionDecision")
}
