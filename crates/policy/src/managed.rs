//! What managed settings hold fast beyond their own keys: nothing that the user sets may undo them by a side door.

use autogate_protocol::Mode;

use crate::merge::at_least_as_strict;
use crate::policy::{Sourced, value_or};
use crate::sandbox::{List, Switch};
use crate::{KEYS, Origin, Policy, Scope, Warning};

pub(crate) fn managed<T>(setting: &Option<Sourced<T>>) -> Option<&Sourced<T>> {
    setting.as_ref().filter(|setting| setting.origin.scope == Scope::Managed)
}

impl Policy {
    /// Whether the gate only logs what it would decide.
    pub fn observes_only(&self) -> bool {
        value_or(&self.observe_only, false)
    }

    /// The loosest mode that anything may select, if managed settings select one that prompts or blocks.
    pub(crate) fn ceiling(&self) -> Option<&Sourced<Mode>> {
        managed(&self.mode).filter(|mode| !matches!(mode.value, Mode::Auto | Mode::BypassPermissions))
    }

    /// The managed file that selects a stricter mode than `mode`.
    pub(crate) fn capped_by(&self, mode: Mode) -> Option<&Origin> {
        let ceiling = managed(&self.mode)?;
        // Under a ceiling, plan mode prompts for commands, so all that it adds is its block on edits.
        let is_within = at_least_as_strict(mode, ceiling.value) || mode == Mode::Plan && ceiling.value != Mode::DontAsk;
        (!is_within).then_some(&*ceiling.origin)
    }

    /// Drops the user's switches that would set managed settings aside. It runs once every file is merged.
    pub(crate) fn hold_managed(&mut self) {
        let is_users = |switch: &Option<Sourced<bool>>| value_or(switch, false) && managed(switch).is_none();
        if is_users(&self.observe_only) && self.is_managed() {
            let dropped = self.observe_only.take();
            self.warn_of(dropped, "observeOnly");
        }
        let disabled = Switch::FilesystemDisabled;
        if is_users(&self.sandbox.switches[disabled as usize]) && self.manages_filesystem() {
            let dropped = self.sandbox.switches[disabled as usize].take();
            self.warn_of(dropped, disabled.key());
        }
    }

    fn is_managed(&self) -> bool {
        let mut origins = KEYS.iter().flat_map(|key| (key.read)(self)).filter_map(|setting| setting.origin);
        origins.any(|origin| origin.scope == Scope::Managed)
    }

    fn manages_filesystem(&self) -> bool {
        let sandbox = self.sandbox();
        sandbox.managed_switch(Switch::Enabled) == Some(true)
            || sandbox.has_managed(List::DenyRead)
            || sandbox.has_managed(List::DenyWrite)
            || self.sandbox.credential_files.iter().any(|file| file.origin.scope == Scope::Managed)
            || self.rules.deny.iter().any(|rule| rule.origin().scope == Scope::Managed && rule.is_path_rule())
    }

    fn warn_of(&mut self, dropped: Option<Sourced<bool>>, key: &str) {
        let message = format!("{key} is ignored, because it would set managed settings aside");
        self.warnings.extend(dropped.map(|Sourced { origin, .. }| Warning { origin, message }));
    }
}
