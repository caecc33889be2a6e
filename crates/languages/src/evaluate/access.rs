//! Reading and assigning variables, members and items.

use super::{Dialect, Machine, Value};
use crate::library;
use crate::pieces::{self, base_name, parent};
use crate::syntax::Expr;

impl Machine {
    pub(super) fn variable(&mut self, name: &str) -> Value {
        match self.scopes.get(self.scopes.current, name).cloned() {
            Some(value) => self.mentioned(value),
            None => library::global(name, &self.opened),
        }
    }

    pub(super) fn member_of(&mut self, object: &Expr, name: &str) -> Value {
        let object = self.eval(object);
        self.member(object, name)
    }

    pub(super) fn member(&mut self, object: Value, name: &str) -> Value {
        match (object, name) {
            (Value::OneOf(options), _) => Value::one_of(options.into_iter().map(|option| self.member(option, name))),
            (Value::Library(library), _) => library::member(library, name),
            (Value::Object(scope), _) => match self.scopes.get(scope, name).cloned() {
                Some(Value::Function(function, _)) => self.mentioned(Value::Function(function, Some(scope))),
                value => value.unwrap_or_else(Value::unknown),
            },
            (map @ Value::Map(_), _) if map.entry(name).is_some() => map.entry(name).cloned().unwrap_or(Value::Nothing),
            (_, "length" | "size" | "status" | "status_code" | "statusCode" | "ok" | "returncode" | "exitCode") => {
                Value::unknown()
            }
            (Value::Path(path), "parent") => Value::Path(parent(&path)),
            (Value::Path(path), "parents") => {
                let ancestors = std::iter::successors(Some(parent(&path)), |path| Some(parent(path)));
                Value::List(ancestors.take(8).map(Value::Path).collect())
            }
            (Value::Path(path), "name") if path.0 == [crate::Piece::FreshTemp] => Value::Text(path),
            (Value::Path(path), "name") => Value::Text(base_name(&path)),
            (Value::Path(path), "path") => Value::Text(path),
            (Value::Handle(step, text), "name") => match self.steps.get(step) {
                Some(crate::Action::Write { path, .. } | crate::Action::Read(path)) => Value::Text(path.clone()),
                _ => Value::Text(pieces::derived([text])),
            },
            (handle @ Value::Handle(..), "stdin" | "stdout" | "text" | "content" | "body" | "data" | "raw") => handle,
            (Value::Text(text), "name") if matches!(text.0.last(), Some(crate::Piece::Glob(_))) => Value::Text(text),
            (value, _) => Value::computed([&value]),
        }
    }

    pub(super) fn index_of(&mut self, object: &Expr, key: &Expr) -> Value {
        let operands = vec![self.eval(object), self.eval(key)];
        self.for_each_choice(operands, &mut |machine, operands| match <[Value; 2]>::try_from(operands) {
            Ok([object, key]) => machine.index(object, &key),
            Err(operands) => Value::computed(&operands),
        })
    }

    /// A key of `Nothing` is a short slice, which previews a string.
    pub(super) fn index(&mut self, object: Value, key: &Value) -> Value {
        let position = key.plain().and_then(|key| key.parse::<usize>().ok());
        match (object, key.plain()) {
            (list @ (Value::List(_) | Value::Many(_)), _) if *key == Value::Nothing => list,
            (Value::Text(text), _) if *key == Value::Nothing && matches!(text.0.as_slice(), [crate::Piece::Env(_)]) => {
                Value::unknown()
            }
            (Value::List(items), _) => match position.and_then(|position| items.get(position)) {
                Some(item) => item.clone(),
                None => Value::one_of(items.into_iter().chain([Value::unknown()])),
            },
            (Value::Many(item), _) => *item,
            (Value::Library(library), _) => library::index(library, key),
            (object @ (Value::Map(_) | Value::Object(_)), Some(name)) => self.member(object, name),
            (Value::Map(entries), None) => {
                Value::one_of(entries.into_iter().map(|(_, value)| value).chain([Value::unknown()]))
            }
            (value, _) => Value::computed([&value]),
        }
    }

    pub(super) fn assignment(&mut self, target: &Expr, value: &Expr, declares: bool) -> Value {
        let value = self.eval(value);
        self.bind(target, value.clone(), declares);
        value
    }

