//! `xargs` and `parallel`: commands whose arguments come from their input.

use std::ops::ControlFlow;

use autogate_words::among;

use super::arguments::Arguments;
use super::find::fill;
use crate::reader::Reader;
use crate::value::{Source, Value};

/// How many entries of a search are looked through for names with spaces.
const MAX_CHECKED: usize = 20_000;

impl Reader<'_> {
    pub(super) fn xargs(&mut self, words: &[Value]) {
        let valued = "-I -J -L -n -P -s -d -E -a -R -S --max-args --max-procs --delimiter --arg-file --max-chars --process-slot-var";
        let arguments = Arguments::before_command(valued, words);
        let command = arguments.rest.as_ref().map_or_else(|| vec!["echo".into()], |(_, command)| command.clone());
        let named = arguments.values("-I -J --replace").next().map(|it| it.text.clone()).filter(|it| !it.is_empty());
        let attached = || {
            words
                .iter()
                .take_while(|word| word.text.starts_with('-'))
                .find_map(|word| word.text.strip_prefix("-i").filter(|rest| !rest.is_empty()).map(String::from))
        };
        let placeholder = named.or_else(attached).or_else(|| arguments.has("-i --replace").then(|| "{}".into()));
        let input = match arguments.values("-a --arg-file").next() {
            Some(file) => self.read(file, false),
            None => self.input.clone().unwrap_or_else(Value::unknown),
        };
        let by_line = placeholder.is_some() || arguments.has("-0 --null -d --delimiter");
        let mut items = self.items(input, by_line);
        if !by_line {
            items = self.with_split_names(&command, items);
        }
        let batch =
            arguments.values("-n -L --max-args").find_map(|count| count.text.parse().ok()).filter(|&count| count > 0);
        self.with_input(None, |reader| match placeholder {
            Some(placeholder) => items.iter().for_each(|item| reader.spawn(&fill(&command, &placeholder, item))),
            None if items.is_empty() => reader.spawn(&command),
            None => {
                items.chunks(batch.unwrap_or(items.len())).for_each(|items| reader.spawn(&[&command, items].concat()))
            }
        });
    }

    /// The input, a word or a line at a time. An unknown input is one item that stands for them all.
    pub(super) fn items(&mut self, input: Value, by_line: bool) -> Vec<Value> {
        let input =
            if input.flow.iter().all(|source| matches!(source, Source::File(_))) { self.load(input) } else { input };
        if !self.afford(input.text.len() / 16) {
            return Vec::new();
        }
        let mut found: Vec<Value> = input.listings().map(|it| Value::exactly(Source::Listing(it.clone()))).collect();
        let is_listed = !found.is_empty();
        found.extend(input.lists_more().then(|| input.reshaped()));
        let mut quote = None;
        let items = input.text.split(|c: char| {
            if !by_line && matches!(c, '"' | '\'') && quote.is_none_or(|open| open == c) {
                quote = quote.xor(Some(c));
            }
            c == '\n' || c.is_whitespace() && !by_line && quote.is_none()
        });
        let items = items.map(|item| if is_listed { item.trim_start_matches(crate::HOLE) } else { item });
        let items = items.filter(|item| !item.is_empty());
        found.extend(
            items.map(|item| input.with_text(if by_line { item.into() } else { item.replace(['"', '\''], "") })),
        );
        found
    }

    /// Adds the pieces of listed names that hold spaces. That takes a walk, so it is done only if files are changed.
    pub(crate) fn with_split_names(&mut self, command: &[Value], words: Vec<Value>) -> Vec<Value> {
        let changers = ["rm", "rmdir", "shred", "unlink", "truncate", "touch", "chmod", "chown", "cp", "mv", "tee"];
        if !command.iter().any(|word| changers.contains(&word.text.as_str())) {
            return words;
        }
        let pieces: Vec<Value> = words.iter().flat_map(|word| self.split_names(word)).collect();
        [words, pieces].concat()
    }

    /// Without `-0`, `xargs` cuts `old notes.tmp` into `old` and `notes.tmp`, and those are what the command gets.
    fn split_names(&mut self, item: &Value) -> Vec<Value> {
        let [Source::Listing(selection)] = item.flow.as_slice() else { return Vec::new() };
        let (mut pieces, mut checked) = (Vec::new(), 0);
        let skip = |folder: &std::path::Path| {
            self.world.out_of_time() || folder.ends_with("node_modules") || folder.ends_with(".git")
        };
        let mut split = |path: &std::path::Path| {
            let inside = path.strip_prefix(&selection.root).unwrap_or(path).to_string_lossy();
            if inside.contains(' ') {
                pieces.extend(format!("{}/{inside}", selection.spelled).split_whitespace().map(Value::known));
            }
        };
        let made = self.written_under(&selection.root).map(|(path, _)| path);
        made.filter(|path| selection.may_select(self.world, path)).for_each(|path| split(path));
        let _ = selection.walk(self.world, &skip, &mut |path, _| {
            split(path);
            checked += 1;
            if checked < MAX_CHECKED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        pieces
    }

    /// `parallel` gives its command to a shell.
    pub(super) fn parallel(&mut self, words: &[Value]) {
        let valued = "-j --jobs -P --max-procs -n --max-args -N -L -S --sshlogin -a --arg-file --delay --timeout --joblog --halt \
            -C --colsep -I --tmpdir --results --workdir --wd --retries --env --tagstring --block";
        let arguments = Arguments::before_command(valued, words);
        let rest = arguments.rest.as_ref().map_or(&[][..], |(_, words)| words);
        let (command, listed) =
            rest.split_at(rest.iter().position(|word| word.text.starts_with(":::")).unwrap_or(rest.len()));
        if arguments.has("--pipe --pipepart") {
            return self.shell_code(Value::joined(command, " "), &[]);
        }
        let (mut items, mut files, mut are_files) =
            (Vec::new(), Vec::from_iter(arguments.values("-a --arg-file")), false);
        for word in listed {
            match word.text.trim_end_matches('+') {
                ":::" | "::::" => are_files = word.text.starts_with("::::"),
                _ if are_files => files.push(word),
                _ => items.push(word.clone()),
            }
        }
        let standard = Value::from("-");
        files.extend((files.is_empty() && listed.is_empty()).then_some(&standard));
        for file in files {
            let lines = Some(self.read(file, false)).filter(|lines| !lines.is_empty()).unwrap_or_else(Value::unknown);
            items.extend(self.items(lines, true));
        }
        let placeholder = arguments.values("-I").next().map(|it| it.text.as_str()).filter(|it| !it.is_empty());
        for item in items {
            let placeholders = placeholder.into_iter().chain(["{}", "{1}", "{2}", "{3}", "{.}"]);
            let mut filled =
                placeholders.fold(command.to_vec(), |command, placeholder| fill(&command, placeholder, &item));
            if filled == command {
                filled.push(item);
            }
            if filled[0].text.contains(' ')
                || command.is_empty()
                || command.iter().any(|word| among(&word.text, "; && || |"))
            {
                self.shell_code(Value::joined(&filled, " "), &[])
            } else {
                self.spawn(&filled)
            }
        }
    }
}
