//! The `sandbox` settings in force, with the permission rules that feed into them.

mod hosts;
pub(crate) mod keys;
mod merge;
mod paths;
pub(crate) mod schema;

use std::path::{Path, PathBuf};

pub use hosts::{Host, HostPattern, Hosts};
pub(crate) use keys::List;
pub use keys::Switch;
pub use paths::PathPattern;

use crate::managed::managed;
use crate::merge::absolute;
use crate::policy::{Sourced, value_or};
use crate::rules::{Purpose, Rule, covers};
use crate::{Access, Origin, PathUse, Policy, Restrictions, Scope, SimpleCommand};

/// What a confined command sees of a credential, from the strictest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CredentialMode {
    Deny,
    /// A placeholder.
    Mask,
    /// The real thing, though it would be hidden by default.
    Allow,
}

impl CredentialMode {
    pub fn name(self) -> &'static str {
        match self {
            CredentialMode::Deny => "deny",
            CredentialMode::Mask => "mask",
            CredentialMode::Allow => "allow",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Merged {
    pub switches: [Option<Sourced<bool>>; Switch::COUNT],
    pub lists: [Vec<Sourced<String>>; List::COUNT],
    /// HTTP, then SOCKS.
    pub proxy_ports: [Option<Sourced<u16>>; 2],
    pub credential_files: Vec<Sourced<(String, CredentialMode)>>,
    pub credential_variables: Vec<Sourced<(String, CredentialMode)>>,
    enabled_as_written: Vec<Sourced<bool>>,
}

/// The sandbox's settings.
#[derive(Debug, Clone, Copy)]
pub struct Sandbox<'a> {
    policy: &'a Policy,
}

impl Policy {
    pub fn sandbox(&self) -> Sandbox<'_> {
        Sandbox { policy: self }
    }
}

impl<'a> Sandbox<'a> {
    pub fn is(self, switch: Switch) -> bool {
        value_or(&self.policy.sandbox.switches[switch as usize], switch.is_on_by_default())
    }

