//! `find` and `fd`: an expression that selects files, and what is done to them.

use std::rc::Rc;

use autogate_languages::Writing;

use super::arguments::Arguments;
use crate::reader::Reader;
use crate::target::{Selection, Target, Test};
use crate::value::{Source, Value};
use crate::world::FileKind;

const MAX_NESTING: usize = 64;
const NO_VALUE: &str = "-xdev -mount -follow -noleaf -daystart -true -quit -ignore_readdir_race -nowarn";
const UNSURE_NO_VALUE: &str = "-readable -writable -executable -nouser -nogroup -false";

enum Action {
    Print,
    /// Prints something other than each path.
    Describe,
    Delete,
    Run(Vec<Value>),
    /// Runs in the folder of each entry.
    RunBeside(Vec<Value>),
}

/// Reads the expression once for each action, marking that action as the chosen one.
struct Expression<'a> {
    words: &'a [Value],
    chosen: usize,
    actions: Vec<Action>,
    outputs: Vec<Value>,
    depths: (usize, usize),
    /// Folders come after their contents, which is too late to prune them.
    contents_first: bool,
}

impl<'a> Expression<'a> {
    fn read(words: &'a [Value], chosen: usize) -> (Test, Self) {
        let contents_first = words.iter().any(|word| matches!(word.text.as_str(), "-depth" | "-d"));
        let mut expression = Expression {
            words,
            chosen,
            actions: Vec::new(),
            outputs: Vec::new(),
            depths: (0, usize::MAX),
            contents_first,
        };
        let mut tests = Vec::new();
        while !expression.words.is_empty() {
            tests.push(expression.any(0));
        }
        if expression.actions.is_empty() {
            tests.push(expression.action(Action::Print));
        }
        (Test::All(tests), expression)
    }

    fn next(&mut self) -> Option<&'a Value> {
        self.words.split_off_first()
    }

    fn any(&mut self, depth: usize) -> Test {
        let mut choices = vec![Vec::new()];
        while let Some(word) = self.next().filter(|word| word.text != ")") {
            match (word.text.as_str(), choices.last_mut()) {
                ("-o" | "-or", _) => choices.push(Vec::new()),
                // What follows a comma is reached whatever came before, as it may be after `-o`.
                (",", Some(all)) => {
                    all.push(Test::Not(Box::new(Test::Always)));
                    choices.push(Vec::new());
                }
                ("-a" | "-and", _) | (_, None) => {}
                (_, Some(all)) => all.push(self.primary(word, depth)),
            }
        }
        Test::Any(choices.into_iter().map(Test::All).collect())
    }

    fn primary(&mut self, word: &Value, depth: usize) -> Test {
        let listed = |list: &str| list.split(' ').any(|name| name == word.text);
        match word.text.as_str() {
            "(" | "!" | "-not" if depth > MAX_NESTING => Test::Maybe,
            "(" => self.any(depth + 1),
            "!" | "-not" => self.next().map_or(Test::Maybe, |next| Test::Not(Box::new(self.primary(next, depth + 1)))),
            "-prune" if !self.contents_first => Test::Prune,
            "-depth" if self.words.first().is_some_and(|next| next.text.parse::<i32>().is_ok()) => Test::Maybe,
            "-prune" | "-depth" | "-d" => Test::Always,
            "-empty" => Test::Empty,
            "-delete" => self.action(Action::Delete),
            "-print" | "-print0" | "-ls" => self.action(Action::Print),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |at: &usize| {
                    self.words[*at].text == ";" || self.words[*at].text == "+" && self.words[at - 1].text == "{}"
                };
                let (command, rest) = self.words.split_at((1..self.words.len()).find(ends).unwrap_or(self.words.len()));
                self.words = rest.get(1..).unwrap_or_default();
                let run = if word.text.ends_with("dir") { Action::RunBeside } else { Action::Run };
                Test::All(vec![self.action(run(command.to_vec())), Test::Maybe])
            }
            _ if listed(NO_VALUE) => Test::Always,
            _ if listed(UNSURE_NO_VALUE) || !word.text.starts_with('-') => Test::Maybe,
            option => self.next().map_or(Test::Maybe, |value| self.valued(option, value)),
        }
    }

    fn valued(&mut self, option: &str, value: &Value) -> Test {
        match (option, value.as_known()) {
            ("-name", Some(pattern)) => return Test::Name { pattern: pattern.into(), any_case: false },
            ("-iname", Some(pattern)) => return Test::Name { pattern: pattern.to_lowercase(), any_case: true },
            ("-path" | "-wholename", Some(pattern)) => return Test::Path(pattern.into()),
            ("-size", Some("0" | "0c")) => return Test::Empty,
            ("-type", Some("f")) => return Test::Kind(FileKind::File),
            ("-type", Some("d")) => return Test::Kind(FileKind::Folder),
            ("-type", Some("l")) => return Test::Kind(FileKind::Link),
            ("-mindepth", Some(depth)) => self.depths.0 = depth.parse().unwrap_or(0),
            ("-maxdepth", Some(depth)) => self.depths.1 = depth.parse().unwrap_or(usize::MAX),
            ("-printf", _) => {
                return self.action(if value.text.contains("%p") { Action::Print } else { Action::Describe });
            }
            ("-fprint" | "-fprint0" | "-fprintf" | "-fls", _) => self.outputs.push(value.clone()),
            _ => return Test::Maybe,
        }
        Test::Always
    }

    fn action(&mut self, action: Action) -> Test {
        self.actions.push(action);
        if self.actions.len() - 1 == self.chosen { Test::Chosen } else { Test::Always }
    }
}

