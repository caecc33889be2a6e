//! Following one statement with each combination of the values that its variables may have.

use super::statements::Ends;
use crate::reader::Reader;

/// Past this many combinations, further variables are unknown.
const MAX_COMBINATIONS: usize = 72;

struct Choice {
    variable: String,
    index: usize,
    count: usize,
}

/// The combination that is being followed.
#[derive(Default)]
pub(crate) struct Fork(Vec<Choice>);

impl Fork {
    /// Which of a variable's `count` possibilities to take. `None` if there are too many to follow.
    pub(crate) fn choose(&mut self, variable: &str, count: usize) -> Option<usize> {
        if count < 2 {
            return Some(0);
        }
        if let Some(choice) = self.0.iter().find(|choice| choice.variable == variable && choice.count == count) {
            return Some(choice.index);
        }
        (self.0.iter().map(|choice| choice.count).product::<usize>() * count <= MAX_COMBINATIONS).then(|| {
            self.0.push(Choice { variable: variable.into(), index: 0, count });
            0
        })
    }

    /// Whether the statement is followed more than once.
    pub(super) fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    /// Moves on to the next combination, if there is one.
    fn advance(&mut self) -> bool {
        while let Some(choice) = self.0.pop() {
            if choice.index + 1 < choice.count {
                self.0.push(Choice { index: choice.index + 1, ..choice });
                return true;
            }
        }
        false
    }
}

impl Reader<'_> {
    pub(super) fn each_possibility(&mut self, work: impl Fn(&mut Self) -> Ends) -> Ends {
        let (outer, before, input) = (std::mem::take(&mut self.fork), self.shell.variables.clone(), self.input.clone());
        let mut ends = work(self);
        while self.fork.advance() && self.afford(1) {
            (self.shell.variables, self.input) = (before.clone(), input.clone());
            ends = ends.merge(work(self));
        }
        self.fork = outer;
        ends
    }
}
