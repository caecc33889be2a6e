//! One pass over a text, word by word.

use std::ops::Range;

use crate::names::{is_one_of, is_secret_name};
use crate::values::{is_placeholder, is_reference, looks_live};
use crate::{Kind, Secret, tokens};

const LEAST_NAMED_VALUE: usize = 12;
const LEAST_URL_PASSWORD: usize = 8;
const AUTH_SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey"];
/// Programs and subcommands after which a short flag carries a password.
const PASSWORD_FLAGS: &[(&[&str], &str)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mariadb", "sshpass", "login", "mongo", "mongosh", "7z"], "-p"),
    (&["sqlcmd", "zip", "unzip"], "-P"),
    (&["redis-cli"], "-a"),
    (&["ldapsearch", "ldapmodify"], "-w"),
];

fn password_flag_of(program: &str) -> Option<&'static str> {
    PASSWORD_FLAGS.iter().find(|(programs, _)| programs.contains(&program)).map(|(_, flag)| *flag)
}

/// How sure a scan must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Appetite {
    Live,
    Possible,
}

pub(crate) struct Scan<'a> {
    text: &'a str,
    appetite: Appetite,
    at: usize,
    /// A value is read once, so that `a=a=a=…` stays linear.
    values_read_to: usize,
    password_flag: Option<&'static str>,
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    static IS_WORD: [bool; 256] = {
        let (mut table, mut at) = ([false; 256], 0);
        while at < table.len() {
            table[at] = (at as u8).is_ascii_alphanumeric() || matches!(at as u8, b'_' | b'-');
            at += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// The length of the run of accepted bytes that starts `text`.
pub(crate) fn run(text: &str, accept: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !accept(byte)).unwrap_or(text.len())
}

impl Iterator for Scan<'_> {
    type Item = Secret;

    fn next(&mut self) -> Option<Secret> {
        loop {
            let start = self.at;
            match self.text.as_bytes().get(start..)? {
                [] => return None,
                [b'\\', b'n' | b'r' | b't', ..] => self.at += 2,
                [byte, ..] if is_word_byte(*byte) => {
                    self.at = self.run_end(start, is_word_byte);
                    if self.is_plain(start..self.at) {
                        continue;
                    }
                    if let Some(secret) = self.shaped(start).or_else(|| self.introduced_by(start..self.at)) {
                        self.at = self.at.max(secret.span.end);
                        return Some(secret);
                    }
                }
                [byte, ..] => {
                    self.password_flag.take_if(|_| b"\n;|&".contains(byte));
                    self.at += 1;
                }
            }
        }
    }
}

impl<'a> Scan<'a> {
    pub(crate) fn new(text: &'a str, appetite: Appetite) -> Self {
        Scan { text, appetite, at: 0, values_read_to: 0, password_flag: None }
    }

    fn run_end(&self, from: usize, accept: impl Fn(u8) -> bool) -> usize {
        from + run(&self.text[from..], accept)
    }

    fn skip_blanks(&self, from: usize) -> usize {
        self.run_end(from, |byte| matches!(byte, b' ' | b'\t'))
    }

    /// Whether a word neither starts nor announces a credential, as nearly all do not. It errs towards no.
    fn is_plain(&self, word: Range<usize>) -> bool {
        let (name, rest) = self.text.as_bytes()[word.start..].split_at(word.len());
        let next = rest.iter().find(|byte| !matches!(byte, b' ' | b'\t'));
        let is_eager = self.appetite == Appetite::Possible;
        name.len() < tokens::SHORTEST_TOKEN
            && name[0] != b'-'
            && !matches!(next, Some(b'=' | b':' | b'\\' | b'"' | b'\''))
            && !(rest.starts_with(b".") && (name.len() <= 4 || name.starts_with(b"eyJ")))
            && !name.eq_ignore_ascii_case(b"bearer")
            && !(is_eager && (name.contains(&b'_') || password_flag_of(&self.text[word]).is_some()))
    }

    /// A credential that starts at this word.
    fn shaped(&mut self, start: usize) -> Option<Secret> {
        let undashed = self.run_end(start, |byte| byte == b'-');
        // A diff puts its own dash before the five of a key block.
        let block = undashed.saturating_sub(5).max(start);
        if let Some(length) = tokens::private_key(&self.text[block..]) {
            return Some(Secret { kind: Kind::PrivateKey, span: block..block + length });
        }
        let rest = &self.text[undashed..];
        if let Some(length) = tokens::jwt(rest) {
            return Some(Secret { kind: Kind::Jwt, span: undashed..undashed + length });
        }
        let (name, prefix, length) = tokens::issued(rest)?;
        self.at = self.at.max(undashed + length);
        (self.appetite == Appetite::Possible || !is_placeholder(&rest[prefix..length]))
            .then_some(Secret { kind: Kind::Token(name), span: undashed..undashed + length })
    }

