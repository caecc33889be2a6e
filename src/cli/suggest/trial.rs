//! Asks the real gate what it would say with some settings added.

use std::path::{Path, PathBuf};
use std::{fs, io};

use autogate::{Call, Context, Decision, Environment, Gate, Mode, Options, Step, Verdict};
use autogate_effects::Analysis;
use autogate_judge::{Session, effects_of};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::history::Stop;

/// A gate for one project. It has heard nothing from the user, so no consent clouds what a setting does.
pub struct Trial {
    gate: Gate,
    context: Context,
    /// The project's folder as it is spelled, and as it resolves.
    folders: [PathBuf; 2],
    file: NamedTempFile,
    settings: Value,
}

impl Trial {
    pub fn new(project: &Path, environment: &Environment) -> io::Result<Self> {
        let file = NamedTempFile::new()?;
        let options = Options { dry: true, settings: Some(file.path().into()), ..Options::default() };
        Ok(Trial {
            gate: Gate::new(environment.clone(), options),
            context: Context::new("suggest", "trial", project),
            folders: [project.into(), fs::canonicalize(project).unwrap_or_else(|_| project.into())],
            file,
            settings: Value::Null,
        })
    }

    pub fn environment(&self) -> &Environment {
        &self.gate.environment
    }

    /// The project's folder, through any symlinks.
    pub fn project(&self) -> &Path {
        &self.folders[1]
    }

    /// Judges from now on where, and in the mode that, this call was.
    pub fn go_to(&mut self, stop: &Stop) {
        self.context.cwd.clone_from(&stop.cwd);
        self.gate.options.mode = stop.mode();
    }

    pub fn with_rules(&mut self, call: &Call, rules: &[String]) -> io::Result<Verdict> {
        let rules: Vec<String> = rules.iter().flat_map(|rule| self.anchored(rule)).collect();
        self.judge(call, json!({"permissions": {"allow": rules}}))
    }

    pub fn with_environment(&mut self, call: &Call, entries: &[&str]) -> io::Result<Verdict> {
        self.judge(call, json!({"autoMode": {"environment": ([&["$defaults"], entries].concat())}}))
    }

    pub fn effects(&self, call: &Call) -> Analysis {
        effects_of(call, &self.context, &self.environment().machine(), &Session::default())
    }

    fn judge(&mut self, call: &Call, settings: Value) -> io::Result<Verdict> {
        if settings != self.settings {
            fs::write(self.file.path(), settings.to_string())?;
            self.settings = settings;
        }
        Ok(self.gate.judge(&self.context, call.clone()))
    }

    /// In the trial's own file, a path that starts with one `/` would not start from the project.
    fn anchored(&self, rule: &str) -> Vec<String> {
        let Some(below) = rule.strip_prefix("Edit(/").filter(|below| !below.starts_with('/')) else {
            return vec![rule.into()];
        };
        let escape = |c| if matches!(c, '*' | '?' | '[' | '\\') { vec!['\\', c] } else { vec![c] };
        let escaped = |folder: &PathBuf| folder.to_string_lossy().chars().flat_map(escape).collect::<String>();
        self.folders.iter().map(|folder| format!("Edit(/{}/{below}", escaped(folder))).collect()
    }
}

/// Whether the gate stops a call for a danger that it sees, and not only for want of a rule.
pub fn shows_danger(verdict: &Verdict) -> bool {
    verdict.decision >= Decision::Ask
        && !matches!(verdict.decided_by, Step::Mode | Step::AskRule | Step::DenyRule | Step::Failure)
}

/// Whether a call is stopped only for want of a rule.
pub fn lacks_rule(verdict: &Verdict, mode: Option<Mode>) -> bool {
    verdict.decided_by == Step::Mode
        && (verdict.decision == Decision::Ask || mode == Some(Mode::DontAsk) && verdict.decision == Decision::Deny)
}
