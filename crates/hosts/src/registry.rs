//! The gate's entries in a host's JSON file of hooks.

use std::path::Path;

use serde_json::{Value, json};

use crate::fields::{Hooks, Moment};
use crate::{FileError, Installer, JsonFile};

/// Well above the gate's own deadline.
pub(crate) const TIMEOUT_SECONDS: u32 = 30;
const BLOCKED: &str = "autogate failed, so this call is blocked. Run: autogate doctor";

pub(crate) struct Registry {
    pub host: &'static str,
    pub file: &'static str,
    pub hooks: Hooks,
    pub layout: Layout,
    pub open: fn(&Path) -> Result<JsonFile, FileError>,
    /// Shell that shows the model why its call is blocked.
    pub tell: fn(&str) -> String,
    /// The entry that runs a command.
    pub entry: fn(&str, Moment) -> Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Each hook lists groups, which list entries.
    Grouped,
    /// Each hook lists entries, and the file states its version.
    Flat,
}

/// One of the gate's entries as it stands in the file.
pub(crate) struct Registered<'a> {
    pub hook: &'static str,
    pub moment: Moment,
    /// The group's place in the hook, and the entry's in the group.
    pub place: (usize, usize),
    pub group: &'a Value,
    pub entry: &'a Value,
}

impl Installer for Registry {
    fn file(&self) -> &'static str {
        self.file
    }

    fn install(&self, path: &Path, binary: &str) -> Result<Vec<String>, FileError> {
        let mut file = (self.open)(path)?;
        let quoted = shlex::try_quote(binary).map_err(|error| file.error(error))?;
        if self.layout == Layout::Flat {
            file.root.entry("version").or_insert(1.into());
        }
        let mut changed = Vec::new();
        for &(hook, moment) in self.hooks {
            let items = file.section("hooks")?.entry(hook).or_insert_with(|| json!([]));
            let items =
                items.as_array_mut().ok_or_else(|| FileError::new(path, format!("hooks.{hook} must be a list")))?;
            let entry = (self.entry)(&self.command_for(&quoted, hook, moment), moment);
            let wanted = if self.layout == Layout::Flat { entry } else { json!({ "hooks": [entry] }) };
            let ours = items.iter().flat_map(entries).filter(|entry| self.is_ours(entry, binary));
            if ours.count() != 1 || !items.contains(&wanted) {
                self.remove_ours(items, binary);
                items.push(wanted);
                changed.push(hook.to_owned());
            }
        }
        save_if_changed(&file, changed)
    }

    fn uninstall(&self, path: &Path, binary: &str) -> Result<Vec<String>, FileError> {
        let mut file = (self.open)(path)?;
        let mut changed = Vec::new();
        let hooks = file.section("hooks")?;
        hooks.retain(|hook, items| {
            let Some(items) = items.as_array_mut() else { return true };
            let removed = self.remove_ours(items, binary);
            changed.extend(removed.then(|| hook.clone()));
            !(removed && items.is_empty())
        });
        // A flat file is not valid without the section.
        if hooks.is_empty() && self.layout == Layout::Grouped {
            file.root.shift_remove("hooks");
        }
        save_if_changed(&file, changed)
    }
}

