//! Where each scope's files are.

use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use autogate_policy::{Origin, Scope, SettingsError};

use super::read::is_absence;
use crate::Environment;

const CLAUDE_MANAGED: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/ClaudeCode" } else { "/etc/claude-code" };
const OWN_MANAGED: &str = "/etc/autogate";
const OWN_FOLDER: &str = ".autogate";

const SHARED: &str = "settings.json";
const LOCAL: &str = "settings.local.json";
const MANAGED: &str = "managed-settings.json";
const DROP_INS: &str = "managed-settings.d";

/// A folder and the settings in it.
struct Folder {
    path: PathBuf,
    files: &'static [(Scope, &'static str)],
}

/// Claude Code's folder comes before ours, and the repository's root before the project, so that the later wins.
fn folders(environment: &Environment, project: &Path) -> Vec<Folder> {
    let user = [environment.claude_dir(), environment.config_dir()];
    let mut folders = Vec::from(user.clone().map(|path| Folder { path, files: &[(Scope::User, SHARED)] }));
    let root = repository_above(project, environment.home());
    for name in [".claude", OWN_FOLDER] {
        folders.extend(root.map(|root| Folder { path: root.join(name), files: &[(Scope::Local, LOCAL)] }));
        let path = project.join(name);
        // In a session that starts at home, `.claude/settings.json` is the user's file.
        let files: &[_] = if user.contains(&path) {
            &[(Scope::Local, LOCAL)]
        } else {
            &[(Scope::Project, SHARED), (Scope::Local, LOCAL)]
        };
        folders.push(Folder { path, files });
    }
    folders
        .push(Folder { path: CLAUDE_MANAGED.into(), files: &[(Scope::Managed, MANAGED), (Scope::Managed, DROP_INS)] });
    folders.push(Folder {
        path: OWN_MANAGED.into(),
        files: &[(Scope::Managed, SHARED), (Scope::Managed, MANAGED), (Scope::Managed, DROP_INS)],
    });
    folders
}

/// The root of the repository, when `project` is a folder below it. Another user's repository does not count.
fn repository_above<'a>(project: &'a Path, home: &Path) -> Option<&'a Path> {
    let mut candidates = project.ancestors().take_while(|folder| *folder != home && folder.parent().is_some());
    let root = candidates.find(|folder| folder.join(".git").exists())?;
    let owner = |folder: &Path| fs::metadata(folder).ok().map(|metadata| metadata.uid());
    (root != project && owner(root) == owner(project)).then_some(root)
}

/// The file of the command-line scope, as an absolute path.
pub fn command_line_file(environment: &Environment, project: &Path, given: Option<&Path>) -> Option<PathBuf> {
    match given {
        Some(path) => Some(std::path::absolute(path).unwrap_or_else(|_| path.into())),
        // A hook's own folder follows the agent's `cd`, so it cannot anchor a relative name.
        None => environment.var("AUTOGATE_SETTINGS").filter(|name| !name.is_empty()).map(|name| project.join(name)),
    }
}

/// The folders that hold only the gate's settings.
pub fn own_folders(environment: &Environment, project: &Path) -> [PathBuf; 3] {
    [environment.config_dir(), OWN_MANAGED.into(), project.join(OWN_FOLDER)]
}

/// Whether a file is the gate's own, and not one that Claude Code reads too.
pub fn is_own(environment: &Environment, Origin { scope, path }: &Origin) -> bool {
    *scope == Scope::CommandLine
        || path.starts_with(environment.config_dir())
        || path.starts_with(OWN_MANAGED)
        || path.parent().is_some_and(|folder| folder.ends_with(OWN_FOLDER))
}

/// The files that may exist, lowest precedence first within each scope.
pub fn worth_reading(
    environment: &Environment,
    project: &Path,
    command_line: Option<&Path>,
) -> Vec<Result<Origin, SettingsError>> {
    let mut origins = Vec::new();
    for folder in folders(environment, project) {
        if folder.files.len() > 1 && fs::metadata(&folder.path).is_err_and(|error| is_absence(&error)) {
            continue;
        }
        for &(scope, name) in folder.files {
            let path = folder.path.join(name);
            match if name == DROP_INS { drop_ins(&path) } else { Ok(vec![path.clone()]) } {
                Ok(paths) => origins.extend(paths.into_iter().map(|path| Ok(Origin { scope, path }))),
                Err(error) if is_absence(&error) => {}
                Err(error) => origins.push(Err(SettingsError::of_file(path, error))),
            }
        }
    }
    let command_line = command_line_file(environment, project, command_line);
    origins.extend(command_line.map(|path| Ok(Origin { scope: Scope::CommandLine, path })));
    origins
}

/// The visible `*.json` files of a folder, by name.
fn drop_ins(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| is_drop_in(path));
    paths.sort();
    Ok(paths)
}

pub fn is_drop_in(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

/// Every path that settings are read from, whether or not it exists. Drop-in folders are given as folders.
pub fn paths(environment: &Environment, project: &Path, command_line: Option<&Path>) -> Vec<PathBuf> {
    let folders = folders(environment, project);
    let files = folders.iter().flat_map(|folder| folder.files.iter().map(|(_, name)| folder.path.join(name)));
    files.chain(command_line_file(environment, project, command_line)).collect()
}

/// The gate's own file in a scope; absent for the scopes that it never writes.
pub fn own_file(environment: &Environment, project: &Path, scope: Scope) -> Option<PathBuf> {
    match scope {
        Scope::User => Some(environment.config_dir().join(SHARED)),
        Scope::Project => Some(project.join(OWN_FOLDER).join(SHARED)),
        Scope::Local => Some(project.join(OWN_FOLDER).join(LOCAL)),
        Scope::CommandLine | Scope::Managed => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drop_ins_are_the_visible_json_files_by_name() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        for name in ["20-b.json", "10-a.json", ".hidden.json", "notes.txt"] {
            fs::write(folder.path().join(name), "{}")?;
        }
        assert_eq!(drop_ins(folder.path())?, ["10-a.json", "20-b.json"].map(|name| folder.path().join(name)));
        Ok(())
    }
}
