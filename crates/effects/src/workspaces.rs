//! Scripts that a runner starts in the packages of a JavaScript workspace.

use std::path::Path;

use autogate_languages::tasks::Runner;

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
        let (here, Some(task)) = (self.variable(FOLDER).text, words.first()) else { return false };
        let named = if let Members::Chosen(selectors) = members { &selectors[..] } else { &[] };
        let places = USUAL_PLACES.into_iter().chain(named.iter().map(String::as_str).filter(|it| it.contains('/')));
        let patterns = places.map(|place| format!("{here}/{}/package.json", place.trim_start_matches("./")));
        let files = patterns.flat_map(|pattern| self.matching(&pattern, &Value::known(&pattern)));
        let mut files: Vec<String> = files.map(|file| file.text).collect();
        files.sort();
        files.dedup();
        let mut is_found = false;
        for file in &files {
            let Some(text) = self.task_text(Path::new(file)).filter(|text| text.contains(&task.text)) else { continue };
            let package: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
            let folder = file.trim_end_matches("/package.json");
            let inside = folder.strip_prefix(&here).unwrap_or(folder).trim_start_matches('/');
            if package["scripts"][&task.text].is_string()
                && members.include(package["name"].as_str().unwrap_or_default(), inside)
            {
                is_found = true;
                self.isolated(|reader| {
                    reader.enter(&Value::known(folder));
                    reader.task(Runner::Npm, words, None);
                });
            }
        }
        is_found
    }
}
