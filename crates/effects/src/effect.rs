//! The closed vocabulary that every call is translated into.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use autogate_languages::Writing;

use crate::endpoint::Endpoint;
use crate::git::GitChange;
use crate::programs::Op;
use crate::target::Target;
use crate::value::Value;

/// Everything that a call was seen to do, in order.
#[derive(Debug, Clone, Default)]
pub struct Analysis {
    pub effects: Vec<Effect>,
    pub commands: Vec<Command>,
}

/// One thing that a call does.
#[derive(Debug, Clone)]
pub struct Effect {
    pub kind: Kind,
    pub place: Place,
    /// The bytes of the call's own command that lead to it.
    pub span: Range<usize>,
    /// The index of the command that has it.
    pub command: Option<usize>,
    /// The script or task file that it was found in.
    pub via: Option<Rc<Path>>,
    /// A redirection has it, so an allow rule for the command does not cover it.
    pub by_redirect: bool,
}

/// The machine that an effect happens on.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Here,
    /// A container on this machine.
    Container(Rc<str>),
    /// Another machine or a pod, with the contexts that it was reached through.
    Host(Rc<str>),
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// Looks at names or metadata.
    List(Target),
    Read(Target),
    /// `replaced` is the text that an edit takes out, when the call says.
    Write {
        target: Target,
        how: Writing,
        content: Value,
        replaced: Option<String>,
    },
    Delete {
        target: Target,
        recursive: bool,
    },
    /// Takes a file or folder away from `from`. The arrival is a separate write.
    Move {
        from: Target,
        to: Target,
    },
    /// Rewrites the source files at or under a path without changing what they mean.
    Format(Target),
    /// Changes a mode or owner.
    Access {
        target: Target,
        recursive: bool,
    },
    /// Shows data to the agent, and so to the transcript.
    Print(Value),
    /// Runs a file. Its own effects follow if it could be read.
    Execute(PathBuf),
    Request(Box<Request>),
    /// `folder` is where git runs.
    Git {
        folder: PathBuf,
        change: GitChange,
    },
    Operate(Op, Box<Operation>),
    /// Hands a task to a subagent.
    Delegate(String),
    /// A call that has this can be guessed safe, never proved.
    Unknown(Unknown),
}

#[derive(Debug, Clone)]
pub enum Unknown {
    /// A program or tool that nothing describes.
    Program(Box<Operation>),
    /// Code whose text is computed when the call runs.
    HiddenCode(Value),
    /// A script that was read, but whose language can do more than reading shows.
    Dynamic,
    /// Text that does not parse or is past a limit, and why.
    Unreadable(String),
}

#[derive(Debug, Clone)]
pub struct Request {
    pub endpoint: Endpoint,
    /// In upper case. `CONNECT` is a raw connection, and `COPY` a file transfer.
    pub method: String,
    pub url: Value,
    /// Headers and other places where a credential belongs.
    pub headers: Value,
    pub body: Value,
}

impl Request {
    pub fn only_reads(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }
}

/// The particulars of an [`Op`].
#[derive(Debug, Clone, Default)]
pub struct Operation {
    /// The program and the subcommand words that chose the operation.
    pub words: Vec<String>,
    /// The options given, without their values.
    pub flags: Vec<String>,
    /// The options without which it would be another operation: `-v` in `compose down -v`.
    pub deciding_flags: Vec<String>,
    /// What it acts on.
    pub names: Vec<String>,
    /// Accounts, clusters, namespaces, stages, hosts and databases that it acts in.
    pub contexts: Vec<String>,
    /// Where it would act if the command did not say: the folder, the current cluster, a workspace.
    pub surroundings: Vec<String>,
    pub repository: Option<String>,
    pub registry: Option<String>,
    /// Text and files that it sends away.
    pub payload: Value,
    pub production: bool,
    pub bulk: bool,
    pub local: bool,
    pub basis: Basis,
}

/// How an operation is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Basis {
    #[default]
    Described,
    /// A classifier is confident of it.
    Guessed,
    Suspected,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

/// One simple command, for permission rules.
#[derive(Debug, Clone)]
pub struct Command {
    /// Its leading assignments and its words as the call spells them. `None` for one that a wrapper, script or
    /// alias runs.
    pub written: Option<Written>,
    /// Its words after expansion, with the program's bare name first.
    pub argv: Vec<String>,
    pub dialect: Dialect,
    pub span: Range<usize>,
    /// The command that runs this one.
    pub parent: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Written {
    pub assignments: Vec<String>,
    pub words: Vec<String>,
}
