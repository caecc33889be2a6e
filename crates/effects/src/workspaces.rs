//! Scripts that a runner starts in the packages of a JavaScript workspace.

use std::collections::BTreeSet;
use std::path::Path;

use autogate_languages::tasks::Runner;
use serde_json::Value as Json;

use crate::reader::Reader;
use crate::shell::FOLDER;
use crate::value::Value;
use crate::wildcard;

const USUAL_PLACES: [&str; 5] = ["apps/*", "packages/*", "services/*", "libs/*", "*"];

/// Which packages a runner is told to go through.
pub(crate) enum Members {
    All,
    /// By name, folder or pattern.
    Chosen(Vec<String>),
}

impl Members {
    fn include(&self, name: &str, folder: &str) -> bool {
        let Members::Chosen(selectors) = self else { return true };
        selectors.iter().any(|selector| {
            // What depends on a package, what has changed and what is left out may be any of them.
            selector.contains("...")
                || selector.starts_with(['!', '['])
                || [name, name.rsplit('/').next().unwrap_or(name), folder]
                    .iter()
                    .any(|it| wildcard::matches(selector.trim_start_matches("./").trim_end_matches('/'), it))
        })
    }
}

impl Reader<'_> {
    /// Follows the script that `words` name in each member that has it. Returns whether any has.
    pub(crate) fn task_in_members(&mut self, members: &Members, words: &[Value]) -> bool {
        let has_task = |package: &Json| words.first().is_some_and(|task| package["scripts"][&task.text].is_string());
        let folders = self.folders_of(members, "package.json", has_task);
        self.in_each(&folders, |reader| reader.task(Runner::Npm, words, None))
    }

    /// Runs `work` in each folder. Returns whether there is any.
    pub(crate) fn in_each(&mut self, folders: &[String], work: impl Fn(&mut Self)) -> bool {
        for folder in folders {
            self.isolated(|reader| {
                reader.enter(&Value::known(folder));
                work(reader);
            });
        }
        !folders.is_empty()
    }

    /// The folders of the members whose `manifest` is wanted.
    pub(crate) fn folders_of(
        &mut self,
        members: &Members,
        manifest: &str,
        is_wanted: impl Fn(&Json) -> bool,
    ) -> Vec<String> {
        let here = self.variable(FOLDER).text;
        let named = if let Members::Chosen(selectors) = members { &selectors[..] } else { &[] };
        let places = USUAL_PLACES.into_iter().chain(named.iter().map(String::as_str));
        let patterns = places.map(|place| format!("{here}/{}/{manifest}", place.trim_start_matches("./")));
        let files = patterns.flat_map(|pattern| self.matching(&pattern, &Value::known(&pattern)));
        let files: BTreeSet<String> = files.map(|file| file.text).collect();
        let member = |file: &String| {
            let package: Json = serde_json::from_str(&self.task_text(Path::new(file))?).ok()?;
            let folder = file.rsplit_once('/')?.0;
            let inside = folder.strip_prefix(&here).unwrap_or(folder).trim_start_matches('/');
            (is_wanted(&package) && members.include(package["name"].as_str().unwrap_or_default(), inside))
                .then(|| folder.into())
        };
        files.iter().filter_map(member).collect()
    }
}
