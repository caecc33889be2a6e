//! Gives each library thing one name, however it was imported or spelled.

use crate::evaluate::{Dialect, Library, Machine, Value};
use crate::pieces::{concat, literal, one, plain, prefix};
use crate::syntax::Expr;
use crate::{Action, Piece, Text};
use autogate_words::among;

/// Common parts of Python itself, which are not worth looking for in the project.
const STANDARD_MODULES: &str = "argparse ast asyncio base64 binascii codecs collections contextlib copy csv ctypes \
    dataclasses datetime decimal difflib email enum fileinput fnmatch functools glob gzip hashlib html http importlib \
    inspect io itertools json logging math operator os pathlib pickle platform pprint pty random re shlex shutil \
    signal smtplib socket sqlite3 ssl statistics string struct subprocess sys tarfile tempfile textwrap threading \
    time tomllib traceback typing unittest urllib uuid warnings xml zipfile zlib";

pub fn import(machine: &mut Machine, name: Text) -> Value {
    let is_path = prefix(&name).starts_with(['.', '/']);
    match (machine.dialect, plain(&name)) {
        (Dialect::Python, Some(module)) => {
            let package = module.split('.').next().unwrap_or(module);
            if !among(package, STANDARD_MODULES) {
                let relative = module.trim_start_matches('.');
                let up = "../".repeat((module.len() - relative.len()).saturating_sub(1));
                machine.steps.add(Action::Import(literal(&(up + &relative.replace('.', "/")))));
            }
            named(if is_path { "project" } else { module })
        }
        (Dialect::JavaScript, Some(package)) if !is_path => named(package.trim_start_matches("node:")),
        _ if matches!(name.0.last(), Some(Piece::Literal(end)) if end.ends_with(".json")) => {
            machine.steps.add(Action::Read(name.clone()));
            Value::computed([&Value::piece(Piece::FileContent(name))])
        }
        _ => {
            machine.steps.add(Action::Import(name));
            Value::library("project")
        }
    }
}

/// A name that the script never defines: a built-in, or part of a library imported whole.
pub fn global(name: &str, opened: &[String]) -> Value {
    let exports = |module: &&String| {
        match module.as_str() {
            "os" => "system popen remove unlink rmdir removedirs rename listdir walk environ getenv chdir chmod path",
            "shutil" => "rmtree move copy copy2 copyfile copytree",
            "subprocess" => "run call check_call check_output Popen getoutput",
            "pathlib" => "Path",
            "glob" => "glob iglob",
            "base64" => "b64decode",
            "socket" => "socket create_connection",
            "requests" => "get post put patch delete",
            _ => "",
        }
        .split(' ')
        .any(|export| export == name)
    };
    opened.iter().find(exports).map_or_else(|| named(name), |module| named(&format!("{module}.{name}")))
}

fn named(name: &str) -> Value {
    let piece = match name {
        "__file__" | "__filename" | "import.meta.url" | "import.meta.filename" | "import.meta.path" => {
            Piece::ScriptPath
        }
        "__dirname" | "import.meta.dirname" | "import.meta.dir" => {
            return Value::Text(concat([one(Piece::ScriptPath), literal("/..")]));
        }
        "os.sep" | "path.sep" => return Value::literal("/"),
        "os.curdir" => return Value::literal("."),
        "os.pardir" => return Value::literal(".."),
        name => return Value::library(canonical(name)),
    };
    Value::piece(piece)
}

fn canonical(name: &str) -> &str {
    match name {
        "os.environ" | "os.environb" | "process.env" | "Bun.env" | "Deno.env" | "import.meta.env" => "environ",
        "sys.stdin" | "sys.stdin.buffer" | "stdin.buffer" | "process.stdin" | "Bun.stdin" | "Deno.stdin" => "stdin",
        "sys.stdout" | "sys.stderr" | "stdout.buffer" | "process.stdout" | "process.stderr" | "Bun.stdout" => "stdout",
        "sys.argv" | "Deno.args" | "process.argv" | "Bun.argv" => name,
        "fs/promises" | "fs.promises" | "fs-extra" | "graceful-fs" | "zx.fs" => "fs",
        "path/posix" | "path.posix" | "zx.path" | "pathe" => "path",
        "posixpath" => "os.path",
        "bun" => "Bun",
        "Bun.$" | "zx.$" | "execa.$" | "dax-sh" => "$",
        "node-fetch" | "cross-fetch" | "undici.fetch" => "fetch",
        "fast-glob" | "globby" | "tinyglobby" => "glob",
        "pathlib.PosixPath" | "pathlib.PurePath" => "pathlib.Path",
        name => ["builtins.", "__builtins__.", "globalThis.", "global.", "window."]
            .iter()
            .find_map(|namespace| name.strip_prefix(namespace))
            .unwrap_or(name),
    }
}

pub fn member(library: Library, name: &str) -> Value {
    match (library.name.as_str(), name) {
        (_, "default") => Value::Library(library),
        ("environ", name) if !name.starts_with(|first: char| first.is_ascii_lowercase()) => variable(name),
        (_, "length") => Value::unknown(),
        (object, name) => match named(&format!("{object}.{name}")) {
            Value::Library(Library { name, .. }) => Value::Library(Library { name, args: library.args }),
            constant => constant,
        },
    }
}

pub fn index(library: Library, key: &Value) -> Value {
    match (library.name.as_str(), key.plain()) {
        ("environ", Some(name)) => variable(name),
        ("environ", None) => Value::computed([&Value::Library(library)]),
        (name, Some(key)) => match (arguments(name), key.parse::<usize>()) {
            (Some(arguments), Ok(position)) => arguments.into_iter().nth(position).unwrap_or_else(Value::unknown),
            _ => member(library, key),
        },
        _ => Value::Library(library),
    }
}

pub fn variable(name: &str) -> Value {
    Value::piece(if matches!(name, "HOME" | "USERPROFILE") { Piece::Home } else { Piece::Env(name.to_owned()) })
}

pub const KNOWN_ARGUMENTS: usize = 6;

pub fn is_argument_list(name: &str) -> bool {
    arguments(name).is_some()
}

/// The first items of the named argument list.
pub fn arguments(name: &str) -> Option<Vec<Value>> {
    let before = match name {
        "sys.argv" => vec![Value::piece(Piece::ScriptPath)],
        "process.argv" | "Bun.argv" => vec![Value::unknown(), Value::piece(Piece::ScriptPath)],
        "Deno.args" => Vec::new(),
        _ => return None,
    };
    Some(before.into_iter().chain((1..=KNOWN_ARGUMENTS).map(|position| Value::piece(Piece::Arg(position)))).collect())
}

/// What a test runner or framework passes for a parameter.
pub fn supplied(parameter: &Expr) -> Value {
    match parameter {
        Expr::Name(name) if name == "tmp_path" || name == "tmpdir" => Value::Path(one(Piece::FreshTemp)),
        _ => Value::unknown(),
    }
}
