//! The functions of Ruby, Perl and awk that touch the world.

use super::tokens::{Kind, Token};
use super::{Reader, dialects, statement, until};
use crate::pieces::{concat, derived, expand_home, glob, join_path, literal, one, parent, prefix, unknown};
use crate::{Action, Language, Piece, Text, Writing};

/// What a function does with its arguments.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Run,
    Eval,
    Delete {
        recursive: bool,
    },
    /// Deletes its first argument; a `recursive` keyword may follow.
    Remove {
        recursive: bool,
    },
    /// Runs all the strings among its arguments as one command line.
    Line,
    /// Writes its first argument to the file that its second names.
    Save,
    Listing,
    Open,
    Read,
    Write,
    Two(fn(Text, Text) -> Action),
    One(fn(Text) -> Action),
    Program(&'static str),
    Request(&'static str),
    Sql,
    EmptyTable,
    Print,
    Pure(fn(Vec<Text>) -> Text),
}

pub(super) fn first(args: Vec<Text>) -> Text {
    args.into_iter().next().unwrap_or_else(unknown)
}

/// `object` is empty for a plain function, and `?` for a receiver that has no name.
fn function(language: Language, object: &str, name: &str) -> Option<Function> {
    if !matches!(language, Language::Ruby | Language::Perl | Language::Awk) {
        return dialects::function(language, object, name);
    }
    let is_http =
        ["Net::HTTP", "HTTParty", "Faraday", "RestClient", "HTTP", "Excon", "$ua", "$http", "http", "LWP::Simple"]
            .contains(&object);
    let is_perl = language == Language::Perl;
    Some(match (object, name) {
        ("" | "Kernel" | "Process" | "CORE", "system" | "exec" | "spawn" | "sh" | "readpipe")
        | ("IO", "popen")
        | ("Open3", _) => Function::Run,
        ("" | "Kernel", "eval") | (_, "instance_eval" | "class_eval") => Function::Eval,
        (_, "rm_rf" | "rm_r" | "rmtree" | "remove_tree" | "remove_dir" | "remove_entry" | "remove_entry_secure") => {
            Function::Delete { recursive: true }
        }
        (_, "unlink" | "rmdir")
        | ("File" | "Dir", "delete")
        | ("FileUtils" | "", "rm" | "rm_f")
        | ("FileUtils", "remove") => Function::Delete { recursive: false },
        ("" | "File" | "URI", "open") | ("File", "new") => Function::Open,
        ("File" | "IO", "read" | "binread" | "readlines" | "foreach") | (_, "load_file" | "read_file") => {
            Function::Read
        }
        ("File" | "IO", "write" | "binwrite" | "truncate") | ("", "write_file" | "truncate") => Function::Write,
        ("FileUtils" | "File::Copy" | "", "cp" | "cp_r" | "copy") => {
            Function::Two(|from, to| Action::Copy { from, to })
        }
        ("FileUtils" | "File" | "File::Copy" | "", "mv" | "move" | "rename") => {
            Function::Two(|from, to| Action::Move { from, to })
        }
        ("FileUtils" | "Dir" | "", "mkdir" | "mkdir_p" | "make_path" | "touch") => {
            Function::One(|path| Action::Write { path, how: Writing::Create, content: Text::default() })
        }
        ("Dir" | "", "chdir") => Function::One(Action::ChangeDir),
        ("", "require_relative") => Function::One(Action::Import),
        ("FileUtils" | "File" | "", "chmod") => Function::Program("chmod"),
        ("FileUtils", "chmod_R") => Function::Program("chmod -R"),
        (_, "flushall") => Function::Program("redis-cli FLUSHALL"),
        (_, "flushdb") => Function::Program("redis-cli FLUSHDB"),
        (_, "get" | "get_response" | "getstore") if is_http || is_perl && object.is_empty() => Function::Request("GET"),
        (_, "post" | "post_form" | "put" | "patch" | "request") if is_http => Function::Request("POST"),
        (_, "delete") if is_http => Function::Request("DELETE"),
        ("TCPSocket" | "IO::Socket::INET", "new" | "open") => Function::Request("CONNECT"),
        ("$dbh", "do" | "prepare")
        | ("connection" | "conn" | "db" | "DB", "execute" | "exec" | "exec_query" | "run") => Function::Sql,
        (_, "exec" | "exec_params" | "exec_query" | "execute") if object.starts_with(char::is_lowercase) => {
            Function::Sql
        }
        (_, "destroy_all" | "delete_all") => Function::EmptyTable,
        ("" | "STDOUT" | "$stdout", "print" | "puts" | "say" | "printf" | "warn" | "pp") => Function::Print,
        ("", "p") if !is_perl => Function::Print,
        ("File" | "File::Spec", "join" | "catfile" | "catdir") | ("root", "join") => {
            Function::Pure(|args| join_path(args, false))
        }
        ("File", "expand_path") => Function::Pure(|args| join_path(args.into_iter().rev().map(expand_home), true)),
        ("File" | "", "dirname") => Function::Pure(|args| parent(&first(args))),
        ("Dir" | "", "glob") => Function::Pure(|args| glob(expand_home(first(args)))),
        ("Dir", "home") => Function::Pure(|_| one(Piece::Home)),
        ("Dir", "pwd") => Function::Pure(|_| one(Piece::Cwd)),
        ("Dir", "mktmpdir") | ("", "tempdir") => Function::Pure(|_| one(Piece::FreshTemp)),
        ("URI", "parse") | ("", "URI") | ("Pathname", "new") => Function::Pure(first),
        ("ENV", "fetch") => dialects::VARIABLE,
        (_, "decode64" | "strict_decode64" | "urlsafe_decode64" | "decode_base64") => {
            Function::Pure(|args| one(Piece::Decoded(first(args))))
        }
        _ => return None,
    })
}

impl<'a> Reader<'a> {
    /// Reads the call whose name is at `at`. Gives its value and the place after its last token.
    pub(super) fn call(&mut self, tokens: &[Token<'a>], at: usize) -> Option<(Text, usize)> {
        let word = tokens.get(at).filter(|token| token.kind == Kind::Word)?.text;
        let (object, name) = match &tokens[..at] {
            [.., last] if ["def", "sub", "function", ":"].iter().any(|word| last.is(word)) => return None,
            // In PHP, a query that no condition has narrowed stands for the whole table.
            [.., source, _, _, _, arrow] if arrow.is("->") && source.is("DB::table") => ("all", word),
            [.., source, _, _, arrow] if arrow.is("->") && source.text.ends_with("::query") => ("all", word),
            [.., object, dot] if self.selects_member(dot) => {
                (if object.kind == Kind::Word { object.text } else { "?" }, word)
            }
            _ => word.rsplit_once("::").unwrap_or(("", word)),
        };
        let is_client =
            tokens[at.saturating_sub(6)..at].iter().any(|token| token.is("HTTP::Tiny") || token.is("LWP::UserAgent"));
        let function = function(self.language, if is_client { "HTTP" } else { object }, name)?;
        let after = &tokens[at + 1..];
        let (given, end) = match after.first() {
            Some(next) if next.is("(") => {
                let inside = until(&after[1..], |_| false);
                (inside, at + inside.len() + 3)
            }
            _ if matches!(self.language, Language::R | Language::Julia) => return None,
            Some(next)
                if [":", "=>", "{", "}", "="].iter().any(|mark| next.is(mark))
                    && !matches!(function, Function::EmptyTable) =>
            {
                if !(next.is("}") && matches!(function, Function::Delete { .. })) {
                    return None;
                }
                (&after[..0], at + 1)
            }
            Some(next) if next.is(".") || next.is("+") || next.is(",") => (&after[..0], at + 1),
            _ => {
                let bare = until(statement(after), |token| token.is("||") || token.is("&&"));
                (bare, at + 1 + bare.len())
            }
        };
        let args = self.arguments(given);
        Some((self.perform(function, object, given, args), end))
    }

    pub(super) fn selects_member(&self, mark: &Token) -> bool {
        mark.is("->")
            || mark.is(".")
                && matches!(self.language, Language::Ruby | Language::Lua | Language::Elixir | Language::Julia)
    }

    /// Each item of R's `c(...)`, or else the one path, with R's `~` and wildcards.
    fn removed(&mut self, given: &[Token<'a>]) -> Vec<Text> {
        let paths = match until(given, |token| token.is(",") || token.is(";")) {
            [list, _, items @ .., _] if list.is("c") => self.arguments(items),
            path => self.arguments(path),
        };
        paths
            .into_iter()
            .map(|path| if self.language == Language::R { glob(expand_home(path)) } else { path })
            .collect()
    }

    fn arguments(&mut self, mut given: &[Token<'a>]) -> Vec<Text> {
        let mut args = Vec::new();
        while !given.is_empty() {
            let arg = until(given, |token| token.is(","));
            // A keyword such as `verbose: true` is no path, but `body: secret` is still sent.
            let is_keyword = arg.get(1).is_some_and(|mark| mark.is(":") || mark.is("=>"));
            let is_named = self.language == Language::R && arg.get(1).is_some_and(|mark| mark.is("="));
            let value = self.value(if is_named { &arg[2..] } else { arg });
            args.push(if is_keyword { derived([value]) } else { value });
            given = given.get(arg.len() + 1..).unwrap_or_default();
        }
        args
    }

    fn perform(&mut self, function: Function, object: &str, given: &[Token<'a>], mut args: Vec<Text>) -> Text {
        let arg = |position: usize| args.get(position).cloned().unwrap_or_else(unknown);
        let rest = || derived(args.iter().skip(1).cloned());
        let (action, value) = match function {
            Function::Pure(compute) => return compute(args),
            Function::Run if args.len() > 1 => (Action::Spawn { argv: args, stdin: None }, unknown()),
            Function::Run => (Action::Shell(arg(0)), one(Piece::CommandOutput(arg(0)))),
            Function::Eval => (Action::Eval(arg(0)), unknown()),
            Function::Delete { recursive } => {
                let has_options = given.iter().any(|token| token.is(":") || token.is("=>"));
                args.truncate(if has_options { 1 } else { args.len() });
                if args.is_empty() {
                    args.push(self.variable(if object.is_empty() { "$_" } else { object }));
                }
                for path in args {
                    self.steps.add(Action::Delete { path, recursive });
                }
                return unknown();
            }
            Function::Remove { recursive } => {
                let is_on = |w: &[Token]| w[0].is("recursive") && w[2].text.starts_with(['T', 't']);
                let recursive = recursive || given.windows(3).any(is_on);
                for path in self.removed(given) {
                    self.steps.add(Action::Delete { path, recursive });
                }
                return unknown();
            }
            Function::Line => {
                let strings = given.chunks(1).filter(|token| matches!(token[0].kind, Kind::Raw | Kind::Quoted));
                let words: Vec<Text> = strings.map(|word| self.value(word)).collect();
                (Action::Shell(crate::pieces::separated(words, " ")), unknown())
            }
            Function::Save if args.len() < 2 => (Action::Print(arg(0)), unknown()),
            Function::Save => {
                let path = expand_home(arg(1));
                (Action::Write { path, how: Writing::Overwrite, content: derived([arg(0)]) }, unknown())
            }
            Function::Listing => return dialects::listing(arg(0), given.iter().any(|token| token.is("pattern"))),
            Function::Open => return self.open(object, given, &args),
            Function::Read => (Action::Read(arg(0)), one(Piece::FileContent(arg(0)))),
            Function::Write => {
                let appends = given.windows(3).any(|w| w[0].is("mode") && w[2].text.starts_with('a'))
                    || given.iter().any(|token| token.is("FILE_APPEND") || token.is("append"));
                let how = if appends { Writing::Append } else { Writing::Overwrite };
                let step = self.steps.add(Action::Write { path: arg(0), how, content: Text::default() });
                self.steps.feed(step, arg(1));
                return unknown();
            }
            Function::Two(action) => (action(arg(0), arg(1)), unknown()),
            Function::One(action) => (action(arg(0)), unknown()),
            Function::Program(words) => {
                (Action::Spawn { argv: words.split(' ').map(literal).chain(args).collect(), stdin: None }, unknown())
            }
            Function::Request(method) => request(method, arg(0), if args.len() > 1 { rest() } else { Text::default() }),
            Function::Sql => (Action::Query { sql: arg(0), database: unknown() }, unknown()),
            Function::EmptyTable => {
                // Ecto takes the model, or else a query, as its argument.
                let object = if object == "Repo" { given.last().map_or("", |model| model.text) } else { object };
                let is_model = object.starts_with(char::is_uppercase);
                let sql = match object.rsplit("::").next() {
                    Some(model) if is_model => format!("DELETE FROM {}", model.to_lowercase()),
                    _ if object == "all" || object == "unscoped" => "DELETE FROM records".to_owned(),
                    _ => "DELETE FROM records WHERE id = 1".to_owned(),
                };
                (Action::Query { sql: literal(&sql), database: unknown() }, unknown())
            }
            Function::Print => (Action::Print(concat(args)), unknown()),
        };
        self.steps.add(action);
        value
    }

    fn open(&mut self, object: &str, given: &[Token<'a>], args: &[Text]) -> Text {
        let (mode, target) = match (self.language, args) {
            (Language::Perl, [_, mode, target @ ..]) if !target.is_empty() => {
                (prefix(mode).to_owned(), crate::pieces::separated(target.iter().cloned(), " "))
            }
            (Language::Perl, [_, both]) => split_mode(both),
            (_, [target, ..]) if prefix(target).starts_with('|') => split_mode(target),
            (_, [target, rest @ ..]) => (rest.first().map_or("r", prefix).to_owned(), target.clone()),
            _ => return unknown(),
        };
        let write = |how| (Action::Write { path: target.clone(), how, content: unknown() }, unknown());
        let (action, value) = match mode.as_str() {
            _ if object == "URI" || prefix(&target).starts_with("http") => request("GET", target, Text::default()),
            mode if mode.contains('|') => (Action::Shell(target.clone()), one(Piece::CommandOutput(target))),
            mode if mode.starts_with(">>") || mode.starts_with('a') => write(Writing::Append),
            mode if mode.starts_with("+<") || mode.starts_with("r+") => write(Writing::Edit),
            mode if mode.contains('>') || mode.starts_with('w') => write(Writing::Overwrite),
            _ => (Action::Read(target.clone()), one(Piece::FileContent(target))),
        };
        self.steps.add(action);
        if self.language == Language::Perl
            && let Some(handle) = given.iter().find(|token| !token.is("my"))
        {
            self.variables.insert(handle.text, value.clone());
        }
        value
    }
}

fn request(method: &str, url: Text, sent: Text) -> (Action, Text) {
    (Action::Request { method: method.to_owned(), url: url.clone(), sent }, one(Piece::Download(url)))
}

/// Separates the mode from the target in `">> file"`, `"| command"` or `"command |"`.
fn split_mode(both: &Text) -> (String, Text) {
    let mut target = both.clone();
    let mut mode = String::new();
    if let Some(Piece::Literal(start)) = target.0.first_mut() {
        let length = start.len() - start.trim_start_matches(['<', '>', '+', '|', ' ']).len();
        mode.extend(start.drain(..length));
    }
    if let Some(Piece::Literal(end)) = target.0.last_mut()
        && let Some(command) = end.trim_end().strip_suffix('|')
    {
        *end = command.trim_end().to_owned();
        mode.push('|');
    }
    target.0.retain(|piece| *piece != Piece::Literal(String::new()));
    (mode, target)
}
