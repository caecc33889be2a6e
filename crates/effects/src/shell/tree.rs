//! Our own syntax tree for shell, so that only one module depends on the parser's.

use std::ops::Range;
use std::rc::Rc;

pub type List = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub node: Node,
    pub redirects: Vec<Redirect>,
    pub negated: bool,
    /// `None` in text that had to be parsed apart from its source.
    pub span: Option<Range<usize>>,
}

impl Statement {
    /// Whether it has words of its own to expand, apart from those of the statements inside it.
    pub fn has_words(&self) -> bool {
        use Node::{Case, Declare, For, Simple, Test};
        matches!(self.node, Simple { .. } | Declare { .. } | Test(_) | For { .. } | Case { .. })
            || !self.redirects.is_empty()
    }
}

#[derive(Debug)]
pub enum Node {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    /// `export`, `local` and their kin.
    Declare {
        builtin: String,
        words: Vec<Word>,
        assignments: Vec<Assignment>,
    },
    Pipeline(List),
    /// A first command, then each operator and its command.
    Chain(Box<Statement>, Vec<(Link, Statement)>),
    If {
        branches: Vec<(List, List)>,
        otherwise: List,
    },
    For {
        name: String,
        words: Vec<Word>,
        body: List,
    },
    While {
        condition: List,
        body: List,
    },
    Case {
        word: Word,
        arms: Vec<Arm>,
    },
    Subshell(List),
    /// `command &`.
    Background(List),
    /// Marks a list that the shell may run otherwise than it is written.
    Garbled,
    Coprocess {
        name: String,
        body: Rc<List>,
    },
    Group(List),
    /// `[[ ... ]]`, as the words that `test` would get.
    Test(Vec<Word>),
    Function {
        name: String,
        body: Rc<Statement>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

#[derive(Debug)]
pub struct Arm {
    pub patterns: Vec<Word>,
    pub body: List,
    pub falls_through: bool,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Assigned,
    pub append: bool,
    pub written: String,
}

#[derive(Debug)]
pub enum Assigned {
    Scalar(Word),
    Array(Vec<Word>),
    /// One element, with its index if that is a plain number.
    Element(Option<usize>, Word),
}

#[derive(Debug)]
pub struct Redirect {
    /// A number, or the variable of `{name}>`.
    pub descriptor: Option<String>,
    pub direction: Direction,
    pub word: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    /// A here-document or here-string.
    Inline,
    Write,
    Append,
    ReadWrite,
    CopyInput,
    CopyOutput,
}

#[derive(Debug, Default)]
pub struct Word {
    pub parts: Vec<Part>,
    pub written: String,
}

#[derive(Debug)]
pub enum Part {
    /// Unquoted text, in which braces, a tilde and wildcards count.
    Bare(String),
    Quoted(String),
    Parameter {
        name: String,
        index: Option<String>,
        operation: Option<(String, Vec<Part>)>,
        quoted: bool,
    },
    Substitution {
        body: List,
        quoted: bool,
    },
    /// `<(...)`.
    ReadFrom(List),
    /// `>(...)`.
    WriteTo(Rc<List>),
    /// Has an unknown value. The parts inside still run.
    Opaque(Vec<Part>),
    /// Arithmetic that assigns to some of the variables that it names. It adds no text.
    Assigning(String),
}
