//! The settings in force.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use autogate_protocol::Mode;

use crate::managed::managed;
use crate::rules::{Allowances, Restrictions, Rule, RuleLists};
use crate::undo::Undo;
use crate::{Loosening, Origin, ReviewerSettings, Scope, Warning};

const DEFAULT_JOURNAL_BYTES: u64 = 16 << 20;
pub(crate) const DEFAULTS_MARKER: &str = "$defaults";

/// The folders that settings are relative to.
#[derive(Debug, Clone, Default)]
pub struct Places {
    pub home: PathBuf,
    /// The folder that the session started in.
    pub project: PathBuf,
}

#[derive(Debug, Clone)]
pub(crate) struct Sourced<T> {
    pub value: T,
    pub origin: Arc<Origin>,
}

/// One of the `autoMode` lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prose {
    Environment,
    Allow,
    SoftDeny,
    HardDeny,
}

/// The user's entries for one `autoMode` list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProseList<'a> {
    pub custom: Vec<&'a str>,
    /// The index in `custom` where the built-in entries go; absent when the user replaced them.
    pub defaults_at: Option<usize>,
}

/// Every scope's settings, merged. The default is a policy without files.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub(crate) places: Places,
    /// Folders that path rules start from, each with its real path where a symlink leads to it.
    pub(crate) linked_anchors: Vec<(PathBuf, PathBuf)>,
    pub(crate) rules: RuleLists,
    pub(crate) mode: Option<Sourced<Mode>>,
    pub(crate) directories: Vec<Sourced<PathBuf>>,
    pub(crate) auto_disabled_by: Option<Arc<Origin>>,
    pub(crate) bypass_disabled_by: Option<Arc<Origin>>,
    pub(crate) managed_rules_only: Option<Sourced<bool>>,
    pub(crate) block_outside_reads: Option<Sourced<bool>>,
    pub(crate) auto_during_plan: Option<Sourced<bool>>,
    pub(crate) no_skill_shell: Option<Sourced<bool>>,
    pub(crate) observe_only: Option<Sourced<bool>>,
    pub(crate) classify_all_shell: Option<Sourced<bool>>,
    pub(crate) prose: [Option<Vec<Sourced<String>>>; 4],
    pub(crate) journal_bytes: Option<Sourced<u64>>,
    pub(crate) undo: Undo,
    pub(crate) reviewer: Option<Sourced<Box<ReviewerSettings>>>,
    pub(crate) sandbox: crate::sandbox::Merged,
    pub(crate) withheld: Vec<Loosening>,
    pub(crate) warnings: Vec<Warning>,
}

pub(crate) fn value_or<T: Copy>(setting: &Option<Sourced<T>>, default: T) -> T {
    setting.as_ref().map_or(default, |setting| setting.value)
}

impl Policy {
    pub fn deny(&self) -> Restrictions<'_> {
        Restrictions { policy: self, rules: &self.rules.deny }
    }

    pub fn ask(&self) -> Restrictions<'_> {
        Restrictions { policy: self, rules: &self.rules.ask }
    }

    /// The allow rules that hold in `mode`.
    pub fn allow(&self, mode: Mode) -> Allowances<'_> {
        Allowances { policy: self, auto: self.classifies_in(mode) }
    }

    /// Every allow rule, including those that auto mode suspends.
    pub fn allow_rules(&self) -> &[Rule] {
        &self.rules.allow
    }

    /// The mode that the settings select.
    pub fn default_mode(&self) -> Mode {
        self.available(value_or(&self.mode, Mode::Auto))
    }

    /// The file that disables `mode`, or the managed one that selects a stricter mode.
    pub fn disabled_by(&self, mode: Mode) -> Option<&Origin> {
        let by_name = match mode {
            Mode::Auto => self.auto_disabled_by.as_deref(),
            Mode::BypassPermissions => self.bypass_disabled_by.as_deref(),
            _ => None,
        };
        by_name.or_else(|| self.capped_by(mode))
    }

    /// `mode`, or where the settings disable it, the managed mode or else `default`.
    pub fn available(&self, mode: Mode) -> Mode {
        let mut choices = [mode].into_iter().chain(managed(&self.mode).map(|mode| mode.value));
        choices.find(|mode| self.disabled_by(*mode).is_none()).unwrap_or(Mode::Default)
    }

    /// Whether the gate, rather than a prompt, settles commands in `mode`: auto, and plan backed by auto.
    pub fn classifies_in(&self, mode: Mode) -> bool {
        let wanted = mode == Mode::Auto || (mode == Mode::Plan && value_or(&self.auto_during_plan, true));
        wanted && self.auto_disabled_by.is_none() && self.ceiling().is_none_or(|ceiling| ceiling.value == Mode::Plan)
    }

    /// Absolute paths, without `..`, that belong to the workspace.
    pub fn additional_directories(&self) -> impl Iterator<Item = &Path> {
        self.directories.iter().map(|directory| directory.value.as_path())
    }

    pub fn blocks_outside_reads(&self) -> bool {
        value_or(&self.block_outside_reads, false)
    }

    pub fn skill_shell_disabled(&self) -> bool {
        value_or(&self.no_skill_shell, false)
    }

    pub(crate) fn classifies_all_shell(&self) -> bool {
        value_or(&self.classify_all_shell, false)
    }

    pub fn journal_max_bytes(&self) -> u64 {
        value_or(&self.journal_bytes, DEFAULT_JOURNAL_BYTES)
    }

    pub fn reviewer(&self) -> Option<&ReviewerSettings> {
        self.reviewer.as_ref().map(|reviewer| &*reviewer.value)
    }

    pub fn prose(&self, list: Prose) -> ProseList<'_> {
        let Some(entries) = &self.prose[list as usize] else {
            return ProseList { custom: Vec::new(), defaults_at: Some(0) };
        };
        let texts = || entries.iter().map(|entry| entry.value.trim());
        ProseList {
            custom: texts().filter(|text| !text.eq_ignore_ascii_case(DEFAULTS_MARKER)).collect(),
            defaults_at: texts().position(|text| text.eq_ignore_ascii_case(DEFAULTS_MARKER)),
        }
    }

    /// The repository's entries that wait for the user's trust.
    pub fn withheld(&self) -> &[Loosening] {
        &self.withheld
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Lets path rules match under the real path of the folders that they start from.
    /// `real_path` is called only when there are path rules.
    pub fn resolve_anchors(&mut self, real_path: impl Fn(&Path) -> Option<PathBuf>) {
        let mut anchors = Vec::new();
        for rule in self.rules.path_rules() {
            let anchor = rule.anchor(self).unwrap_or(&self.places.project);
            if anchor.parent().is_some() && !anchors.contains(&anchor) {
                anchors.push(anchor);
            }
        }
        let linked = |anchor: &Path| Some((anchor.to_owned(), real_path(anchor).filter(|real| real != anchor)?));
        self.linked_anchors = anchors.into_iter().filter_map(linked).collect();
    }

    /// Where a rule that starts with one `/` is anchored.
    pub(crate) fn base_of<'a>(&'a self, origin: &'a Origin) -> &'a Path {
        match (origin.scope, origin.path.parent()) {
            (Scope::User | Scope::CommandLine, Some(folder)) => folder,
            _ => &self.places.project,
        }
    }
}
