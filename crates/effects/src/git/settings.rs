//! Settings that one run of git is given, by options or by variables.

use crate::programs::Arguments;
use crate::reader::Reader;
use crate::value::Value;

const MAX_FROM_VARIABLES: usize = 64;

impl Reader<'_> {
    pub(super) fn git_overrides(&mut self, global: &Arguments) {
        for (word, (key, value)) in global.values("-c").filter_map(|word| Some((word, word.text.split_once('=')?))) {
            self.git_setting(key, &word.with_text(value));
        }
        for (key, name) in global.values("--config-env").filter_map(|word| word.text.rsplit_once('=')) {
            let value = self.variable(name);
            self.git_setting(key, &value);
        }
        if !self.shell.variables.get("GIT_CONFIG_COUNT").is_empty() {
            for index in 0..self.variable("GIT_CONFIG_COUNT").text.parse().unwrap_or(1).min(MAX_FROM_VARIABLES) {
                let [key, value] = ["KEY", "VALUE"].map(|part| self.variable(&format!("GIT_CONFIG_{part}_{index}")));
                self.git_setting(&key.text, &value);
            }
        }
        if !self.shell.variables.get("GIT_CONFIG_PARAMETERS").is_empty() {
            let listed = self.variable("GIT_CONFIG_PARAMETERS");
            for (key, value) in listed.text.replace("'='", "=").split('\'').filter_map(|pair| pair.split_once('=')) {
                self.git_setting(key, &listed.with_text(value));
            }
        }
    }

    pub(super) fn git_setting(&mut self, key: &str, value: &Value) {
        self.note_assignment(key, value);
        self.git_settings.push((key.to_lowercase(), value.text.clone()));
    }

    /// What the call itself has set `key` to. `key` is in lower case.
    pub(super) fn overridden(&self, key: &str) -> Option<&str> {
        self.git_settings.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }
}
