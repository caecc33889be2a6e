//! The parser's statements, lowered into our tree.

use std::ops::Range;
use std::rc::Rc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::audit;
use super::tree::{Arm, Assigned, Assignment, Direction, Link, List, Node, Part, Redirect, Statement, Word};

mod masks;
mod words;

const MAX_SOURCE: usize = 4 << 20;
/// The parser nests a chain as deep as it is long, and frees it recursively.
const MAX_OPERATORS: usize = 40_000;
const MAX_NESTING: usize = 32;
/// About one for each word, which costs the parser some hundred bytes. A here-document takes few, however long.
const MAX_PARSER_STEPS: usize = 400_000;

type Lowered<T> = Result<T, String>;

/// Parses shell. An error says why the text cannot be trusted to be what it seems.
pub fn parse(source: &str) -> Lowered<List> {
    Lowering { source, depth: 0, seen: Vec::new() }.all()
}

struct Lowering<'a> {
    source: &'a str,
    /// Above zero, the source is a fragment whose offsets mean nothing to the caller.
    depth: usize,
    /// The text that has been scanned for substitutions.
    seen: Vec<Range<usize>>,
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn plain(node: Node) -> Statement {
    Statement { node, redirects: Vec::new(), negated: false, span: None }
}

fn quoted(text: &str) -> Word {
    Word { parts: vec![Part::Quoted(text.into())], written: text.into() }
}

impl<'a> Lowering<'a> {
    fn all(mut self) -> Lowered<List> {
        if self.source.len() > MAX_SOURCE {
            return Err(format!("it is longer than {} MiB", MAX_SOURCE >> 20));
        }
        if memchr::memchr2_iter(b'&', b'|', self.source.as_bytes()).count() > MAX_OPERATORS {
            return Err(format!("it has more than {MAX_OPERATORS} `&` and `|` characters"));
        }
        audit::before_parsing(self.source)?;
        let masked = masks::all(self.source);
        let parsed =
            Parser::with_fuel(&masked, self.source.len().clamp(MAX_PARSER_STEPS / 4, MAX_PARSER_STEPS)).parse();
        if parsed.is_err() {
            return Err(parsed.strict_error().to_string());
        }
        let list = self.list(&parsed.file.body)?;
        audit::check(self.source, self.seen)?;
        Ok(list)
    }

    /// Parses text that had to be taken out of the source.
    fn fragment(&self, source: &str) -> Lowered<List> {
        if self.depth >= MAX_NESTING {
            return Err(format!("it nests expansions more than {MAX_NESTING} deep"));
        }
        Lowering { source, depth: self.depth + 1, seen: Vec::new() }.all()
    }

