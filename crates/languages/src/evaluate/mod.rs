//! Follows values through a script without running it. Both arms of every branch are taken, and a loop's body is
//! read once for each item that is known.

mod access;
mod filter;
mod functions;
mod methods;
mod scope;
mod steps;
mod switches;
mod value;

use std::ops::Range;

use crate::pieces::{concat, join_path};
use crate::syntax::{Expr, Operator};
use crate::{Launch, Script, library};
use functions::Closure;
use scope::Scopes;
pub use steps::Steps;
pub use value::{KEYWORDS, Library, Value};

/// The work allowed, in values made or copied.
const FUEL: usize = 2_000_000;
/// Nesting of expressions and calls together.
const MAX_DEPTH: usize = 150;
const MAX_VALUE_DEPTH: usize = 32;
/// The items of a longer list are read in groups.
const MAX_ITERATIONS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Python,
    JavaScript,
}

pub struct Machine {
    pub dialect: Dialect,
    pub steps: Steps,
    scopes: Scopes,
    closures: Vec<Closure>,
    /// What the running function may return.
    returned: Vec<Value>,
    /// Libraries whose every name is in scope.
    opened: Vec<String>,
    launch: Launch,
    /// The script changes its own switches, so what was decided by them does not hold.
    is_launch_altered: bool,
    /// How many loops over an unknown number of items it is in.
    open_loops: usize,
    fuel: usize,
    depth: usize,
}

pub fn run(program: &Expr, dialect: Dialect, incomplete: bool, launch: &Launch) -> Script {
    let mut machine = Machine {
        dialect,
        steps: Steps::new(incomplete),
        scopes: Scopes::new(),
        closures: Vec::new(),
        returned: Vec::new(),
        opened: Vec::new(),
        launch: launch.clone(),
        is_launch_altered: false,
        open_loops: 0,
        fuel: FUEL,
        depth: 0,
    };
    machine.eval(program);
    machine.run_callbacks();
    if machine.is_launch_altered {
        return run(program, dialect, incomplete, &Launch::default());
    }
    machine.steps.finish()
}

impl Machine {
    fn eval(&mut self, expr: &Expr) -> Value {
        self.bounded(|machine| machine.compute(expr))
    }