    /// The folder that `~` stands for.
    pub fn home(self) -> &'a Path {
        &self.policy.places.home
    }

    /// What each file says of `enabled`, trusted or not, lowest precedence first. An agent reads its own files too.
    pub fn enabled_as_written(self) -> impl DoubleEndedIterator<Item = (&'a Origin, bool)> {
        self.policy.sandbox.enabled_as_written.iter().map(|said| (&*said.origin, said.value))
    }

    /// The switch that forbids a command to bring hosts of its own.
    pub fn hosts_locked_by(self) -> Option<Switch> {
        [Switch::ManagedDomainsOnly, Switch::StrictAllowlist].into_iter().find(|lock| self.is(*lock))
    }

    /// Whether `excludedCommands` covers the command as spelled.
    pub fn excludes(self, command: &SimpleCommand) -> bool {
        self.entries(List::ExcludedCommands).any(|entry| {
            let rule = Rule::parse(format!("Bash({})", entry.value), Purpose::Allow, entry.origin.clone());
            rule.is_ok_and(|rule| rule.allows(command))
        })
    }

    pub fn allowed_hosts(self) -> Vec<HostPattern> {
        let rules = self.policy.rules.allow.iter().filter(|rule| self.counts(List::AllowedDomains, rule.origin()));
        self.hosts(List::AllowedDomains, rules)
    }

    pub fn denied_hosts(self) -> Vec<HostPattern> {
        self.hosts(List::DeniedDomains, self.policy.rules.deny.iter())
    }

    /// The loopback ports of the user's own HTTP and SOCKS proxies, which then do the filtering.
    pub fn external_proxies(self) -> [Option<u16>; 2] {
        self.policy
            .sandbox
            .proxy_ports
            .each_ref()
            .map(|port| managed(port).or(port.as_ref().filter(|_| !self.manages_hosts())).map(|port| port.value))
    }

    pub fn allowed_paths(self, access: Access) -> Vec<PathPattern> {
        match access {
            Access::Read => self.paths(List::AllowRead).collect(),
            Access::Edit => {
                // A relative rule names part of the workspace, which is writable anyway.
                let anchored = |rule: &Rule| Some(PathPattern::new(rule.anchor(self.policy)?, &rule.glob(self.policy)));
                let rules = self.policy.rules.allow.iter().filter(|rule| rule.governs_paths(Access::Edit));
                self.paths(List::AllowWrite)
                    .chain(rules.filter_map(anchored).filter(|it| it.base.parent().is_some()))
                    .collect()
            }
        }
    }

    pub fn denied_paths(self, access: Access) -> Vec<PathPattern> {
        let mut patterns: Vec<PathPattern> = Vec::new();
        let project = &self.policy.places.project;
        let rules = Vec::from_iter(self.policy.rules.deny.iter().filter(|rule| rule.governs_paths(access)));
        for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.is_exemption()) {
            let anchor = rule.anchor(self.policy);
            let mut pattern = PathPattern::new(anchor.unwrap_or(project), &rule.glob(self.policy));
            if anchor.is_none() && pattern.base == *project {
                let later =
                    rules[index..].iter().filter(|later| later.is_exemption() && later.origin() == rule.origin());
                pattern.exempt = later.map(|later| later.glob(self.policy)).collect();
            }
            patterns.push(pattern);
        }
        patterns.extend(self.paths(if access == Access::Read { List::DenyRead } else { List::DenyWrite }));
        patterns
    }

    pub fn unix_sockets(self) -> impl Iterator<Item = PathBuf> {
        self.entries(List::UnixSockets).map(move |entry| absolute(&entry.value, &self.policy.places))
    }

    pub fn credential_files(self) -> impl Iterator<Item = (PathBuf, CredentialMode)> {
        let files = self.policy.sandbox.credential_files.iter();
        files.filter_map(move |Sourced { value: (path, mode), origin }| {
            let is_held = *mode == CredentialMode::Allow && self.reopens(path, origin);
            (!is_held).then(|| (absolute(path, &self.policy.places), *mode))
        })
    }

    /// The strictest mode that the settings give a variable.
    pub fn credential_variable(self, name: &str) -> Option<CredentialMode> {
        let entries = self.policy.sandbox.credential_variables.iter();
        entries.filter(|entry| entry.value.0 == name).map(|entry| entry.value.1).min()
    }

    pub(crate) fn entries(self, list: List) -> impl Iterator<Item = &'a Sourced<String>> {
        let entries = self.policy.sandbox.lists[list as usize].iter();
        entries.filter(move |entry| {
            self.counts(list, &entry.origin) && !(list == List::AllowRead && self.reopens(&entry.value, &entry.origin))
        })
    }

    pub(crate) fn managed_switch(self, switch: Switch) -> Option<bool> {
        managed(&self.policy.sandbox.switches[switch as usize]).map(|switch| switch.value)
    }

    pub(crate) fn has_managed(self, list: List) -> bool {
        self.entries(list).any(|entry| entry.origin.scope == Scope::Managed)
    }

    /// Whether managed settings keep hosts out, which the user's own proxy would not.
    fn manages_hosts(self) -> bool {
        let denies_host = |rule: &Rule| rule.origin().scope == Scope::Managed && rule.domain().is_some();
        self.is(Switch::ManagedDomainsOnly)
            || self.managed_switch(Switch::StrictAllowlist) == Some(true)
            || self.has_managed(List::DeniedDomains)
            || self.policy.rules.deny.iter().any(denies_host)
    }

    /// Whether an entry of the user's would show a part of what managed settings hide.
    fn reopens(self, entry: &str, origin: &Origin) -> bool {
        let (policy, is_managed) = (self.policy, |origin: &Origin| origin.scope == Scope::Managed);
        let path = absolute(entry, &policy.places);
        let listed = self.entries(List::DenyRead).filter(|it| is_managed(&it.origin)).map(|it| &it.value);
        let credentials = policy.sandbox.credential_files.iter().filter(|it| is_managed(&it.origin));
        let credentials = credentials.filter(|it| it.value.1 != CredentialMode::Allow).map(|it| &it.value.0);
        let covers =
            |hidden: &String| covers(&absolute(hidden, &policy.places).to_string_lossy(), &path.to_string_lossy());
        let used = PathUse { access: Access::Read, written: &path, resolved: &path, cwd: &policy.places.project };
        let rules = &policy.rules.deny[policy.rules.deny.partition_point(|rule| !is_managed(rule.origin()))..];
        !is_managed(origin)
            && (listed.chain(credentials).any(covers) || Restrictions { policy, rules }.path(&used).is_some())
    }

    fn counts(self, list: List, origin: &Origin) -> bool {
        origin.scope == Scope::Managed
            || match list {
                List::AllowedDomains => !self.is(Switch::ManagedDomainsOnly),
                List::AllowRead => !self.is(Switch::ManagedReadPathsOnly),
                List::ExcludedCommands => self.managed_switch(Switch::AllowUnsandboxed) != Some(false),
                _ => true,
            }
    }

    fn hosts(self, list: List, rules: impl Iterator<Item = &'a Rule>) -> Vec<HostPattern> {
        let listed = self.entries(list).map(|entry| entry.value.as_str());
        listed.chain(rules.filter_map(Rule::domain)).filter_map(|text| text.parse().ok()).collect()
    }

    fn paths(self, list: List) -> impl Iterator<Item = PathPattern> {
        self.entries(list).map(move |entry| {
            PathPattern::new(Path::new("/"), &absolute(&entry.value, &self.policy.places).to_string_lossy())
        })
    }
}
