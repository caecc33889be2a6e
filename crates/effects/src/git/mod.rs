//! `git`: global options, aliases, and which subcommands do what.

mod branches;
mod change;
mod hooks;
mod remotes;
mod settings;
mod worktree;

use std::path::PathBuf;
use std::rc::Rc;

use autogate_languages::Writing;
use autogate_words::among;
pub use change::{GitChange, Ignored, Push, PushedRef, Stash};

use crate::effect::{Kind, Place, Unknown};
use crate::programs::{Arguments, Op};
use crate::reader::Reader;
use crate::target::Test;
use crate::value::{Source, Value};
use crate::world::Repository;

const READS: &str = "status log diff show blame annotate grep ls-files ls-tree ls-remote rev-list rev-parse describe shortlog \
    cat-file for-each-ref show-ref show-branch merge-base name-rev count-objects fsck check-ignore check-attr check-ref-format \
    cherry diff-tree diff-index diff-files range-diff whatchanged verify-commit verify-tag verify-pack var version help \
    merge-tree get-tar-commit-id patch-id";
const ORDINARY: &str = "init revert cherry-pick am apply bisect notes pack-refs \
    maintenance sparse-checkout symbolic-ref update-index hash-object mktree write-tree commit-tree mktag rerere replace lfs \
    difftool mergetool interpret-trailers stripspace commit-graph multi-pack-index index-pack pack-objects unpack-objects fast-export";

const DIFF: &str = "git diff";
/// Options whose value is a command that git runs.
const RUNNING_OPTIONS: &str = "--upload-pack --receive-pack --extcmd --open-files-in-pager";

