//! Redirections: where a statement's input comes from and where its output goes.

use autogate_languages::Writing;

use super::descriptors::Stream;
use super::statements::Ends;
use super::tree::{Direction, Node, Part, Redirect, Statement};
use crate::reader::Reader;
use crate::value::{Source, Value};

/// Where standard output goes instead.
enum Sink {
    File(Value, Writing),
    Stream(Stream),
}

/// `exec` with options at most, and no command.
fn is_bare_exec(node: &Node) -> bool {
    let Node::Simple { words, .. } = node else { return false };
    let Some((first, rest)) = words.split_first() else { return false };
    first.written == "exec" && rest.iter().all(|word| word.written.starts_with('-'))
}

impl Reader<'_> {
    pub(super) fn redirected(&mut self, statement: &Statement, work: impl FnOnce(&mut Self) -> Ends) -> Ends {
        if statement.redirects.is_empty() {
            return work(self);
        }
        let (mut input, mut sinks, open_before) = (None, Vec::new(), self.shell.descriptors.len());
        for redirect in &statement.redirects {
            self.redirect(redirect, &mut input, &mut sinks);
        }
        if is_bare_exec(&statement.node) {
            self.keep(input, sinks);
            return work(self);
        }
        let opened = open_before..self.shell.descriptors.len();
        let ends = self.diverted(statement, input, sinks, work);
        // One that bash numbered itself stays open.
        let is_named = |it: &Redirect| it.descriptor.as_ref().is_some_and(|name| name.parse::<u32>().is_err());
        if !statement.redirects.iter().any(is_named) && opened.end <= self.shell.descriptors.len() {
            self.shell.descriptors.drain(opened);
        }
        ends
    }

    /// Makes redirections last for the rest of the shell's life.
    fn keep(&mut self, input: Option<Value>, sinks: Vec<Sink>) {
        self.input = input.or(self.input.take());
        for sink in sinks {
            let stream = match sink {
                Sink::File(path, how) => {
                    self.as_redirect(|reader| reader.write(&path, how, Value::unknown()));
                    self.stream_to(path)
                }
                Sink::Stream(stream) => stream,
            };
            self.write_stream(stream.clone(), Value::default());
            self.open("1", stream);
        }
    }

    fn diverted(
        &mut self,
        statement: &Statement,
        input: Option<Value>,
        sinks: Vec<Sink>,
        work: impl FnOnce(&mut Self) -> Ends,
    ) -> Ends {
        let first_command = self.analysis.commands.len();
        let only_redirects = matches!(&statement.node, Node::Simple { words, .. } if words.is_empty());
        let run = |reader: &mut Self| match input {
            // `$(<file)` is the file's contents.
            Some(input) if only_redirects => {
                reader.print(input);
                work(reader)
            }
            Some(input) => reader.with_input(Some(input), work),
            None => work(reader),
        };
        let before = self.shell.variables.clone();
        // If a file cannot be opened, the statement fails without running.
        let opens_file = statement.redirects.iter().any(|it| {
            !matches!(it.direction, Direction::Inline | Direction::CopyInput | Direction::CopyOutput)
                && it.word.written != "/dev/null"
        });
        let unopened = Ends { succeeded: None, failed: opens_file.then(|| before.clone()) };
        if sinks.is_empty() {
            return run(self).merge(unopened);
        }
        // The commands of a group find its files already made.
        for sink in sinks.iter().filter(|_| !matches!(statement.node, Node::Simple { .. })) {
            if let Sink::File(file, _) = sink
                && let Some(path) = self.target(file, true).path().filter(|path| self.world.stat(path).is_none())
            {
                self.written.entry(path.into()).or_default();
            }
        }
        let mut ends = Ends::default();
        let mut output = self.capture(|reader| ends = run(reader).merge(unopened));
        // The files were opened before the statement could change folder.
        self.shell.variables = before;
        self.at.command = (first_command..self.analysis.commands.len()).next();
        for sink in sinks.into_iter().rev() {
            let output = std::mem::take(&mut output);
            match sink {
                Sink::File(path, how) => self.as_redirect(|reader| reader.write(&path, how, output)),
                Sink::Stream(stream @ Stream::Path(_)) => {
                    self.as_redirect(|reader| reader.write_stream(stream, output))
                }
                Sink::Stream(stream) => self.write_stream(stream, output),
            }
        }
        ends
    }

    fn as_redirect<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let first = self.analysis.effects.len();
        let result = work(self);
        self.analysis.effects[first..].iter_mut().for_each(|effect| effect.by_redirect = true);
        result
    }

    fn redirect(&mut self, redirect: &Redirect, input: &mut Option<Value>, sinks: &mut Vec<Sink>) {
        let reads = matches!(
            redirect.direction,
            Direction::Read | Direction::ReadWrite | Direction::Inline | Direction::CopyInput
        );
        let descriptor = redirect.descriptor.as_deref().unwrap_or(if reads { "0" } else { "1" });
        if let ([Part::WriteTo(body)], "1") = (redirect.word.parts.as_slice(), descriptor) {
            return sinks.push(Sink::Stream(Stream::Process(body.clone())));
        }
        let word = match redirect.direction {
            Direction::Inline => self.expand_whole(&redirect.word.parts),
            _ => self.expand(std::slice::from_ref(&redirect.word)).into_iter().next().unwrap_or_default(),
        };
        let copied = word.text.trim_end_matches('-');
        let is_descriptor = copied.chars().all(|c| c.is_ascii_digit() || c == crate::HOLE);
        let how = match redirect.direction {
            Direction::Inline if descriptor == "0" => return *input = Some(word),
            Direction::Inline => return self.open(descriptor, Stream::Text(word)),
            Direction::Read => {
                let content = self.as_redirect(|reader| reader.read(&word, false));
                return if descriptor == "0" {
                    *input = Some(content)
                } else {
                    self.open(descriptor, Stream::Text(content))
                };
            }
            Direction::CopyInput | Direction::CopyOutput if is_descriptor => {
                match (descriptor, copied) {
                    (_, "") | ("1" | "2", "1") => {}
                    ("0", _) => *input = Some(self.read_descriptor(copied).unwrap_or_else(Value::unknown)),
                    ("1", _) => sinks.push(Sink::Stream(self.stream(copied).unwrap_or(Stream::Transcript))),
                    _ => self.open(descriptor, self.stream(copied).unwrap_or(Stream::Transcript)),
                }
                return;
            }
            Direction::CopyInput => return,
            Direction::Write | Direction::CopyOutput => Writing::Overwrite,
            Direction::Append => Writing::Append,
            Direction::ReadWrite => Writing::Edit,
        };
        if descriptor == "1" {
            return sinks.push(Sink::File(word, how));
        }
        self.as_redirect(|reader| reader.write(&word, how, Value::unknown()));
        match descriptor {
            "0" => *input = Some(self.as_redirect(|reader| reader.read(&word, false))),
            _ => self.open(descriptor, self.stream_to(word)),
        }
    }

    /// A path such as `/dev/fd/10` leads to what that descriptor does now.
    fn stream_to(&self, path: Value) -> Stream {
        super::descriptor_named_by(&path.text).and_then(|number| self.stream(number)).unwrap_or(Stream::Path(path))
    }

    /// `descriptor` is a number, or the variable of `{name}>`.
    fn open(&mut self, descriptor: &str, stream: Stream) {
        if descriptor.parse::<u32>().is_ok() {
            self.afford(self.shell.descriptors.len() / 16);
            self.shell.descriptors.push((descriptor.into(), stream));
        } else {
            let number = Value::known(self.open_spare(stream)).with_source(Source::Estimate);
            self.shell.variables.set(descriptor, number);
        }
    }
}
