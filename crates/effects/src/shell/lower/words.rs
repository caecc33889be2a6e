//! The parser's words, lowered from their source text.
//!
//! The parser finds where each part starts and ends. What is inside backticks, `${...}` and arithmetic is parsed again
//! here, because that is where it can miss a substitution.

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::{Lowered, Lowering, masks, range};
use crate::shell::tree::{List, Node, Part, Word};

/// Longest first, so that `:-` is not read as `:`.
const OPERATORS: [&str; 15] = [":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/", ":"];

fn has_substitution(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}

fn refuse_process_substitution(text: &str) -> Lowered<()> {
    match text.contains("<(") || text.contains(">(") {
        true => Err("it holds a process substitution where the parser does not look".into()),
        false => Ok(()),
    }
}

/// The value of a word such as `$'a\tb'`, which the parser works out itself.
fn unmasked(word: &str) -> Lowered<String> {
    let parsed = Parser::new(word).parse();
    match parsed.file.body.stmts.first().map(|statement| &statement.command) {
        Some(ast::Command::Simple(simple))
            if let [only] = simple.name.parts.as_slice()
                && let ast::WordPart::SingleQuoted { value, .. } = &only.kind =>
        {
            Ok(value.slice(word).into())
        }
        _ => Err("the parser lost its place in it".into()),
    }
}

/// Splits literal text at its escapes. `escapable` is `None` outside quotes, where every character is.
fn literal(text: &str, escapable: Option<&str>, parts: &mut Vec<Part>) -> Lowered<()> {
    let mut run = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek().copied(), escapable) {
            ('\\', Some('\n'), _) => drop(chars.next()),
            ('\\', Some(next), Some(escapable)) if escapable.contains(next) => run.extend(chars.next()),
            ('\\', Some(next), None) => {
                parts.extend([Part::Bare(std::mem::take(&mut run)), Part::Quoted(next.into())]);
                chars.next();
            }
            ('`', ..) | ('$', Some('('), _) | ('<' | '>', Some('('), None) => {
                return Err("it holds a substitution that the parser did not find".into());
            }
            _ => run.push(c),
        }
    }
    parts.push(if escapable.is_some() { Part::Quoted(run) } else { Part::Bare(run) });
    Ok(())
}

