//! Following symlinks.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

/// The kernel's own limit.
const MAX_LINKS: usize = 40;
/// So that looking through them stays cheaper than asking the kernel.
const MAX_DIRECT_PATHS: usize = 16;

/// What has been found out during one call.
#[derive(Default)]
pub(crate) struct Links {
    /// Paths with no symlink anywhere along them.
    direct: Vec<OsString>,
    targets: HashMap<OsString, Option<PathBuf>>,
}

impl Links {
    pub fn real(&mut self, path: &Path) -> PathBuf {
        if self.is_direct(path) {
            return path.into();
        }
        // Only `..` depends on where the links before it lead.
        let tidied: PathBuf = path.components().collect();
        if tidied.as_os_str() != path.as_os_str() && self.is_direct(&tidied) {
            return tidied;
        }
        let mut real = PathBuf::new();
        self.resolve(&mut real, path, &mut { MAX_LINKS });
        real
    }

    /// Whether the path is already in its real form, as most are.
    fn is_direct(&mut self, path: &Path) -> bool {
        let bytes = path.as_os_str().as_encoded_bytes();
        let is_name = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
        if !bytes.strip_prefix(b"/").is_some_and(|rest| rest.split(|&byte| byte == b'/').all(is_name)) {
            return false;
        }
        if !self.direct.iter().any(|known| is_within(known.as_encoded_bytes(), bytes)) {
            if !kernel_finds_no_link(path) {
                return false;
            }
            self.direct.truncate(MAX_DIRECT_PATHS - 1);
            self.direct.push(path.into());
        }
        true
    }

    fn resolve(&mut self, real: &mut PathBuf, path: &Path, links_left: &mut usize) {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    let bytes = real.as_os_str().as_encoded_bytes();
                    // What these lead to depends on which process looks.
                    let is_device = is_within(bytes, b"/dev") && !is_within(bytes, b"/dev/shm");
                    if *links_left == 0 || is_within(bytes, b"/proc") || is_device {
                        continue;
                    }
                    let link = self.targets.entry(real.clone().into()).or_insert_with(|| fs::read_link(&real).ok());
                    if let Some(target) = link.clone() {
                        *links_left -= 1;
                        real.pop();
                        self.resolve(real, &target, links_left);
                    }
                }
                root => real.push(root),
            }
        }
    }
}

fn is_within(path: &[u8], folder: &[u8]) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
}

/// One question for the whole path, as far as it exists. A kernel that lacks the call gives no assurance.
#[cfg(target_os = "linux")]
fn kernel_finds_no_link(path: &Path) -> bool {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    use rustix::io::Errno;
    // Asking for a folder leaves no descriptor to close when it is a file.
    let opened = openat2(
        CWD,
        path,
        OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC,
        Mode::empty(),
        ResolveFlags::NO_SYMLINKS,
    );
    matches!(opened, Ok(_) | Err(Errno::NOENT | Errno::NOTDIR))
}

#[cfg(not(target_os = "linux"))]
fn kernel_finds_no_link(_: &Path) -> bool {
    false
}
