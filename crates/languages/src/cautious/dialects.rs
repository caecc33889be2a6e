//! The functions of PHP, R, Lua, Julia and Elixir that touch the world.

use super::calls::{Function, first};
use crate::pieces::{concat, derived, expand_home, glob, join_path, literal, one, parent, plain, unknown};
use crate::{Action, Language, Piece, Text};

const JOIN: Function = Function::Pure(|args| join_path(args, false));
const EXPAND: Function = Function::Pure(|args| expand_home(first(args)));
const GLOB: Function = Function::Pure(|args| glob(expand_home(first(args))));
const PARENT: Function = Function::Pure(|args| parent(&first(args)));
const HOME: Function = Function::Pure(|_| one(Piece::Home));
const FRESH: Function = Function::Pure(|_| one(Piece::FreshTemp));
const DECODE: Function = Function::Pure(|args| one(Piece::Decoded(first(args))));
const COPY: Function = Function::Two(|from, to| Action::Copy { from, to });
const MOVE: Function = Function::Two(|from, to| Action::Move { from, to });
const SHELL: Function = Function::One(Action::Shell);
pub(super) const VARIABLE: Function =
    Function::Pure(|args| plain(&first(args)).map_or_else(unknown, |name| crate::library::variable(name).text()));

pub(super) fn function(language: Language, object: &str, name: &str) -> Option<Function> {
    match language {
        Language::Php => php(object, name),
        Language::R => r(name),
        Language::Lua => lua(object, name),
        Language::Julia => julia(name),
        _ => elixir(object, name.trim_end_matches('!')),
    }
}

/// Loads code from a file or an address.
const LOAD: Function = Function::One(|place| match place.0.first() {
    Some(Piece::Literal(start)) if start.starts_with("http") => Action::Eval(one(Piece::Download(place))),
    Some(Piece::Download(_)) => Action::Eval(place),
    _ => Action::Read(place),
});

fn php(object: &str, name: &str) -> Option<Function> {
    Some(match (object, name) {
        ("", "system" | "exec" | "shell_exec" | "passthru" | "popen" | "proc_open") => SHELL,
        ("", "eval") => Function::Eval,
        ("", "include" | "include_once" | "require" | "require_once") => LOAD,
        ("", "unlink" | "rmdir") | ("File", "delete") => Function::Remove { recursive: false },
        ("File", "deleteDirectory" | "cleanDirectory") => Function::Remove { recursive: true },
        ("", "fopen" | "file_get_contents" | "readfile") => Function::Open,
        ("", "file_put_contents") | ("File", "put") => Function::Write,
        ("", "copy") => COPY,
        ("", "rename") => MOVE,
        ("", "chdir") => Function::One(Action::ChangeDir),
        ("Artisan", "call") => Function::One(|task| Action::Shell(concat([literal("php artisan "), task]))),
        ("DB", "statement" | "unprepared" | "delete" | "update") | ("$pdo" | "$db" | "$conn", "exec" | "query") => {
            Function::Sql
        }
        ("Schema", "drop" | "dropIfExists") => {
            Function::One(|table| Action::Query { sql: concat([literal("DROP TABLE "), table]), database: unknown() })
        }
        ("Schema", "dropAllTables") => Function::Program("php artisan db:wipe"),
        (_, "truncate" | "delete" | "forceDelete") if !object.is_empty() => Function::EmptyTable,
        ("Redis" | "$redis", "flushall" | "flushAll") => Function::Program("redis-cli FLUSHALL"),
        ("", "echo" | "print" | "print_r" | "var_dump" | "dump" | "dd") => Function::Print,
        ("", "getenv" | "env") => VARIABLE,
        ("", "glob") => GLOB,
        ("", "dirname") => PARENT,
        ("", "base_path" | "realpath") => Function::Pure(first),
        ("", "storage_path") => Function::Pure(|args| join_path([literal("storage")].into_iter().chain(args), false)),
        ("", "base64_decode" | "hex2bin" | "gzinflate") => DECODE,
        _ => return None,
    })
}