/// Puts `found` wherever the command has a placeholder.
pub(super) fn fill(command: &[Value], placeholder: &str, found: &Value) -> Vec<Value> {
    let fill = |word: &Value| {
        let pieces: Vec<Value> = word.text.split(placeholder).map(Value::known).collect();
        let mut filled = pieces[0].clone();
        for piece in &pieces[1..] {
            filled.push(found);
            filled.push(piece);
        }
        filled.absorb(word);
        filled
    };
    command.iter().map(|word| if word.text.contains(placeholder) { fill(word) } else { word.clone() }).collect()
}

impl Reader<'_> {
    pub(super) fn find(&mut self, words: &[Value]) {
        let is_leading = |word: &&Value| {
            matches!(word.text.as_str(), "-H" | "-L" | "-P" | "-E" | "-x" | "-f" | "-s" | "--")
                || word.text.starts_with("-O")
        };
        let given = |option: &str| words.iter().any(|word| word.text == option);
        let (follows_all, follows_roots) = (given("-L") || given("-follow"), given("-H"));
        let words = &words[words.iter().take_while(is_leading).count()..];
        let (roots, rest) =
            words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
        let (_, expression) = Expression::read(rest, usize::MAX);
        expression.outputs.iter().for_each(|file| self.write(file, Writing::Overwrite, Value::unknown()));
        // A selection does not follow symlinks, so there may be more than it shows.
        if follows_all && expression.actions.iter().any(|action| !matches!(action, Action::Print | Action::Describe)) {
            self.emit(crate::Kind::Unknown(crate::Unknown::Dynamic));
        }
        let mut roots = if roots.is_empty() { vec![".".into()] } else { roots.to_vec() };
        if follows_all || follows_roots {
            // A symlink is found itself, and so is what lies behind it.
            let links = roots.iter().filter(|root| self.names_link(root));
            let behind: Vec<Value> = links.map(|link| link.with_text(format!("{}/", link.text))).collect();
            roots.extend(behind);
        }
        for root in roots {
            for (index, action) in expression.actions.iter().enumerate() {
                if !self.afford(1 + rest.len() / 16) {
                    return;
                }
                let (min_depth, max_depth) = expression.depths;
                let test = Expression::read(rest, index).0;
                let found = self.selected(&root, false, |folder| Selection {
                    root: folder,
                    spelled: root.text.clone(),
                    min_depth,
                    max_depth,
                    test,
                    through_links: false,
                });
                match action {
                    Action::Print => self.print(found),
                    Action::Describe => self.print(found.reshaped()),
                    // `-delete` takes only what is selected, and no folder that still holds something.
                    Action::Delete => self.delete(&found, false),
                    Action::Run(command) => self.spawn(&fill(command, "{}", &found)),
                    Action::RunBeside(command) => self.isolated(|reader| {
                        reader.enter(&root.with_text(format!("{}/{}", root.text, crate::HOLE)));
                        reader.spawn(&fill(command, "{}", &found));
                    }),
                }
            }
        }
    }

    /// A word that stands for each path that a search under `root` finds.
    fn selected(
        &mut self,
        root: &Value,
        follow: bool,
        selection: impl FnOnce(std::path::PathBuf) -> Selection,
    ) -> Value {
        match self.target(root, follow) {
            Target::Path(folder) => {
                let selection = Rc::new(selection(folder.real));
                self.emit(crate::Kind::List(Target::Selected(selection.clone())));
                Value::exactly(Source::Listing(selection))
            }
            Target::Selected(_) => root.clone(),
            Target::Unknown(_) => root.with_text(format!("{}/{}", root.text, crate::HOLE)),
        }
    }

    pub(super) fn fd(&mut self, words: &[Value]) {
        let runs = words.iter().position(|word| matches!(word.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch"));
        let arguments = Arguments::plain(
            "-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-before --changed-within",
            &words[..runs.unwrap_or(words.len())],
        );
        let name = |pattern: String| Test::Name { pattern, any_case: true };
        let mut tests: Vec<Test> = Vec::new();
        let extensions: Vec<Test> =
            arguments.values("-e --extension").map(|it| name(format!("*.{}", it.text))).collect();
        tests.extend((!extensions.is_empty()).then_some(Test::Any(extensions)));
        let pattern = arguments.operands().first().map(|it| it.text.to_lowercase().replace(['\\', '^', '$'], ""));
        tests.extend(
            pattern
                .filter(|it| it != "." && !it.contains(['[', '(', '|', '+']))
                .map(|it| name(format!("*{}*", it.replace(".*", "*")))),
        );
        let root = arguments.operands().get(1).cloned().unwrap_or_else(|| ".".into());
        let found = self.selected(&root, true, |folder| Selection {
            min_depth: 1,
            ..Selection::filtered(&folder, Test::All(tests))
        });
        match runs.map(|at| &words[at + 1..]) {
            Some(command) if command.iter().any(|word| word.text.contains("{}")) => {
                self.spawn(&fill(command, "{}", &found))
            }
            Some(command) => self.spawn(&[command, &[found]].concat()),
            None => self.print(found),
        }
    }
}