    pub(super) fn bind(&mut self, target: &Expr, value: Value, declares: bool) {
        match target {
            Expr::Name(name) => {
                let here = self.scopes.current;
                let value = self.as_dry_run_constant(name, &value).unwrap_or(value);
                if let Some(old) =
                    self.scopes.get(here, name).filter(|old| **old != value && matches!(old, Value::Switch(_))).cloned()
                {
                    self.note_change(&old);
                }
                match self.scopes.owner(here, name).filter(|owner| !declares && *owner != here) {
                    Some(outer) if self.dialect == Dialect::JavaScript => self.scopes.set(outer, name, value),
                    _ => self.scopes.set(here, name, value),
                }
            }
            Expr::Defaulted(target, default) => {
                let value = if value == Value::Nothing { self.eval(default) } else { value };
                self.bind(target, value, declares);
            }
            Expr::List(targets) => {
                for (position, target) in targets.iter().enumerate() {
                    let key = Value::literal(&position.to_string());
                    let item = self.bounded(|machine| match (target, &value) {
                        (Expr::Spread(_), Value::List(items)) => {
                            Value::List(items.iter().skip(position).cloned().collect())
                        }
                        _ => Value::one_of(value.clone().alternatives().into_iter().map(|v| machine.index(v, &key))),
                    });
                    self.bind(target, item, declares);
                }
            }
            Expr::Map(targets) => {
                for (name, target) in targets {
                    let absent = matches!(value, Value::Map(_)) && value.entry(name).is_none();
                    let member = match name.as_str() {
                        "" => value.clone(),
                        _ if absent && matches!(target, Expr::Defaulted(..)) => Value::Nothing,
                        name => self.bounded(|machine| machine.member(value.clone(), name)),
                    };
                    self.bind(target, member, declares);
                }
            }
            Expr::Spread(target) => self.bind(target, value, declares),
            Expr::Member(object, name) => self.store(object, name, value),
            Expr::Index(object, key) => {
                let key = self.eval(key);
                self.store(object, key.plain().unwrap_or_default(), value);
            }
            _ => {}
        }
    }

    fn store(&mut self, object: &Expr, key: &str, value: Value) {
        let owner = self.eval(object);
        let old = match &owner {
            Value::Library(library) if library.name == "environ" => owner.clone(),
            Value::Library(_) if key == "argv" => Value::library("sys.argv"),
            Value::Object(scope) => self.scopes.get(*scope, key).cloned().unwrap_or(Value::Nothing),
            _ => owner.entry(key).unwrap_or(&owner).clone(),
        };
        self.note_change(&old);
        if let Value::Object(scope) = owner {
            return self.scopes.set(scope, key, value);
        }
        self.change(object, |held| match held {
            Value::Map(entries) => {
                let entry = (key.to_owned(), value);
                if !entries.contains(&entry) {
                    entries.push(entry);
                }
            }
            Value::Library(library) if library.name == "environ" => {}
            Value::Library(library) => library.args.push(Value::Map(vec![(key.to_owned(), value)])),
            Value::Object(_) => {}
            held => *held = Value::computed([&*held, &value]),
        });
    }

    /// Changes in place the value that `place` names, or else marks the variable that holds it as changed.
    pub(super) fn change(&mut self, place: &Expr, edit: impl FnOnce(&mut Value)) {
        let here = self.scopes.current;
        let (scope, name) = match place {
            Expr::Name(name) => (here, name),
            Expr::Member(object, _) | Expr::Index(object, _) => match (&**object, place) {
                (Expr::Name(owner), Expr::Member(_, name))
                    if let Some(Value::Object(scope)) = self.scopes.get(here, owner) =>
                {
                    (*scope, name)
                }
                _ => {
                    let mut part = Value::unknown();
                    edit(&mut part);
                    return self.absorb(object, part);
                }
            },
            _ => return,
        };
        if let Some(held) = self.scopes.get_mut(scope, name) {
            edit(held);
        }
    }

    fn absorb(&mut self, mut place: &Expr, part: Value) {
        while let Expr::Member(object, _) | Expr::Index(object, _) = place {
            place = object;
        }
        let Expr::Name(name) = place else { return };
        match self.scopes.get_mut(self.scopes.current, name) {
            Some(Value::Map(entries)) => {
                let earlier = entries.pop_if(|(key, _)| key.is_empty()).map(|(_, value)| value);
                entries.push((String::new(), Value::computed(earlier.iter().chain([&part]))));
            }
            Some(Value::Text(text)) => *text = pieces::derived([text.clone(), part.text()]),
            _ => {}
        }
    }
}
