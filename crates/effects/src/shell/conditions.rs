//! `test`, `[` and `[[`, where their result is certain. Files can change as a command runs, so tests of them never are.

use super::statements::Ends;
use super::tree::Word;
use crate::reader::Reader;
use crate::value::Value;
use crate::wildcard;

pub(super) fn test(words: &[Value]) -> Option<bool> {
    let words: Vec<&str> = words.iter().map(Value::as_certain).collect::<Option<_>>()?;
    (words.len() <= 4).then(|| evaluate(&words))?
}

fn evaluate(words: &[&str]) -> Option<bool> {
    match *words {
        [text] | ["-n", text] => Some(!text.is_empty()),
        ["-z", text] => Some(text.is_empty()),
        [left, "=" | "==", right] => Some(left == right),
        [left, "!=", right] => Some(left != right),
        ["!", ref rest @ ..] => evaluate(rest).map(|result| !result),
        // A leading zero means octal to `[[`.
        [left, operator, right] if [left, right].iter().all(|it| *it == "0" || !it.starts_with('0')) => {
            let order = left.parse::<i64>().ok()?.cmp(&right.parse().ok()?);
            Some(match operator {
                "-eq" => order.is_eq(),
                "-ne" => order.is_ne(),
                "-lt" => order.is_lt(),
                "-le" => order.is_le(),
                "-gt" => order.is_gt(),
                "-ge" => order.is_ge(),
                _ => return None,
            })
        }
        _ => None,
    }
}

impl Reader<'_> {
    pub(super) fn note_test<'w>(&mut self, mut words: impl Iterator<Item = &'w str>) {
        self.has_tested_for_folder |= words.any(|word| matches!(word, "-d" | "-e"));
    }

    pub(super) fn double_bracket(&mut self, words: &[Word]) -> Ends {
        self.note_test(words.iter().flat_map(|word| word.written.split(' ')));
        let result = match words {
            [left, operator, right] if matches!(operator.written.as_str(), "=" | "==" | "!=") => {
                let (left, pattern) = (self.expand_whole(&left.parts), self.expand_pattern(&right.parts));
                let known = left.as_certain().is_some() && !pattern.contains(crate::HOLE);
                known.then(|| wildcard::matches(&pattern, &left.text) == (operator.written != "!="))
            }
            _ => {
                let words: Vec<Value> = words.iter().map(|word| self.expand_whole(&word.parts)).collect();
                words.iter().for_each(|word| self.expand_subscripts(word));
                test(&words)
            }
        };
        self.status(result)
    }
}
