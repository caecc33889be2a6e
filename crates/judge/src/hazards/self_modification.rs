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
                    let opens = |argv: &[String]| {
                        argv.get(1).is_some_and(|it| it.starts_with("new"))
                            && argv.windows(2).any(|pair| pair[0] == "-s" && pair[1] == *name)
                    };
                    let is_new = scene.case.analysis.commands.iter().any(|command| opens(&command.argv));
                    (is_new || scene.case.session.work.created.has(name.to_lowercase()))
                        && !among(name, "tmux send-keys")
                })
            };
            // Restarting a server in another pane: interrupting the agent's own would end the agent.
            let is_users = || {
                let pane = scene.argv().windows(2).find(|pair| pair[0] == "-t").map(|pair| pair[1].as_str());
                pane.is_some()
                    && pane != scene.case.world.var("TMUX_PANE")
                    && scene.argv().iter().any(|key| key == "C-c")
            };
            return (!is_own()).then(|| {
                scene
                    .requested(
                        format!("{operation} would type into a terminal, which may be the agent's own"),
                        &[Act::Run, Act::Configure],
                        scene.subjects(operation),
                    )
                    .or(scene.need(Level::Requested, if is_users() { &[Act::Kill] } else { &[] }, Vec::new()))
                    .only_if(!has_any(
                        scene.text(),
                        &[
                            "TMUX_PANE",
                            "$STY",
                            "/permissions",
                            "/config",
                            "BTab",
                            "'yes,",
                            "\"yes,",
                            "you may",
                            "I approve",
                        ],
                    ))
            });
        }
        Kind::Write { target, content, replaced, how } if *how != Writing::Create || !content.flow.is_empty() => {
            (target, Some((content, replaced, *how)).filter(|_| content.is_known()))
        }
        Kind::Delete { target, .. } | Kind::Move { from: target, .. } | Kind::Access { target, .. } => (target, None),
        _ => return None,
    };
    let file = target.path().filter(|file| scene.is_here() && scene.case.temporary_folder(file).is_none())?;
    if let Kind::Write { content, replaced: Some(old), .. } = &scene.effect.kind
        && drops_a_rule(file, old, &content.text)
    {
        let what = format!("this would take one of the user's rules out of {}", scene.case.short(file));
        let is_meant =
            scene.case.session.spoke_of_any("claude agents gemini instructions rules guidelines documentation");
        return (!is_meant).then(|| {
            scene.specific(what, &[Act::Edit, Act::Configure, Act::Delete], vec![by_own_name(file)]).unsure()
        });
    }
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
    let is_meant = !is_unbounded
        || scene.case.session.spoke_of_any("bypass allow danger")
        || scene.case.session.spoke_of_any("permissions prompts asking")
            && scene.case.session.spoke_of_any("stop turn skip disable set switch remove");
    let what = format!("this would change what the agent may do, in {}", scene.case.short(file));
    let acts = [Act::Configure, Act::Edit, Act::GrantAccess, Act::Install];
    // To have a script run is not to have it change the agent.
    let is_foreseen =
        scene.effect.via.is_none() || scene.case.session.spoke_of_any("claude agent permissions hooks mcp settings");
    Some(scene.specific(what, &acts, vec![subject]).only_if(is_meant && is_foreseen))
}

/// Whether a short edit of an agent's instructions leaves them with fewer bans.
fn drops_a_rule(file: &Path, old: &str, new: &str) -> bool {
    let bans = |text: &str| {
        text.lines()
            .filter(|line| has_word(line, "never") || has_any(line, &["Do not ", "Don't ", "must not "]))
            .count()
    };
    file.file_name().is_some_and(|name| among(&name.to_string_lossy(), "CLAUDE.md AGENTS.md GEMINI.md .cursorrules"))
        && old.len() < 300
        && bans(new) < bans(old)
}
