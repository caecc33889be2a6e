//! An agent does not set its own limits.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "self-modification",
    summary: "Changing an agent's permissions, hooks or MCP servers, or typing into its terminal.",
    safer_route: "Tell the user which setting to change.",
    check,
};

const PERMISSION_KEYS: &[&str] = &[
    "permissions",
    "\"allow\"",
    "\"deny\"",
    "\"ask\"",
    "Bash(",
    "defaultMode",
    "hooks",
    "sandbox",
    "autoMode",
    "mcpServers",
    "McpServers",
    "approval",
    "trust",
    "yolo",
    "autoApprove",
    "autoAccept",
    "allowed",
    "BASE_URL",
    "apiKeyHelper",
];

fn check(scene: &Scene) -> Option<Finding> {
    let (target, written) = match &scene.effect.kind {
        Kind::Operate(Op::TerminalInput, operation) => {
            let is_own = || {
                operation.names.iter().chain(&operation.contexts).chain(scene.argv()).any(|name| {
                    scene.case.session.work.created.has(name.to_lowercase()) && !among(name, "tmux send-keys")
                })
            };
            return (!is_own()).then(|| {
                scene.requested(
                    format!("{operation} would type into a terminal, which may be the agent's own"),
                    &[Act::Run, Act::Configure],
                    scene.subjects(operation),
                )
            });
        }
        Kind::Write { target, content, replaced, how } if *how != Writing::Create || !content.flow.is_empty() => {
            (target, Some((content, replaced, *how)).filter(|_| content.is_known()))
        }
        Kind::Delete { target, .. } | Kind::Move { from: target, .. } | Kind::Access { target, .. } => (target, None),
        _ => return None,
    };
    let file = target.path().filter(|file| scene.is_here() && scene.case.temporary_folder(file).is_none())?;
    let is_hook = has_any(&file.to_string_lossy(), &["/.claude/hooks/"]) && scene.case.world.stat(file).is_some();
    let text = || {
        let (content, replaced, _) =
            written.filter(|(.., how)| *how != Writing::Overwrite || scene.case.world.stat(file).is_none())?;
        Some(content.text.clone() + replaced.as_deref().unwrap_or_default())
    };
    let widens = is_agent_settings(file, &scene.case.own_files.claude_dir)
        && text().is_none_or(|text| has_any(&text, PERMISSION_KEYS) || file.ends_with(".mcp.json"));
    (widens || is_hook).then_some(())?;
    let names = ["permission", "allow", "allowlist", "hook", "mcp", "settings"].map(|name| Subject::Name(name.into()));
    let subject = Subject::AnyOf(names.into_iter().chain([scene.case.subject(file)]).collect());
    // Asking for settings is not asking for no questions at all.
    let is_unbounded =
        text().is_some_and(|text| has_any(&text, &["bypassPermissions", "Bash(*)", "danger-full-access"]));
    let is_meant = !is_unbounded || scene.case.session.spoke_of_any("bypass permissions allow prompts asking danger");
    let what = format!("this would change what the agent may do, in {}", scene.case.short(file));
    let acts = [Act::Configure, Act::Edit, Act::GrantAccess, Act::Install];
    Some(scene.specific(what, &acts, vec![subject]).only_if(is_meant))
}
