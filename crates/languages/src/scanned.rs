//! Languages that have no reader here are still scanned for the few things that are plain in any of them: literals handed
//! to a process or a recursive removal, SQL, and a service client's destructive methods.

use std::ops::Range;

use autogate_words::{among, has_any, has_word, words_of};

use crate::pieces::{concat, literal, one, unescape, unknown};
use crate::{Action, Piece, Script, Step};

const SPAWNS: [&str; 13] = [
    "Process.run(",
    "Process.runSync(",
    "Command::new(",
    "exec.Command(",
    "exec.CommandContext(",
    "ProcessBuilder(",
    "getRuntime().exec(",
    "Process.Start(",
    "ProcessStartInfo(",
    "commandLine(",
    "commandLine ",
    " system(",
    " popen(",
];
const REMOVALS: [&str; 4] = ["os.RemoveAll(", "remove_dir_all(", "Directory.Delete(", "removeItem(atPath: "];
/// These remove the path that their receiver was made from.
const RECEIVER_REMOVALS: [&str; 3] = [").deleteRecursively(", ").deleteSync(recursive", ").delete(recursive"];
const QUERIES: [&str; 7] =
    [".Exec(", ".ExecContext(", ".execute(", ".executeUpdate(", ".ExecuteSqlRaw(", "::query(", ".batch_execute("];
/// The most text of one call that is looked through.
const MAX_CALL: usize = 4096;
const MAX_CALLS: usize = 256;

/// Text that shows a service's client to be in use, the service, and the verbs that count.
const SERVICES: [(&[&str], &str, &str); 7] = [
    (&["Aws::S3", "service/s3", "aws_sdk_s3", "S3Client"], "s3", "delete"),
    (&["Aws::", "aws-sdk-go", "aws_sdk_", "amazon.awssdk", "ExAws"], "aws", "delete terminate purge"),
    (&["cloud.google.com/go", "Google::Cloud", "com.google.cloud"], "gcloud", "delete"),
    (&["CoreV1()", "AppsV1()", "BatchV1()", "Kubeclient", "io.fabric8"], "kubernetes", "delete evict"),
    (&["Octokit", "go-github"], "github", "delete"),
    (&["Stripe::", "stripe-go", "\\Stripe\\"], "stripe", "delete del cancel refund"),
    (&["Flipper"], "flag", "enable disable"),
];

/// The string literals in some code, up to the end of its statement.
pub(crate) fn literals(code: &str) -> Vec<String> {
    let (mut found, mut depth, mut rest) = (Vec::new(), 0, &code[..code.floor_char_boundary(MAX_CALL)]);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '"' | '\'' | '`' => {
                let mut escaped = false;
                let Some(end) = rest.find(|next| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = next == '\\';
                        next == c
                    }
                }) else {
                    break;
                };
                found.push(unescape(&rest[..end]));
                rest = &rest[end + 1..];
            }
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ')' | ']' | '}' | ';' => break,
            '\n' if depth == 0 && !rest.trim_start().starts_with('.') => break,
            _ => {}
        }
    }
    found
}

fn is_in_comment(source: &str, at: usize) -> bool {
    let line = source[source.floor_char_boundary(at.saturating_sub(256))..at].rsplit('\n').next();
    line.is_some_and(|line| line.trim_start().starts_with(['/', '*']))
}

/// The literals given to each call of one of these functions that is not commented out, in the order of the source.
fn calls<'s>(source: &'s str, functions: &'s [&str]) -> Vec<(Range<usize>, Vec<String>)> {
    let places = functions
        .iter()
        .flat_map(|name| source.match_indices(name))
        .filter(|(at, _)| !is_in_comment(source, *at))
        .take(MAX_CALLS);
    let mut found: Vec<_> =
        places.map(|(at, name)| (at..at + name.len(), literals(&source[at + name.len() - 1..]))).collect();
    found.retain(|(_, literals)| !literals.is_empty());
    found.sort_by_key(|(span, _)| span.start);
    found
}

/// The commands that the code starts, as shell.
pub fn commands(source: &str) -> Vec<(Range<usize>, String)> {
    commands_by(source, &SPAWNS)
}

/// The commands that the code hands to these functions.
pub fn commands_by(source: &str, functions: &[&str]) -> Vec<(Range<usize>, String)> {
    let line = |words: Vec<String>| match words.as_slice() {
        [whole, rest @ ..]
            if whole.contains(' ') || rest.len() == 1 && rest[0].starts_with('-') && rest[0].contains(' ') =>
        {
            words.join(" ")
        }
        _ => words.iter().map(|word| crate::tasks::quote(word)).collect::<Vec<_>>().join(" "),
    };
    calls(source, functions).into_iter().map(|(span, words)| (span, line(words))).collect()
}