    /// Does a piece of work if the limits allow, and charges for its result.
    fn bounded(&mut self, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.fuel == 0 || self.depth >= MAX_DEPTH {
            self.steps.give_up();
            return Value::unknown();
        }
        self.depth += 1;
        let value = work(self);
        self.depth -= 1;
        let (size, depth) = value.measure();
        self.fuel = self.fuel.saturating_sub(size);
        if depth > MAX_VALUE_DEPTH {
            self.steps.give_up();
            return Value::unknown();
        }
        value
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Nothing | Expr::Continue => Value::Nothing,
            Expr::Literal(text) => Value::literal(text),
            Expr::Name(name) => self.variable(name),
            Expr::Module(name, span) => self.module(name, span),
            Expr::ImportAll(name) => {
                self.opened.push(name.clone());
                Value::Nothing
            }
            Expr::Concat(parts) => self.concatenation(parts),
            Expr::Binary(operator, left, right) => self.binary(*operator, left, right),
            Expr::Not(inner) => {
                let value = self.eval(inner);
                self.truth(&value).map_or_else(Value::unknown, |truth| Value::Switch(!truth))
            }
            Expr::Block(statements) => self.block(statements),
            Expr::Either(options) => {
                let options = self.list(options);
                switches::either(&options).unwrap_or_else(|| Value::one_of(options))
            }
            Expr::Computed(inputs) => Value::computed(&self.list(inputs)),
            Expr::List(items) => Value::List(self.list(items)),
            Expr::Map(entries) => self.map(entries),
            Expr::Spread(inner) | Expr::Defaulted(_, inner) => self.eval(inner),
            Expr::Member(object, name) => self.member_of(object, name),
            Expr::Index(object, key) => self.index_of(object, key),
            Expr::Call { callee, args, span } => self.call(callee, args, span),
            Expr::Function(function) => self.define(function),
            Expr::Class(members) => self.class(members),
            Expr::Assign { target, value, declares } => self.assignment(target, value, *declares),
            Expr::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            Expr::For { target, over, body } => self.repeat(target, over, body),
            Expr::Return(value) => {
                let value = self.eval(value);
                self.returned.push(value);
                Value::Nothing
            }
        }
    }

    fn block(&mut self, statements: &[Expr]) -> Value {
        for statement in statements {
            let Expr::If(condition, then, otherwise) = statement else {
                self.eval(statement);
                continue;
            };
            let condition_value = self.eval(condition);
            match self.truth(&condition_value).map(|holds| if holds { then } else { otherwise }) {
                Some(arm) => {
                    self.eval(arm);
                    if switches::leaves(arm) {
                        break;
                    }
                }
                None => drop(self.bounded(|machine| machine.both_arms(condition, then, otherwise))),
            }
        }
        Value::unknown()
    }

    fn module(&mut self, name: &Expr, span: &Range<usize>) -> Value {
        let name = self.eval(name).text();
        self.steps.span = span.clone();
        library::import(self, name)
    }

    fn list(&mut self, items: &[Expr]) -> Vec<Value> {
        let mut values = Vec::new();
        for item in items {
            let value = self.eval(item);
            if matches!(item, Expr::Spread(_)) { values.extend(value.items()) } else { values.push(value) }
        }
        values
    }

    fn map(&mut self, entries: &[(String, Expr)]) -> Value {
        let mut map = Vec::new();
        for (key, expr) in entries {
            match self.eval(expr) {
                Value::Map(spread) if matches!(expr, Expr::Spread(_)) => map.extend(spread),
                value => map.push((key.clone(), value)),
            }
        }
        Value::Map(map)
    }

    fn concatenation(&mut self, parts: &[Expr]) -> Value {
        let parts = self.list(parts);
        self.for_each_choice(parts, &mut |_, parts| Value::Text(concat(parts.iter().map(Value::text))))
    }

    /// Applies `work` to each alternative of the first two values that have several.
    fn for_each_choice(&mut self, values: Vec<Value>, work: &mut dyn FnMut(&mut Self, Vec<Value>) -> Value) -> Value {
        let open: Vec<usize> = (0..values.len()).filter(|&at| matches!(values[at], Value::OneOf(_))).take(2).collect();
        let mut choices = vec![values];
        for at in open {
            let expand = |choice: Vec<Value>| {
                choice[at].clone().alternatives().into_iter().map(move |alternative| {
                    let mut choice = choice.clone();
                    choice[at] = alternative;
                    choice
                })
            };
            choices = choices.into_iter().flat_map(expand).collect();
        }
        let results: Vec<Value> =
            choices.into_iter().map(|choice| self.bounded(|machine| work(machine, choice))).collect();
        Value::one_of(results)
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Value {
        if operator == Operator::And {
            let value = self.eval(left);
            return match self.truth(&value) {
                Some(true) => self.eval(right),
                Some(false) => Value::Switch(false),
                None => match self.both_arms(left, right, &Expr::Nothing) {
                    Value::Switch(true) => Value::unknown(),
                    value => value,
                },
            };
        }
        let operands = vec![self.eval(left), self.eval(right)];
        self.compare(operator, &operands)
            .map(Value::Switch)
            .unwrap_or_else(|| self.for_each_choice(operands, &mut |_, operands| operate(operator, &operands)))
    }

    fn branch(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        let value = self.eval(condition);
        match self.truth(&value) {
            Some(holds) => self.eval(if holds { then } else { otherwise }),
            None => switches::undecided(self.both_arms(condition, then, otherwise)),
        }
    }

    fn both_arms(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        let mut values = Vec::new();
        let mut outcomes = Vec::new();
        for (arm, holds) in [(then, true), (otherwise, false)] {
            let mark = self.scopes.mark();
            self.narrow(condition, holds);
            values.push(self.eval(arm));
            let changes = self.scopes.undo(mark);
            if !filter::skips_item(arm) {
                outcomes.push(changes);
            }
        }
        self.scopes.merge(outcomes);
        Value::one_of(values)
    }

    fn repeat(&mut self, target: &Expr, over: &Expr, body: &Expr) -> Value {
        let over = self.eval(over);
        self.forget_counters(body);
        self.each(over, &mut |machine, item| {
            machine.bind(target, item, true);
            machine.list(std::slice::from_ref(body))
        })
    }

    /// A number that a loop changes is another on each round, though the body is read only once.
    fn forget_counters(&mut self, body: &Expr) {
        match body {
            Expr::Block(statements) => statements.iter().for_each(|statement| self.forget_counters(statement)),
            Expr::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| self.forget_counters(arm)),
            Expr::Assign { target, .. } if let Expr::Name(name) = &**target => {
                let held = self.scopes.get(self.scopes.current, name).and_then(Value::plain);
                if held.is_some_and(|text| text.parse::<i64>().is_ok()) {
                    self.bind(target, Value::unknown(), false);
                }
            }
            _ => {}
        }
    }

    pub fn is_in_open_loop(&self) -> bool {
        self.open_loops > 0
    }

    /// Runs `body` on each item, and gives the list of what it yields.
    fn each(&mut self, over: Value, body: &mut dyn FnMut(&mut Self, Value) -> Vec<Value>) -> Value {
        let exact = matches!(&over, Value::List(items) if (1..=MAX_ITERATIONS).contains(&items.len()));
        let mut items = over.items();
        // A list that looks empty may have been filled through another name.
        if items.is_empty() {
            items.push(Value::unknown());
        }
        self.open_loops += usize::from(!exact);
        let mut results = Vec::new();
        for group in items.chunks(items.len().div_ceil(MAX_ITERATIONS)) {
            results.extend(body(self, Value::one_of(group.iter().cloned())));
        }
        self.open_loops -= usize::from(!exact);
        results.retain(|result| *result != Value::Nothing);
        if exact { Value::List(results) } else { Value::many(Value::one_of(results)) }
    }
}

fn operate(operator: Operator, operands: &[Value]) -> Value {
    let is_number = |value: &Value| value.plain().is_some_and(|text| text.parse::<f64>().is_ok());
    match (operator, operands) {
        (Operator::Equal | Operator::In, _) => Value::unknown(),
        (_, [left, right]) if is_number(left) && is_number(right) => Value::unknown(),
        (Operator::Add, [Value::List(_) | Value::Many(_), _] | [_, Value::List(_) | Value::Many(_)]) => {
            Value::List(operands.iter().cloned().flat_map(Value::items).collect())
        }
        (Operator::Add, _) => Value::Text(concat(operands.iter().map(Value::text))),
        (Operator::Slash, [left, right]) if !is_number(left) && !is_number(right) => {
            Value::Path(join_path([left.text(), right.text()], true))
        }
        (Operator::Percent, [template, values]) => match (template.plain(), values) {
            (Some(template), Value::List(values)) => library::percent_format(template, values),
            (Some(template), value) => library::percent_format(template, std::slice::from_ref(value)),
            _ => Value::computed(operands),
        },
        _ => Value::computed(operands),
    }
}
