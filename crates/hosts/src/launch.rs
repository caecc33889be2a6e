//! Telling a headless run by how its agent was started.

use std::path::Path;

use crate::process::Process;

/// A hook's shell, and perhaps a wrapper or two, stand between it and the agent.
const MAX_ANCESTORS: usize = 4;
/// An editor drives the agent through pipes, with the user in front of it.
const EDITOR_FLAGS: [&str; 2] = ["--acp", "--experimental-acp"];
/// The one-letter options with no value, which may stand before `p` in one word.
const SHORT_SWITCHES: [char; 5] = ['c', 'd', 'f', 's', 'y'];

/// How an agent shows among the processes.
#[derive(Debug)]
pub struct Launch {
    /// Of its program, and of the package that holds its script.
    pub(crate) names: &'static [&'static str],
    /// Whether these arguments start a headless run even without `-p`.
    pub(crate) takes_task: fn(&[String]) -> bool,
}

impl Launch {
    /// An agent that cannot be found counts as attended.
    pub(crate) fn is_headless(&self, parent: u32) -> bool {
        let ancestors = std::iter::successors(Process::of(parent), |process| Process::of(process.parent));
        ancestors.take(MAX_ANCESTORS).find_map(|process| self.runs_headless(&process)).unwrap_or(false)
    }

    /// `None` for another program.
    fn runs_headless(&self, process: &Process) -> Option<bool> {
        let arguments = self.own_arguments(&process.words)?;
        let serves_editor = arguments.first().is_some_and(|word| word == "acp")
            || arguments.iter().any(|word| EDITOR_FLAGS.contains(&word.as_str()));
        let has_task = arguments.iter().any(|word| is_prompt_flag(word)) || (self.takes_task)(arguments);
        Some(!serves_editor && (has_task || !process.has_terminal))
    }

    /// The words after the agent's script, or else after its program.
    fn own_arguments<'a>(&self, words: &'a [String]) -> Option<&'a [String]> {
        let script = words.iter().skip(1).position(|word| !word.starts_with('-')).map(|at| at + 1);
        let at = script.into_iter().chain([0]).find(|&at| words.get(at).is_some_and(|word| self.is_agent(word)))?;
        words.get(at + 1..)
    }

    fn is_agent(&self, word: &str) -> bool {
        let path = Path::new(word);
        let is_script = path.extension().is_some_and(|extension| extension == "js" || extension == "mjs");
        let mut parts = path.iter().rev().take(if is_script { usize::MAX } else { 1 });
        parts.any(|part| self.names.iter().any(|name| part == *name))
    }
}

fn is_prompt_flag(word: &str) -> bool {
    matches!(word.split('=').next(), Some("--prompt" | "--print"))
        || word.strip_prefix('-').is_some_and(|letters| letters.trim_start_matches(SHORT_SWITCHES).starts_with('p'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_in_a_terminal_tells_a_headless_run() {
        for (host, line, expected) in [
            ("gemini", "node --max-old-space-size=9 /usr/bin/gemini --approval-mode yolo -p Go", Some(true)),
            ("gemini", "node /lib/@google/gemini-cli/bundle/gemini.js --prompt=Go", Some(true)),
            ("gemini", "gemini -yp Go", Some(true)),
            ("gemini", "gemini --policy a.toml --prompt-interactive Go", Some(false)),
            ("gemini", "gemini Go", Some(false)),
            ("gemini", "python3 /home/gemini/check.py -p 1", None),
            ("copilot", "/lib/@github/copilot-linux-x64/copilot --prompt Go", Some(true)),
            ("copilot", "node -p /lib/@github/copilot/index.js --plan", Some(false)),
            ("qwen", "node --expose-gc /lib/@qwen-code/qwen-code/cli.js Go", Some(true)),
            ("qwen", "qwen --yolo Go", Some(true)),
            ("qwen", "qwen -m big --auth-type=openai Go", Some(true)),
            ("qwen", "qwen -m big --add-dir a b -i Go", Some(false)),
            ("qwen", "qwen --acp Go", Some(false)),
            ("cursor", "/bin/agent --use-system-ca /share/cursor-agent/versions/1/index.js --print Go", Some(true)),
            ("cursor", "cursor-agent --force", Some(false)),
            ("cursor", "/usr/share/cursor/cursor --type=utility", None),
        ] {
            let process = Process { parent: 1, words: line.split(' ').map(String::from).collect(), has_terminal: true };
            let launch = crate::named(host).ok().and_then(|host| host.launch());
            assert_eq!(launch.and_then(|launch| launch.runs_headless(&process)), expected, "{line}");
        }
    }
}