impl Registry {
    /// Gemini CLI's, which Qwen Code took over. Its timeouts are in milliseconds.
    pub const fn like_geminis(host: &'static str, hooks: Hooks) -> Self {
        Registry {
            host,
            file: "settings.json",
            hooks,
            layout: Layout::Grouped,
            open: JsonFile::open_commented,
            tell: on_stderr,
            entry: |command, _| json!({ "name": "autogate", "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000 }),
        }
    }

    /// `program` is quoted for the shell.
    pub fn command_for(&self, program: &str, hook: &str, moment: Moment) -> String {
        let command = format!("{program} hook {} {hook}", self.host);
        // Most hosts run the call after a hook that crashed or is missing, but none does after exit code 2.
        // The other hooks may fail: a broken gate must still let the user talk to the agent.
        if moment == Moment::Call { format!("{command} || {{ {}; exit 2; }}", (self.tell)(BLOCKED)) } else { command }
    }

    /// The gate's entry for every hook, or which one is missing.
    pub fn registered<'a>(&self, file: &'a JsonFile, binary: &str) -> Result<Vec<Registered<'a>>, FileError> {
        let find = |&(hook, moment): &(&'static str, Moment)| {
            let groups = file.root.get("hooks").and_then(|hooks| hooks[hook].as_array()).into_iter().flatten();
            let mut for_every_tool =
                groups.enumerate().filter(|(_, group)| matches!(group["matcher"].as_str(), None | Some("" | "*")));
            let found = for_every_tool.find_map(|(outer, group)| {
                let mut entries = entries(group).iter().enumerate();
                let (inner, entry) =
                    entries.find(|(_, entry)| self.is_ours(entry, binary) && entry["async"] != true)?;
                Some(Registered { hook, moment, place: (outer, inner), group, entry })
            });
            found.ok_or_else(|| {
                file.error(format!("the {hook} hook is not installed; run `autogate install {}`", self.host))
            })
        };
        self.hooks.iter().map(find).collect()
    }

    /// The command that runs before a call, if every hook is installed.
    pub fn call_command(&self, path: &Path, binary: &str) -> Result<String, FileError> {
        let file = (self.open)(path)?;
        let found = self.registered(&file, binary)?.into_iter().find(|found| found.moment == Moment::Call);
        Ok(found.and_then(|found| command(found.entry)).unwrap_or_default().into())
    }

    /// Fails if one of the files has one of the `(JSON pointer, value)` settings that switch hooks off.
    pub fn ensure_switched_on(&self, files: &[&Path], switches: &[(&str, bool)]) -> Result<(), FileError> {
        for path in files {
            let settings = Value::Object((self.open)(path)?.root);
            let is_set = |(pointer, off): &&(&str, bool)| settings.pointer(pointer) == Some(&Value::Bool(*off));
            if let Some((pointer, _)) = switches.iter().find(is_set) {
                let name = pointer.trim_start_matches('/').replace('/', ".");
                return Err(FileError::new(path, format!("\"{name}\" switches the gate off")));
            }
        }
        Ok(())
    }

    /// Whether an entry runs this binary, or a copy of autogate kept elsewhere.
    fn is_ours(&self, entry: &Value, binary: &str) -> bool {
        let words = command(entry).and_then(shlex::split).unwrap_or_default();
        let [program, subcommand, host, ..] = words.as_slice() else { return false };
        let is_gate = program == binary || program.rsplit('/').next().is_some_and(|name| name.starts_with("autogate"));
        is_gate && subcommand == "hook" && host == self.host
    }

    /// Removes the gate's entries and the groups that this empties, and says whether there were any.
    fn remove_ours(&self, items: &mut Vec<Value>, binary: &str) -> bool {
        let mut removed = items.extract_if(.., |entry| self.is_ours(entry, binary)).count() > 0;
        items.retain_mut(|group| {
            let Some(entries) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
            let had_ours = entries.extract_if(.., |entry| self.is_ours(entry, binary)).count() > 0;
            removed |= had_ours;
            !(had_ours && entries.is_empty())
        });
        removed
    }
}

pub(crate) fn on_stderr(reason: &str) -> String {
    format!("echo '{reason}' >&2")
}

/// The entry of Claude Code and Codex, whose `onFailure` also closes a timeout.
pub(crate) fn entry_in_seconds(command: &str, moment: Moment) -> Value {
    let mut entry = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
    if moment == Moment::Call {
        entry["onFailure"] = "block".into();
    }
    entry
}

/// A group's entries, or the entry that stands in a group's place.
fn entries(item: &Value) -> &[Value] {
    item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice)
}

fn command(entry: &Value) -> Option<&str> {
    entry["command"].as_str().or(entry["bash"].as_str())
}

fn save_if_changed(file: &JsonFile, changed: Vec<String>) -> Result<Vec<String>, FileError> {
    if !changed.is_empty() {
        file.save()?;
    }
    Ok(changed)
}
