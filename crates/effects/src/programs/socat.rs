//! `socat`, which joins any two of files, commands, descriptors and connections.

use autogate_languages::Writing;
use autogate_words::{among, has_word};

use super::arguments::Arguments;
use crate::reader::Reader;
use crate::value::Value;

enum End {
    Path(Value),
    Command(Value),
    Connection(Value),
    Standard,
}

fn end(address: &Value) -> End {
    let (kind, rest) = address.text.split_once(':').unwrap_or((&address.text, ""));
    let place = address.with_text(rest.split(',').next().unwrap_or_default());
    match kind.split(',').next().unwrap_or_default() {
        kind if among(kind, "- stdio stdin stdout readline pty") || kind.to_lowercase().starts_with("unix") => {
            End::Standard
        }
        kind if among(kind, "exec system shell") => End::Command(place.with_text(place.text.replace("\\ ", " "))),
        kind if among(kind, "open gopen file create creat pipe") => End::Path(place),
        kind if among(kind, "fd") => End::Path(
            place.with_text(format!("/dev/fd/{}", place.text.trim_start_matches("0x").trim_start_matches('0'))),
        ),
        kind if rest.is_empty() => End::Path(address.with_text(kind)),
        kind if has_word(kind, "listen l recv recvfrom") => End::Connection("any-caller".into()),
        _ => End::Connection(place),
    }
}

impl Reader<'_> {
    pub(super) fn socat(&mut self, words: &[Value]) {
        let arguments = Arguments::plain("-b -t -T -L -W -r -R", words);
        let [left, right] = arguments.operands() else { return };
        for (from, to, is_off) in [(left, right, arguments.has("-U")), (right, left, arguments.has("-u"))] {
            if is_off {
                continue;
            }
            let data = match end(from) {
                End::Path(path) => self.read(&path, false),
                End::Command(code) => self.capture(|reader| reader.shell_code(code, &[])),
                End::Connection(address) => self.request("CONNECT", &address, Value::default(), Value::default()),
                End::Standard => self.input.clone().unwrap_or_default(),
            };
            match end(to) {
                End::Path(path) => self.write(&path, Writing::Edit, data),
                End::Command(code) => self.with_input(Some(data), |reader| reader.shell_code(code, &[])),
                End::Connection(address) => drop(self.request("CONNECT", &address, Value::default(), data)),
                End::Standard => self.print(data),
            }
        }
    }
}
