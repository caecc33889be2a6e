//! Reads Ruby, Perl, awk, PHP, R, Lua, Julia and Elixir token by token. Whatever is not plain is reported as computed.

mod calls;
mod dialects;
mod switches;
mod tokens;
mod values;

pub use switches::without_skipped;

use std::collections::HashMap;

use crate::evaluate::Steps;
use crate::pieces::{derived, join_path, one};
use crate::{Action, Language, Piece, Script, Text, Writing};
use tokens::{Kind, Token};

/// The most tokens that a call's arguments, or an assigned value, may have.
const MAX_EXPRESSION: usize = 1_000;
/// Nesting of brackets and of code within strings.
const MAX_DEPTH: usize = 24;
/// The work allowed, in tokens looked at and values copied.
const FUEL: usize = 4_000_000;

struct Reader<'a> {
    language: Language,
    steps: Steps,
    variables: HashMap<&'a str, Text>,
    fuel: usize,
    depth: usize,
}

pub fn read(language: Language, source: &str) -> Script {
    let mut reader = Reader { language, steps: Steps::new(false), variables: HashMap::new(), fuel: FUEL, depth: 0 };
    reader.code(source);
    reader.steps.finish()
}

fn nesting(token: &Token) -> isize {
    match (token.kind, token.text) {
        (Kind::Mark, "(" | "[" | "{") => 1,
        (Kind::Mark, ")" | "]" | "}") => -1,
        _ => 0,
    }
}

/// The tokens before the first one, outside brackets, that closes a bracket or meets `ends`.
fn until<'t, 'a>(tokens: &'t [Token<'a>], ends: impl Fn(&Token) -> bool) -> &'t [Token<'a>] {
    let mut depth = 0;
    let inside = tokens.iter().take(MAX_EXPRESSION).take_while(|token| {
        let ended = depth == 0 && ends(token);
        depth += nesting(token);
        !ended && depth >= 0
    });
    &tokens[..inside.count()]
}

fn statement<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    until(tokens, |token| {
        [";", "or", "and", "if", "unless", "for", "foreach", "while", "do"].iter().any(|end| token.is(end))
    })
}

impl<'a> Reader<'a> {
    fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        let affordable = self.fuel > 0 && self.depth < MAX_DEPTH;
        if !affordable {
            self.steps.give_up();
        }
        affordable
    }

    /// Reads a whole script, or code within a string, and gives its tokens.
    fn code(&mut self, source: &'a str) -> Vec<Token<'a>> {
        if !self.spend(source.len() / 8) {
            return Vec::new();
        }
        let (tokens, left_open) = tokens::split(self.language, source);
        if left_open {
            self.steps.give_up();
        }
        self.depth += 1;
        for (at, token) in tokens.iter().enumerate() {
            if self.depth == 1 {
                let line = until(&tokens[at..tokens.len().min(at + 32)], |token| token.is(";"));
                self.steps.span = token.span.start..line.last().unwrap_or(token).span.end;
            }
            self.token(&tokens, at);
        }
        self.depth -= 1;
        tokens
    }

    fn token(&mut self, tokens: &[Token<'a>], at: usize) {
        let (token, after) = (&tokens[at], &tokens[at + 1..]);
        let next_is = |code| after.first().is_some_and(|next| next.is(code));
        match token.kind {
            Kind::Command | Kind::Quoted => drop(self.value(&tokens[at..=at])),
            Kind::Word if next_is("=") => {
                let value = self.value(statement(&after[1..]));
                self.assign(token.text, value);
            }
            Kind::Word if self.language == Language::Awk && token.text != "system" => self.awk(tokens, at),
            Kind::Word if self.language == Language::Perl && token.text.starts_with("for") => self.perl_loop(after),
            Kind::Word if self.language == Language::Php && token.is("as") => {
                let before = &tokens[at.saturating_sub(64)..at];
                let list = before.rsplit(|token| token.is("foreach")).next().and_then(|list| list.get(1..));
                let value = self.value(list.unwrap_or_default());
                self.variables.insert(after.first().map_or("", |name| name.text), value);
            }
            Kind::Word => drop(self.call(tokens, at)),
            // A block's parameter stands for each item of what the statement began with.
            Kind::Mark if token.is("|") && at > 0 && (tokens[at - 1].is("{") || tokens[at - 1].is("do")) => {
                let before = &tokens[at.saturating_sub(64)..at - 1];
                let receiver = before.rsplit(|token| token.is(";") || token.is("=")).next().unwrap_or(before);
                let value = self.value(receiver);
                self.variables.insert(after.first().map_or("", |name| name.text), value);
            }
            _ => {}
        }
    }

    /// Branches are not followed, so a variable that is set twice may hold either value.
    fn assign(&mut self, name: &'a str, value: Text) {
        let value = match self.variables.remove(name) {
            Some(old) if old != value => derived([old, value]),
            _ => value,
        };
        self.variables.insert(name, value);
    }

    fn perl_loop(&mut self, after: &[Token<'a>]) {
        let head = until(after, |token| token.is("{") || token.is(";"));
        let Some(list) = head.iter().position(|token| token.is("(")) else { return };
        let name = head[..list].last().map_or("$_", |name| name.text);
        let value = self.value(&head[list..]);
        self.variables.insert(name, value);
    }

    fn awk(&mut self, tokens: &[Token<'a>], at: usize) {
        let after = statement(&tokens[at + 1..]);
        let action = match tokens[at].text {
            "print" | "printf" => {
                let printed = until(after, |token| token.is(">") || token.is(">>") || token.is("|"));
                let content = self.value(printed);
                let Some((redirection, target)) = after[printed.len()..].split_first() else {
                    self.steps.add(Action::Print(content));
                    return;
                };
                let target = self.value(target);
                match redirection.text {
                    "|" => {
                        let step = self.steps.add(Action::Shell(target));
                        return self.steps.feed(step, content);
                    }
                    ">>" => Action::Write { path: target, how: Writing::Append, content },
                    _ => Action::Write { path: target, how: Writing::Overwrite, content },
                }
            }
            "getline" if at > 0 && tokens[at - 1].is("|") => {
                let before = &tokens[at.saturating_sub(64)..at - 1];
                let group = before.last().is_some_and(|last| last.is(")"));
                let starts = |token: &Token| token.is("(") || !group && token.kind == Kind::Mark;
                Action::Shell(self.value(statement(before.rsplit(starts).next().unwrap_or(before))))
            }
            "getline" if let Some(sign) = after.iter().take(2).position(|token| token.is("<")) => {
                Action::Read(self.value(until(&after[sign + 1..], |token| token.kind == Kind::Mark)))
            }
            _ => return,
        };
        self.steps.add(action);
    }
}

fn script_folder() -> Text {
    join_path([one(Piece::ScriptPath), crate::pieces::literal("..")], false)
}
