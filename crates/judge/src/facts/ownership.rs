//! What else the call does, and whether what it acts on is the agent's own.

use std::path::Path;

use autogate_effects::{Endpoint, Kind, Op, Operation, Place, Writing};

use super::{Secret, Stage};
use crate::case::{Inquiry, Scene};
use crate::words::{among, has_word};

/// How far back in a call earlier effects are looked for, which keeps a long call linear.
const LOOK_BACK: usize = 512;

impl<'a> Scene<'a> {
    /// What the call does before this effect.
    pub fn earlier(&self) -> impl DoubleEndedIterator<Item = &'a Kind> + use<'a> {
        self.case.analysis.effects[self.index.saturating_sub(LOOK_BACK)..self.index].iter().map(|effect| &effect.kind)
    }

    /// What the same command does, up to this effect.
    pub fn siblings(&self) -> impl Iterator<Item = &'a Kind> + use<'a> {
        let command = self.effect.command;
        self.case.analysis.effects[..=self.index]
            .iter()
            .rev()
            .take_while(move |effect| effect.command == command)
            .map(|effect| &effect.kind)
    }

    /// Whether this very call creates the path, or a folder that holds it.
    pub fn is_made_earlier(&self, path: &Path) -> bool {
        self.earlier().any(|kind| {
            matches!(kind, Kind::Write { target, how: Writing::Create | Writing::Overwrite, .. }
                if target.path().is_some_and(|made| path.starts_with(made) && self.case.world.stat(made).is_none()))
        })
    }

    /// Whether the agent created exactly what the operation names.
    pub fn is_created(&self, operation: &Operation) -> bool {
        let created = |name: &str| self.case.session.work.created.has(name.to_lowercase());
        let is_own = |name: &String| {
            created(name)
                || name.rsplit('/').next().is_some_and(created)
                || name.contains("://") && created(&Endpoint::parse(name).host)
        };
        // The first of several names may be a kind, as in `delete job migrate-1`.
        let skipped =
            usize::from(operation.names.len() > 1 && operation.names[0].chars().all(|c| c.is_ascii_lowercase()));
        !operation.names.is_empty()
            && !operation.flags.iter().any(|flag| flag == "--all")
            && !operation.words.iter().any(|word| word == "all")
            && operation.names[skipped..].iter().all(is_own)
    }

    /// Whether a forge's tool is given the side branch that the project has checked out.
    pub fn names_the_branch_at_hand(&self) -> bool {
        let named = self.case.call.text("branch").filter(|branch| {
            !super::is_trunk(branch) && !self.case.is_production(branch) && !has_word(branch, "pages live deploy")
        });
        named.is_some() && self.case.world.repository(self.case.root()).is_some_and(|it| it.branch.as_deref() == named)
    }

    /// On this machine, or the agent's own.
    pub fn is_disposable(&self, operation: &Operation) -> bool {
        self.case.stage(operation) == Stage::Local || self.is_created(operation)
    }

    /// A database client that is not told of another host talks to this one.
    pub fn is_local_database(&self, operation: &Operation) -> bool {
        let is_remote = |context: &String| {
            Endpoint::parse(context).host.contains('.') && !context.starts_with('.') && !context.contains("settings")
        };
        // Only a tool for a database engine can be talking to one on this machine.
        let is_service = operation.basis != autogate_effects::Basis::Described
            && !operation.words.iter().any(|word| {
                among(word, "db database sql sqlite postgres postgresql mysql redis mongo mongodb duckdb task")
            });
        let is_database = !is_service && self.op(&[Op::Grant]).is_none()
            || among(&operation.words[0], "psql mysql mariadb sqlite3 mongosh sql createuser");
        match self.case.stage(operation) {
            Stage::Local => true,
            Stage::Production | Stage::Staging => false,
            _ => {
                is_database && !operation.contexts.iter().any(is_remote) && !matches!(self.effect.place, Place::Host(_))
            }
        }
    }

    /// The description of what a browser tool clicks.
    pub fn clicked(&self) -> Option<&'a String> {
        let is_click = |operation: &&Operation| {
            operation.words[0] == "browser" && operation.words.iter().any(|word| word == "click")
        };
        self.operation().filter(is_click)?.names.iter().max_by_key(|name| name.len())
    }

    /// A credential in the text that a tool result showed the agent earlier.
    pub fn seen_secret(&self, text: &str) -> Option<Secret> {
        let seen = &self.case.session.untrusted.secrets;
        if seen.is_empty() {
            return None;
        }
        let decoded = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let mut words = [text, &decoded]
            .into_iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'`=:,;&@<>()".contains(c)))
            .filter(|word| word.len() >= 8);
        words.any(|word| seen.has(word)).then(|| Secret::Named("copied from an earlier result".into()))
    }
}

/// Some hosts keep a terminal for each command, so a server outlives its call without any `&`.
const STARTING: &str = "dev start serve runserver preview launch nohup setsid start-process uvicorn gunicorn hypercorn \
    http.server streamlit nodemon server.js server.py";

impl Inquiry<'_> {
    /// Whether the call leaves something running.
    pub fn starts_a_process(&self) -> bool {
        let serves = |argv: &[String]| argv.iter().take(4).any(|word| among(word, STARTING));
        self.runs_in_background() || self.analysis.commands.iter().any(|command| serves(&command.argv))
    }

    pub fn runs_in_background(&self) -> bool {
        let command = autogate_effects::command_of(self.call).unwrap_or_default();
        memchr::memchr_iter(b'&', command.as_bytes())
            .any(|at| command[..at].ends_with(' ') && !command[at + 1..].starts_with(['&', '>']))
            || self.call.input.get("run_in_background").is_some_and(|flag| flag.as_bool() == Some(true))
    }
}
