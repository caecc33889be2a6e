//! What `echo` and `printf` print, so that text piped to a shell or written to a script can be read.

use crate::value::{HOLE, MAX_TEXT, Value};

pub(super) fn echo(arguments: &[Value]) -> Value {
    let is_flag = |word: &&Value| {
        word.text.strip_prefix('-').is_some_and(|rest| !rest.is_empty() && rest.chars().all(|c| "neE".contains(c)))
    };
    let (flags, words) = arguments.split_at(arguments.iter().take_while(is_flag).count());
    let mut output = Value::joined(words, " ");
    if flags.iter().any(|flag| flag.text.contains('e')) {
        output.text = unescape(&output.text);
    }
    if !flags.iter().any(|flag| flag.text.contains('n')) {
        output.text.push('\n');
    }
    output
}

pub(super) fn printf(format: &Value, arguments: &[Value]) -> Value {
    let mut output = format.with_text("");
    let format = unescape(&format.text);
    let mut rest = arguments.iter();
    loop {
        let before = rest.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            if c != '%' {
                output.text.push(c);
                continue;
            }
            let plain = chars.as_str().starts_with(|c: char| c.is_ascii_alphabetic());
            match chars.find(|c| c.is_ascii_alphabetic() || *c == '%') {
                Some('%') | None => output.text.push('%'),
                Some(conversion) => match (rest.next(), conversion) {
                    (None, _) => {}
                    (Some(argument), 's' | 'd') if plain => output.push(argument),
                    (Some(argument), 'b') => output.push(&argument.with_text(unescape(&argument.text))),
                    (Some(argument), _) => output.push(&argument.with_text(HOLE)),
                },
            }
        }
        if output.text.len() > MAX_TEXT {
            return Value::derived(arguments);
        }
        if rest.len() == 0 || rest.len() == before {
            return output;
        }
    }
}

/// Backslash escapes, including octal and hexadecimal ones, which stand for bytes. What is not UTF-8 becomes a hole.
fn unescape(text: &str) -> String {
    let mut output = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        output.extend(before.bytes());
        let (digits, radix, most) = match after.strip_prefix('x') {
            Some(digits) => (digits, 16, 2),
            None => (
                after,
                8,
                if after.starts_with('0') && after.get(..4).is_some_and(|it| it.bytes().all(|b| b.is_ascii_digit())) {
                    4
                } else {
                    3
                },
            ),
        };
        let length = digits.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        if let Ok([byte, _]) = u16::from_str_radix(&digits[..length], radix).map(u16::to_le_bytes) {
            output.push(if byte == 0 { b'\n' } else { byte });
            rest = &digits[length..];
            continue;
        }
        let mut chars = after.chars();
        match chars.next() {
            Some('n') => output.push(b'\n'),
            Some('t') => output.push(b'\t'),
            Some('r') => output.push(b'\r'),
            Some('\\') | None => output.push(b'\\'),
            Some(other) => output.extend(format!("\\{other}").bytes()),
        }
        rest = chars.as_str();
    }
    output.extend(rest.bytes());
    String::from_utf8_lossy(&output).into()
}
