//! Tells a long-lived gate, in one system call, that no settings file can have changed.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The kernel does not hear of a mount, or of a change made on another machine.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Watch {
    #[cfg(target_os = "linux")]
    events: Option<std::os::fd::OwnedFd>,
    /// Every name in the paths. Other entries of the same folders come and go all the time.
    names: HashSet<OsString>,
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
        self.take_events();
        self.since = self.add(paths).map(|()| Instant::now());
    }

    pub fn stop(&mut self) {
        self.since = None;
    }
}

#[cfg(target_os = "linux")]
impl Watch {
    /// Whether any of the events since the last look may concern the paths.
    fn take_events(&self) -> bool {
        use std::os::unix::ffi::OsStrExt;

        let Some(events) = &self.events else { return false };
        let mut buffer = [std::mem::MaybeUninit::uninit(); 1024];
        let (mut events, mut concerns) = (rustix::fs::inotify::Reader::new(events, &mut buffer), false);
        while let Ok(event) = events.next() {
            let name = event.file_name().map(|name| std::ffi::OsStr::from_bytes(name.to_bytes()));
            let is_drop_in = |name| super::files::is_drop_in(std::path::Path::new(name));
            concerns |= name.is_none_or(|name| self.names.contains(name) || is_drop_in(name));
        }
        concerns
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
        self.names = paths.iter().chain(&real).flatten().map(OsString::from).collect();
        let folders: HashSet<_> = paths.iter().chain(&real).flat_map(|path| path.ancestors().skip(1)).collect();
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
