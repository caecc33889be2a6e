//! The mode that the user has chosen for one session, kept beside its state.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use autogate_protocol::Mode;
use serde::{Deserialize, Serialize};

use crate::folder::{MODES, make_private};
use crate::session::file_name;
use crate::{Store, write_atomically};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModeSwitch {
    pub mode: Mode,
    /// The session's mode before its first switch.
    pub before: Mode,
    /// The host's mode at the time. A later switch in the host takes over.
    pub host_mode: Option<Mode>,
}

impl ModeSwitch {
    /// Whether it counts while the host is in this mode.
    pub fn holds_under(&self, host_mode: Option<Mode>) -> bool {
        self.host_mode.zip(host_mode).is_none_or(|(then, now)| then == now)
    }
}

impl Store {
    /// One system call for a session that has none.
    pub fn mode_switch(&self, host: &str, session: &str) -> io::Result<Option<ModeSwitch>> {
        match fs::read(self.switch_file(host, session)) {
            Ok(bytes) => Ok(Some(serde_json::from_slice(&bytes)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn switch_mode(&self, host: &str, session: &str, switch: ModeSwitch) -> io::Result<()> {
        make_private(&self.root().join(MODES))?;
        write_atomically(&self.switch_file(host, session), &serde_json::to_vec(&switch)?)
    }

    pub fn drop_mode_switch(&self, host: &str, session: &str) -> io::Result<()> {
        fs::remove_file(self.switch_file(host, session))
    }

    fn switch_file(&self, host: &str, session: &str) -> PathBuf {
        self.root().join(MODES).join(file_name(host, session))
    }
}
