//! The throw-away home that commands run in.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use autogate::Environment;

const COMMITTED: [&str; 8] = ["a.txt", "b.txt", "d/a.txt", "d/f/g.log", "e/b.txt", "e/d/a.txt", ".hidden", "my notes"];
const UNCOMMITTED: [&str; 5] = ["a.txt", "d/a.txt", "c.log", "d/.c.log", "d/a.log"];

/// Each file's and link's mode and contents. A folder holds nothing of its own.
pub type Files = BTreeMap<PathBuf, (u32, Vec<u8>)>;

pub struct Tree {
    pub project: PathBuf,
    pub environment: Environment,
    root: PathBuf,
    /// The files of `.git`, which are far quicker to write again than to have git make.
    repository: Files,
}

impl Tree {
    /// Takes `root` over, and empties it before each command.
    pub fn new(root: PathBuf) -> io::Result<Tree> {
        let (home, outside) = (root.join("home"), root.to_string_lossy());
        let environment = Environment::from_iter([
            ("HOME", &*home.to_string_lossy()),
            ("PATH", "/usr/bin:/bin"),
            ("SCRIPTS", &outside),
            ("GIT_CEILING_DIRECTORIES", &outside),
        ]);
        let mut tree = Tree { project: home.join("project"), environment, root, repository: Files::new() };
        tree.write_committed()?;
        tree.bash(
            "git init -q --template=; git config user.name Dev; git config user.email dev@example.com
             git config maintenance.auto false; git add .; git commit -qm Start; git repack -adqn",
        )?;
        add_files(&tree.project.join(".git"), &mut tree.repository)?;
        Ok(tree)
    }

    pub fn plant(&self, with_git: bool) -> io::Result<()> {
        fs::remove_dir_all(&self.root)?;
        self.write_committed()?;
        UNCOMMITTED.iter().try_for_each(|name| self.write(name, format!("old-changed-{name}\n")))?;
        self.repository.iter().filter(|_| with_git).try_for_each(|(path, (_, bytes))| self.write(path, bytes))
    }

    pub fn bash(&self, command: &str) -> io::Result<()> {
        // The limits on file size and time end a loop that feeds itself. Reading the output waits for background jobs.
        let mut bash = Command::new("timeout");
        bash.args(["-s", "KILL", "10", "/bin/bash", "-c", &format!("ulimit -f 4; {command}")])
            .current_dir(&self.project);
        bash.env_clear().envs(self.environment.variables()).stdin(Stdio::null()).output().map(drop)
    }

    pub fn files(&self) -> io::Result<Files> {
        let mut files = Files::new();
        add_files(self.environment.home(), &mut files).map(|()| files)
    }

    fn write_committed(&self) -> io::Result<()> {
        COMMITTED.iter().try_for_each(|name| self.write(name, format!("old-{name}\n")))?;
        self.write("list", "b.txt\nd/a.txt\nc.log\n")?;
        symlink("e/b.txt", self.project.join("to-file"))?;
        symlink("d/f", self.project.join("to-folder"))
    }

    fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let path = self.project.join(name);
        fs::write(&path, &contents)
            .or_else(|_| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, contents)))
    }
}

fn add_files(folder: &Path, files: &mut Files) -> io::Result<()> {
    for entry in fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name() != ".git") {
        let (path, found) = (entry.path(), entry.metadata()?);
        let contents = match () {
            () if found.is_dir() => {
                add_files(&path, files)?;
                continue;
            }
            () if found.is_symlink() => fs::read_link(&path)?.into_os_string().into_encoded_bytes(),
            () => fs::read(&path)?,
        };
        files.insert(path, (found.permissions().mode(), contents));
    }
    Ok(())
}
