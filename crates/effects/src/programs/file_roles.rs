//! What a described program does to the files that its words name.

use std::rc::Rc;

use autogate_languages::Writing;

use super::described::Invocation;
use super::format::{Op, Output, Role};
use crate::effect::{Kind, Operation};
use crate::endpoint::Endpoint;
use crate::reader::Reader;
use crate::target::{Selection, Target, Test};
use crate::value::{Source, Value};

impl Reader<'_> {
    /// Emits the reads and then the changes. `received` is what came from elsewhere. Returns what is left to print.
    pub(super) fn file_roles(&mut self, call: &Invocation, received: Value) -> Value {
        let (mut shown, mut taken) = (received.clone(), received);
        for (role, word) in &call.arguments.roles {
            match role {
                Role::List => self.list_path(word),
                Role::Format => {
                    let target = self.target(word, true);
                    self.emit(Kind::Format(target));
                }
                Role::Read | Role::Show | Role::TaskFile if word.text != "-" => {
                    let content = self.read(word, call.recursive);
                    taken.push(&content);
                    if *role == Role::Show {
                        shown.push(&content);
                    }
                }
                _ => {}
            }
        }
        if let Some((Role::Read, names)) = &call.input {
            for name in self.items(names.clone(), true) {
                shown.push(&self.read(&name, call.recursive));
            }
        }
        let content = match (&self.input, call.output) {
            (Some(input), Some(Output::Verbatim)) => input.clone(),
            (input, Some(Output::Decoded)) => {
                Value::derived([&taken].into_iter().chain(input)).with_source(Source::Decoded)
            }
            (input, _) => Value::derived([&taken].into_iter().chain(input)),
        };
        for (role, word) in &call.arguments.roles {
            let how = match role {
                Role::Create => Writing::Create,
                Role::Append => Writing::Append,
                Role::Edit => Writing::Edit,
                Role::Write => Writing::Overwrite,
                Role::Delete => {
                    self.delete(word, call.recursive);
                    continue;
                }
                Role::Access => {
                    let target = self.target(word, true);
                    self.emit(Kind::Access { target, recursive: call.recursive });
                    continue;
                }
                _ => continue,
            };
            if word.text == "-" {
                shown.absorb(&content);
            } else {
                let in_folder =
                    call.arguments.values("--output-dir").next().map(|folder| Value::joined([folder, word], "/"));
                self.write(in_folder.as_ref().unwrap_or(word), how, content.clone());
                shown = Value::default();
            }
        }
        // An archive that takes its files in is their only copy.
        if call.operation.words[0] == "zip" && call.arguments.has("-m --move") {
            call.arguments.in_role(Role::Read).for_each(|word| self.delete(word, call.recursive));
        }
        // The members that are asked for by name land where they were packed from.
        if call.operation.words[0] == "unzip" && call.output == Some(Output::Unpacked) && call.arguments.has("-o") {
            let members = call.arguments.operands().iter().skip(1).filter(|_| !call.arguments.has("-d -j -n"));
            members.for_each(|member| self.write(member, Writing::Overwrite, Value::unknown()));
        }
        if call.output == Some(Output::Unpacked)
            && !taken.is_empty()
            && call.arguments.in_role(Role::Create).next().is_none()
        {
            self.write(&".".into(), Writing::Create, content);
        }
        shown.push(&self.transfers(call));
        shown
    }

    /// Copies, moves and links. Returns what is copied to standard output.
    fn transfers(&mut self, call: &Invocation) -> Value {
        let roles = &call.arguments.roles;
        let sources: Vec<_> =
            roles.iter().filter(|(role, _)| matches!(role, Role::CopyFrom | Role::MoveFrom | Role::LinkFrom)).collect();
        let here = (Role::LinkTo, Value::from("."));
        let destination =
            roles.iter().find(|(role, _)| matches!(role, Role::CopyTo | Role::MoveTo | Role::MirrorTo | Role::LinkTo));
        let Some((to_role, to)) =
            destination.or(sources.first().filter(|(role, _)| *role == Role::LinkFrom).map(|_| &here))
        else {
            return Value::default();
        };
        let into_folder = sources.len() > 1
            || to.text.ends_with('/')
            || self.names_folder(to)
                && !call.arguments.has("-T --no-target-directory")
                && !(*to_role == Role::LinkTo && call.arguments.has("-n -h --no-dereference") && self.names_link(to));
        let keeps = call.arguments.has("--no-clobber --backup --ignore-existing")
            || call.operation.words[0].len() == 2 && call.arguments.has("-n -b -i");
        let mut printed = Value::default();
        for (role, from) in sources {
            // `folder/.`, and `folder/` to a synchronising tool, stand for what is in the folder.
            let contents_only = from.text.ends_with("/.")
                || from.text == "."
                || from.text.ends_with('/') && call.operation.words[0].len() > 3
                || *to_role == Role::MirrorTo && call.operation.words[0] != "rsync";
            let name = from.text.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
            let arrival = if into_folder && !contents_only {
                to.with_text(format!("{}/{name}", to.text.trim_end_matches('/')))
            } else {
                to.clone()
            };
            if *role == Role::LinkFrom {
                self.link(from, &arrival, call.arguments.has("-f --force"), call.arguments.has("-s --symbolic"));
                continue;
            }
            let content = match Endpoint::of_copy(from) {
                Some(_) => self.remote_copy(call, from, Value::default()),
                None => self.read(from, call.recursive || *role == Role::MoveFrom),
            };
            if to.text == "-" {
                printed.push(&content);
            } else if Endpoint::of_copy(to).is_some() {
                self.remote_copy(call, to, content);
            } else if *role == Role::MoveFrom {
                self.rename(from, &arrival, content, keeps);
            } else if call.operation.words[0] == "install" && self.names_link(&arrival) {
                let link = self.target(&arrival, false);
                self.write_to(link, Writing::Overwrite, content);
            } else {
                self.copy(from, &arrival, content, keeps, *to_role == Role::MirrorTo);
                if (call.recursive || call.arguments.has("-P -d --no-dereference"))
                    && !call.arguments.has("-L -H --dereference")
                {
                    self.carry_link(from, &arrival);
                }
            }
        }
        if *to_role == Role::MirrorTo && Endpoint::of_copy(to).is_some() {
            let operation = Operation { names: vec![to.shown()], bulk: true, ..call.operation.clone() };
            self.emit(Kind::Operate(Op::StorageDelete, Box::new(operation)));
        }
        printed
    }

    fn remote_copy(&mut self, call: &Invocation, remote: &Value, sent: Value) -> Value {
        let method = if sent.is_empty() { "GET" } else { "COPY" };
        if !remote.text.contains("://") && matches!(call.operation.words[0].as_str(), "docker" | "podman") {
            return Value::unknown();
        }
        self.request(method, remote, Value::default(), sent)
    }

    /// What `ls` and its kin print: the names that they are given, or those in a folder.
    pub(super) fn listing(&mut self, call: &Invocation) -> Value {
        let mut words: Vec<Value> = call.arguments.in_role(Role::List).cloned().collect();
        if words.is_empty() {
            words.push(".".into());
        }
        if !self.is_captured() || call.arguments.has("-l") {
            return Value::unknown();
        }
        let mut output = Value::default();
        for word in words {
            match self.target(&word, true) {
                Target::Path(folder) if self.is_folder(&folder.real) && !call.arguments.has("-d") => {
                    let selection = Selection {
                        min_depth: 1,
                        max_depth: 1,
                        ..Selection::filtered(
                            &folder.real,
                            if call.arguments.has("-a -A --all --almost-all") {
                                Test::Always
                            } else {
                                Test::Not(Box::new(Test::Name { pattern: ".*".into(), any_case: false }))
                            },
                        )
                    };
                    let names = Value::exactly(Source::Listing(Rc::new(selection)));
                    // Bare names lead to those files only from inside their folder.
                    let is_here = self.target(&".".into(), true).path() == Some(&folder.real);
                    output.push(&if is_here { names } else { names.reshaped() });
                }
                _ => output.push(&word.with_text(format!("{}\n", word.text)).with_source(Source::Estimate)),
            }
        }
        output
    }
}