    /// A credential that this word announces.
    fn introduced_by(&mut self, word: Range<usize>) -> Option<Secret> {
        let (name, after) = (&self.text[word.clone()], word.end);
        if self.text[after..].starts_with("://") {
            return self.url_password(after + 3);
        }
        if after < self.values_read_to {
            return None;
        }
        let eager = self.appetite == Appetite::Possible;
        if is_one_of(name, &["authorization", "proxy-authorization"]) {
            let start = self.after_separator(after)?;
            return self.authorization(start);
        }
        if name.eq_ignore_ascii_case("bearer") && self.text[after..].starts_with(' ') {
            return self.value(Kind::Authorization, after + 1).filter(|found| found.span.len() >= LEAST_URL_PASSWORD);
        }
        // Few words have a value after them, and that is quicker to tell than a secret's name.
        let spaced = || name.starts_with('-') || (eager && name.contains('_'));
        if let Some(start) = self.after_separator(after).or_else(|| self.next_argument(after).filter(|_| spaced()))
            && (is_secret_name(name) || (eager && is_one_of(name, &["cookie", "--cookie"])))
        {
            return self.value(Kind::NamedValue, start);
        }
        if matches!(name, "-u" | "--user") {
            return self.user_password(after);
        }
        if eager { self.short_flag(word) } else { None }
    }

    /// Where the value starts in `name=value`, `"name": value`, `name := value` or `name => value`.
    fn after_separator(&self, name_end: usize) -> Option<usize> {
        let at = self.skip_blanks(self.run_end(name_end, |byte| b"\\\"']".contains(&byte)));
        let rest = Some(&self.text[at..]).filter(|rest| matches!(rest.as_bytes(), [b'=' | b':', ..]))?;
        if rest.starts_with("==") || rest.starts_with("::") || rest.starts_with(":-") {
            return None;
        }
        let separator = [":=", "=>", "=", ":"].into_iter().find(|separator| rest.starts_with(separator))?;
        let is_shell = separator == "=" && at == name_end;
        Some(if is_shell { at + 1 } else { self.skip_blanks(at + separator.len()) })
    }

    fn next_argument(&self, word_end: usize) -> Option<usize> {
        Some(self.skip_blanks(word_end)).filter(|&at| at > word_end && !self.text[at..].starts_with('-'))
    }

    fn authorization(&mut self, start: usize) -> Option<Secret> {
        let scheme = self.run_end(start, |byte| b"\\\"'".contains(&byte));
        let scheme_end = self.run_end(scheme, is_word_byte);
        let has_scheme = is_one_of(&self.text[scheme..scheme_end], AUTH_SCHEMES);
        self.value(Kind::Authorization, if has_scheme { self.skip_blanks(scheme_end) } else { start })
    }

    fn url_password(&self, start: usize) -> Option<Secret> {
        let end = self.run_end(start, |byte| !byte.is_ascii_whitespace() && !b"/\"'`".contains(&byte));
        let (credentials, host) = self.text[start..end].rsplit_once('@')?;
        let span = start + credentials.find(':')? + 1..start + credentials.len();
        let is_local = ["localhost", "127.0.0.1"].iter().any(|local| host.starts_with(local));
        self.accept(Kind::UrlPassword, span).filter(|_| !is_local || self.appetite == Appetite::Possible)
    }

    /// The password of `curl -u name:password`.
    fn user_password(&mut self, flag_end: usize) -> Option<Secret> {
        let start = self.after_separator(flag_end).or_else(|| self.next_argument(flag_end))?;
        let span = self.value_span(start);
        let (_, password) = self.text[span.clone()].split_once(':')?;
        let is_other = password.starts_with("//") || password.bytes().all(|byte| byte.is_ascii_digit());
        self.accept(Kind::NamedValue, span.end - password.len()..span.end).filter(|_| !is_other)
    }

    fn short_flag(&mut self, word: Range<usize>) -> Option<Secret> {
        let name = &self.text[word.clone()];
        self.password_flag = password_flag_of(name).or(self.password_flag);
        let flag = self.password_flag.take_if(|flag| name.starts_with(*flag))?;
        let attached = word.start + flag.len();
        self.value(Kind::NamedValue, self.next_argument(attached).unwrap_or(attached))
    }

    fn value(&mut self, kind: Kind, start: usize) -> Option<Secret> {
        let span = self.value_span(start);
        // An issuer's name says more than the variable's.
        let issuer = tokens::issued(&self.text[span.clone()]).map(|(name, ..)| Kind::Token(name));
        self.accept(issuer.unwrap_or(kind), span)
    }

    /// The quoted or bare value at `start`, without its quotes.
    fn value_span(&mut self, start: usize) -> Range<usize> {
        // A key block holds blanks and line ends, so it is left to the scan for shapes.
        if self.text[start..].trim_start_matches(['\\', '"', '\'']).starts_with("-----BEGIN") {
            return start..start;
        }
        let span = match self.text.as_bytes()[start..] {
            [b'\\', b'"', ..] => start + 2..self.run_end(start + 2, |byte| !b"\\\"\n".contains(&byte)),
            [quote @ (b'"' | b'\''), ..] => start + 1..self.run_end(start + 1, |byte| byte != quote && byte != b'\n'),
            _ => start..self.run_end(start, |byte| !byte.is_ascii_whitespace() && !b"\"'\\,;&|)}".contains(&byte)),
        };
        self.values_read_to = span.end;
        span
    }

    fn accept(&self, kind: Kind, span: Range<usize>) -> Option<Secret> {
        let value = &self.text[span.clone()];
        let accepted = match (self.appetite, kind) {
            (Appetite::Possible, _) => !value.is_empty() && !is_reference(value),
            (Appetite::Live, Kind::UrlPassword) => looks_live(value, LEAST_URL_PASSWORD),
            (Appetite::Live, _) => looks_live(value, LEAST_NAMED_VALUE),
        };
        accepted.then_some(Secret { kind, span })
    }
}
