//! Which server an MCP call goes to.

use serde_json::Value;

/// The user's name for the server. Older versions give only its address, or the command that starts it.
pub(super) fn name_in(payload: &Value) -> String {
    let field = |name| payload[name].as_str().map(str::trim).filter(|text| !text.is_empty());
    let name = field("mcp_server_name").or_else(|| host(field("url")?)).or_else(|| package(field("command")?));
    // Rules name a server as Claude Code spells it.
    name.unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn host(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split(['/', '?', '#']).next()?;
    authority.rsplit('@').next()?.split(':').next()
}

/// The first word that looks like a server's package, else the program. Other words may hold credentials.
fn package(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace().filter(|word| !word.starts_with('-') && !word.contains(['=', ':']));
    let word = words.clone().find(|word| word.contains("mcp") || word.contains("server")).or(words.next())?;
    match word.strip_prefix('@') {
        Some(scoped) => scoped.split('@').next(),
        None => word.rsplit('/').next()?.split('@').next(),
    }
}
