//! A session's state on disk.

use std::io;

use autogate_judge::Session;
use autogate_store::{SessionFile, Store, Stored};

use crate::Context;

/// A session that no other hook can change until this is dropped.
pub(super) struct Locked {
    file: SessionFile,
    pub session: Session,
    pub was_damaged: bool,
}

impl Locked {
    pub fn open(store: &Store, context: &Context) -> io::Result<Self> {
        let file = store.session(&context.host, &context.session, Session::version())?;
        let session = match file.read() {
            Stored::Nothing => Some(Session::default()),
            Stored::State(bytes) => Session::from_bytes(bytes, Session::version()),
            Stored::Damaged => file.read_any().and_then(|(bytes, version)| Session::from_bytes(bytes, version)),
        };
        Ok(Locked { was_damaged: session.is_none(), session: session.unwrap_or_default(), file })
    }

    pub fn save(&mut self) -> io::Result<()> {
        let bytes = self.session.to_bytes();
        // Empty state counts as damaged, and the next event rebuilds it.
        self.file.write(bytes.as_deref().unwrap_or_default())?;
        bytes.map(drop).ok_or_else(|| io::Error::other("the session's record of the user's words was damaged"))
    }
}
