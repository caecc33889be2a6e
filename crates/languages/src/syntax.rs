//! The expression form that Python and JavaScript are both lowered to.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Deeper syntax is left unread, which keeps recursion within a small stack.
const MAX_NESTING: usize = 100;
/// The parser reports progress every hundred operations; error recovery can need very many.
const BYTES_PER_PROGRESS_REPORT: usize = 8;

/// Statements and assignment targets are expressions too.
#[derive(Debug, Clone)]
pub enum Expr {
    Nothing,
    Literal(String),
    Name(String),
    /// A library or project file, named by a string.
    Module(Box<Expr>, Range<usize>),
    /// Brings every name of a library into scope.
    ImportAll(String),
    Concat(Vec<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Any one of these values.
    Either(Vec<Expr>),
    /// A value computed from these in a way that is not followed.
    Computed(Vec<Expr>),
    /// Runs these in order and yields nothing of their values.
    Block(Vec<Expr>),
    List(Vec<Expr>),
    /// A key is empty when it is computed, or the value is spread.
    Map(Vec<(String, Expr)>),
    Spread(Box<Expr>),
    Member(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    /// Python's keyword arguments are a last `Map` argument, like JavaScript's options.
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
        span: Range<usize>,
    },
    Function(Rc<Function>),
    Class(Vec<(String, Expr)>),
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
        declares: bool,
    },
    /// An assignment target with a fallback value.
    Defaulted(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Yields the list of the body's values.
    For {
        target: Box<Expr>,
        over: Box<Expr>,
        body: Box<Expr>,
    },
    Return(Box<Expr>),
    Continue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Slash,
    Percent,
    And,
    Equal,
    In,
}

#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Expr>,
    pub body: Expr,
    /// A test runner or framework may call it though the script never names it.
    pub called_from_outside: bool,
}

impl Expr {
    pub fn assign(target: Self, value: Self, declares: bool) -> Self {
        Self::Assign { target: target.into(), value: value.into(), declares }
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    pub fn when(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If(condition.into(), then.into(), otherwise.into())
    }

    /// Code that may or may not run.
    pub fn maybe(self) -> Self {
        Self::when(Self::Nothing, self, Self::Nothing)
    }

    pub fn binary(operator: &str, left: Self, right: Self) -> Self {
        let known = match operator {
            "+" => Operator::Add,
            "/" => Operator::Slash,
            "%" => Operator::Percent,
            "and" | "&&" => Operator::And,
            "==" | "===" => Operator::Equal,
            "!=" | "!==" => return Self::Not(Self::binary("==", left, right).into()),
            "or" | "||" | "??" => return Self::Either(vec![left, right]),
            "in" => Operator::In,
            "not in" => return Self::Not(Self::binary("in", left, right).into()),
            "<" | ">" | "<=" | ">=" | "is" | "is not" | "instanceof" => {
                return Self::Block(vec![left, right]);
            }
            _ => return Self::Computed(vec![left, right]),
        };
        Self::Binary(known, left.into(), right.into())
    }
}

/// Turns one language's tree into expressions.
pub struct Lowering<'a> {
    source: &'a str,
    rule: fn(&Self, Node) -> Expr,
    depth: Cell<usize>,
    too_deep: Cell<bool>,
}

impl<'a> Lowering<'a> {
    /// The program, and whether any of it is missing.
    pub fn run(source: &'a str, grammar: &tree_sitter::Language, rule: fn(&Self, Node) -> Expr) -> (Expr, bool) {
        let Some(tree) = parse(source, grammar) else { return (Expr::Nothing, true) };
        let lowering = Self { source, rule, depth: Cell::new(0), too_deep: Cell::new(false) };
        let program = lowering.lower(tree.root_node());
        (program, tree.root_node().has_error() || lowering.too_deep.get())
    }

    pub fn lower(&self, node: Node) -> Expr {
        self.nested(1, || (self.rule)(self, node))
    }

    /// Builds something that adds `levels` of nesting, if the limit allows.
    pub fn nested(&self, levels: usize, build: impl FnOnce() -> Expr) -> Expr {
        let depth = self.depth.get();
        if depth + levels > MAX_NESTING {
            self.too_deep.set(true);
            return Expr::Computed(Vec::new());
        }
        self.depth.set(depth + levels);
        let expr = build();
        self.depth.set(depth);
        expr
    }

    pub fn field(&self, node: Node, name: &str) -> Expr {
        node.child_by_field_name(name).map_or(Expr::Nothing, |child| self.lower(child))
    }

    pub fn all(&self, node: Node) -> Vec<Expr> {
        children(node).into_iter().map(|child| self.lower(child)).collect()
    }

    pub fn first(&self, node: Node) -> Expr {
        children(node).first().map_or(Expr::Nothing, |child| self.lower(*child))
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    /// The entry for a key and value, in a literal or a pattern.
    pub fn pair(&self, key: Expr, value: Expr) -> (String, Expr) {
        match key {
            Expr::Literal(key) => (key, value),
            key => (String::new(), Expr::Computed(vec![key, value])),
        }
    }

    /// `left op= right`.
    pub fn update(&self, node: Node) -> Expr {
        let operator = self.field_text(node, "operator").trim_end_matches('=');
        let target = self.field(node, "left");
        let value = Expr::binary(operator, target.clone(), self.field(node, "right"));
        // Repeating a target that holds code of its own would double the program at every level.
        let mut root = &target;
        while let Expr::Member(object, _) = root {
            root = object;
        }
        match root {
            Expr::Name(_) => Expr::assign(target, value, false),
            _ => value,
        }
    }
}

/// A string from its parts, as a plain literal when it is one.
pub fn string(mut parts: Vec<Expr>) -> Expr {
    match parts.as_slice() {
        [] => Expr::Literal(String::new()),
        [Expr::Literal(_)] => parts.remove(0),
        _ => Expr::Concat(parts),
    }
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

fn parse(source: &str, grammar: &tree_sitter::Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;
    let mut reports_left = 100 + source.len() / BYTES_PER_PROGRESS_REPORT;
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut bytes = |at: usize, _| source.as_bytes().get(at..).unwrap_or_default();
    parser.parse_with_options(&mut bytes, None, Some(ParseOptions::new().progress_callback(&mut progress)))
}
