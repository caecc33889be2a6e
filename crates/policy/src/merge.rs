//! Merges the scopes: lists add up, a scalar takes the highest scope's value, and a repository only tightens
//! until it is trusted.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use autogate_protocol::Mode;

use crate::policy::{Sourced, value_or};
use crate::rules::{Purpose, Rule};
use crate::schema::{AutoMode, Object, Permissions, Settings};
use crate::undo::UndoSection;
use crate::{Document, Origin, Places, Policy, Scope, Warning};

/// An entry of a repository's file that lets more through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Loosening {
    pub origin: Arc<Origin>,
    pub key: &'static str,
    pub value: String,
}

impl Policy {
    /// Within a scope, later documents win. `trusted` is asked about each loosening entry of a repository's file,
    /// as origin, key and value.
    pub fn new(
        mut documents: Vec<Document>,
        places: Places,
        mut trusted: impl FnMut(&Origin, &str, &str) -> bool,
    ) -> Self {
        documents.sort_by_key(|document| document.origin.scope);
        let managed = documents.iter().rev().take_while(|document| document.origin.scope == Scope::Managed);
        let managed_rules_only = managed.into_iter().find_map(|Document { origin, settings }| {
            Some(Sourced { value: settings.allow_managed_permission_rules_only?, origin: origin.clone() })
        });
        let mut policy = Policy { places, managed_rules_only, ..Policy::default() };
        for Document { origin, settings } in documents {
            Layer { policy: &mut policy, origin, trusted: &mut trusted }.apply(settings);
        }
        policy.hold_managed();
        policy
    }
}

/// One file on its way into the policy, above everything merged so far.
pub(crate) struct Layer<'a> {
    pub policy: &'a mut Policy,
    pub origin: Arc<Origin>,
    trusted: &'a mut dyn FnMut(&Origin, &str, &str) -> bool,
}

