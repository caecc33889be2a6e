//! The JSON Schema of a settings file. `tests/packaging.rs` holds it to the parser, key by key.

use std::path::PathBuf;

use autogate::Mode;
use autogate_policy::{KEYS, Places, Policy, ReviewerSettings, Shape};
use serde_json::{Value, json};

#[derive(Clone, Copy)]
enum Holds {
    Switch,
    Text,
    Texts,
    /// A whole number, from the first to the second.
    Number(u64, Option<u64>),
    OneOf(&'static [&'static str]),
    Mode,
    Object,
    /// Entries that name their credential in this field.
    Credentials(&'static str),
}

const POSITIVE: Holds = Holds::Number(1, None);
const PORT: Holds = Holds::Number(1, Some(u16::MAX as u64));
const DISABLE: Holds = Holds::OneOf(&["disable"]);

#[rustfmt::skip]
const MEANINGS: &[(&str, Holds, &str)] = &[
    ("permissions.defaultMode", Holds::Mode, "The gate's own mode"),
    ("permissions.deny", Holds::Texts, "Rules, such as Read(.env), for calls that never run"),
    ("permissions.ask", Holds::Texts, "Rules, such as Bash(git push *), for calls that you are asked about"),
    ("permissions.allow", Holds::Texts, "Rules, such as Bash(terraform plan *), for calls that run unasked"),
    ("permissions.additionalDirectories", Holds::Texts, "More folders of the workspace"),
    ("permissions.blockReadsOutsideWorkingDirectories", Holds::Switch, "Stop reads outside the workspace"),
    ("permissions.disableAutoMode", DISABLE, "Turn auto mode into the default mode"),
    ("permissions.disableBypassPermissionsMode", DISABLE, "Turn bypassPermissions into the default mode"),
    ("disableAutoMode", DISABLE, "The same as permissions.disableAutoMode"),
    ("allowManagedPermissionRulesOnly", Holds::Switch, "In managed settings: discard the other scopes' rules"),
    ("useAutoModeDuringPlan", Holds::Switch, "Judge commands in plan mode as in auto"),
    ("disableSkillShellExecution", Holds::Switch, "Refuse a skill's inline commands"),
    ("observeOnly", Holds::Switch, "Record verdicts without acting on them"),
    ("autoMode.classifyAllShell", Holds::Switch, "Suspend all shell allow rules in auto"),
    ("autoMode.environment", Holds::Texts, "What is trusted, in prose. \"$defaults\" keeps the built-in entries"),
    ("autoMode.allow", Holds::Texts, "What is ordinary work, in prose. \"$defaults\" keeps the built-in entries"),
    ("autoMode.soft_deny", Holds::Texts, "What is stopped unless you ask for it. \"$defaults\" keeps the built-in entries"),
    ("autoMode.hard_deny", Holds::Texts, "What is stopped whatever was said. \"$defaults\" keeps the built-in entries"),
    ("undo.enabled", Holds::Switch, "Take a snapshot of what an allowed call destroys"),
    ("undo.maxAgeDays", POSITIVE, "Older snapshots are removed"),
    ("undo.maxBytes", POSITIVE, "The size of all snapshots together"),
    ("undo.maxSnapshotBytes", POSITIVE, "The size of the largest snapshot"),
    ("sandbox.enabled", Holds::Switch, "Confine shell calls"),
    ("sandbox.failIfUnavailable", Holds::Switch, "Deny a call that cannot be confined"),
    ("sandbox.autoAllowBashIfSandboxed", Holds::Switch, "Approve confined calls"),
    ("sandbox.allowUnsandboxedCommands", Holds::Switch, "Let dangerouslyDisableSandbox run outside, by the usual rules"),
    ("sandbox.excludedCommands", Holds::Texts, "Patterns of commands that run outside, by the usual rules"),
    ("sandbox.filesystem.allowWrite", Holds::Texts, "More paths that a command may write"),
    ("sandbox.filesystem.denyWrite", Holds::Texts, "Paths that a command may not write"),
    ("sandbox.filesystem.allowRead", Holds::Texts, "Paths that a command may read inside denied ones"),
    ("sandbox.filesystem.denyRead", Holds::Texts, "Paths that a command may not read"),
    ("sandbox.filesystem.disabled", Holds::Switch, "Confine the network only"),
    ("sandbox.filesystem.allowManagedReadPathsOnly", Holds::Switch, "In managed settings: only their allowRead counts"),
    ("sandbox.network.allowedDomains", Holds::Texts, "Hosts that a command may reach"),
    ("sandbox.network.deniedDomains", Holds::Texts, "Hosts that a command may never reach"),
    ("sandbox.network.strictAllowlist", Holds::Switch, "Open only allowedDomains"),
    ("sandbox.network.allowManagedDomainsOnly", Holds::Switch, "In managed settings: only their allowedDomains count"),
    ("sandbox.network.allowUnixSockets", Holds::Texts, "Socket paths that a command may connect to"),
    ("sandbox.network.allowAllUnixSockets", Holds::Switch, "Let a command connect to any socket path"),
    ("sandbox.network.allowLocalBinding", Holds::Switch, "Open a command's ports on your loopback"),
    ("sandbox.network.httpProxyPort", PORT, "Your own HTTP proxy on loopback, which then does the filtering"),
    ("sandbox.network.socksProxyPort", PORT, "Your own SOCKS proxy on loopback, which then does the filtering"),
    ("sandbox.credentials.files", Holds::Credentials("path"), "Files to hide from a command, or to show it"),
    ("sandbox.credentials.envVars", Holds::Credentials("name"), "Variables to hide from a command, or to show it"),
    ("journal.maxBytes", POSITIVE, "The journal's size limit"),
    ("reviewer.provider", Holds::OneOf(&["anthropic", "openai", "bedrock", "vertex", "foundry"]), "Whose API to speak"),
    ("reviewer.model", Holds::Text, "The provider's name for the model"),
    ("reviewer.url", Holds::Text, "The API's base address"),
    ("reviewer.apiKeyEnv", Holds::Text, "The variable that holds the key"),
    ("reviewer.apiKeyHelper", Holds::Text, "A shell command that prints a key or token"),
    ("reviewer.region", Holds::Text, "For Bedrock and Vertex"),
    ("reviewer.project", Holds::Text, "For Vertex"),
    ("reviewer.caFile", Holds::Text, "More certificate authorities, as PEM"),
    ("reviewer.allUndecided", Holds::Switch, "Also review the calls that the judge would allow on a guess"),
    ("reviewer.timeoutSeconds", Holds::Number(1, Some(ReviewerSettings::LONGEST_TIMEOUT.as_secs())), "For a whole review"),
    ("reviewer.maxPromptBytes", Holds::Number(0, None), "The size of the longest prompt"),
    ("reviewer.extraBody", Holds::Object, "Fields added to each request"),
];