fn r(name: &str) -> Option<Function> {
    Some(match name {
        "system" | "shell" => SHELL,
        "system2" => Function::Line,
        "source" | "source_url" => LOAD,
        "unlink" | "file.remove" | "file_delete" => Function::Remove { recursive: false },
        "dir_delete" => Function::Remove { recursive: true },
        "file.copy" => COPY,
        "file.rename" => MOVE,
        "setwd" => Function::One(|folder| Action::ChangeDir(expand_home(folder))),
        "readLines" | "read.csv" | "read_csv" | "readRDS" => Function::Read,
        "writeLines" | "write.csv" | "write_csv" | "write.table" | "saveRDS" | "fwrite" => Function::Save,
        "dbExecute" | "dbSendQuery" | "dbSendStatement" | "dbGetQuery" => {
            Function::Two(|_, sql| Action::Query { sql, database: unknown() })
        }
        "dbRemoveTable" => Function::Two(|_, table| Action::Query {
            sql: concat([literal("DROP TABLE "), table]),
            database: unknown(),
        }),
        "GET" | "getURL" => Function::Request("GET"),
        "POST" | "PUT" | "PATCH" | "postForm" => Function::Request("POST"),
        "DELETE" => Function::Request("DELETE"),
        "upload_file" | "form_file" | "fileUpload" => Function::Read,
        "list" => Function::Pure(derived),
        "print" | "cat" | "message" => Function::Print,
        "file.path" | "here" => JOIN,
        "paste0" => Function::Pure(concat),
        "paste" => Function::Pure(|args| crate::pieces::separated(args, " ")),
        "path.expand" | "normalizePath" => EXPAND,
        "Sys.glob" => GLOB,
        "Sys.getenv" => VARIABLE,
        "list.files" | "dir_ls" => Function::Listing,
        "tempdir" | "tempfile" => FRESH,
        _ => return None,
    })
}

fn lua(object: &str, name: &str) -> Option<Function> {
    Some(match (object, name) {
        ("os", "execute") | ("io", "popen") => SHELL,
        ("os", "remove") => Function::Remove { recursive: false },
        ("os", "rename") => MOVE,
        ("os", "getenv") => VARIABLE,
        ("io", "open") => Function::Open,
        ("", "print") => Function::Print,
        _ => return None,
    })
}

fn julia(name: &str) -> Option<Function> {
    Some(match name {
        "rm" => Function::Remove { recursive: false },
        "cp" => COPY,
        "mv" => MOVE,
        "open" => Function::Open,
        "include" => LOAD,
        "download" => Function::Request("GET"),
        "print" | "println" => Function::Print,
        "joinpath" => JOIN,
        "expanduser" => EXPAND,
        "dirname" => PARENT,
        "homedir" => HOME,
        "mktempdir" | "tempname" => FRESH,
        _ => return None,
    })
}

fn elixir(object: &str, name: &str) -> Option<Function> {
    Some(match (object, name) {
        ("System", "shell") | ("os", "cmd") => SHELL,
        ("System", "cmd") => Function::Line,
        ("File", "rm" | "rmdir") => Function::Remove { recursive: false },
        ("File", "rm_rf") => Function::Remove { recursive: true },
        ("File", "read") => Function::Read,
        ("File", "write") => Function::Write,
        ("File", "cp" | "cp_r") => COPY,
        ("File", "rename") => MOVE,
        ("Req" | "HTTPoison" | "Tesla", "get") => Function::Request("GET"),
        ("Req" | "HTTPoison" | "Tesla", "post" | "put") => Function::Request("POST"),
        ("Code", "eval_string") => Function::Eval,
        ("Repo", "query") => Function::Sql,
        ("Repo", "delete_all") => Function::EmptyTable,
        ("IO", "puts" | "inspect") => Function::Print,
        ("Path", "join") => JOIN,
        ("Path", "expand") => EXPAND,
        ("System", "user_home") => HOME,
        ("System", "get_env" | "fetch_env") => VARIABLE,
        _ => return None,
    })
}

/// The entries of a folder. A pattern is a regular expression, which is not followed.
pub(super) fn listing(folder: Text, has_pattern: bool) -> Text {
    let name = if has_pattern { derived([]) } else { one(Piece::Glob("*".into())) };
    join_path([expand_home(folder), name], false)
}
