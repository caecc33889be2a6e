//! Calls, and the script's own functions and classes.

use std::ops::Range;
use std::rc::Rc;

use super::{Dialect, Machine, Value};
use crate::library;
use crate::syntax::{Expr, Function};

/// After this many readings of a function, a call with the same arguments as one of them reuses its result.
const FRESH_READINGS: usize = 4;
const REMEMBERED_CALLS: usize = 32;

pub struct Closure {
    function: Rc<Function>,
    scope: usize,
    /// Something that is not followed may call it.
    escaped: bool,
    running: bool,
    calls: Vec<(Vec<Value>, Value)>,
}

impl Machine {
    pub(super) fn define(&mut self, function: &Rc<Function>) -> Value {
        self.closures.push(Closure {
            function: Rc::clone(function),
            scope: self.scopes.current,
            escaped: function.called_from_outside,
            running: false,
            calls: Vec::new(),
        });
        Value::Function(self.closures.len() - 1, None)
    }

    pub(super) fn class(&mut self, members: &[(String, Expr)]) -> Value {
        let class = self.scopes.open(None);
        for (name, member) in members {
            let value = self.eval(member);
            self.scopes.set(class, name, value);
        }
        Value::Object(class)
    }

    pub(super) fn mentioned(&mut self, value: Value) -> Value {
        if let Value::Function(function, _) = value {
            self.closures[function].escaped = true;
        }
        value
    }

    /// Reads the functions that were handed out but never seen to be called.
    pub(super) fn run_callbacks(&mut self) {
        while self.fuel > 0 {
            self.fuel = self.fuel.saturating_sub(self.closures.len());
            let is_pending = |closure: &Closure| closure.escaped && closure.calls.is_empty();
            let pending: Vec<usize> = (0..self.closures.len()).filter(|&at| is_pending(&self.closures[at])).collect();
            if pending.is_empty() {
                return;
            }
            for function in pending {
                let args = self.closures[function].function.parameters.iter().map(library::supplied).collect();
                self.invoke(function, None, args);
            }
        }
        self.steps.give_up();
    }

    pub(super) fn call(&mut self, callee: &Expr, args: &[Expr], span: &Range<usize>) -> Value {
        let (subject, method) = match callee {
            Expr::Member(object, method) => (&**object, Some(method.as_str())),
            callee => (callee, None),
        };
        let mut values = vec![self.eval(subject)];
        values.extend(self.list(args));
        if let Some(method) = method
            && self.grow(subject, method, &values)
        {
            return Value::Nothing;
        }
        self.for_each_choice(values, &mut |machine, mut args| {
            let subject = args.remove(0);
            machine.steps.span = span.clone();
            match method {
                Some(method) => machine.method(subject, method, args),
                None => machine.apply(subject, args),
            }
        })
    }

    pub fn apply(&mut self, callee: Value, args: Vec<Value>) -> Value {
        self.bounded(|machine| match callee {
            Value::Function(function, this) => machine.invoke(function, this, args),
            Value::Object(class) => {
                let object = machine.scopes.open(Some(class));
                let constructor = ["__init__", "constructor"].iter().find_map(|name| machine.scopes.get(class, name));
                if let Some(&Value::Function(function, _)) = constructor {
                    machine.invoke(function, Some(object), args);
                }
                Value::Object(object)
            }
            Value::Library(library) => library::call(machine, &library, &args),
            callee => Value::computed(args.iter().chain([&callee])),
        })
    }

    /// Calls each function among `args` with the given values.
    pub fn call_back(&mut self, args: &[Value], given: &[Value]) -> Value {
        let callbacks = args.iter().filter(|arg| matches!(arg, Value::Function(..)));
        let results: Vec<Value> = callbacks.map(|callback| self.apply(callback.clone(), given.to_vec())).collect();
        Value::one_of(results)
    }

    /// Applies a function to each item of a list.
    pub fn map_items(&mut self, list: Value, function: &Value) -> Value {
        self.each(list, &mut |machine, item| vec![machine.apply(function.clone(), vec![item])])
    }

    /// The items that a test function may keep.
    pub fn filter_items(&mut self, list: Value, test: &Value) -> Value {
        self.map_items(list.clone(), test);
        let Value::Function(function, _) = test else { return list };
        let function = Rc::clone(&self.closures[*function].function);
        let (Some(parameter), Expr::Return(condition)) = (function.parameters.first(), &function.body) else {
            return list;
        };
        let outer = self.scopes.current;
        self.scopes.current = self.scopes.open(None);
        let kept = self.each(list, &mut |machine, item| {
            machine.bind(parameter, item.clone(), true);
            machine.narrow(condition, true);
            vec![if matches!(parameter, Expr::Name(_)) { machine.eval(parameter) } else { item }]
        });
        self.scopes.current = outer;
        kept
    }

    fn invoke(&mut self, id: usize, this: Option<usize>, args: Vec<Value>) -> Value {
        let closure = &mut self.closures[id];
        if closure.running {
            return Value::computed(&args);
        }
        if closure.calls.len() >= FRESH_READINGS
            && !args.is_empty()
            && let Some((_, result)) = closure.calls.iter().find(|(earlier, _)| *earlier == args)
        {
            return result.clone();
        }
        closure.running = true;
        let function = Rc::clone(&closure.function);
        let caller = self.scopes.current;
        self.scopes.current = self.scopes.open(Some(closure.scope));
        let pending = std::mem::take(&mut self.returned);
        self.pass(&function.parameters, this, args.clone());
        self.eval(&function.body);
        let result = super::switches::undecided(Value::one_of(std::mem::replace(&mut self.returned, pending)));
        self.scopes.current = caller;
        let closure = &mut self.closures[id];
        closure.running = false;
        if closure.calls.len() < REMEMBERED_CALLS {
            closure.calls.push((args, result.clone()));
        }
        result
    }

    fn pass(&mut self, parameters: &[Expr], this: Option<usize>, mut args: Vec<Value>) {
        let keywords = args.pop_if(|last| last.is_keywords()).unwrap_or(Value::Map(Vec::new()));
        if let Some(object) = this.map(Value::Object) {
            match (self.dialect, parameters.first().and_then(name)) {
                (Dialect::JavaScript, _) => self.scopes.set(self.scopes.current, "this", object),
                (Dialect::Python, Some("self" | "cls")) => args.insert(0, object),
                (Dialect::Python, _) => {}
            }
        }
        let mut args = args.into_iter();
        for parameter in parameters {
            let value = match parameter {
                Expr::Spread(_) => Value::List(args.by_ref().collect()),
                Expr::Map(_) if self.dialect == Dialect::Python => keywords.clone(),
                _ => args.next().or_else(|| keywords.entry(name(parameter)?).cloned()).unwrap_or(Value::Nothing),
            };
            self.bind(parameter, value, true);
        }
    }
}

fn name(parameter: &Expr) -> Option<&str> {
    match parameter {
        Expr::Name(name) => Some(name),
        Expr::Defaulted(target, _) => name(target),
        _ => None,
    }
}
