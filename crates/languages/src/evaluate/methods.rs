//! Methods of lists, maps, promises and open handles.

use super::{Library, Machine, Value};
use crate::library;
use crate::pieces::separated;
use crate::syntax::Expr;

impl Machine {
    /// Handles a method that adds to a collection. `values` is the collection and then the arguments.
    pub(super) fn grow(&mut self, place: &Expr, method: &str, values: &[Value]) -> bool {
        let Some((collection, args)) = values.split_first() else { return false };
        let added: Vec<Value> = match method {
            "append" | "push" | "add" | "unshift" | "attach" | "set_content" | "add_attachment" => args.to_vec(),
            "insert" | "set" | "splice" => args.iter().skip(1).cloned().collect(),
            "extend" => args.iter().cloned().flat_map(Value::items).collect(),
            "update" if matches!(collection, Value::Map(_)) => args.to_vec(),
            "add_argument" if matches!(collection, Value::Library(parser) if parser.name.starts_with("argparse.")) => {
                let option = option_value(args, self.parsed_switch(args));
                self.change(place, |parser| {
                    if let Value::Library(parser) = parser {
                        parser.args.extend(option);
                    }
                });
                return true;
            }
            _ => return false,
        };
        self.note_change(collection);
        let is_collection = matches!(collection, Value::List(_) | Value::Many(_) | Value::Map(_));
        self.change(place, |held| add(held, &added));
        is_collection
    }

    pub fn method(&mut self, subject: Value, name: &str, args: Vec<Value>) -> Value {
        let first = args.first().cloned().unwrap_or(Value::Nothing);
        match (subject, name) {
            (subject @ (Value::Object(_) | Value::Map(_)), _) if self.has_member(&subject, name) => {
                let callee = self.member(subject, name);
                self.apply(callee, args)
            }
            (list, "includes" | "has") if let Some(truth) = self.has_argument(&list, &first) => Value::Switch(truth),
            (subject, "then") => self.apply(first, vec![subject]),
            (subject, "catch" | "finally" | "promise" | "bind") => subject,
            (function @ Value::Function(..), "call") => self.apply(function, args.into_iter().skip(1).collect()),
            (subject, "on" | "once") => {
                let carries_data = matches!(first.plain(), Some("data" | "line" | "message" | "response"));
                self.call_back(&args, &[if carries_data { subject.clone() } else { Value::unknown() }]);
                subject
            }
            (subject, "pipe") => {
                library::write_to(self, &first, subject.text());
                if matches!(first, Value::Handle(..)) { first } else { Value::computed([&subject]) }
            }
            (subject, "forEach" | "map" | "flatMap" | "some" | "every") if matches!(first, Value::Function(..)) => {
                self.map_items(subject, &first)
            }
            // A path that another module defines.
            (Value::Library(library), "unlink" | "write_text" | "write_bytes") if library.name.contains('.') => {
                self.other_method(&Value::Library(library), name, &args)
            }
            (Value::Library(library), _) => match library::member(library, name) {
                Value::Library(library) => library::call(self, &library, &args),
                constant => constant,
            },
            (subject, "map" | "forEach") => self.map_items(subject, &first),
            (subject, "filter") if matches!(first, Value::Function(..)) => self.filter_items(subject, &first),
            (subject @ (Value::List(_) | Value::Many(_)), _) => self.list_method(subject, name, &args),
            (map @ Value::Map(_), "get" | "pop") => {
                let found = self.index(map, &first);
                Value::one_of([found].into_iter().chain(args.into_iter().skip(1)))
            }
            (Value::Map(entries), "items" | "entries") => {
                let key = |key: &str| if key.is_empty() { Value::unknown() } else { Value::literal(key) };
                Value::List(entries.into_iter().map(|(name, value)| Value::List(vec![key(&name), value])).collect())
            }
            (Value::Map(entries), "values") => Value::List(entries.into_iter().map(|(_, value)| value).collect()),
            (map @ Value::Map(_), "keys") => Value::List(map.items()),
            (map @ Value::Map(_), "copy") => map,
            (
                handle @ Value::Handle(..),
                "write" | "writelines" | "writerow" | "writerows" | "end" | "send" | "sendall" | "communicate",
            ) => {
                if !matches!(first, Value::Nothing | Value::Function(..)) {
                    library::write_to(self, &handle, first.text());
                }
                handle
            }
            (handle @ Value::Handle(..), "read" | "text" | "recv" | "quiet" | "nothrow" | "setEncoding") => handle,
            (subject, _) => self.other_method(&subject, name, &args),
        }
    }

