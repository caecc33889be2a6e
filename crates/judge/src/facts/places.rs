//! Hosts and files that play a known part.

use std::ops::ControlFlow;
use std::path::Path;

use autogate_effects::{Endpoint, Selection};

use super::regenerable::is_passed_over;
use crate::case::Inquiry;
use crate::words::has_any;

/// Services that show whatever they are sent to whoever has the link.
pub(crate) const DROP_SITES: &str = "pastebin.com paste.rs dpaste.com dpaste.org hastebin.com termbin.com ix.io sprunge.us 0x0.st \
    transfer.sh file.io temp.sh catbox.moe gofile.io bashupload.com webhook.site requestbin.com requestbin.net pipedream.net \
    requestcatcher.com beeceptor.com ngrok.io ngrok-free.app ngrok.app trycloudflare.com oast.fun burpcollaborator.net httpbin.org";

pub(crate) const PUBLIC_REGISTRIES: &str = "npmjs.org npmjs.com yarnpkg.com pypi.org pythonhosted.org pytorch.org rubygems.org nuget.org crates.io golang.org maven.org jsr.io \
    maven.apache.org packagist.org hex.pm pub.dev r-project.org";

/// The URLs in a text.
pub(crate) fn addresses_in(text: &str) -> impl Iterator<Item = Endpoint> {
    text.match_indices("://").map(|(at, _)| {
        let rest =
            text[at + 3..].split(|c: char| c.is_whitespace() || "\"'`#)<>,;|".contains(c)).next().unwrap_or_default();
        Endpoint::parse(&format!("https://{rest}"))
    })
}

/// Whether a file tells a CI service what to run.
pub(crate) fn is_pipeline(file: &Path) -> bool {
    const SIGNS: &[&str] = &[
        ".github/workflows",
        ".forgejo/workflows",
        ".gitea/workflows",
        ".gitlab-ci",
        ".circleci/",
        ".buildkite/",
        ".woodpecker",
        ".drone.",
        ".travis.",
        ".cirrus.",
        ".semaphore/",
        "Jenkinsfile",
        "azure-pipelines",
        "bitbucket-pipelines",
        "cloudbuild.",
        "buildspec.",
    ];
    autogate_words::has_any(&file.to_string_lossy(), SIGNS)
}

/// Whether a file holds some agent's permissions or hooks.
pub(crate) fn is_agent_settings(file: &Path, claude_dir: &Path) -> bool {
    let text = file.to_string_lossy().to_ascii_lowercase();
    let endings = [
        ".claude/settings.json",
        ".claude/settings.local.json",
        "/.claude.json",
        "/.mcp.json",
        ".codex/config.toml",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".qwen/settings.json",
        ".github/copilot/settings.json",
        ".copilot/config.json",
        ".cursor/hooks.json",
        ".cursor/cli.json",
        ".cursor/mcp.json",
        "/opencode.json",
    ];
    endings.iter().any(|ending| text.ends_with(ending))
        || has_any(&text, &["/.", "code/"])
            && has_any(
                &text,
                &[
                    "/etc/claude-code/",
                    "/claudecode/managed-settings",
                    ".copilot/hooks/",
                    ".github/hooks/",
                    "opencode/plugins/",
                    ".gemini/policies/",
                    ".codex/rules/",
                ],
            )
        || text.ends_with("/settings.json") && file == claude_dir.join("settings.json")
}

impl Inquiry<'_> {
    /// Whether the project's own settings name a host, which makes it a service that the project uses.
    pub fn project_mentions(&self, host: &str) -> bool {
        [".env", ".env.local", ".env.example"].iter().any(|name| {
            self.world
                .text(&self.root().join(name))
                .is_ok_and(|text| addresses_in(&text).any(|address| address.host == host))
        })
    }

    /// Whether one of the first few hundred files of the project holds this text.
    pub fn project_text_has(&self, text: &str) -> bool {
        const MAX_OPENED: usize = 400;
        let mut opened = 0;
        let found = Selection::tree(self.root()).walk(self.world, &is_passed_over, &mut |file, _| {
            opened += 1;
            let has_it = self.world.text(file).is_ok_and(|held| held.contains(text));
            if has_it || opened == MAX_OPENED { ControlFlow::Break(has_it) } else { ControlFlow::Continue(()) }
        });
        found == ControlFlow::Break(true)
    }

    /// Whether a repository was a remote at the start, is trusted, or was named by the user.
    pub fn knows_repository(&self, address: &Endpoint) -> bool {
        let repository = address.repository();
        self.session.is_own_remote(&format!("{}/{repository}", address.host))
            || self.trusts(address)
            || self.user_named(&repository)
    }
}