impl Layer<'_> {
    fn apply(&mut self, settings: Settings) {
        if settings.disable_auto_mode.is_some() {
            self.policy.auto_disabled_by = Some(self.origin.clone());
        }
        self.permissions(settings.permissions.unwrap_or_default().0);

        if let Some(value) = settings.use_auto_mode_during_plan {
            let loosens = value && !value_or(&self.policy.auto_during_plan, true);
            if self.origin.scope == Scope::Project {
                self.warn("useAutoModeDuringPlan is ignored in project settings".into());
            } else if !loosens || self.may_loosen("useAutoModeDuringPlan", "true") {
                self.policy.auto_during_plan = Some(self.sourced(value));
            }
        }
        let skill_shell = settings.disable_skill_shell_execution;
        self.safeguard("disableSkillShellExecution", skill_shell, |policy| &mut policy.no_skill_shell);
        if let Some(on) = settings.observe_only {
            self.observe_only(on);
        }
        if settings.allow_managed_permission_rules_only.is_some() && self.origin.scope != Scope::Managed {
            self.warn("allowManagedPermissionRulesOnly counts only in managed settings".into());
        }

        if let Some(Object(auto_mode)) = self.outside_repository("autoMode", settings.auto_mode) {
            self.auto_mode(auto_mode);
        }
        // Taken whole, so that one file's key never goes to another file's address. An empty section turns it off.
        if let Some(Object(reviewer)) = self.outside_repository("reviewer", settings.reviewer) {
            self.policy.reviewer = (reviewer != Box::default()).then(|| self.sourced(reviewer));
        }
        if let Some(section) = settings.sandbox {
            self.sandbox(section.0);
        }
        let journal = self.outside_repository("journal", settings.journal);
        if let Some(bytes) = journal.and_then(|Object(journal)| journal.max_bytes) {
            self.policy.journal_bytes = Some(self.sourced(bytes.get()));
        }
        if let Some(Object(undo)) = self.outside_repository("undo", settings.undo) {
            self.undo(undo);
        }
    }

    /// A repository can set an agent's variables, and so name a file of its own as the user's or the command line's.
    fn observe_only(&mut self, on: bool) {
        let Places { home, project } = &self.policy.places;
        let is_in_project = self.origin.path.starts_with(project) && !home.starts_with(project);
        if on && (self.origin.scope.in_repository() || is_in_project) {
            self.warn("observeOnly is ignored in a project's files; set it in your user settings".into());
        } else {
            self.policy.observe_only = Some(self.sourced(on));
        }
    }

    fn undo(&mut self, section: UndoSection) {
        let (origin, undo) = (&self.origin, &mut self.policy.undo);
        if let Some(value) = section.enabled {
            undo.enabled = Some(Sourced { value, origin: origin.clone() });
        }
        for (limit, merged) in [
            (section.max_age_days, &mut undo.max_age_days),
            (section.max_bytes, &mut undo.max_bytes),
            (section.max_snapshot_bytes, &mut undo.max_snapshot_bytes),
        ] {
            if let Some(limit) = limit {
                *merged = Some(Sourced { value: limit.get(), origin: origin.clone() });
            }
        }
    }

    fn permissions(&mut self, permissions: Permissions) {
        let deny = permissions.deny.into_iter().flatten().map(|rule| (Purpose::Deny, rule.0));
        let ask = permissions.ask.into_iter().flatten().map(|rule| (Purpose::Ask, rule.0));
        let allow = permissions.allow.into_iter().flatten().map(|text| (Purpose::Allow, text));
        let mut rules = deny.chain(ask).chain(allow);
        if self.origin.scope == Scope::Managed || !value_or(&self.policy.managed_rules_only, false) {
            rules.for_each(|(purpose, text)| self.rule(purpose, text));
        } else if rules.next().is_some() {
            self.warn("its rules are ignored, because managed settings set allowManagedPermissionRulesOnly".into());
        }

        for directory in permissions.additional_directories.into_iter().flatten() {
            if self.may_loosen("permissions.additionalDirectories", &directory) {
                let directory = self.sourced(absolute(directory.trim(), &self.policy.places));
                self.policy.directories.push(directory);
            }
        }
        if let Some(mode) = permissions.default_mode {
            self.mode(mode.0);
        }
        if permissions.disable_auto_mode.is_some() {
            self.policy.auto_disabled_by = Some(self.origin.clone());
        }
        if permissions.disable_bypass_permissions_mode.is_some() {
            self.policy.bypass_disabled_by = Some(self.origin.clone());
        }
        self.safeguard(
            "permissions.blockReadsOutsideWorkingDirectories",
            permissions.block_reads_outside_working_directories,
            |policy| &mut policy.block_outside_reads,
        );
    }

    fn rule(&mut self, purpose: Purpose, text: String) {
        match Rule::parse(text, purpose, self.origin.clone()) {
            Err(why) => self.warn(format!("{why}, so this entry of {} is ignored", purpose.key())),
            Ok(rule) if purpose != Purpose::Allow || self.may_loosen(purpose.key(), rule.text()) => {
                self.policy.rules.push(purpose, rule);
            }
            Ok(_) => {}
        }
    }

    fn mode(&mut self, mut mode: Mode) {
        if self.origin.scope.in_repository() {
            if mode == Mode::BypassPermissions {
                self.warn("a repository cannot select bypassPermissions, so this counts as default".into());
                mode = Mode::Default;
            }
            let below = value_or(&self.policy.mode, Mode::Auto);
            let plan_over_prompts = mode == Mode::Plan && matches!(below, Mode::Default | Mode::AcceptEdits);
            if !at_least_as_strict(mode, below) && !self.may_loosen("permissions.defaultMode", mode.name()) {
                if !plan_over_prompts {
                    return;
                }
                // Its block on edits can hold at once; running commands without a prompt has to wait.
                self.policy.auto_during_plan = Some(self.sourced(false));
            }
        }
        self.policy.mode = Some(self.sourced(mode));
    }

    fn auto_mode(&mut self, auto_mode: AutoMode) {
        let AutoMode { environment, allow, soft_deny, hard_deny, classify_all_shell } = auto_mode;
        for (merged, entries) in self.policy.prose.iter_mut().zip([environment, allow, soft_deny, hard_deny]) {
            if let Some(entries) = entries {
                let sourced = entries.into_iter().map(|value| Sourced { value, origin: self.origin.clone() });
                merged.get_or_insert_default().extend(sourced);
            }
        }
        self.safeguard("autoMode.classifyAllShell", classify_all_shell, |policy| &mut policy.classify_all_shell);
    }

    /// A switch that is off by default and tightens when on.
    fn safeguard(&mut self, key: &'static str, on: Option<bool>, slot: fn(&mut Policy) -> &mut Option<Sourced<bool>>) {
        let Some(on) = on else { return };
        if on || !value_or(slot(self.policy), false) || self.may_loosen(key, "false") {
            *slot(self.policy) = Some(self.sourced(on));
        }
    }

    /// A section that no repository may set, trusted or not.
    pub fn outside_repository<T>(&mut self, key: &str, section: Option<T>) -> Option<T> {
        if section.is_some() && self.origin.scope.in_repository() {
            self.warn(format!("{key} is ignored in {} settings; set it in your user settings", self.origin.scope));
            return None;
        }
        section
    }

    pub fn may_loosen(&mut self, key: &'static str, value: &str) -> bool {
        let allowed = !self.origin.scope.in_repository() || (self.trusted)(&self.origin, key, value);
        if !allowed {
            self.policy.withheld.push(Loosening { origin: self.origin.clone(), key, value: value.into() });
        }
        allowed
    }

    pub fn sourced<T>(&self, value: T) -> Sourced<T> {
        Sourced { value, origin: self.origin.clone() }
    }

    pub fn warn(&mut self, message: String) {
        self.policy.warnings.push(Warning { origin: self.origin.clone(), message });
    }
}

/// Whether nothing runs unprompted in `mode` that would not in `other`.
pub(crate) fn at_least_as_strict(mode: Mode, other: Mode) -> bool {
    mode == other
        || matches!(
            (mode, other),
            (_, Mode::BypassPermissions)
                | (Mode::DontAsk, _)
                | (Mode::Default | Mode::AcceptEdits | Mode::Plan, Mode::Auto)
                | (Mode::Default, Mode::AcceptEdits | Mode::Plan)
        )
}

pub(crate) fn absolute(directory: &str, places: &Places) -> PathBuf {
    let joined = match Path::new(directory).strip_prefix("~") {
        Ok(below_home) => places.home.join(below_home),
        Err(_) => places.project.join(directory),
    };
    joined.components().fold(PathBuf::new(), |mut path, component| {
        match component {
            Component::ParentDir => drop(path.pop()),
            _ => path.push(component),
        }
        path
    })
}