/// In `$'...'` the parser takes each escaped byte for a whole character. What is not UTF-8 becomes a hole.
fn with_bytes(written: &str, value: &str) -> String {
    let mut bytes = Vec::with_capacity(value.len());
    let has_bytes = ["\\x", "\\2", "\\3"].iter().any(|escape| written.contains(escape));
    let has_characters = !written.is_ascii() || written.contains("\\u") || written.contains("\\U");
    for c in value.chars() {
        match u8::try_from(c) {
            // Beside real characters, there is no telling which is which.
            Ok(byte) if has_bytes => bytes.push(if has_characters && !c.is_ascii() { u8::MAX } else { byte }),
            _ => bytes.extend(c.to_string().bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

impl Lowering<'_> {
    pub(super) fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Lowered<Vec<Word>> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    pub(super) fn word(&mut self, word: &ast::Word) -> Lowered<Word> {
        let mut parts = Vec::with_capacity(word.parts.len());
        self.parts(&word.parts, false, &mut parts)?;
        Ok(Word { parts, written: self.text(word.span)?.into() })
    }

    fn parts(&mut self, nodes: &[ast::WordPartNode], quoted: bool, parts: &mut Vec<Part>) -> Lowered<()> {
        for node in nodes {
            match &node.kind {
                ast::WordPart::Literal(_) | ast::WordPart::ZshQualifiedGlob(_) => {
                    literal(self.take(node.span)?, quoted.then_some("$`\"\\"), parts)?;
                }
                ast::WordPart::SingleQuoted { value, .. } => {
                    let written = self.take(node.span)?;
                    let is_masked = !value.is_source_backed() && (written.contains('\\') || !written.is_ascii());
                    let value = if is_masked { unmasked(written)? } else { value.slice(self.source).into() };
                    let has_escapes = written.starts_with('$') && !value.is_ascii();
                    parts.push(Part::Quoted(if has_escapes { with_bytes(written, &value) } else { value }));
                }
                ast::WordPart::DoubleQuoted { parts: inner, .. } if inner.is_empty() => {
                    parts.push(Part::Quoted(String::new()));
                }
                ast::WordPart::DoubleQuoted { parts: inner, .. } => self.parts(inner, true, parts)?,
                ast::WordPart::CommandSubstitution { body, .. } => {
                    parts.push(self.substitution(body, node.span, quoted)?)
                }
                ast::WordPart::ProcessSubstitution { body, is_input } => {
                    let body = self.bracketed(body, node.span)?;
                    parts.push(if *is_input { Part::ReadFrom(body) } else { Part::WriteTo(body.into()) });
                }
                _ => parts.push(self.expansion(node.span, quoted)?),
            }
        }
        Ok(())
    }

    /// The commands in `$(...)`, `<(...)` or `>(...)`.
    fn bracketed(&mut self, body: &ast::StmtSeq, span: ast::Span) -> Lowered<List> {
        if !body.stmts.is_empty() {
            self.seen.push(span.start.offset()..span.start.offset() + 2);
            let mut list = self.list(body)?;
            // Bash 5.2 prints the body and parses it again, losing the first `;` after a here-document.
            let is_one_command =
                matches!(&list[..], [only] if matches!(only.node, Node::Simple { .. } | Node::Pipeline(_)));
            if !is_one_command
                && self.text(span)?.split_once("<<").is_some_and(|(_, rest)| rest.contains(';') && rest.contains('\n'))
            {
                list.insert(0, super::plain(Node::Garbled));
            }
            return Ok(list);
        }
        // The parser also gives no commands, and no error, for a body that it could not parse or whose end it misjudged.
        let inner = self.take(span)?.get(2..).and_then(|rest| rest.strip_suffix(')'));
        self.fragment(inner.ok_or("a substitution in it does not end where it should")?)
    }

    fn substitution(&mut self, body: &ast::StmtSeq, span: ast::Span, quoted: bool) -> Lowered<Part> {
        let Some(inner) = self.text(span)?.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) else {
            return Ok(Part::Substitution { body: self.bracketed(body, span)?, quoted });
        };
        self.seen.push(range(span));
        let mut chars = inner.chars().peekable();
        let escaped = |next: &char| matches!(next, '`' | '\\' | '$') || quoted && *next == '"';
        let unescaped = std::iter::from_fn(|| {
            chars.next().map(|c| if c == '\\' { chars.next_if(escaped).unwrap_or(c) } else { c })
        });
        Ok(Part::Substitution { body: self.fragment(&unescaped.collect::<String>())?, quoted })
    }

    /// `$name`, `${...}` or arithmetic.
    fn expansion(&mut self, span: ast::Span, quoted: bool) -> Lowered<Part> {
        let text = self.take(span)?;
        let body = text.strip_prefix('$').ok_or("the parser lost its place in it")?;
        let body = body.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(body);
        let length = match body.find(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            Some(0) if body.starts_with(['@', '*']) || body.len() == 1 => 1,
            Some(0) if body.starts_with(['(', '[']) && ["=", "++", "--"].iter().any(|sign| body.contains(sign)) => {
                return Ok(Part::Opaque(vec![self.opaque(body)?, Part::Assigning(body.into())]));
            }
            Some(0) => return self.opaque(body),
            other => other.unwrap_or(body.len()),
        };
        let (name, mut rest) = body.split_at(length);
        let mut index = None;
        if let Some((inside, after)) = rest.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            if has_substitution(inside) {
                return self.opaque(body);
            }
            (index, rest) = (Some(inside.to_string()), after);
        }
        let operation = match OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) {
            Some(operator) => Some((operator.to_string(), self.operand(&rest[operator.len()..])?)),
            None if rest.is_empty() => None,
            None => Some((String::new(), vec![self.opaque(rest)?])),
        };
        Ok(Part::Parameter { name: name.into(), index, operation, quoted })
    }

    /// What follows an operator in `${...}`, or a pattern. Quotes are dropped, and never hide a substitution.
    fn operand(&mut self, text: &str) -> Lowered<Vec<Part>> {
        refuse_process_substitution(text)?;
        let mut parts = self.embedded(text)?;
        for part in &mut parts {
            if let Part::Quoted(run) = part {
                *part = Part::Bare(run.replace(['"', '\''], ""));
            }
        }
        Ok(parts)
    }

    pub(super) fn pattern(&mut self, pattern: &ast::Pattern) -> Lowered<Word> {
        let text = self.take(pattern.span)?;
        let exact = !(text.contains('(') || text.contains(['"', '\'']) && text.contains(['*', '?', '[']));
        Ok(Word { parts: if exact { self.operand(text)? } else { vec![self.opaque(text)?] }, written: text.into() })
    }

    pub(super) fn opaque(&mut self, text: &str) -> Lowered<Part> {
        refuse_process_substitution(text)?;
        Ok(Part::Opaque(if has_substitution(text) { self.embedded(text)? } else { Vec::new() }))
    }

    /// Reads text as the body of a here-document, where every expansion counts and quotes mean nothing.
    pub(super) fn embedded(&mut self, text: &str) -> Lowered<Vec<Part>> {
        if !text.contains(['$', '`']) {
            return Ok(vec![Part::Quoted(text.into())]);
        }
        let end = format!("END_{}", text.len());
        let mut list = self.fragment(&format!(": <<{end}\n{text}\n{end}\n"))?;
        let mut parts = match list.as_mut_slice() {
            [only] if matches!(only.node, Node::Simple { .. }) => {
                only.redirects.pop().map(|redirect| redirect.word.parts)
            }
            _ => None,
        }
        .ok_or("an expansion in it does not end where it should")?;
        if let Some(Part::Quoted(last)) = parts.last_mut() {
            last.pop();
        }
        Ok(parts)
    }

    pub(super) fn here_document(&mut self, document: &ast::Heredoc) -> Lowered<Word> {
        let delimiter = self.take(document.delimiter.span)?;
        // Masked, two different lines can look the same.
        let ends_elsewhere = || {
            let after = self.source.get(document.body.span.end.offset()..).unwrap_or_default();
            !after.trim_start_matches('\t').starts_with(&delimiter.replace(['"', '\'', '\\'], ""))
        };
        if masks::escapes(delimiter) != delimiter
            || delimiter.contains(masks::MASK)
            || !delimiter.is_ascii() && ends_elsewhere()
        {
            return Err("the end of a here-document in it cannot be found for certain".into());
        }
        let inert = delimiter.contains(['"', '\'', '\\']);
        let mut parts = Vec::new();
        if inert {
            parts.push(Part::Quoted(self.take(document.body.span)?.into()));
        } else if document.body.mode == ast::HeredocBodyMode::Literal {
            // The parser gets this wrong for the second here-document on a line.
            let text = self.take(document.body.span)?;
            parts = self.embedded(text)?;
        } else {
            for node in &document.body.parts {
                match &node.kind {
                    ast::HeredocBodyPart::Literal(_) => literal(self.take(node.span)?, Some("$`\\"), &mut parts)?,
                    ast::HeredocBodyPart::CommandSubstitution { body, .. } => {
                        parts.push(self.substitution(body, node.span, true)?);
                    }
                    _ => parts.push(self.expansion(node.span, true)?),
                }
            }
        }
        if document.delimiter.strip_tabs {
            for part in &mut parts {
                if let Part::Quoted(run) = part {
                    *run = run.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
                }
            }
        }
        Ok(Word { parts, written: String::new() })
    }
}
