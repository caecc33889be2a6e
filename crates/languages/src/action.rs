//! What a program in another language does, in terms that the shell reader also uses.

use std::ops::Range;

/// One part of a string that a script builds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Literal(String),
    /// Wildcards that stand for every match, as in a loop over a glob or a folder walk; `**` crosses folders.
    Glob(String),
    /// An environment variable.
    Env(String),
    /// The whole environment.
    AllEnv,
    /// The script's nth argument, from 1.
    Arg(usize),
    Stdin,
    Home,
    Cwd,
    /// The path of the script itself. Its folder is this followed by `/..`.
    ScriptPath,
    /// The shared temporary folder.
    TempDir,
    /// A temporary file or folder that the script has just made.
    FreshTemp,
    /// The contents of the file at this path.
    FileContent(Text),
    /// The body fetched from this URL.
    Download(Text),
    /// What this shell command prints.
    CommandOutput(Text),
    /// Base64, hex or the like, decoded.
    Decoded(Text),
    /// Computed from these values in a way that is not followed; empty when nothing is known.
    Derived(Text),
}

/// A string as far as it is known without running anything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text(pub Vec<Piece>);

/// How a write treats what was there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    /// Makes a file or folder, and leaves an existing one as it is.
    Create,
    Append,
    /// Changes part of it, or writes back something computed from it.
    Edit,
    Overwrite,
}

/// One thing that a script does to the world.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Runs text in a POSIX shell.
    Shell(Text),
    /// Runs a program. A call to a cloud, git or database library is given as the command line that does the same.
    Spawn {
        argv: Vec<Text>,
        stdin: Option<Text>,
    },
    /// Runs computed code in the script's own language.
    Eval(Text),
    /// Loads another source file of the project, by its path from the script's folder, extension optional.
    Import(Text),
    ChangeDir(Text),
    Read(Text),
    /// Looks at names or metadata only.
    List(Text),
    Write {
        path: Text,
        how: Writing,
        content: Text,
    },
    Delete {
        path: Text,
        recursive: bool,
    },
    Copy {
        from: Text,
        to: Text,
    },
    Move {
        from: Text,
        to: Text,
    },
    /// An HTTP request, or a raw connection when `method` is `CONNECT`. `sent` holds the headers and body.
    Request {
        method: String,
        url: Text,
        sent: Text,
    },
    /// Sends SQL to a database; an ORM's drop or reset is given as the SQL that does the same.
    Query {
        sql: Text,
        database: Text,
    },
    /// Changes something through a service's client. `verb` is the method's name.
    Service {
        service: String,
        verb: String,
        names: Vec<Text>,
        /// The code around it looks at a dry-run switch.
        is_guarded: bool,
    },
    /// Writes to standard output or error.
    Print(Text),
}

/// An action and the bytes of the source that cause it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    pub span: Range<usize>,
}

/// Everything that reading a script showed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Part of the source did not parse or passed a limit, so steps may be missing.
    pub incomplete: bool,
}