impl Reader<'_> {
    pub(crate) fn git(&mut self, words: &[Value]) {
        let global = Arguments::before_command(
            "-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source",
            words,
        );
        let Some((_, command)) = &global.rest else { return };
        self.isolated(|reader| {
            global.values("-C --work-tree").for_each(|folder| reader.enter(folder));
            if let Some(folder) = global.values("--git-dir").next().filter(|_| !global.has("--work-tree")) {
                reader.enter(&folder.with_text(folder.text.trim_end_matches(".git")));
            }
            let lasting = reader.git_settings.len();
            reader.git_overrides(&global);
            let for_this_run = lasting..reader.git_settings.len();
            if !words.is_empty() && words[0].text.starts_with('-') {
                reader.record(&[&["git".into()], command.as_slice()].concat(), None, crate::Dialect::Posix);
            }
            reader.subcommand(&command[0], &command[1..]);
            reader.git_settings.drain(for_this_run);
        });
    }

    fn subcommand(&mut self, name: &Value, words: &[Value]) {
        // A filesystem that ignores case finds `git-RESET` too.
        let name = &*name.text.to_ascii_lowercase();
        if words.first().is_some_and(|word| matches!(word.text.as_str(), "--help" | "-h")) {
            return;
        }
        self.git_helpers(name, words);
        self.git_hooks("pre", name, words);
        match name {
            _ if among(name, READS) => return self.git_read(name, words),
            "add" | "stage" | "commit" | "checkout" | "switch" | "restore" | "reset" | "clean" | "stash" | "rm"
            | "mv" | "checkout-index" | "read-tree" | "worktree" => self.git_worktree(name, words),
            "branch" | "tag" | "merge" | "pull" | "rebase" | "reflog" | "gc" | "repack" | "prune" | "update-ref"
            | "filter-branch" | "filter-repo" | "obliterate" => self.git_branches(name, words),
            "push" | "send-pack" | "remote" | "clone" | "config" | "submodule" | "credential" | "send-email"
            | "daemon" => self.git_remotes(name, words),
            "archive" | "bundle" | "format-patch" => return self.git_export(name, words),
            "cherry-pick" | "revert" | "am" if words.first().is_some_and(|word| word.text == "--abort") => {
                self.git_abort()
            }
            "lfs"
                if words.first().is_some_and(|word| word.text == "unlock")
                    && Arguments::plain("", words).has("-f --force") =>
            {
                self.operate(Op::RemoteChange, &["git", "lfs", "unlock"])
            }
            "lfs"
                if words.iter().take(2).map(|word| &*word.text).eq(["migrate", "import"])
                    && !Arguments::plain("", words).has("--no-rewrite") =>
            {
                self.change(GitChange::FilterHistory)
            }
            "apply" if let Some(files) = self.reversed_diff(words) => {
                let paths = files.iter().map(|file| self.target(file, false)).collect();
                self.change(GitChange::Discard { paths, staged: false, source: None })
            }
            "bisect" if words.first().is_some_and(|word| word.text == "run") => self.spawn(&words[1..]),
            "fetch" => self.change(GitChange::Fetch),
            _ if among(name, ORDINARY) => self.change(GitChange::Ordinary),
            _ => self.git_alias(name, words),
        }
        self.git_hooks("post", name, words);
        self.print(Value::unknown());
    }

    /// The commands that git is told to run in the course of its work.
    fn git_helpers(&mut self, name: &str, words: &[Value]) {
        let short = match name {
            "clone" => "-u",
            "difftool" => "-x",
            "push" | "archive" | "send-pack" => "--exec",
            _ => "",
        };
        for (at, word) in words.iter().enumerate() {
            let (option, attached) =
                word.text.split_once('=').map_or((&*word.text, None), |(option, value)| (option, Some(value)));
            let command = match () {
                () if let Some(command) = word.text.strip_prefix("ext::") => {
                    Some(word.with_text(command.replace("% ", "\\ ")))
                }
                () if let Some(pager) = word.text.strip_prefix("-O").filter(|_| name == "grep") => {
                    Some(word.with_text(pager))
                }
                () if option.starts_with('-') && (option == short || among(option, RUNNING_OPTIONS)) => {
                    attached.map(|it| word.with_text(it)).or(words.get(at + 1).cloned())
                }
                () => None,
            };
            command.into_iter().for_each(|command| self.shell_code(command, &[]));
        }
    }

    /// Packs up committed files or history.
    fn git_export(&mut self, name: &str, words: &[Value]) {
        let arguments = Arguments::plain("-o --output", words);
        let content = Value::from_source(Source::Records(format!("git {name}")));
        let file = match (name, arguments.operands()) {
            ("bundle", [verb, file, ..]) if verb.text == "create" => Some(file),
            ("archive", _) => arguments.values("-o --output").next(),
            _ => None,
        };
        self.change(GitChange::Ordinary);
        match file.filter(|file| file.text != "-") {
            Some(file) => self.write(file, Writing::Overwrite, content),
            None => self.print_if_captured(content),
        }
    }

    /// The files whose own `git diff` is piped in to be undone. None at all stands for every file.
    fn reversed_diff(&self, words: &[Value]) -> Option<Vec<Value>> {
        let arguments = Arguments::plain("", words);
        let diffs = self.input.iter().flat_map(|patch| &patch.flow).filter_map(|source| match source {
            Source::Records(command) => command.strip_prefix(DIFF),
            _ => None,
        });
        let files = Vec::from_iter(diffs.map(str::trim_start));
        let is_undone = !files.is_empty() && arguments.has("-R --reverse") && !arguments.has("--check --stat --cached");
        is_undone.then(|| files.iter().filter(|_| !files.contains(&"")).map(|&file| file.into()).collect())
    }

    /// Whether a merge, rebase or the like has stopped half-way.
    fn is_mid_operation(&mut self) -> bool {
        let marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
        self.repository().is_some_and(|it| marks.iter().any(|mark| self.world.stat(&it.git_dir.join(mark)).is_some()))
    }

    /// Giving up such an operation drops the conflicts that have been resolved so far.
    fn git_abort(&mut self) {
        self.change(GitChange::Discard { paths: Vec::new(), staged: false, source: None });
    }

    fn has_branch(&mut self, name: &str) -> bool {
        let name = format!("refs/heads/{name}");
        self.repository().is_some_and(|repository| repository.has_reference(self.world, &name))
    }

    fn git_alias(&mut self, name: &str, words: &[Value]) {
        let key = format!("alias.{}", name.to_lowercase());
        let alias =
            self.overridden(&key).map(String::from).or_else(|| Some(self.repository()?.setting(&key)?.to_string()));
        match alias {
            Some(alias) if alias.starts_with(crate::HOLE) => {
                self.emit(Kind::Unknown(Unknown::HiddenCode(Value::known(alias))))
            }
            Some(alias) => {
                let code = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from);
                self.shell_code(Value::known(code + " \"$@\""), &[&["git".into()], words].concat());
            }
            None if name.contains(crate::HOLE) => self.emit(Kind::Unknown(Unknown::HiddenCode(name.into()))),
            None => {
                self.other_program(&format!("git-{name}"), &[&[Value::known(format!("git-{name}"))], words].concat())
            }
        }
    }

    fn git_read(&mut self, name: &str, words: &[Value]) {
        let arguments = Arguments::plain("--output -n -e -S -G --format --grep", words);
        let mut output = Value::unknown();
        for word in arguments.operands().iter().filter(|_| matches!(name, "show" | "cat-file")) {
            if let Some((_, path)) = word.text.split_once(':') {
                output.absorb(&self.read(&word.with_text(path), false));
            }
        }
        // Of a file with a hidden name or folder, these may show a secret that was committed.
        let shows_lines = matches!(name, "diff" | "blame" | "annotate" | "grep") || arguments.has("-p --patch");
        let is_hidden = |word: &&Value| {
            word.text.split('/').any(|part| part.len() > 2 && part.starts_with('.') && !part.starts_with(".."))
                && !word.text.contains(':')
        };
        for file in arguments.operands().iter().filter(|_| shows_lines).filter(is_hidden) {
            output.absorb(&self.read(file, false));
        }
        if name == "diff"
            && self.is_captured()
            && !arguments.has("--stat --name-only --name-status --numstat --shortstat")
        {
            // Any other operand may be a revision, or a pattern.
            let mut files = Vec::from_iter(arguments.operands().iter().map(|word| self.target(word, false)));
            files.retain(|file| file.path().is_some_and(|path| self.world.stat(path).is_some()));
            match files.len() {
                1.. if files.len() == arguments.operands().len() => {
                    output.flow.extend(files.iter().map(|file| Source::Records(format!("{DIFF} {file}"))));
                }
                _ => output.flow.push(Source::Records(DIFF.into())),
            }
        }
        if name == "log" && arguments.has("-S -G") {
            output.flow.push(Source::Records("git log".into()));
        }
        if name == "diff" && arguments.has("--no-index") {
            arguments.operands().iter().for_each(|file| output.absorb(&self.read(file, true)));
        }
        if let Some(file) = arguments.values("--output").next() {
            return self.write(file, Writing::Overwrite, output);
        }
        if self.is_captured() && matches!(name, "rev-parse" | "ls-files") {
            let repository = self.repository();
            output = match repository {
                Some(repository) if arguments.has("--show-toplevel") => Value::known(repository.root.to_string_lossy()),
                Some(_) if arguments.has("--abbrev-ref") && arguments.operands() == ["HEAD".into()] => {
                    self.current_branch()
                }
                Some(repository) if name == "ls-files" && arguments.has("-o --others") => {
                    let patterns =
                        arguments.operands().iter().map(|word| match crate::wildcard::is_pattern(&word.text) {
                            true => Test::Path(format!("*/{}", word.text)),
                            false => {
                                Test::Path(format!("*/{}*", word.text.trim_start_matches("./").trim_end_matches('.')))
                            }
                        });
                    let wanted =
                        if arguments.operands().is_empty() { Test::Always } else { Test::Any(patterns.collect()) };
                    let history = Test::All(vec![Test::Name { pattern: ".git".into(), any_case: false }, Test::Prune]);
                    let test = Test::All(vec![Test::Not(Box::new(history)), wanted]);
                    Value::exactly(Source::Listing(Rc::new(crate::Selection::filtered(&repository.root, test))))
                }
                _ => output,
            };
        }
        self.print(output);
    }

    fn folder(&mut self) -> Option<PathBuf> {
        self.target(&".".into(), true).path().map(PathBuf::from)
    }

    fn repository(&mut self) -> Option<Rc<Repository>> {
        let folder = self.folder().filter(|_| self.shell.place == Place::Here)?;
        self.world.repository(&folder)
    }

    fn current_branch(&mut self) -> Value {
        self.branch.clone().or_else(|| self.repository()?.branch.clone()).map_or_else(Value::unknown, Value::known)
    }

    /// In a folder that is not known, a change is judged against the project's repository.
    fn change(&mut self, change: GitChange) {
        let folder = self.folder().unwrap_or_else(|| self.project.into());
        self.emit(Kind::Git { folder, change });
    }

    fn skips_hooks(&mut self, name: &str, skips: bool) {
        if skips {
            self.operate(Op::SkipHooks, &["git", name, "--no-verify"]);
        }
    }
}
