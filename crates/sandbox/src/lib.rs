//! Runs one command confined: it writes only to its workspace, sees no credentials, and reaches the network only
//! through a proxy of its own.
//!
//! A [`Request`] and the settings become a plan that no platform is named in: a layout of paths, an allowlist and an
//! environment. Linux enforces it with namespaces, Landlock and seccomp, and macOS with a Seatbelt profile.

pub mod alarm;
mod credentials;
mod ending;
mod git;
mod group;
mod guard;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod notes;
mod plan;
mod proxy;
mod scratch;
pub mod seatbelt;
mod shell;
#[cfg(target_os = "linux")]
pub mod start;
mod variables;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, io};

use autogate_policy::{HostPattern, Policy};
pub use ending::{Ended, Status};
pub use group::run_nested;
#[cfg(target_os = "linux")]
use linux as platform;
pub use platform::{Support, is_inside, is_restricted, probe};
pub use proxy::is_private;
#[cfg(not(target_os = "linux"))]
use seatbelt as platform;
pub use shell::{FOLDER_DESCRIPTOR, ShellCall};

/// One command to confine. It inherits this process's folder, variables and standard streams.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub argv: Vec<OsString>,
    pub workspace: PathBuf,
    /// Hosts that the user opens for this command.
    pub hosts: Vec<HostPattern>,
    /// Hosts that the agent asked for. A name among them may not lead to a private address.
    pub asked_hosts: Vec<HostPattern>,
    pub deadline: Option<Duration>,
    /// Let processes that outlive the command run on, confined. Otherwise they end with it.
    pub keep_background: bool,
    /// Learn which folder a [`ShellCall`] ends in.
    pub report_folder: bool,
    /// The gate's state folder, which the command may not even read.
    pub state: PathBuf,
    /// Settings and programs of the gate and its agents, which stay as they are wherever they lie.
    pub protected: Vec<PathBuf>,
}

/// Why a command did not run. It never runs unconfined instead.
#[derive(Debug)]
pub enum Error {
    /// This system cannot confine; the text says why, and how to fix it.
    Unavailable(String),
    /// This command cannot be confined as asked.
    Refused(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Unavailable(why) => write!(f, "the sandbox is unavailable: {why}"),
            Error::Refused(why) => write!(f, "the sandbox cannot start: {why}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Error::Refused(error.to_string())
    }
}

/// Runs the command to its end, standing in for it meanwhile: signals sent to this process go to the command.
///
/// Call it from a process that has one thread and nothing else to do, and finish with [`Status::exit`].
pub fn run(request: &Request, policy: &Policy) -> Result<Ended, Error> {
    let plan = plan::Plan::new(request, policy)?;
    let folder_file = plan.folder_file.clone();
    let status = platform::run(plan)?;
    Ok(Ended { status, folder: folder_file.and_then(|file| shell::take_folder(&file)) })
}

/// Puts what was being done in front of an error.
trait Doing<T> {
    fn doing(self, what: impl fmt::Display) -> io::Result<T>;
}

impl<T, E: Into<io::Error>> Doing<T> for Result<T, E> {
    fn doing(self, what: impl fmt::Display) -> io::Result<T> {
        self.map_err(Into::into).map_err(|error| io::Error::new(error.kind(), format!("cannot {what}: {error}")))
    }
}
