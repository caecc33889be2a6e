//! Finds a workspace's repository by reading files, and tells which of them can make git run code.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use autogate_policy::{Host, HostPattern, Hosts};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_MODULE_DEPTH: usize = 8;

/// Marks a repository that a confined command made, whose remotes are therefore not the user's word.
pub const MADE_CONFINED: &str = "autogate-made-confined";
/// What in a git folder names code to run, or another folder to take that from.
pub const CONTROLS: [&str; 6] = ["config", "config.worktree", "hooks", "commondir", "gitdir", MADE_CONFINED];

const GIT_WRITERS: [&str; 8] = ["git", "gh", "glab", "jj", "gt", "cz", "pre-commit", "lint-staged"];
const READING: [&str; 9] = ["status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse", "describe"];

/// The keys that `init` and `clone` write. None of them names a program.
#[rustfmt::skip]
const PLAIN_KEYS: &[&str] = &[
    "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates", "core.ignorecase",
    "core.precomposeunicode", "core.symlinks", "core.autocrlf", "core.sparsecheckout", "core.sparsecheckoutcone",
    "extensions.objectformat", "extensions.refstorage", "extensions.worktreeconfig", "init.defaultbranch",
    "remote.url", "remote.fetch", "remote.tagopt", "remote.promisor", "remote.partialclonefilter",
    "branch.remote", "branch.merge", "submodule.url", "submodule.active", "user.name", "user.email",
    "commit.gpgsign", "lfs.repositoryformatversion",
];

/// Whether the command line runs git, or a front end to it, for more than a look.
pub fn is_written_by(argv: &[OsString]) -> bool {
    let line = argv.join(" ".as_ref());
    let line = line.to_string_lossy();
    let words = line.split(|c: char| c.is_whitespace() || "\"'`;&|(){}[],=\\".contains(c)).filter(|it| !it.is_empty());
    let words = Vec::from_iter(words.chain([""]));
    words.windows(2).any(|pair| {
        GIT_WRITERS.contains(&pair[0].rsplit('/').next().unwrap_or_default()) && !READING.contains(&pair[1])
    })
}

#[derive(Debug, PartialEq, Eq)]
pub struct Repository {
    /// The top of the working tree.
    pub top: PathBuf,
    /// The git folder that all its worktrees share.
    pub common: PathBuf,
}

impl Repository {
    /// The repository that `folder` is in. One that tracks the whole home counts only from there.
    pub fn around(folder: &Path, home: &Path) -> Option<Self> {
        let mut candidates = folder.ancestors().take_while(|above| *above == folder || *above != home);
        Repository::at(candidates.find(|top| fs::symlink_metadata(top.join(".git")).is_ok())?)
    }

    /// A command can write a `.git` file, so one counts only if the folder that it names points back.
    pub fn at(top: &Path) -> Option<Self> {
        let link = top.join(".git");
        if fs::symlink_metadata(&link).ok()?.is_dir() {
            return Some(Repository { top: top.into(), common: link });
        }
        let own = fs::canonicalize(top.join(text(&link).strip_prefix("gitdir:")?.trim())).ok()?;
        let leads_to = |target: &Path, back: &str| fs::canonicalize(own.join(back)).is_ok_and(|real| real == target);
        let common = if own.parent()?.ends_with("worktrees") && leads_to(&link, text(&own.join("gitdir")).trim()) {
            own.parent()?.parent()?
        } else if config(&own).iter().any(|(key, value)| key == "core.worktree" && leads_to(top, value)) {
            &own
        } else {
            return None;
        };
        Some(Repository { top: top.into(), common: common.into() })
    }

    /// The common folder, and those of its worktrees and submodules.
    pub fn git_folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.common.clone()];
        collect_below(&self.common, MAX_MODULE_DEPTH, &mut folders);
        folders
    }

    /// The hook folders and included files that the configuration names.
    pub fn named_controls(&self, home: &Path) -> Vec<PathBuf> {
        let named = config(&self.common).into_iter().filter_map(|(key, value)| {
            let base = match key.as_str() {
                "core.hookspath" => &self.top,
                "include.path" | "includeif.path" => &self.common,
                _ => return None,
            };
            Some(value.strip_prefix("~/").map_or_else(|| base.join(&value), |below| home.join(below)))
        });
        named.filter(|path| *path != self.top).collect()
    }

    pub fn remotes(&self) -> Vec<HostPattern> {
        if self.common.join(MADE_CONFINED).exists() {
            return Vec::new();
        }
        let urls = config(&self.common).into_iter().filter(|(key, _)| key == "remote.url" || key == "remote.pushurl");
        urls.filter_map(|(_, url)| web_host(&url)).collect()
    }
}

/// Where a remote answers over HTTP. Without keys SSH is of no use, so such a remote opens its HTTPS port.
fn web_host(url: &str) -> Option<HostPattern> {
    let (scheme, authority) = match url.split_once("://") {
        Some((scheme, rest)) => (scheme, rest.split('/').next()?),
        None => ("ssh", url.split_once(':').filter(|(host, _)| !host.contains('/'))?.0),
    };
    let (host, port) = Host::with_port(authority.rsplit('@').next()?).ok()?;
    let port = match scheme {
        "http" => port.unwrap_or(80),
        "https" => port.unwrap_or(443),
        _ => 443,
    };
    Some(HostPattern { hosts: Hosts::One(host), port: Some(port) })
}

