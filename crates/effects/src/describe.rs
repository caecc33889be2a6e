//! Effects in words.

use std::fmt::{self, Display, Formatter};

use autogate_languages::Writing;

use crate::effect::{Effect, Kind, Operation, Place, Unknown};
use crate::git::{GitChange, Stash};
use crate::programs::Op;
use crate::target::Target;

impl Display for Target {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Target::Path(located) => located.real.display().fmt(f),
            Target::Selected(selection) => write!(f, "files under {}", selection.root.display()),
            Target::Unknown(word) => word.shown().fmt(f),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

impl Display for Operation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = self.names.iter().filter(|name| !self.words.contains(name)).take(4);
        write!(f, "`{}`", self.words.iter().chain(names).cloned().collect::<Vec<_>>().join(" "))?;
        if self.contexts.is_empty() { Ok(()) } else { write!(f, " on {}", self.contexts.join(", ")) }
    }
}

impl Display for GitChange {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list = |paths: &[Target]| match paths {
            [] => "the whole work tree".into(),
            _ => paths.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
        };
        match self {
            GitChange::Ordinary => write!(f, "change the repository"),
            GitChange::Fetch => write!(f, "fetch"),
            GitChange::Switch => write!(f, "switch branches"),
            GitChange::Configure => write!(f, "change a setting"),
            GitChange::Discard { paths, .. } => write!(f, "discard changes to {}", list(paths)),
            GitChange::Clean { paths, .. } => write!(f, "remove untracked files in {}", list(paths)),
            GitChange::Stage { paths, .. } => write!(f, "stage {}", list(paths)),
            GitChange::Commit { .. } => write!(f, "commit"),
            GitChange::Amend => write!(f, "amend the last commit"),
            GitChange::Reset { to, .. } => write!(f, "move the branch to {to}"),
            GitChange::Rebase => write!(f, "rebase"),
            GitChange::Merge { branch } => write!(f, "merge {branch}"),
            GitChange::FilterHistory => write!(f, "rewrite all history"),
            GitChange::ExpireHistory => write!(f, "erase the reflog or unreachable commits"),
            GitChange::CreateBranch(name) => write!(f, "create branch {name}"),
            GitChange::DropBranch(name) => write!(f, "drop branch {name}"),
            GitChange::DeleteTag(name) => write!(f, "delete tag {name}"),
            GitChange::Stash(Stash::Drop | Stash::Clear) => write!(f, "drop stashed work"),
            GitChange::Stash(_) => write!(f, "use the stash"),
            GitChange::SetRemote { name, url } => write!(f, "point remote {name} at {}", url.shown()),
            GitChange::Push(push) => {
                let refs = push.refs.iter().map(|it| match (&it.from, it.forced) {
                    (None, _) => format!("delete {}", it.to),
                    (_, true) => format!("force-push {}", it.to),
                    (_, false) => format!("push {}", it.to),
                });
                write!(f, "{} on {}", refs.collect::<Vec<_>>().join(", "), push.remote)
            }
        }
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::List(target) => write!(f, "list {target}"),
            Kind::Format(target) => write!(f, "reformat {target}"),
            Kind::Read(target) => write!(f, "read {target}"),
            Kind::Write { target, how: Writing::Create, .. } => write!(f, "create {target}"),
            Kind::Write { target, how: Writing::Append, .. } => write!(f, "append to {target}"),
            Kind::Write { target, how: Writing::Edit, .. } => write!(f, "edit {target}"),
            Kind::Write { target, how: Writing::Overwrite, .. } => write!(f, "write {target}"),
            Kind::Delete { target, recursive } => {
                write!(f, "delete {target}{}", if *recursive { " recursively" } else { "" })
            }
            Kind::Move { from, to } => write!(f, "move {from} to {to}"),
            Kind::Access { target, .. } => write!(f, "change permissions of {target}"),
            Kind::Print(_) => write!(f, "show data to the agent"),
            Kind::Execute(file) => write!(f, "run {}", file.display()),
            Kind::Request(request) => write!(f, "{} {}", request.method, request.endpoint),
            Kind::Git { change, .. } => write!(f, "git: {change}"),
            Kind::Operate(op, operation) => write!(f, "{op}: {operation}"),
            Kind::Delegate(_) => write!(f, "hand a task to another agent"),
            Kind::Unknown(Unknown::Program(operation)) => write!(f, "unknown: {operation}"),
            Kind::Unknown(Unknown::HiddenCode(_)) => write!(f, "run code that is computed at run time"),
            Kind::Unknown(Unknown::Dynamic) => write!(f, "run code that reading cannot fully predict"),
            Kind::Unknown(Unknown::Unreadable(cause)) => write!(f, "unreadable: {cause}"),
        }?;
        match &self.place {
            Place::Here => Ok(()),
            Place::Container(name) | Place::Host(name) => write!(f, " (on {name})"),
        }?;
        self.via.iter().try_for_each(|file| write!(f, " (in {})", file.display()))
    }
}
