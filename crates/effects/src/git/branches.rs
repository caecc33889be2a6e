//! The subcommands that change branches, tags and history.

use super::change::{GitChange, Stash};
use crate::programs::{Arguments, unabbreviated};
use crate::reader::Reader;
use crate::value::Value;

/// Whether an age after which things expire leaves no time to notice a mistake.
fn is_no_grace(age: &str) -> bool {
    age.starts_with('0') || autogate_words::has_word(age, "now all second seconds minute minutes hour hours")
}

impl Reader<'_> {
    pub(super) fn git_branches(&mut self, name: &str, words: &[Value]) {
        let valued = match name {
            "branch" => {
                "--contains --no-contains --merged --no-merged --sort --format --points-at -u --set-upstream-to"
            }
            _ => {
                "-m --message -F -s --strategy -X --onto -x --exec --sort --format --contains --points-at --replace-text"
            }
        };
        let arguments = Arguments::plain(
            valued,
            &unabbreviated(words, "--delete --force --prune --abort --move --copy --unpack-unreachable"),
        );
        let names: Vec<String> = arguments.operands().iter().map(Value::shown).collect();
        let first = names.first().cloned();
        let forced = arguments.has_abbreviated("-f --force");
        self.skips_hooks(name, arguments.has("--no-verify"));
        let changes = match name {
            _ if arguments.has("--dry-run --analyze") => return,
            "branch" if arguments.has("--show-current") => {
                let branch = self.current_branch();
                return self.print(branch);
            }
            "branch" | "tag"
                if names.is_empty() && !arguments.has("-u --set-upstream-to") || arguments.has("-l --list") =>
            {
                return;
            }
            "branch" if arguments.has("-D") || forced && arguments.has("-d --delete") => {
                names.into_iter().map(GitChange::DropBranch).collect()
            }
            "branch" if arguments.options.is_empty() => Vec::from_iter(first.map(GitChange::CreateBranch)),
            "branch" if arguments.has("-M -C") || forced && arguments.has("-m -c --move --copy") => {
                let replaced =
                    names.last().filter(|name| self.current_branch().text != **name && self.has_branch(name));
                Vec::from_iter(replaced.cloned().map(GitChange::DropBranch))
            }
            "branch" if forced => Vec::from_iter(first.map(GitChange::DropBranch)),
            "merge" | "rebase" if arguments.has("--abort") => return self.git_abort(),
            "tag" if arguments.has("-d --delete") => names.into_iter().map(GitChange::DeleteTag).collect(),
            "merge" => Vec::from_iter(first.map(|branch| GitChange::Merge { branch })),
            "rebase" => {
                arguments.values("-x --exec").for_each(|command| self.shell_code(command.clone(), &[]));
                Vec::from_iter((!arguments.has("--continue --skip --quit")).then_some(GitChange::Rebase))
            }
            "pull" => vec![GitChange::Fetch],
            "reflog" if !matches!(first.as_deref(), Some("expire" | "delete" | "drop")) => return,
            "reflog" => vec![GitChange::ExpireHistory],
            "prune" if arguments.has("-n") => return,
            "prune" => vec![GitChange::ExpireHistory],
            "gc" | "repack" => {
                let settings =
                    ["gc.pruneexpire", "gc.reflogexpire", "gc.reflogexpireunreachable"].map(|key| self.overridden(key));
                let given = arguments.values("--prune --unpack-unreachable").map(|age| age.text.as_str());
                Vec::from_iter(
                    given.chain(settings.into_iter().flatten()).any(is_no_grace).then_some(GitChange::ExpireHistory),
                )
            }
            "update-ref" if arguments.has("-d") && first.as_deref() == Some("refs/stash") => {
                vec![GitChange::Stash(Stash::Clear)]
            }
            "update-ref" if arguments.has("-d") && first.as_deref() == Some("HEAD") => {
                vec![GitChange::DropBranch(self.current_branch().shown())]
            }
            "update-ref" if arguments.has("-d") => Vec::from_iter(
                first
                    .as_deref()
                    .and_then(|it| it.strip_prefix("refs/heads/"))
                    .map(|it| GitChange::DropBranch(it.into())),
            ),
            "filter-branch" | "filter-repo" | "obliterate" => vec![GitChange::FilterHistory],
            _ => Vec::new(),
        };
        if changes.is_empty() {
            self.change(GitChange::Ordinary);
        }
        changes.into_iter().for_each(|change| self.change(change));
    }
}