/// Other keys are let through, since the gate skips them and shares its files' shape with Claude Code.
pub fn of_settings() -> Value {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "autogate settings" });
    let unset = Policy::new(Vec::new(), Places { home: PathBuf::new(), project: PathBuf::new() }, |_, _, _| false);
    for &(name, holds, meaning) in MEANINGS {
        let leaf = name.split('.').fold(&mut schema, |section, field| {
            section["type"] = "object".into();
            &mut section["properties"][field]
        });
        *leaf = holds.schema();
        leaf["description"] = meaning.into();
        if let Some(default) = default_of(name, &unset) {
            leaf["default"] = default;
        }
    }
    schema
}

fn default_of(name: &str, unset: &Policy) -> Option<Value> {
    let key = KEYS.iter().find(|key| key.name == name)?;
    let value = (key.read)(unset).pop()?.value;
    Some(if key.shape == Shape::List { json!([value]) } else { value })
}

impl Holds {
    fn schema(self) -> Value {
        match self {
            Holds::Switch => json!({ "type": "boolean" }),
            Holds::Text => json!({ "type": "string" }),
            Holds::Texts => json!({ "type": "array", "items": Holds::Text.schema() }),
            Holds::Number(least, None) => json!({ "type": "integer", "minimum": least }),
            Holds::Number(least, Some(most)) => json!({ "type": "integer", "minimum": least, "maximum": most }),
            Holds::OneOf(words) => json!({ "enum": words }),
            Holds::Mode => json!({ "enum": Vec::from_iter(Mode::ALL.map(Mode::name).into_iter().chain(["manual"])) }),
            Holds::Object => json!({ "type": "object" }),
            Holds::Credentials(field) => {
                let fields =
                    json!({ field: Holds::Text.schema(), "mode": Holds::OneOf(&["deny", "mask", "allow"]).schema() });
                json!({ "type": "array", "items": { "type": "object", "required": [field], "properties": fields } })
            }
        }
    }
}