    fn has_member(&self, subject: &Value, name: &str) -> bool {
        match subject {
            Value::Object(scope) => self.scopes.get(*scope, name).is_some(),
            map => matches!(map.entry(name), Some(Value::Function(..) | Value::Library(_))),
        }
    }

    fn other_method(&mut self, subject: &Value, name: &str, args: &[Value]) -> Value {
        let known =
            library::path_method(self, subject, name, args).or_else(|| library::string_method(subject, name, args));
        known.or_else(|| library::save_table(self, subject, name, args)).unwrap_or_else(|| {
            // The object may be a connection that came from somewhere not followed.
            library::query(self, &Library { name: format!("?.{name}"), args: Vec::new() }, args);
            let inputs = Value::computed([subject].into_iter().chain(args));
            let results = self.call_back(args, &[inputs.clone(), inputs.clone()]);
            Value::computed([&inputs, &results])
        })
    }

    fn list_method(&mut self, list: Value, name: &str, args: &[Value]) -> Value {
        let start = args.first().and_then(Value::plain).and_then(|start| start.parse::<usize>().ok());
        match (list, name) {
            (Value::List(items), "join") => {
                let separator = args.first().map_or(Some(","), Value::plain).unwrap_or(" ");
                Value::Text(separated(items.iter().map(Value::text), separator))
            }
            (Value::List(items), "slice") => Value::List(items.into_iter().skip(start.unwrap_or(0)).collect()),
            (list, "concat") => Value::List([list].iter().chain(args).cloned().flat_map(Value::items).collect()),
            (list, "sort" | "reverse" | "slice" | "copy" | "toSorted" | "flat" | "values" | "filter") => list,
            (list, "pop" | "shift" | "at" | "find") => Value::one_of(list.items()),
            (list, _) => self.other_method(&Value::computed([&list]), name, args),
        }
    }
}

/// What an option of argparse may hold, under its name: the switch that it is, or its default or whatever is given.
fn option_value(args: &[Value], switch: Option<Value>) -> Option<Value> {
    let keywords = args.last()?;
    let long = args.iter().filter_map(Value::plain).max_by_key(|name| name.len());
    let name = keywords.entry("dest").and_then(Value::plain).or(long)?.trim_start_matches('-').replace('-', "_");
    let value = switch.or_else(|| Some(Value::one_of([keywords.entry("default")?.clone(), Value::unknown()])))?;
    Some(Value::Map(vec![(name, value)]))
}

fn add(collection: &mut Value, added: &[Value]) {
    match collection {
        Value::List(items) => items.extend_from_slice(added),
        Value::Many(item) => **item = Value::one_of([(**item).clone()].into_iter().chain(added.iter().cloned())),
        Value::Map(entries) => added.iter().for_each(|value| match value {
            Value::Map(more) => entries.extend_from_slice(more),
            value => entries.push((String::new(), value.clone())),
        }),
        Value::OneOf(options) => options.iter_mut().for_each(|option| add(option, added)),
        Value::Library(library) if library.name.ends_with(')') => library.args.push(Value::computed(added)),
        Value::Text(_) => *collection = Value::computed([&*collection].into_iter().chain(added)),
        _ => {}
    }
}
