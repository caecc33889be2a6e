//! Every key by name, with its value in force and where that came from.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::policy::{DEFAULTS_MARKER, Sourced, value_or};
use crate::sandbox::keys::{CREDENTIAL_FILES, CREDENTIAL_VARIABLES, HTTP_PROXY_PORT, SOCKS_PROXY_PORT};
use crate::sandbox::{CredentialMode, List, Switch};
use crate::undo::DEFAULT_MAX_AGE_DAYS;
use crate::{Origin, Policy, Prose, Rule};

/// The kind of value that a key holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    /// A boolean, a number or an object.
    Literal,
    /// Strings, added up across scopes.
    List,
}

/// A scalar's value, or one entry of a list.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting<'a> {
    pub value: Value,
    /// Absent for a built-in default.
    pub origin: Option<&'a Origin>,
}

/// A key that the gate reads.
#[derive(Debug, Clone, Copy)]
pub struct Key {
    /// With a dot between the levels of the file.
    pub name: &'static str,
    pub shape: Shape,
    pub read: fn(&Policy) -> Vec<Setting<'_>>,
}

pub const KEYS: &[Key] = &[
    key("permissions.defaultMode", Shape::Text, |p| scalar(&p.mode, p.default_mode().name())),
    key("permissions.deny", Shape::List, |p| rules(&p.rules.deny)),
    key("permissions.ask", Shape::List, |p| rules(&p.rules.ask)),
    key("permissions.allow", Shape::List, |p| rules(p.allow_rules())),
    key("permissions.additionalDirectories", Shape::List, |p| {
        p.directories.iter().map(|path| setting(path.value.to_string_lossy(), &path.origin)).collect()
    }),
    key("permissions.blockReadsOutsideWorkingDirectories", Shape::Literal, |p| switch(&p.block_outside_reads, false)),
    key("permissions.disableAutoMode", Shape::Text, |p| disabled(&p.auto_disabled_by)),
    key("permissions.disableBypassPermissionsMode", Shape::Text, |p| disabled(&p.bypass_disabled_by)),
    key("allowManagedPermissionRulesOnly", Shape::Literal, |p| switch(&p.managed_rules_only, false)),
    key("useAutoModeDuringPlan", Shape::Literal, |p| switch(&p.auto_during_plan, true)),
    key("disableSkillShellExecution", Shape::Literal, |p| switch(&p.no_skill_shell, false)),
    key("observeOnly", Shape::Literal, |p| switch(&p.observe_only, false)),
    key("autoMode.classifyAllShell", Shape::Literal, |p| switch(&p.classify_all_shell, false)),
    key("autoMode.environment", Shape::List, |p| prose(p, Prose::Environment)),
    key("autoMode.allow", Shape::List, |p| prose(p, Prose::Allow)),
    key("autoMode.soft_deny", Shape::List, |p| prose(p, Prose::SoftDeny)),
    key("autoMode.hard_deny", Shape::List, |p| prose(p, Prose::HardDeny)),
    key("undo.enabled", Shape::Literal, |p| switch(&p.undo.enabled, true)),
    key("undo.maxAgeDays", Shape::Literal, |p| {
        scalar(&p.undo.max_age_days, value_or(&p.undo.max_age_days, DEFAULT_MAX_AGE_DAYS))
    }),
    key("undo.maxBytes", Shape::Literal, |p| scalar(&p.undo.max_bytes, p.undo_limits().max_bytes)),
    key("undo.maxSnapshotBytes", Shape::Literal, |p| {
        scalar(&p.undo.max_snapshot_bytes, p.undo_limits().max_snapshot_bytes)
    }),
    key(Switch::Enabled.key(), Shape::Literal, |p| sandbox_switch(p, Switch::Enabled)),
    key(Switch::FailIfUnavailable.key(), Shape::Literal, |p| sandbox_switch(p, Switch::FailIfUnavailable)),
    key(Switch::AutoAllow.key(), Shape::Literal, |p| sandbox_switch(p, Switch::AutoAllow)),
    key(Switch::AllowUnsandboxed.key(), Shape::Literal, |p| sandbox_switch(p, Switch::AllowUnsandboxed)),
    key(List::ExcludedCommands.key(), Shape::List, |p| sandbox_list(p, List::ExcludedCommands)),
    key(List::AllowWrite.key(), Shape::List, |p| sandbox_list(p, List::AllowWrite)),
    key(List::DenyWrite.key(), Shape::List, |p| sandbox_list(p, List::DenyWrite)),
    key(List::AllowRead.key(), Shape::List, |p| sandbox_list(p, List::AllowRead)),
    key(List::DenyRead.key(), Shape::List, |p| sandbox_list(p, List::DenyRead)),
    key(Switch::FilesystemDisabled.key(), Shape::Literal, |p| sandbox_switch(p, Switch::FilesystemDisabled)),
    key(Switch::ManagedReadPathsOnly.key(), Shape::Literal, |p| sandbox_switch(p, Switch::ManagedReadPathsOnly)),
    key(List::AllowedDomains.key(), Shape::List, |p| sandbox_list(p, List::AllowedDomains)),
    key(List::DeniedDomains.key(), Shape::List, |p| sandbox_list(p, List::DeniedDomains)),
    key(Switch::StrictAllowlist.key(), Shape::Literal, |p| sandbox_switch(p, Switch::StrictAllowlist)),
    key(Switch::ManagedDomainsOnly.key(), Shape::Literal, |p| sandbox_switch(p, Switch::ManagedDomainsOnly)),
    key(List::UnixSockets.key(), Shape::List, |p| sandbox_list(p, List::UnixSockets)),
    key(Switch::AllUnixSockets.key(), Shape::Literal, |p| sandbox_switch(p, Switch::AllUnixSockets)),
    key(Switch::LocalBinding.key(), Shape::Literal, |p| sandbox_switch(p, Switch::LocalBinding)),
    key(HTTP_PROXY_PORT, Shape::Literal, |p| port(&p.sandbox.proxy_ports[0])),
    key(SOCKS_PROXY_PORT, Shape::Literal, |p| port(&p.sandbox.proxy_ports[1])),
    key(CREDENTIAL_FILES, Shape::List, |p| credentials("path", &p.sandbox.credential_files)),
    key(CREDENTIAL_VARIABLES, Shape::List, |p| credentials("name", &p.sandbox.credential_variables)),
    key("journal.maxBytes", Shape::Literal, |p| scalar(&p.journal_bytes, p.journal_max_bytes())),
    key("reviewer.provider", Shape::Text, |p| reviewer(p, "provider")),
    key("reviewer.model", Shape::Text, |p| reviewer(p, "model")),
    key("reviewer.url", Shape::Text, |p| reviewer(p, "url")),
    key("reviewer.apiKeyEnv", Shape::Text, |p| reviewer(p, "apiKeyEnv")),
    key("reviewer.apiKeyHelper", Shape::Text, |p| reviewer(p, "apiKeyHelper")),
    key("reviewer.region", Shape::Text, |p| reviewer(p, "region")),
    key("reviewer.project", Shape::Text, |p| reviewer(p, "project")),
    key("reviewer.caFile", Shape::Text, |p| reviewer(p, "caFile")),
    key("reviewer.allUndecided", Shape::Literal, |p| reviewer(p, "allUndecided")),
    key("reviewer.timeoutSeconds", Shape::Literal, |p| reviewer(p, "timeoutSeconds")),
    key("reviewer.maxPromptBytes", Shape::Literal, |p| reviewer(p, "maxPromptBytes")),
    key("reviewer.extraBody", Shape::Literal, |p| reviewer(p, "extraBody")),
];

