//! What a shell's descriptors lead to, so that data is followed through `exec 3>...`, `>(...)` and `coproc`.

use std::rc::Rc;

use autogate_languages::Writing;

use super::statements::Ends;
use super::tree::List;
use crate::effect::Kind;
use crate::reader::Reader;
use crate::value::Value;

/// Bash numbers the descriptors that it picks from here.
const FIRST_PICKED: usize = 10;

#[derive(Clone)]
pub(super) enum Stream {
    /// A file, or a path through which bash opens a connection.
    Path(Value),
    /// Text that can be read from it.
    Text(Value),
    /// Commands that read what is written to it.
    Process(Rc<List>),
    /// The agent sees what is written to it, whatever captures the output.
    Transcript,
}

/// The descriptor that `/dev/fd/3` or `/proc/self/fd/3` stands for.
pub(crate) fn named_by(path: &str) -> Option<&str> {
    let (folder, number) = path.rsplit_once("/fd/")?;
    (folder == "/dev" || folder.starts_with("/proc/")).then_some(number)
}

impl Reader<'_> {
    /// A number that cannot be known is taken to be the latest that was opened.
    pub(super) fn stream(&self, descriptor: &str) -> Option<Stream> {
        let mut open = self.shell.descriptors.iter().rev();
        open.find(|(number, _)| number == descriptor || descriptor.contains(crate::HOLE))
            .map(|(_, stream)| stream.clone())
    }

    /// Opens a stream on a spare descriptor, and returns its number.
    pub(super) fn open_spare(&mut self, stream: Stream) -> String {
        self.afford(self.shell.descriptors.len() / 16);
        let number = (FIRST_PICKED + self.shell.descriptors.len()).to_string();
        self.shell.descriptors.push((number.clone(), stream));
        number
    }

    /// `None` if nothing in the call has opened it.
    pub(crate) fn read_descriptor(&mut self, descriptor: &str) -> Option<Value> {
        Some(match self.stream(descriptor)? {
            Stream::Path(path) => self.nested(|reader| reader.read(&path, false))?,
            Stream::Text(text) => text,
            Stream::Process(_) | Stream::Transcript => Value::unknown(),
        })
    }

    pub(crate) fn write_descriptor(&mut self, descriptor: &str, content: Value) {
        self.write_stream(self.stream(descriptor).unwrap_or(Stream::Transcript), content);
    }

    pub(super) fn write_stream(&mut self, stream: Stream, content: Value) {
        self.isolated(|reader| {
            // What is behind a descriptor was started without it.
            reader.shell.descriptors.retain(|(number, stream)| number != "1" && !matches!(stream, Stream::Process(_)));
            reader.nested(|reader| match stream {
                Stream::Path(path) => reader.write(&path, Writing::Append, content),
                Stream::Process(body) => reader.with_input(Some(content), |reader| reader.subshell(&body)),
                Stream::Text(_) | Stream::Transcript => reader.emit(Kind::Print(content)),
            });
        });
    }

    /// Whether `exec` has sent standard output elsewhere.
    pub(crate) fn is_output_diverted(&self) -> bool {
        self.stream("1").is_some()
    }

    pub(super) fn coprocess(&mut self, name: &str, body: &Rc<List>) -> Ends {
        let output = self.capture(|reader| reader.with_input(None, |reader| reader.subshell(body)));
        let ends = [Stream::Text(output), Stream::Process(body.clone())].map(|end| Value::known(self.open_spare(end)));
        self.shell.variables.set_possibilities(name, vec![Some(ends.into())]);
        self.status(None)
    }
}
