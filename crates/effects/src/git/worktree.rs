//! The subcommands that change files, the index or the stash.

use autogate_languages::Writing;

use super::change::{GitChange, Ignored, Stash};
use crate::effect::Kind;
use crate::programs::{Arguments, unabbreviated};
use crate::reader::Reader;
use crate::target::Target;
use crate::value::Value;
use crate::wildcard;

impl Reader<'_> {
    pub(super) fn git_worktree(&mut self, name: &str, words: &[Value]) {
        let valued = match name {
            "commit" => "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer --cleanup",
            "checkout" | "switch" | "worktree" => {
                "-b -B -c -C --create --force-create --orphan --conflict --reason -U --unified --inter-hunk-context --pathspec-from-file"
            }
            "restore" => "-s --source -U --unified --inter-hunk-context --conflict --pathspec-from-file",
            "clean" => "-e --exclude",
            _ => "-m --message",
        };
        let known = match name {
            "restore" => "--source --staged --worktree --unified --inter-hunk-context --conflict --pathspec-from-file",
            "clean" => "--exclude --dry-run",
            "reset" => "--hard --merge",
            _ => "",
        };
        let words = &unabbreviated(words, known);
        let arguments = Arguments::plain(valued, words);
        let operands = arguments.operands();
        let dry = arguments.has("--dry-run") || matches!(name, "add" | "clean" | "rm" | "mv") && arguments.has("-n");
        let forced = arguments.has_abbreviated("-f --force --discard-changes");
        let change = match name {
            _ if dry && !arguments.has("--no-dry-run") => return,
            "add" | "stage" if arguments.has("-u --update") && operands.is_empty() => GitChange::Ordinary,
            "add" | "stage" => GitChange::Stage { paths: self.pathspecs(operands), forced },
            "commit" => return self.git_commit(&arguments),
            "checkout" | "switch" => return self.git_checkout(name, &arguments, words),
            "restore" if arguments.has_abbreviated("-S --staged") && !arguments.has("-W --worktree --no-staged") => {
                GitChange::Ordinary
            }
            "restore" => GitChange::Discard {
                paths: self.pathspecs(operands),
                staged: arguments.has_abbreviated("-S --staged"),
                source: arguments.values("-s --source").next().map(Value::shown),
            },
            "reset" => return self.git_reset(&arguments, words),
            "checkout-index" if arguments.has("--prefix") => GitChange::Ordinary,
            "checkout-index" | "read-tree" if forced || arguments.has("--reset") && arguments.has("-u") => {
                GitChange::Discard {
                    paths: Vec::new(),
                    staged: name == "read-tree",
                    source: operands.first().filter(|_| name == "read-tree").map(Value::shown),
                }
            }
            "clean" => GitChange::Clean {
                folders: arguments.has("-d") || !operands.is_empty(),
                paths: if operands.is_empty() { self.pathspecs(&[".".into()]) } else { self.pathspecs(operands) },
                ignored: if arguments.has("-X") {
                    Ignored::Only
                } else if arguments.has("-x") {
                    Ignored::Too
                } else {
                    Ignored::Kept
                },
                excluded: arguments.values("-e --exclude").map(|pattern| pattern.text.clone()).collect(),
            },
            "stash" => GitChange::Stash(match operands.first().map(|word| word.text.as_str()) {
                Some("list" | "show") => return,
                Some("apply" | "branch") => Stash::Apply,
                Some("pop") => Stash::Pop,
                Some("drop") => Stash::Drop,
                Some("clear") => Stash::Clear,
                first => Stash::Push {
                    everything: (operands.len() <= 1 || first == Some("save"))
                        && !arguments.has("-p -k --keep-index -S --staged"),
                    untracked: arguments.has("-u --include-untracked -a --all"),
                },
            }),
            // Without force, git refuses to remove a file that has changes.
            "rm" if forced && !arguments.has("--cached") => {
                GitChange::Discard { paths: self.pathspecs(operands), staged: true, source: None }
            }
            "rm" if !arguments.has("--cached") => {
                let (named, found): (Vec<_>, Vec<_>) = operands.iter().cloned().partition(Value::is_known);
                let found = Vec::from_iter(found.iter().map(|word| self.target(word, false)));
                let found = found.into_iter().filter(|target| matches!(target, Target::Selected(_)));
                for target in self.pathspecs(&named).into_iter().chain(found) {
                    self.emit(Kind::Move { from: target.clone(), to: target });
                }
                GitChange::Ordinary
            }
            "mv" => {
                return self
                    .spawn(&[&["mv".into(), if forced { "-f" } else { "-n" }.into(), "--".into()], operands].concat());
            }
            "worktree" => match operands {
                [verb, ..] if verb.text == "list" => return,
                [verb, path] if verb.text == "remove" && forced => return self.delete(path, true),
                [verb, path, ..] if verb.text == "add" => {
                    self.write(path, Writing::Create, Value::default());
                    arguments
                        .values("-b")
                        .next()
                        .map_or(GitChange::Ordinary, |branch| GitChange::CreateBranch(branch.shown()))
                }
                _ => GitChange::Ordinary,
            },
            _ => GitChange::Ordinary,
        };
        self.change(change);
    }

    /// No targets means the whole work tree, which is also what an unknown or magic pathspec may come to.
    fn pathspecs(&mut self, words: &[Value]) -> Vec<Target> {
        let words: Vec<&Value> =
            words.iter().filter(|word| !word.text.starts_with(":!") && !word.text.starts_with(":(exclude")).collect();
        if words.iter().any(|word| word.text.starts_with(':') || !word.is_known()) {
            return Vec::new();
        }
        let mut targets = Vec::new();
        for word in words {
            // Git's own wildcards cross folders.
            let pattern = if word.text.starts_with('*') { format!("**/{}", word.text) } else { word.text.clone() };
            let matched =
                if wildcard::is_pattern(&word.text) { self.matching(&pattern, word) } else { vec![word.clone()] };
            targets.extend(matched.iter().map(|word| self.target(word, false)));
        }
        targets
    }

    fn git_commit(&mut self, arguments: &Arguments) {
        self.skips_hooks("commit", arguments.has("-n --no-verify"));
        let mut message = Value::joined(arguments.values("-m --message"), "\n");
        for file in arguments.values("-F --file") {
            let content = self.read(file, false);
            message.push(&self.load(content));
        }
        if !arguments.operands().is_empty() {
            let paths = self.pathspecs(arguments.operands());
            self.change(GitChange::Stage { paths, forced: false });
        }
        if arguments.has("--amend") {
            self.change(GitChange::Amend);
        }
        self.change(GitChange::Commit { message, all: arguments.has("-a --all") });
    }

    fn git_checkout(&mut self, name: &str, arguments: &Arguments, words: &[Value]) {
        let operands = arguments.operands();
        let dashes = words
            .iter()
            .position(|word| word.text == "--")
            .map(|at| operands.len().saturating_sub(words.len() - at - 1));
        let created = arguments.values("-b -B -c -C --create --force-create --orphan").next();
        let first_is_path = |reader: &mut Self| {
            let target = operands.first().map(|word| reader.target(word, false));
            target.as_ref().and_then(Target::path).is_some_and(|path| reader.world.stat(path).is_some())
                || operands.iter().any(|word| word.pattern().is_some() || word.text.starts_with(':'))
        };
        let revisions = match dashes {
            Some(count) => count,
            None if name == "switch" || created.is_some() => operands.len(),
            None if first_is_path(self) => 0,
            None => operands.len().min(1),
        };
        let (revisions, paths) = operands.split_at(revisions);
        // Taking one side of a conflict loses nothing that the merge does not still have.
        if arguments.has("--ours --theirs") && self.is_mid_operation() {
            return self.change(GitChange::Ordinary);
        }
        if !paths.is_empty() || arguments.has_abbreviated("-f --force --discard-changes --pathspec-from-file -p") {
            let staged = !revisions.is_empty() || paths.is_empty();
            let paths = self.pathspecs(paths);
            self.change(GitChange::Discard { paths, staged, source: revisions.first().map(Value::shown) });
        }
        let starts_elsewhere = revisions.first().is_some_and(|start| start.text != "HEAD");
        if let Some(name) = arguments
            .values("-B -C --force-create")
            .next()
            .filter(|name| starts_elsewhere && self.has_branch(&name.text))
        {
            self.change(GitChange::DropBranch(name.shown()));
        }
        if paths.is_empty() {
            self.branch = created.or(revisions.first()).map(Value::shown).or(self.branch.take());
            self.change(created.map_or(GitChange::Switch, |branch| GitChange::CreateBranch(branch.shown())));
        }
    }

    fn git_reset(&mut self, arguments: &Arguments, words: &[Value]) {
        if arguments.has("--merge") && arguments.operands().is_empty() {
            return self.git_abort();
        }
        let hard = arguments.has("--hard --merge");
        if hard {
            self.change(GitChange::Discard {
                paths: Vec::new(),
                staged: true,
                source: arguments.operands().first().map(Value::shown),
            });
        }
        let moves = |to: &&Value| {
            to.text != "HEAD" && (hard || to.text.contains(['~', '^']) || arguments.has("--soft --mixed --keep"))
        };
        let to = arguments
            .operands()
            .first()
            .filter(moves)
            .filter(|_| arguments.operands().len() == 1 && words.iter().all(|word| word.text != "--"));
        self.change(to.map_or(GitChange::Ordinary, |to| GitChange::Reset { to: to.shown(), hard }));
    }
}
