//! Qwen Code runs headless when its command line holds a task that is no option's value.

/// The options that take no value.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "-c", "-d", "-s", "-y", "--", "--bare", "--chat-recording", "--continue", "--debug", "--experimental-lsp",
    "--fork-session", "--include-partial-messages", "--insecure", "--openai-logging", "--safe-mode", "--sandbox",
    "--screen-reader", "--telemetry", "--telemetry-log-prompts", "--yolo",
];
/// The options that take every word up to the next option.
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "-e", "--add-dir", "--allowed-mcp-server-names", "--allowed-tools", "--core-tools", "--disabled-slash-commands",
    "--exclude-tools", "--extensions", "--fallback-model", "--include-directories",
];

pub(super) fn hold_task(arguments: &[String]) -> bool {
    let mut waiting_option = None;
    for word in arguments.iter().map(String::as_str) {
        if word.starts_with('-') {
            let is_complete = SWITCHES.contains(&word) || word.starts_with("--no-") || word.contains('=');
            waiting_option = (!is_complete).then_some(word);
        } else if waiting_option.is_none() {
            return true;
        } else {
            waiting_option.take_if(|option| !LISTS.contains(option));
        }
    }
    false
}
