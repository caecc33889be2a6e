//! Printing, evaluating, decoding, the environment, and helpers that pass values along.

use super::{Call, act, names, write_to};
use crate::evaluate::{Machine, Value};
use crate::pieces::{literal, one, separated};
use crate::{Action, Piece};

pub fn call(machine: &mut Machine, call: Call) -> Option<Value> {
    let first = || call.arg(0, &[]).cloned().unwrap_or(Value::Nothing);
    let second = || call.arg(1, &[]).cloned().unwrap_or(Value::Nothing);
    let decoded = || Value::piece(Piece::Decoded(first().text()));
    Some(match call.name {
        "print" | "pprint.pprint" | "pprint.pp" | "stdout.write" | "click.echo" | "rich.print" | "echo" => {
            print(machine, call)
        }
        _ if call.root == "console" => print(machine, call),
        _ if call.root == "logging" && ["debug", "info", "warning", "error"].contains(&call.method) => {
            print(machine, call)
        }
        "eval"
        | "exec"
        | "Function"
        | "vm.runInThisContext"
        | "vm.runInNewContext"
        | "vm.runInContext"
        | "vm.Script" => {
            let code = if call.name == "Function" { call.args.last()?.text() } else { first().text() };
            machine.steps.add(Action::Eval(code));
            Value::computed(call.args)
        }
        "pickle.loads" | "pickle.load" | "dill.loads" if is_downloaded(&first().text()) => {
            act(machine, Action::Eval(first().text()))
        }
        "__import__" | "importlib.import_module" | "module.createRequire()" | "process.getBuiltinModule" => {
            names::import(machine, first().text())
        }
        "runpy.run_path" => act(machine, Action::Eval(one(Piece::FileContent(first().text())))),
        "getattr" => match first() {
            Value::Library(library) => names::index(library, &second()),
            object => Value::computed([&object]),
        },
        "os.getenv" | "environ.get" | "environ.pop" | "environ.setdefault" => {
            Value::one_of([first().plain().map_or_else(Value::unknown, names::variable), second()])
        }
        "environ.copy" | "environ.toObject" => Value::library("environ"),
        "environ.items" | "Object.entries" if !matches!(first(), Value::Map(_)) => {
            let source = if call.root == "environ" { Value::library("environ") } else { first() };
            Value::many(Value::List(vec![Value::unknown(), Value::computed([&source])]))
        }
        "environ.values" => Value::computed([&Value::library("environ")]),
        "Object.entries" | "Object.values" | "Object.keys" => match first() {
            map @ Value::Map(_) => machine.method(map, call.method, Vec::new()),
            _ if call.method == "keys" => Value::unknown(),
            object => Value::computed([&object]),
        },
        "input" | "stdin.read" | "stdin.text" => Value::piece(Piece::Stdin),
        _ if call.root == "stdin" => Value::computed([&Value::piece(Piece::Stdin)]),
        _ if call.method == "slice" => {
            let arguments = names::arguments(call.name.strip_suffix(".slice")?)?;
            Value::List(arguments.into_iter().skip(first().plain()?.parse().ok()?).collect())
        }
        "base64.b64decode" | "base64.urlsafe_b64decode" | "base64.standard_b64decode" | "base64.decodebytes" => {
            decoded()
        }
        "base64.b32decode" | "base64.b16decode" | "base64.b85decode" | "base64.a85decode" | "bytes.fromhex" => {
            decoded()
        }
        "binascii.unhexlify" | "binascii.a2b_base64" | "codecs.decode" | "marshal.loads" | "atob" => decoded(),
        "zlib.decompress" | "gzip.decompress" | "bz2.decompress" | "lzma.decompress" | "zlib.inflate" => decoded(),
        "Buffer.from" | "Buffer" if matches!(second().plain(), Some("base64" | "base64url" | "hex")) => decoded(),
        "str" | "String" | "os.fspath" | "bytes" | "Buffer.from" | "textwrap.dedent" | "compile"
        | "sqlalchemy.text" | "url.fileURLToPath" | "os.path.normpath" | "path.normalize" => {
            Value::Text(first().text())
        }
        "shlex.quote" => match first().plain() {
            Some(word) => Value::literal(&format!("'{}'", word.replace('\'', r"'\''"))),
            None => first(),
        },
        "shlex.split" => Value::List(vec![Value::literal("sh"), Value::literal("-c"), first()]),
        "list" | "set" | "tuple" | "Set" | "Array" | "Map" if call.args.is_empty() => Value::List(Vec::new()),
        "list" | "set" | "tuple" | "sorted" | "reversed" | "Set" | "Array.from" if call.positional().count() == 1 => {
            if let Some(key) = call.option(&["key"]) {
                machine.map_items(first(), key);
            }
            match first() {
                list @ Value::List(_) => list,
                other => Value::many(Value::one_of(other.items())),
            }
        }
        "argparse.ArgumentParser().parse_args" => {
            // It is given other words than the command line's.
            if call.args.iter().any(|words| *words != Value::Nothing) {
                machine.note_change(&Value::library("sys.argv"));
            }
            let options = call.origin.iter().filter(|option| !option.is_keywords());
            let entries =
                options.filter_map(|option| if let Value::Map(entries) = option { Some(entries) } else { None });
            Value::Map(entries.flatten().cloned().collect())
        }
        "dict" if call.args.len() == 1 => first(),
        "iter" | "tqdm.tqdm" | "util.promisify" | "Promise.all" | "Promise.resolve" | "asyncio.run"
        | "Object.freeze" | "contextlib.closing" | "csv.writer" | "csv.DictWriter" => first(),
        "next" => Value::one_of(first().items()),
        "enumerate" => {
            Value::List(first().items().into_iter().map(|item| Value::List(vec![Value::unknown(), item])).collect())
        }
        "zip" => Value::many(Value::List(call.positional().map(|list| Value::one_of(list.clone().items())).collect())),
        "map" => machine.map_items(second(), &first()),
        "filter" => machine.filter_items(second(), &first()),
        "Promise" => {
            machine.call_back(call.args, &[Value::unknown(), Value::unknown()]);
            Value::unknown()
        }
        "threading.Thread" | "multiprocessing.Process" => {
            let args = call.option(&["args"]).cloned().map(Value::items).unwrap_or_default();
            machine.apply(call.option(&["target"])?.clone(), args)
        }
        "atexit.register" | "asyncio.to_thread" => machine.apply(first(), call.args.get(1..)?.to_vec()),
        _ if call.root == "concurrent" && call.method == "submit" => {
            machine.apply(first(), call.args.get(1..)?.to_vec())
        }
        _ if ["concurrent", "multiprocessing"].contains(&call.root) && call.method == "map" => {
            machine.map_items(second(), &first())
        }
        "json.dump" | "yaml.dump" | "yaml.safe_dump" | "toml.dump" | "tomli_w.dump" | "pickle.dump"
        | "plistlib.dump" | "shutil.copyfileobj" => {
            let content = Value::computed([&first()]);
            write_to(machine, call.arg(1, &["fp", "stream", "file"]).unwrap_or(&Value::Nothing), content.text());
            content
        }
        "json.load" | "json.loads" | "JSON.parse" | "json.dumps" | "JSON.stringify" | "yaml.safe_load"
        | "yaml.load" | "tomllib.load" | "tomllib.loads" | "toml.load" | "repr" | "int" | "Number" => {
            Value::computed([&first()])
        }
        _ if call.root == "re" && call.method != "compile" => {
            let inputs = Value::computed(call.origin.iter().chain(call.args));
            machine.call_back(call.args, std::slice::from_ref(&inputs));
            inputs
        }
        // These tell something about a value without giving it away.
        "len" | "bool" | "Boolean" | "type" | "isinstance" | "hasattr" | "any" | "all" | "range" | "environ.keys" => {
            Value::unknown()
        }
        _ if call.root == "hashlib" || call.name.starts_with("crypto.createHash") => Value::unknown(),
        _ => return None,
    })
}

fn is_downloaded(text: &crate::Text) -> bool {
    text.0
        .iter()
        .any(|piece| matches!(piece, Piece::Download(_)) || crate::pieces::inner(piece).is_some_and(is_downloaded))
}

fn print(machine: &mut Machine, call: Call) -> Value {
    let mut text = separated(call.positional().map(Value::text), " ");
    if call.method != "write" {
        crate::pieces::append(&mut text, literal("\n"));
    }
    let file = call.args.last().filter(|last| last.is_keywords()).and_then(|keywords| keywords.entry("file"));
    write_to(machine, file.unwrap_or(&Value::library("stdout")), text);
    Value::Nothing
}