    fn text(&self, span: ast::Span) -> Lowered<&'a str> {
        self.source.get(range(span)).ok_or_else(|| "the parser lost its place in it".into())
    }

    /// Source text that the caller promises to scan for substitutions, or knows to be inert.
    fn take(&mut self, span: ast::Span) -> Lowered<&'a str> {
        self.seen.push(range(span));
        self.text(span)
    }

    fn list(&mut self, sequence: &ast::StmtSeq) -> Lowered<List> {
        sequence.stmts.iter().map(|statement| self.listed(statement)).collect()
    }

    fn listed(&mut self, statement: &ast::Stmt) -> Lowered<Statement> {
        let lowered = self.statement(statement)?;
        Ok(match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => plain(Node::Background(vec![lowered])),
            _ => lowered,
        })
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Lowered<Statement> {
        let node = self.command(&statement.command)?;
        let redirects = statement.redirects.iter().map(|redirect| self.redirect(redirect)).collect::<Lowered<_>>()?;
        let whole = self.text(statement.span).unwrap_or_default();
        let start = statement.span.start.offset();
        let span = (self.depth == 0).then(|| start..start + whole.trim_end_matches([' ', '\n', ';', '&']).len());
        Ok(Statement { node, redirects, negated: statement.negated, span })
    }

    fn command(&mut self, command: &ast::Command) -> Lowered<Node> {
        Ok(match command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| !range(name.span).is_empty());
                Node::Simple {
                    assignments: self.assignments(&simple.assignments)?,
                    words: self.words(name.into_iter().chain(&simple.args))?,
                }
            }
            ast::Command::Builtin(builtin) => {
                let (name, first, rest) = match builtin {
                    ast::BuiltinCommand::Break(it) => ("break", &it.depth, &it.extra_args),
                    ast::BuiltinCommand::Continue(it) => ("continue", &it.depth, &it.extra_args),
                    ast::BuiltinCommand::Return(it) => ("return", &it.code, &it.extra_args),
                    ast::BuiltinCommand::Exit(it) => ("exit", &it.code, &it.extra_args),
                };
                let mut words = vec![quoted(name)];
                words.extend(self.words(first.iter().chain(rest))?);
                Node::Simple { assignments: Vec::new(), words }
            }
            ast::Command::Decl(clause) => self.declaration(clause)?,
            ast::Command::Binary(binary) => self.binary(binary)?,
            ast::Command::Compound(compound) => self.compound(compound)?,
            ast::Command::Function(function) => {
                let entry = function.header.entries.first().ok_or("a function has no name")?;
                Node::Function {
                    name: self.text(entry.word.span)?.into(),
                    body: Rc::new(self.statement(&function.body)?),
                }
            }
            ast::Command::AnonymousFunction(_) => return Err("it uses zsh syntax".into()),
        })
    }

    fn declaration(&mut self, clause: &ast::DeclClause) -> Lowered<Node> {
        let (mut words, mut assignments) = (Vec::new(), self.assignments(&clause.assignments)?);
        for operand in &clause.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => words.push(self.word(word)?),
                ast::DeclOperand::Name(reference) => words.push(quoted(reference.name.as_str())),
                ast::DeclOperand::Assignment(assignment) => assignments.push(self.assignment(assignment)?),
            }
        }
        Ok(Node::Declare { builtin: clause.variant.to_string(), words, assignments })
    }

    /// Flattens a left-leaning run of pipes, or of `&&` and `||`.
    fn binary(&mut self, binary: &ast::BinaryCommand) -> Lowered<Node> {
        let link = |op| match op {
            ast::BinaryOp::And => Some(Link::And),
            ast::BinaryOp::Or => Some(Link::Or),
            ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => None,
        };
        let piped = link(binary.op).is_none();
        let mut run = vec![binary];
        let mut first = &binary.left;
        while let ast::Command::Binary(inner) = &first.command
            && link(inner.op).is_none() == piped
            && first.redirects.is_empty()
            && !first.negated
        {
            run.push(inner);
            first = &inner.left;
        }
        let first = self.statement(first)?;
        let rest = run.iter().rev().map(|it| Ok((link(it.op).unwrap_or(Link::And), self.statement(&it.right)?)));
        let rest: Vec<_> = rest.collect::<Lowered<_>>()?;
        Ok(match piped {
            true => Node::Pipeline(std::iter::once(first).chain(rest.into_iter().map(|(_, stage)| stage)).collect()),
            false => Node::Chain(Box::new(first), rest),
        })
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Lowered<Node> {
        use ast::CompoundCommand as Compound;
        Ok(match compound {
            Compound::If(it) => {
                let mut branches = vec![(self.list(&it.condition)?, self.list(&it.then_branch)?)];
                for (condition, body) in &it.elif_branches {
                    branches.push((self.list(condition)?, self.list(body)?));
                }
                let otherwise = it.else_branch.as_ref().map(|body| self.list(body)).transpose()?.unwrap_or_default();
                Node::If { branches, otherwise }
            }
            Compound::For(it) => {
                let name =
                    it.targets.first().and_then(|target| target.name.as_ref()).ok_or("a loop has no variable")?;
                let words = match &it.words {
                    Some(words) => self.words(words)?,
                    None => vec![Word { parts: self.embedded("$@")?, written: String::new() }],
                };
                Node::For { name: name.to_string(), words, body: self.list(&it.body)? }
            }
            Compound::Select(it) => {
                Node::For { name: it.variable.to_string(), words: self.words(&it.words)?, body: self.list(&it.body)? }
            }
            Compound::ArithmeticFor(it) => {
                let header = self.arithmetic(it.left_paren_span.merge(it.right_paren_span))?;
                Node::While { condition: vec![plain(header)], body: self.list(&it.body)? }
            }
            Compound::While(it) => Node::While { condition: self.list(&it.condition)?, body: self.list(&it.body)? },
            Compound::Until(it) => {
                let condition = Statement { negated: true, ..plain(Node::Group(self.list(&it.condition)?)) };
                Node::While { condition: vec![condition], body: self.list(&it.body)? }
            }
            Compound::Case(it) => Node::Case {
                word: self.word(&it.word)?,
                arms: it.cases.iter().map(|item| self.arm(item)).collect::<Lowered<_>>()?,
            },
            Compound::Subshell(body) => Node::Subshell(self.list(body)?),
            Compound::BraceGroup(body) => Node::Group(self.list(body)?),
            Compound::Arithmetic(it) => self.arithmetic(it.span)?,
            Compound::Time(it) => {
                Node::Group(it.command.iter().map(|inner| self.statement(inner)).collect::<Lowered<_>>()?)
            }
            Compound::Conditional(it) => self.conditional(it)?,
            Compound::Coproc(it) => {
                Node::Coprocess { name: it.name.to_string(), body: Rc::new(vec![self.statement(&it.body)?]) }
            }
            Compound::Repeat(_) | Compound::Foreach(_) | Compound::Always(_) => return Err("it uses zsh syntax".into()),
        })
    }

    /// Arithmetic is a test of unknown result. The variables that it names may change.
    fn arithmetic(&mut self, span: ast::Span) -> Lowered<Node> {
        let text = self.take(span)?;
        let words = vec![quoted("let"), quoted(text), Word { parts: vec![self.opaque(text)?], written: String::new() }];
        Ok(Node::Simple { assignments: Vec::new(), words })
    }

    fn conditional(&mut self, command: &ast::ConditionalCommand) -> Lowered<Node> {
        use ast::ConditionalExpr as Expression;
        let mut words = Vec::new();
        match &command.expression {
            Expression::Unary(unary) if let Expression::Word(operand) = &*unary.expr => {
                words.extend([quoted(self.text(unary.op_span)?), self.word(operand)?]);
            }
            Expression::Binary(binary) if let Expression::Word(left) = &*binary.left => match &*binary.right {
                Expression::Word(right) => {
                    words.extend([self.word(left)?, quoted(self.text(binary.op_span)?), self.word(right)?]);
                }
                Expression::Pattern(right) => {
                    words.extend([self.word(left)?, quoted(self.text(binary.op_span)?), self.pattern(right)?]);
                }
                _ => {}
            },
            _ => {}
        }
        if words.is_empty() {
            let text = self.take(command.span)?;
            words.push(Word { parts: vec![self.opaque(text)?], written: text.into() });
        }
        Ok(Node::Test(words))
    }

    fn arm(&mut self, item: &ast::CaseItem) -> Lowered<Arm> {
        Ok(Arm {
            patterns: item.patterns.iter().map(|pattern| self.pattern(pattern)).collect::<Lowered<_>>()?,
            body: self.list(&item.body)?,
            falls_through: !matches!(item.terminator, ast::CaseTerminator::Break),
        })
    }

    fn assignments(&mut self, assignments: &[ast::Assignment]) -> Lowered<Vec<Assignment>> {
        assignments.iter().map(|assignment| self.assignment(assignment)).collect()
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Lowered<Assignment> {
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => Assigned::Scalar(self.word(word)?),
            ast::AssignmentValue::Compound(array) => Assigned::Array(self.words(array.elements.iter().map(
                |(ast::ArrayElem::Sequential(value)
                 | ast::ArrayElem::Keyed { value, .. }
                 | ast::ArrayElem::KeyedAppend { value, .. })| &value.word,
            ))?),
        };
        let (name, written) = (assignment.target.name.to_string(), self.text(assignment.span)?);
        let value = match (value, written.split_once('[').and_then(|(_, rest)| rest.split_once(']'))) {
            (Assigned::Scalar(word), Some((index, _))) if assignment.target.subscript.is_some() => {
                Assigned::Element(index.parse().ok(), word)
            }
            (value, _) => value,
        };
        Ok(Assignment { name, value, append: assignment.append, written: written.into() })
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Lowered<Redirect> {
        use ast::RedirectKind as Kind;
        let direction = match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::OutputBoth => Direction::Write,
            Kind::Append => Direction::Append,
            Kind::Input => Direction::Read,
            Kind::ReadWrite => Direction::ReadWrite,
            Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => Direction::Inline,
            Kind::DupOutput => Direction::CopyOutput,
            Kind::DupInput => Direction::CopyInput,
        };
        let word = match &redirect.target {
            // The number after `2>&` has no source text, nor has the `2>&1` that the parser adds for `&>>` and `|&`.
            ast::RedirectTarget::Word(word) if range(word.span).is_empty() => quoted(&word.render(self.source)),
            ast::RedirectTarget::Word(word) => self.word(word)?,
            ast::RedirectTarget::Heredoc(document) => self.here_document(document)?,
        };
        let variable = redirect.fd_var.as_ref().map(ToString::to_string);
        Ok(Redirect { descriptor: variable.or(redirect.fd.map(|number| number.to_string())), direction, word })
    }
}