fn collect_below(git_folder: &Path, depth: usize, folders: &mut Vec<PathBuf>) {
    for name in ["worktrees", "modules"] {
        collect_within(&git_folder.join(name), depth, folders);
    }
}

/// A submodule's name may have slashes, so plain folders can lie between.
fn collect_within(folder: &Path, depth: usize, folders: &mut Vec<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        let path = entry.path();
        if path.join("HEAD").exists() {
            collect_below(&path, depth - 1, folders);
            folders.push(path);
        } else {
            collect_within(&path, depth - 1, folders);
        }
    }
}

/// What in a new git folder would make git run code, or cannot be read to find out.
pub fn dangers_in(git_folder: &Path) -> Vec<PathBuf> {
    let is_plain = |(key, value): &(String, String)| {
        let runs_helper = key.ends_with(".url") && value.contains("::");
        // Git writes this for a submodule.
        let names_own_tree = key == "core.worktree" && git_folder.iter().any(|name| name == "modules");
        (PLAIN_KEYS.contains(&key.as_str()) && !runs_helper) || names_own_tree
    };
    let is_link = |path: &Path| fs::symlink_metadata(path).is_ok_and(|found| found.is_symlink());
    let is_harmless = |file: &Path, found: fs::Metadata| {
        found.is_file()
            && found.len() <= MAX_FILE_BYTES
            && read(file).is_some_and(|config| pairs(&config).iter().all(is_plain))
    };
    let mut dangers = Vec::from(["config", "config.worktree"].map(|name| git_folder.join(name)));
    dangers.retain(|file| fs::symlink_metadata(file).is_ok_and(|found| !is_harmless(file, found)));
    let (hooks, commondir) = (git_folder.join("hooks"), git_folder.join("commondir"));
    let is_live = |hook: fs::DirEntry| hook.path().extension().is_none_or(|extension| extension != "sample");
    // Git runs a hook by its name, so it needs no right to list the folder.
    let may_run = || fs::read_dir(&hooks).map_or(true, |mut listed| listed.any(|hook| hook.map_or(true, is_live)));
    if fs::symlink_metadata(&hooks).is_ok_and(|found| found.is_symlink() || may_run()) {
        dangers.push(hooks);
    }
    let is_worktrees = git_folder.parent().is_some_and(|it| it.ends_with("worktrees")) && text(&commondir) == "../..\n";
    if fs::symlink_metadata(&commondir).is_ok() && (is_link(&commondir) || !is_worktrees) {
        dangers.push(commondir);
    }
    dangers
}

fn config(git_folder: &Path) -> Vec<(String, String)> {
    pairs(&text(&git_folder.join("config")))
}

/// `section.key` and value, without subsections. A line that git may read otherwise gives a key that nothing matches.
fn pairs(config: &str) -> Vec<(String, String)> {
    let (mut section, mut pairs) = (String::new(), Vec::new());
    for line in config.trim_start_matches('\u{feff}').lines().map(str::trim) {
        match line.strip_prefix('[').and_then(|header| header.strip_suffix(']')) {
            _ if line.is_empty() || line.starts_with(['#', ';']) => {}
            _ if line.ends_with('\\') => pairs.push((line.into(), String::new())),
            Some(header) if !header.contains(']') => {
                section = header.split([' ', '\t', '.']).next().unwrap_or_default().to_lowercase();
            }
            _ => {
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                pairs.push((format!("{section}.{}", key.trim().to_lowercase()), value.trim().replace('"', "")));
            }
        }
    }
    pairs
}

fn text(path: &Path) -> String {
    read(path).unwrap_or_default()
}

/// Only a regular file is read, since a FIFO would never end.
fn read(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    path.is_file().then(|| File::open(path).ok())??.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_git_write_is_told_from_a_mention_or_a_look() {
        let writes = |line: &str| is_written_by(&["sh".into(), "-c".into(), line.into()]);
        assert!(["git commit -m x", "cd a&&/usr/bin/git add .", "run(['git','add'])"].into_iter().all(writes));
        assert!(!["rm -rf .git", "git status; git diff", "npm test", "cat .git/config"].into_iter().any(writes));
    }

    #[test]
    fn remotes_open_their_web_port() {
        for (url, host) in [
            ("git@example.com:me/shop.git", Some("example.com:443")),
            ("ssh://git@example.com:2222/shop", Some("example.com:443")),
            ("https://me:pw@Example.com:8443/shop", Some("example.com:8443")),
            ("http://example.com/shop", Some("example.com:80")),
            ("../a:b", None),
            ("file:///srv/shop", None),
        ] {
            assert_eq!(web_host(url).map(|host| host.to_string()).as_deref(), host, "{url}");
        }
    }
}
