//! What one SQL statement does, from its keywords, so that every dialect's extensions are covered.

use sqlparser::tokenizer::Token;

use super::tokens::{after, find, groups, is, is_at, names, outer, string, tokenize};
use super::{Kind, Statement, among, condition, schema, session};

/// How deep statements may sit inside each other.
const MAX_DEPTH: usize = 16;
const DATA_VERBS: &str = "select insert update delete merge values table replace";
const READING_VERBS: &str = "show describe desc use help listen unlisten fetch close deallocate discard reset \
    savepoint release lock unlock analyze checkpoint check checksum summarize print declare exit quit status \
    attach detach begin start commit end rollback abort";
const WRITING_VERBS: &str = "vacuum reindex cluster refresh optimize repair notify load flush kill backup import";
const WRITING_FUNCTIONS: &str = "setval nextval pg_terminate_backend pg_cancel_backend lo_unlink lo_import \
    pg_drop_replication_slot set_config";

pub(super) fn statement(tokens: &[Token], depth: usize) -> Vec<Statement> {
    let Some((first, rest)) = tokens.split_first() else { return Vec::new() };
    let verb = match first {
        _ if depth > MAX_DEPTH => return vec![Kind::Unknown.on([])],
        Token::Word(word) => word.value.to_ascii_lowercase(),
        Token::LParen => "select".into(),
        _ => return vec![Kind::Unknown.on([])],
    };
    let only = match verb.as_str() {
        "with" => return with(rest, depth),
        "explain" => return explain(rest, depth),
        "do" | "exec" | "execute" | "call" => return run(&verb, rest, depth),
        "prepare" => return statement(after(rest, "as").unwrap_or(tokens), depth + 1),
        "copy" => return copy(rest, depth),
        "select" | "values" | "table" | "from" => select(tokens),
        "insert" if is_at(rest, 0, "overwrite") => Kind::Wipe.on(names(&rest[1..])),
        "insert" | "replace" | "upsert" | "merge" => Kind::Write.on(names(rest)),
        "update" | "delete" => {
            let tables = names(after(rest, "from").filter(|_| verb == "delete").unwrap_or(rest));
            if condition::reaches_every_row(rest) { Kind::Wipe } else { Kind::Write }.on(tables)
        }
        // A lakehouse's VACUUM erases a table's earlier versions.
        "vacuum" if find(rest, "retain").is_some() && find(rest, "dry").is_none() => Kind::Wipe.on(names(rest)),
        "truncate" | "restore" => Kind::Wipe.on(names(rest)),
        "create" => schema::create(rest),
        "alter" => schema::alter(rest),
        "drop" => schema::drop(rest),
        "comment" | "rename" => Kind::Schema.on([]),
        "grant" | "revoke" | "deny" | "reassign" => Kind::Grant.on(after(rest, "to from").map_or(Vec::new(), names)),
        "set" => schema::set(rest),
        "noaudit" | "purge" => Kind::DisableLogging.on([]),
        "reset" if is_at(rest, 0, "master binary") => Kind::DisableLogging.on([]),
        "pragma" => Kind::Read.on([]),
        verb if among(verb, READING_VERBS) => Kind::Read.on([]),
        verb if among(verb, WRITING_VERBS) => Kind::Write.on([]),
        _ => Kind::Unknown.on([]),
    };
    vec![only]
}

fn select(tokens: &[Token]) -> Statement {
    let calls = |functions| tokens.windows(2).any(|pair| pair[1] == Token::LParen && is(&pair[0], functions));
    if calls("dblink_exec sys_exec load_extension writefile") {
        Kind::Unknown.on([])
    } else if let Some(target) = after(tokens, "into") {
        Kind::Write.on(names(target))
    } else {
        let sources = tokens.iter().enumerate().filter(|(_, token)| is(token, "from join"));
        let tables = sources.filter_map(|(at, _)| tokens.get(at + 1..(at + 16).min(tokens.len()))).flat_map(names);
        if calls(WRITING_FUNCTIONS) { Kind::Write } else { Kind::Read }.on(tables)
    }
}

fn with(tokens: &[Token], depth: usize) -> Vec<Statement> {
    let Some(main) = find(tokens, DATA_VERBS) else { return vec![Kind::Unknown.on([])] };
    let changes = groups(&tokens[..main]).into_iter().filter(|body| is_at(body, 0, "insert update delete merge with"));
    changes.chain([&tokens[main..]]).flat_map(|body| statement(body, depth + 1)).collect()
}

/// Only EXPLAIN ANALYZE runs its statement.
fn explain(tokens: &[Token], depth: usize) -> Vec<Statement> {
    let start = find(tokens, "select insert update delete merge with create execute").unwrap_or(0);
    let runs = (0..start).any(|at| is(&tokens[at], "analyze analyse") && !is_at(tokens, at + 1, "false off"));
    if runs { statement(&tokens[start..], depth + 1) } else { vec![Kind::Read.on([])] }
}

fn copy(tokens: &[Token], depth: usize) -> Vec<Statement> {
    let query = groups(tokens).into_iter().next().filter(|_| tokens.first() == Some(&Token::LParen));
    let mut found = match query {
        Some(query) => statement(query, depth + 1),
        None => vec![if find(tokens, "from").is_some() { Kind::Write } else { Kind::Read }.on(names(tokens))],
    };
    let program = after(tokens, "program").and_then(<[Token]>::first).and_then(string);
    found.extend(program.map(|command| Kind::Shell(command.into()).on([])));
    found
}

/// A DO block, a procedure call or SQL held in a string.
fn run(verb: &str, tokens: &[Token], depth: usize) -> Vec<Statement> {
    let text = tokens.iter().find_map(string);
    let shell = tokens.iter().any(|token| is(token, "xp_cmdshell"));
    let dynamic = tokens.first().is_some_and(|first| {
        *first == Token::LParen
            || string(first).is_some()
            || is(first, "immediate format sp_executesql sp_msforeachtable")
    });
    match text {
        Some(command) if shell => vec![Kind::Shell(command.into()).on([])],
        Some(body) if verb == "do" => match tokenize(body) {
            Some(body) => body.split(|token| *token == Token::SemiColon).flat_map(|line| step(line, depth)).collect(),
            None => vec![Kind::Unknown.on([])],
        },
        Some(sql) if dynamic => session::read(sql, depth + 1),
        _ if is_at(tokens, 0, "sp_addrolemember sp_addsrvrolemember sp_password") => vec![Kind::Grant.on([])],
        _ => vec![Kind::Unknown.on(names(tokens))],
    }
}

/// The statement in one step of a procedural block, past the control words around it.
pub(super) fn step(tokens: &[Token], depth: usize) -> Vec<Statement> {
    const VERBS: &str =
        "insert update delete merge truncate drop alter create grant revoke execute exec call copy with";
    let start = outer(tokens).find(|&(at, token)| is(token, VERBS) && !(at > 0 && is(&tokens[at - 1], "for")));
    match start {
        Some((at, _)) => statement(&tokens[at..], depth + 1),
        None => vec![select(after(tokens, "into").unwrap_or(tokens))],
    }
}
