//! What the system says of another process.

use std::fs;
use std::process::Command;

pub(crate) struct Process {
    pub parent: u32,
    pub words: Vec<String>,
    /// Also set when the system will not say.
    pub has_terminal: bool,
}

impl Process {
    pub fn of(id: u32) -> Option<Self> {
        if cfg!(target_os = "linux") { Process::from_proc(id) } else { Process::from_ps(id) }
    }

    fn from_proc(id: u32) -> Option<Self> {
        let text = |name| fs::read(format!("/proc/{id}/{name}")).map(|it| String::from_utf8_lossy(&it).into_owned());
        let parent = text("status").ok()?.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
        let is_terminal = |descriptor| {
            let Ok(file) = fs::read_link(format!("/proc/{id}/fd/{descriptor}")) else { return true };
            ["/dev/pts/", "/dev/tty", "/dev/console"].iter().any(|device| file.to_string_lossy().starts_with(device))
        };
        let words = text("cmdline").ok()?.split_terminator('\0').map(String::from).collect();
        Some(Process { parent, words, has_terminal: is_terminal(0) && is_terminal(1) })
    }

    /// `ps` knows only the controlling terminal, and not where one argument ends.
    fn from_ps(id: u32) -> Option<Self> {
        let columns = ["-ww", "-o", "ppid=", "-o", "tty=", "-o", "args=", "-p"];
        let listing = Command::new("/bin/ps").args(columns).arg(id.to_string()).output().ok()?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let mut words = listing.split_whitespace();
        let (parent, has_terminal) = (words.next()?.parse().ok()?, !words.next()?.starts_with('?'));
        Some(Process { parent, words: words.map(String::from).collect(), has_terminal })
    }
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use super::*;

    #[test]
    fn both_sources_give_a_childs_parent_and_words() -> std::io::Result<()> {
        let mut child = Command::new("cat").arg("-u").stdin(Stdio::piped()).spawn()?;
        for read in [Process::of, Process::from_ps] {
            // The words appear a moment after the program has started.
            let mut readings = (0..1000).filter_map(|_| read(child.id()));
            let found = readings.find(|process| process.words == ["cat", "-u"]);
            assert_eq!(found.map(|process| process.parent), Some(std::process::id()));
        }
        child.wait().map(drop)
    }
}