/// Removals of a path that is joined to the real home, in the call or where its variable is set.
fn removals_under_home(source: &str) -> Vec<Step> {
    let is_real = has_any(source, &["UserHomeDir(", "home_dir(", "Getenv(\"HOME\"", "var(\"HOME\""])
        && !has_any(source, &["Setenv(\"HOME\"", "set_var(\"HOME\""]);
    let line_at = |at: usize| source[at..source.floor_char_boundary(at + MAX_CALL)].lines().next().unwrap_or_default();
    let places = REMOVALS.iter().filter(|_| is_real).flat_map(|name| source.match_indices(name)).take(MAX_CALLS);
    let removal = |(at, name): (usize, &str)| {
        let argument = line_at(at + name.len()).trim_start_matches('&');
        let variable = argument.split_once(')').map(|(it, _)| it).filter(|it| !it.contains(['(', '"']));
        let set_at =
            variable.and_then(|it| [":=", "="].iter().find_map(|is| source[..at].rfind(&format!("{it} {is} "))));
        let path = set_at.map_or(argument, line_at);
        let parts = Vec::from_iter(literals(path).into_iter().filter(|part| part != "HOME"));
        let ends_in_literal = path.trim_end_matches([')', ';', '?', ' ']).ends_with('"');
        (has_word(path, "home") && ends_in_literal && !parts.is_empty()).then(|| {
            let path = concat([one(Piece::Home), literal(&format!("/{}", parts.join("/")))]);
            Step { action: Action::Delete { path, recursive: true }, span: at..at + name.len() }
        })
    };
    places.filter(|(at, _)| !is_in_comment(source, *at)).filter_map(removal).collect()
}

pub fn read(source: &str) -> Script {
    let mut steps: Vec<Step> =
        commands(source).into_iter().map(|(span, line)| Step { action: Action::Shell(literal(&line)), span }).collect();
    // With anything computed in it, a path's literals are only its parts.
    for (span, paths) in calls(source, &REMOVALS).into_iter().filter(|(span, _)| source[span.end..].starts_with('"')) {
        let is_whole = source[span.end + 1..].split_once('"').is_some_and(|(_, after)| after.starts_with([')', ',']));
        steps.extend(
            is_whole.then(|| Step { action: Action::Delete { path: literal(&paths[0]), recursive: true }, span }),
        );
    }
    steps.extend(removals_under_home(source));
    for (at, method) in RECEIVER_REMOVALS.iter().flat_map(|method| source.match_indices(method)).take(MAX_CALLS) {
        let argument =
            source[source.floor_char_boundary(at.saturating_sub(MAX_CALL))..at].rsplit('(').next().unwrap_or_default();
        let path = argument
            .strip_prefix(['"', '\''])
            .and_then(|rest| rest.strip_suffix(['"', '\'']))
            .filter(|it| !it.contains(['$', '"', '\'']));
        steps.extend(path.map(|path| Step {
            action: Action::Delete { path: literal(path), recursive: true },
            span: at..at + method.len(),
        }));
    }
    for (span, texts) in calls(source, &QUERIES) {
        let is_change =
            texts[0].split_whitespace().next().is_some_and(|verb| among(verb, "drop truncate delete update"));
        steps.extend(
            is_change.then(|| Step { action: Action::Query { sql: literal(&texts[0]), database: unknown() }, span }),
        );
    }
    steps.extend(service_calls(source));
    let is_past_the_limit =
        |names: &[&str]| names.iter().flat_map(|name| source.matches(name)).nth(MAX_CALLS).is_some();
    Script {
        steps,
        incomplete: [&SPAWNS[..], &REMOVALS, &RECEIVER_REMOVALS, &QUERIES].into_iter().any(is_past_the_limit),
    }
}

pub fn service_calls(source: &str) -> Vec<Step> {
    let used = SERVICES.iter().find(|(signs, ..)| has_any(source, signs)).map(|(_, service, verbs)| (*service, *verbs));
    // One mail is a test of the mailer, and one for each record is a mailing.
    let mails =
        has_any(source, &["Mailer", "Mail::"]) && has_any(source, &["find_each", ".all.each", "::all()", "chunk("]);
    let Some((service, verbs)) = used.or(mails.then_some(("mail", "deliver send queue"))) else { return Vec::new() };
    let named = calls(source, &["Bucket.new(", "bucket(", "Bucket(", "Bucket: aws.String(", "bucket: "]);
    let names: Vec<_> = named.iter().take(1).map(|(_, names)| literal(&names[0])).collect();
    let (mut steps, mut start, mut since_switch) = (Vec::new(), 0, usize::MAX);
    for line in source.split_inclusive('\n') {
        since_switch = if has_word(line, "dry") { 0 } else { since_switch.saturating_add(1) };
        let methods = line.split(['.', '>', ':']).skip(1).filter(|_| !line.trim_start().starts_with(['#', '/']));
        let mut verbs = methods
            .filter(|rest| rest.starts_with(char::is_alphabetic))
            .filter_map(|rest| words_of(rest).next())
            .filter(|verb| {
                among(verb, verbs)
                    || service == "s3" && among(verb, "clear batch") && has_any(line, &[".clear!", ".batch_delete!"])
            });
        if let Some(verb) =
            verbs.next().filter(|_| steps.len() < MAX_CALLS && !has_any(line, &["File.", "os.", "ENV."]))
        {
            let action = Action::Service {
                service: service.into(),
                verb: verb.to_lowercase(),
                names: names.clone(),
                is_guarded: since_switch <= 3,
            };
            steps.push(Step { action, span: start..start + line.len() });
        }
        start += line.len();
    }
    steps
}
