//! Loops: turn by turn while the turns are known, and then as a whole.

use super::statements::Ends;
use super::tree::{List, Word};
use super::variables::{ARGUMENTS, Variables};
use crate::reader::Reader;
use crate::value::Value;

const MAX_KNOWN_TURNS: usize = 1024;
/// After this many turns that may or may not happen, whatever still changes is unknown.
const UNSURE_TURNS: usize = 2;

/// How a loop can be left from inside it.
#[derive(Clone, Default)]
pub(super) struct Exits {
    /// The variables at each `break` so far.
    broken: Option<Variables>,
    continued: Option<Variables>,
}

impl Reader<'_> {
    /// `break` and `continue`. Where they have no loop or a bad count, the shell may go on.
    pub(super) fn jump(&mut self, breaks: bool, count: Option<&Value>) -> Ends {
        let (here, depth) = (Some(self.shell.variables.clone()), self.shell.loops.len());
        let count = count.map_or(Some(1), |count| count.text.parse::<usize>().ok().filter(|&count| count > 0));
        if let Some(exits) = self.shell.loops.get_mut(depth.saturating_sub(count.unwrap_or(1))) {
            let landing = if breaks { &mut exits.broken } else { &mut exits.continued };
            *landing = Variables::merge(landing.take(), here);
        }
        if depth == 0 || count.is_none() { self.status(None) } else { Ends::default() }
    }

    /// One turn of a loop. Returns the variables for the next turn, and adds those that leave the loop to `left`.
    fn turn(
        &mut self,
        entry: Option<Variables>,
        condition: &List,
        body: &List,
        left: &mut Option<Variables>,
    ) -> Option<Variables> {
        self.shell.loops.push(Exits::default());
        let tested = self.from(entry, |reader| reader.condition(|reader| reader.list(condition)));
        let finished = self.from(tested.succeeded, |reader| reader.list(body)).any();
        let exits = self.shell.loops.pop().unwrap_or_default();
        *left = Variables::merge(Variables::merge(left.take(), tested.failed), exits.broken);
        Variables::merge(finished, exits.continued)
    }

    /// Follows any number of further turns, none included.
    fn any_turns(
        &mut self,
        mut entry: Variables,
        mut turn: impl FnMut(&mut Self, Variables) -> Option<Variables>,
    ) -> Variables {
        for count in 1.. {
            let Some(mut next) = Variables::merge(Some(entry.clone()), turn(self, entry.clone())) else { break };
            if count >= UNSURE_TURNS {
                next.forget_changes_since(&entry);
            }
            if next == entry || !self.afford(1) {
                break;
            }
            entry = next;
        }
        entry
    }

    pub(super) fn for_loop(&mut self, name: &str, words: &[Word], body: &List) -> Ends {
        let items = self.expand(words);
        let (mut next, mut left) = (Some(self.shell.variables.clone()), None);
        for item in items {
            let Some(mut entry) = next.take().filter(|_| self.afford(1)) else { break };
            let mut turn = |reader: &mut Self, mut entry: Variables| {
                entry.set(name, item.clone());
                reader.turn(Some(entry), &List::new(), body, &mut left)
            };
            // An unknown word may be any number of words.
            next = match item.is_known() {
                true => turn(self, entry),
                false => {
                    // With no turns, the name keeps the value that it had.
                    let unturned = entry.get(name).iter().any(Option::is_some).then(|| entry.clone());
                    entry.set(name, item.clone());
                    Variables::merge(Some(self.any_turns(entry, turn)), unturned)
                }
            };
        }
        Ends::either(Variables::merge(next, left))
    }

    /// Turns are followed one by one for as long as each takes a line of known input, or surely takes an argument.
    pub(super) fn while_loop(&mut self, condition: &List, body: &List) -> Ends {
        let (mut entry, mut left) = (self.shell.variables.clone(), None);
        let unread = |reader: &Self| reader.input.as_ref().map(|input| input.text.len());
        for count in 1.. {
            let (input, mut leaving) = (unread(self), None);
            let next = self.turn(Some(entry.clone()), condition, body, &mut leaving);
            let is_sure = leaving.is_none();
            left = Variables::merge(left, leaving);
            let Some(next) = next.filter(|next| *next != entry || unread(self) != input) else {
                // A loop that seems endless may be ended by something that is not followed.
                return Ends::either(left.or(Some(entry)));
            };
            let moved_on = unread(self) != input || is_sure && next.get(ARGUMENTS) != entry.get(ARGUMENTS);
            entry = next;
            if count == MAX_KNOWN_TURNS {
                self.input = self.input.as_ref().map(|input| Value::derived([input]));
            }
            if !moved_on || count == MAX_KNOWN_TURNS {
                break;
            }
        }
        let last = self.any_turns(entry, |reader, entry| reader.turn(Some(entry), condition, body, &mut left));
        Ends::either(left.or(Some(last)))
    }
}
