//! Tells a long-lived gate, in one system call, that no settings file can have changed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The kernel does not hear of a mount, or of a change made on another machine.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Watch {
    #[cfg(target_os = "linux")]
    events: Option<std::os::fd::OwnedFd>,
    since: Option<Instant>,
}

impl Watch {
    /// Whether nothing has happened to the paths since [`Watch::start`]. After one no, it must be started again.
    pub fn is_quiet(&mut self) -> bool {
        self.since = self.since.filter(|since| since.elapsed() < TRUSTED_FOR && !self.take_events());
        self.since.is_some()
    }

    /// Call it before reading the paths.
    pub fn start(&mut self, paths: &[PathBuf]) {
        while self.take_events() {}
        self.since = self.add(paths).map(|()| Instant::now());
    }

    pub fn stop(&mut self) {
        self.since = None;
    }
}

#[cfg(target_os = "linux")]
impl Watch {
    fn take_events(&self) -> bool {
        let mut events = [std::mem::MaybeUninit::uninit(); 4096];
        self.events.as_ref().is_some_and(|watch| rustix::io::read(watch, &mut events).is_ok())
    }

    /// Each path's contents, and the names in every folder on the way to it, as written and through symlinks.
    fn add(&mut self, paths: &[PathBuf]) -> Option<()> {
        use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
        use rustix::io::Errno;

        if self.events.is_none() {
            self.events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        }
        let names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::ATTRIB;
        let real = Vec::from_iter(paths.iter().flat_map(|path| path.canonicalize()));
        let folders: std::collections::BTreeSet<_> =
            paths.iter().chain(&real).flat_map(|path| path.ancestors().skip(1)).collect();
        let folders = folders.into_iter().map(|folder| (folder, names));
        for (path, events) in folders.chain(real.iter().map(|path| (&**path, names | WatchFlags::MODIFY))) {
            match inotify::add_watch(self.events.as_ref()?, path, events | WatchFlags::MASK_ADD) {
                Ok(_) | Err(Errno::NOENT | Errno::NOTDIR) => {}
                Err(_) => return None,
            }
        }
        Some(())
    }
}

#[cfg(not(target_os = "linux"))]
impl Watch {
    fn take_events(&self) -> bool {
        false
    }

    fn add(&mut self, _: &[PathBuf]) -> Option<()> {
        None
    }
}