const fn key(name: &'static str, shape: Shape, read: fn(&Policy) -> Vec<Setting<'_>>) -> Key {
    Key { name, shape, read }
}

fn setting(value: impl Into<Value>, origin: &Origin) -> Setting<'_> {
    Setting { value: value.into(), origin: Some(origin) }
}

fn scalar<T>(source: &Option<Sourced<T>>, value: impl Into<Value>) -> Vec<Setting<'_>> {
    vec![Setting { value: value.into(), origin: source.as_ref().map(|source| &*source.origin) }]
}

fn switch(source: &Option<Sourced<bool>>, default: bool) -> Vec<Setting<'_>> {
    scalar(source, value_or(source, default))
}

fn sandbox_switch(policy: &Policy, which: Switch) -> Vec<Setting<'_>> {
    switch(&policy.sandbox.switches[which as usize], which.is_on_by_default())
}

fn sandbox_list(policy: &Policy, list: List) -> Vec<Setting<'_>> {
    policy.sandbox().entries(list).map(|entry| setting(entry.value.as_str(), &entry.origin)).collect()
}

fn port(source: &Option<Sourced<u16>>) -> Vec<Setting<'_>> {
    source.iter().map(|port| setting(port.value, &port.origin)).collect()
}

fn credentials<'a>(field: &str, entries: &'a [Sourced<(String, CredentialMode)>]) -> Vec<Setting<'a>> {
    let shown = |(name, mode): &(String, CredentialMode)| json!({ field: name, "mode": mode.name() });
    entries.iter().map(|entry| setting(shown(&entry.value), &entry.origin)).collect()
}

fn disabled(by: &Option<Arc<Origin>>) -> Vec<Setting<'_>> {
    by.iter().map(|origin| setting("disable", origin)).collect()
}

fn rules(rules: &[Rule]) -> Vec<Setting<'_>> {
    rules.iter().map(|rule| setting(rule.text(), rule.origin())).collect()
}

fn prose(policy: &Policy, list: Prose) -> Vec<Setting<'_>> {
    match &policy.prose[list as usize] {
        Some(entries) => entries.iter().map(|entry| setting(entry.value.as_str(), &entry.origin)).collect(),
        None => vec![Setting { value: DEFAULTS_MARKER.into(), origin: None }],
    }
}

fn reviewer<'a>(policy: &'a Policy, field: &str) -> Vec<Setting<'a>> {
    let settings = policy.reviewer.iter().filter_map(|section| {
        let value = serde_json::to_value(&section.value).ok()?.get_mut(field)?.take();
        (!value.is_null()).then(|| setting(value, &section.origin))
    });
    settings.collect()
}
