//! A shell's variables, with every value that the branches so far may have left in them.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::rc::Rc;

use crate::value::{HOLE, Source, Value};

/// Past this many, a variable's possible values become one unknown value.
const MAX_POSSIBILITIES: usize = 6;

/// The name under which the working folder is kept, so that it branches like any variable.
pub const FOLDER: &str = "<cwd>";
/// The name under which the positional parameters are kept, as an array.
pub const ARGUMENTS: &str = "@";

/// One possible state of a variable: an array of values, or `None` for whatever the environment holds.
pub type Possibility = Option<Vec<Value>>;

#[derive(Debug, Clone, PartialEq)]
struct Binding {
    possibilities: Vec<Possibility>,
    exported: bool,
}

/// Cheap to clone, because every branch and subshell does.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variables(Rc<BTreeMap<Rc<str>, Rc<Binding>>>);

impl Variables {
    /// Empty if the shell never touched the variable.
    pub fn get(&self, name: &str) -> &[Possibility] {
        self.0.get(name).map_or(&[], |binding| &binding.possibilities)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.set_possibilities(name, vec![Some(vec![value])]);
    }

    pub fn set_possibilities(&mut self, name: &str, possibilities: Vec<Possibility>) {
        let exported = self.0.get(name).is_some_and(|binding| binding.exported);
        Rc::make_mut(&mut self.0).insert(name.into(), Rc::new(Binding { possibilities, exported }));
    }

    pub fn export(&mut self, name: &str) {
        if let Some(binding) = Rc::make_mut(&mut self.0).get_mut(name) {
            Rc::make_mut(binding).exported = true;
        }
    }

    /// Gives a variable back the state that it has in `earlier`.
    pub fn restore(&mut self, name: &str, earlier: &Variables) {
        let map = Rc::make_mut(&mut self.0);
        match earlier.0.get_key_value(name) {
            Some((name, binding)) => map.insert(name.clone(), binding.clone()),
            None => map.remove(name),
        };
    }

    /// The exported variables whose values came from outside the command.
    pub fn loaded(&self) -> impl Iterator<Item = &str> {
        let is_loaded = |binding: &Binding| {
            binding.exported
                && binding
                    .possibilities
                    .iter()
                    .flatten()
                    .flatten()
                    .any(|value| !value.flow.is_empty() && !value.text.is_empty())
        };
        self.0.iter().filter(move |(_, binding)| is_loaded(binding)).map(|(name, _)| &**name)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether any function or alias may be defined.
    pub fn has_definitions(&self) -> bool {
        self.0.range::<str, _>((Bound::Included("<"), Bound::Excluded("="))).any(|(name, _)| !name.ends_with('>'))
    }

    /// Makes unknown each variable that differs from `earlier`.
    pub fn forget_changes_since(&mut self, earlier: &Variables) {
        for (name, binding) in Rc::make_mut(&mut self.0) {
            match earlier.0.get(name) {
                Some(before) if before == binding => {}
                Some(before) if before.is_forgotten() => *binding = before.clone(),
                _ => Rc::make_mut(binding).forget(),
            }
        }
    }

    /// What a new process inherits. `inherited` says which names came from our own environment.
    pub fn for_child(&self, inherited: impl Fn(&str) -> bool) -> Variables {
        let kept = self.0.iter().filter(|(name, binding)| binding.exported || &***name == FOLDER || inherited(name));
        Variables(Rc::new(kept.map(|(name, binding)| (name.clone(), binding.clone())).collect()))
    }

    /// The state after either of two branches. `None` is a branch that never ends here.
    pub fn merge(one: Option<Variables>, other: Option<Variables>) -> Option<Variables> {
        let (mut one, other) = match (one, other) {
            (Some(one), Some(other)) if !Rc::ptr_eq(&one.0, &other.0) => (one, other),
            (one, other) => return one.or(other),
        };
        let untouched = Rc::new(Binding { possibilities: vec![None], exported: false });
        let map = Rc::make_mut(&mut one.0);
        for name in other.0.keys() {
            map.entry(name.clone()).or_insert_with(|| untouched.clone());
        }
        for (name, binding) in map {
            let theirs = other.0.get(name).unwrap_or(&untouched);
            if !Rc::ptr_eq(binding, theirs) {
                Rc::make_mut(binding).widen(theirs);
            }
        }
        Some(one)
    }
}

impl Binding {
    fn widen(&mut self, other: &Binding) {
        self.exported |= other.exported;
        for possibility in &other.possibilities {
            if !self.possibilities.contains(possibility) {
                self.possibilities.push(possibility.clone());
            }
        }
        if self.possibilities.len() > MAX_POSSIBILITIES {
            self.forget();
        }
    }

    fn forget(&mut self) {
        let value = Value::derived(self.possibilities.iter().flatten().flatten()).reshaped();
        self.possibilities = vec![Some(vec![value.with_source(Source::Estimate)])];
    }

    fn is_forgotten(&self) -> bool {
        let [Some(values)] = self.possibilities.as_slice() else { return false };
        let [value] = values.as_slice() else { return false };
        value.text.chars().eq([HOLE]) && value.flow.last() == Some(&Source::Estimate)
    }
}
