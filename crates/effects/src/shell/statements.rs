//! Control flow: follows every path that a script can take, and only those.

use std::ops::Range;
use std::path::Path;

use super::tree::{Arm, Link, Node, Statement, Word};
use super::variables::Variables;
use crate::effect::{Kind, Unknown};
use crate::reader::Reader;
use crate::wildcard;

const MAX_VARIABLES: usize = 4000;

/// The variables after a statement, if it succeeds and if it fails. With neither, control never goes on from it.
#[derive(Default)]
pub(crate) struct Ends {
    pub succeeded: Option<Variables>,
    pub failed: Option<Variables>,
}

impl Ends {
    pub(super) fn merge(self, other: Ends) -> Ends {
        Ends {
            succeeded: Variables::merge(self.succeeded, other.succeeded),
            failed: Variables::merge(self.failed, other.failed),
        }
    }

    pub(super) fn any(self) -> Option<Variables> {
        Variables::merge(self.succeeded, self.failed)
    }

    pub(super) fn either(variables: Option<Variables>) -> Ends {
        Ends { succeeded: variables.clone(), failed: variables }
    }
}

impl Reader<'_> {
    /// Ends with the present variables. `None` is an unknown exit status.
    pub(crate) fn status(&self, success: Option<bool>) -> Ends {
        let variables = |possible: bool| possible.then(|| self.shell.variables.clone());
        Ends { succeeded: variables(success != Some(false)), failed: variables(success != Some(true)) }
    }

    pub(super) fn list(&mut self, list: &[Statement]) -> Ends {
        let mut ends = self.status(Some(true));
        let mut previous: Option<&Statement> = None;
        let mut jobs = Vec::new();
        for statement in list {
            // `set -e` spares the left side of `&&` and `||`, and everything inside a condition.
            let plain = previous.is_some_and(|it| matches!(it.node, Node::Simple { .. }) && !it.negated);
            if self.shell.exits_on_error && plain && ends.succeeded.is_some() {
                ends.failed = None;
            }
            let first = self.analysis.effects.len();
            ends = self.from(ends.any(), |reader| reader.statement(statement));
            if let Node::Background(job) = &statement.node {
                jobs.push((job, first..self.analysis.effects.len()));
            }
            previous = Some(statement);
        }
        // A job that reads a named pipe gets what later commands write to it.
        for (job, effects) in jobs {
            if self.is_fed_later(effects) {
                self.subshell(job);
            }
        }
        ends
    }

    /// Whether a file that these effects read or run is written after them.
    fn is_fed_later(&mut self, effects: Range<usize>) -> bool {
        if !self.afford(effects.len() * (self.analysis.effects.len() - effects.end) / 256) {
            return false;
        }
        let later = &self.analysis.effects[effects.end..];
        let is_written = |path: &Path| {
            later.iter().any(|it| matches!(&it.kind, Kind::Write { target, .. } if target.path() == Some(path)))
        };
        self.analysis.effects[effects].iter().any(|effect| match &effect.kind {
            Kind::Read(target) => target.path().is_some_and(is_written),
            Kind::Execute(file) => is_written(file),
            _ => false,
        })
    }

    /// Runs `work` from these variables, if that point can be reached.
    pub(super) fn from(&mut self, variables: Option<Variables>, work: impl FnOnce(&mut Self) -> Ends) -> Ends {
        let Some(variables) = variables else { return Ends::default() };
        self.shell.variables = variables;
        work(self)
    }

    pub(super) fn condition(&mut self, work: impl FnOnce(&mut Self) -> Ends) -> Ends {
        let exits = std::mem::take(&mut self.shell.exits_on_error);
        let ends = work(self);
        self.shell.exits_on_error |= exits;
        ends
    }

    /// Runs a list in a copy of the shell.
    pub(super) fn subshell(&mut self, list: &[Statement]) {
        self.isolated(|reader| {
            reader.shell.loops.clear();
            reader.until_exit(|reader| reader.list(list));
        });
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Ends {
        if self.shell.variables.count() > MAX_VARIABLES {
            self.give_up(format!("it sets more than {MAX_VARIABLES} variables and functions"));
        }
        // Branches copy the variables.
        self.afford(self.shell.variables.count() / 256);
        let outer = self.at.span.clone();
        if let Some(span) = statement.span.as_ref().filter(|_| self.at.direct) {
            self.at.span = span.clone();
        }
        let run = |reader: &mut Self| reader.node(&statement.node);
        let ends = self.nested(|reader| match statement.has_words() {
            true => reader.each_possibility(|reader| reader.redirected(statement, run)),
            false => run(reader),
        });
        self.at.span = outer;
        let ends = ends.unwrap_or_else(|| self.status(None));
        if statement.negated { Ends { succeeded: ends.failed, failed: ends.succeeded } } else { ends }
    }

    fn node(&mut self, node: &Node) -> Ends {
        match node {
            Node::Simple { assignments, words } => self.simple(assignments, words),
            Node::Declare { builtin, words, assignments } => self.declare(builtin, words, assignments),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::If { branches, otherwise } => {
                let (mut ends, mut rest) = (Ends::default(), Some(self.shell.variables.clone()));
                let mut optional = false;
                for (condition, body) in branches {
                    let tested = self.from(rest, |reader| reader.condition(|reader| reader.list(condition)));
                    optional |= tested.succeeded.is_some() && tested.failed.is_some();
                    let taken = |reader: &mut Self| reader.from(tested.succeeded, |reader| reader.list(body));
                    ends = ends.merge(self.perhaps(optional, taken));
                    rest = tested.failed;
                }
                ends.merge(self.perhaps(optional, |reader| reader.from(rest, |reader| reader.list(otherwise))))
            }
            Node::For { name, words, body } => self.perhaps(true, |reader| reader.for_loop(name, words, body)),
            Node::While { condition, body } => self.perhaps(true, |reader| reader.while_loop(condition, body)),
            Node::Case { word, arms } => self.case(word, arms),
            Node::Coprocess { name, body } => self.coprocess(name, body),
            Node::Subshell(body) | Node::Background(body) => {
                self.subshell(body);
                self.status(None)
            }
            Node::Garbled => {
                self.emit(Kind::Unknown(Unknown::Dynamic));
                self.status(None)
            }
            Node::Group(body) => self.list(body),
            Node::Test(words) => self.double_bracket(words),
            Node::Function { name, body } => {
                self.define(name, body);
                self.status(Some(true))
            }
        }
    }

    fn pipeline(&mut self, stages: &[Statement]) -> Ends {
        let Some((last, earlier)) = stages.split_last() else { return self.status(None) };
        let mut input = self.input.clone();
        for stage in earlier {
            let stage = std::slice::from_ref(stage);
            input = Some(self.capture(|reader| reader.with_input(input, |reader| reader.subshell(stage))));
        }
        if self.shell.keeps_last_stage {
            return self.with_input(input, |reader| reader.statement(last));
        }
        self.with_input(input, |reader| reader.subshell(std::slice::from_ref(last)));
        self.status(None)
    }

    fn chain(&mut self, first: &Statement, rest: &[(Link, Statement)]) -> Ends {
        let mut ends = self.condition(|reader| reader.statement(first));
        let (mut first_optional, exited) = (None, self.shell.exits_on_error);
        for (link, statement) in rest {
            let entry = if *link == Link::And { ends.succeeded.take() } else { ends.failed.take() };
            if ends.succeeded.is_some() || ends.failed.is_some() {
                first_optional.get_or_insert(self.analysis.effects.len());
            }
            ends = ends.merge(self.from(entry, |reader| reader.condition(|reader| reader.statement(statement))));
        }
        self.shell.exits_on_error &= exited || first_optional.is_none();
        first_optional.into_iter().for_each(|first| self.note_optional_since(first));
        ends
    }

    fn case(&mut self, word: &Word, arms: &[Arm]) -> Ends {
        let subject = self.expand_whole(&word.parts);
        let (mut ends, mut unmatched, mut falling) = (Ends::default(), Some(self.shell.variables.clone()), None);
        for arm in arms {
            let patterns: Vec<String> = arm.patterns.iter().map(|word| self.expand_pattern(&word.parts)).collect();
            let known = subject.as_certain().is_some() && patterns.iter().all(|pattern| !pattern.contains(crate::HOLE));
            let matched = patterns.iter().any(|pattern| wildcard::matches(pattern, &subject.text));
            let entry = Variables::merge(falling.take(), unmatched.clone().filter(|_| matched || !known));
            if matched && !arm.falls_through && (known || patterns.iter().any(|pattern| pattern == "*")) {
                unmatched = None;
            }
            let finished = self.perhaps(!known, |reader| reader.from(entry, |reader| reader.list(&arm.body))).any();
            falling = finished.clone().filter(|_| arm.falls_through);
            ends = ends.merge(Ends::either(finished));
        }
        ends.merge(Ends::either(unmatched))
    }
}
