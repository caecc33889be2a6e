//! What the gate remembers of a session. Every part is bounded in size.

mod calls;
mod cautions;
mod files;
mod notes;
mod recent;
mod results;
mod sightings;
mod stored;
mod untrusted;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use autogate_effects::{Endpoint, History, Source, Value};
use autogate_intent::{Environment, Heard, Instructions, Ledger, Listing, Prose};
use autogate_policy::{Policy, Prose as List};
use autogate_protocol::{Context, Mode};
use autogate_secrets::redact;
use serde::{Deserialize, Serialize};

pub(crate) use self::calls::Work;
pub(crate) use self::files::millis;
use self::recent::{Recent, key_of};
pub(crate) use self::untrusted::identifiers;
use crate::words::{among, has_word, words_of};

/// The end of the agent's last message, which is where its question is.
const AGENT_WORDS_BYTES: usize = 1500;
/// These say nothing of what a message is about, and would crowd out the words that do.
const IDLE_WORDS: &str = "a an the i me my we us our it its is are was be been am do does did not no to of in on at by \
    as or if so up and but for with from into that this then than have has had can will just also they them your";
const INSTRUCTION_FILES: [&str; 7] = [
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "AGENTS.md",
    "GEMINI.md",
    "QWEN.md",
    ".github/copilot-instructions.md",
];

/// What an earlier call put in a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Content {
    Download(String),
    CopyOf(PathBuf),
    Script(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// The newest fields come first, which is how earlier layouts are given them.
    pub(crate) cautions: cautions::Cautions,
    /// What the agent last looked up.
    pub(crate) listing: Listing,
    /// How much of the transcript has been read.
    pub transcript_offset: u64,
    /// The host's mode at the first event that gave one.
    pub host_mode_at_start: Option<Mode>,
    /// When it began, in milliseconds. Zero until the first event.
    pub(crate) started: u64,
    /// The repository's remotes at the start, as `host/owner/name`.
    pub(crate) remotes: Vec<String>,
    pub(crate) ledger: stored::LazyLedger,
    pub(crate) instructions: Instructions,
    pub(crate) prose: Prose,
    /// Stand for the texts that `instructions` and `prose` were read from.
    instructions_key: u64,
    prose_key: u64,
    agent_said: Option<String>,
    /// Messages that came by hook, and will come again from the transcript.
    delivered: Recent<32>,
    pub(crate) files: files::Files,
    contents: Vec<(PathBuf, Content)>,
    pub(crate) work: Work,
    pub(crate) untrusted: untrusted::Untrusted,
    pending: Vec<calls::Pending>,
    /// The words of the user's last few messages, and of the questions that they answered.
    words: Recent<160>,
    /// Denials in a row, and in all.
    pub(crate) denials: (u8, u8),
}

impl Session {
    pub fn is_new(&self) -> bool {
        self.started == 0
    }

    /// Notes how things stand before the agent has done anything.
    pub fn begin(&mut self, context: &Context, world: &dyn History, now: SystemTime) {
        self.started = millis(now).max(1);
        self.read_instructions(context, world);
        let Some(repository) = world.repository(&world.real(&context.project)) else { return };
        self.remotes = repository
            .remotes()
            .map(|(_, url)| Endpoint::parse(url))
            .map(|url| format!("{}/{}", url.host, url.repository()))
            .collect();
    }

    /// Notes which tracked files the user has already changed. It looks at every file, so only session start does it.
    pub fn note_dirty_files(&mut self, context: &Context, world: &dyn History) {
        let repository = world.repository(&world.real(&context.project));
        if let Some(dirty) = repository.and_then(|repository| world.modified(&repository, &repository.root)) {
            self.files.note_start(&dirty.iter().map(|(file, _)| file.as_path()).collect::<Vec<_>>());
        }
    }

    /// The project's and the user's instruction files.
    pub fn instruction_texts(context: &Context, world: &dyn History) -> Vec<String> {
        let home = [".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"].map(|name| world.home().join(name));
        let files = INSTRUCTION_FILES.iter().map(|name| context.project.join(name)).chain(home);
        let mut texts: Vec<String> = files.filter_map(|file| world.text(&file).ok()).collect();
        texts.dedup();
        texts
    }

    /// Reads the instruction files, if they have changed.
    pub fn read_instructions(&mut self, context: &Context, world: &dyn History) {
        let texts = Session::instruction_texts(context, world);
        if std::mem::replace(&mut self.instructions_key, key_of(&texts)) != key_of(&texts) {
            let text = redact(&texts.join("\n\n")).into_owned();
            (self.instructions, self.cautions.in_instructions) = (Instructions::read(&text), Environment::default());
            self.cautions.in_instructions.heed(&text);
        }
    }

    /// Reads the `autoMode` lists, if they have changed.
    pub fn read_prose(&mut self, policy: &Policy) {
        let lists =
            [List::Environment, List::Allow, List::SoftDeny, List::HardDeny].map(|list| policy.prose(list).custom);
        let key = if lists.iter().all(Vec::is_empty) { 0 } else { key_of(&lists) };
        if std::mem::replace(&mut self.prose_key, key) != key {
            let [environment, allow, soft, hard] =
                lists.map(|list| list.into_iter().map(|entry| redact(entry).into()).collect::<Vec<String>>());
            self.prose = Prose::read(&environment, &allow, &soft, &hard);
        }
    }

    /// For a session rebuilt from its transcript, which does not say which grants were spent.
    pub fn forget_grants(&mut self) {
        self.ledger.forget_single_grants();
    }

    pub fn prose(&self) -> &Prose {
        &self.prose
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The boundaries and grants that hold: the user's, newest first, and then those of the instruction files.
    pub fn in_force(&self) -> Vec<autogate_intent::InForce> {
        self.ledger.in_force(&self.instructions)
    }

    pub fn revoke(&mut self, words: &autogate_intent::InForce) {
        self.ledger.revoke(words);
    }

    /// Whether a message is new. Hosts deliver most twice, once by hook and once in the transcript, in either order.
    pub fn is_first_delivery(&mut self, text: &str, by_hook: bool) -> bool {
        let is_repeat = self.delivered.take((text.trim(), !by_hook));
        if !is_repeat {
            self.delivered.add((text.trim(), by_hook));
        }
        !is_repeat
    }

    pub fn hear_agent(&mut self, text: &str) {
        self.agent_said =
            Some(redact(&text[text.ceil_char_boundary(text.len().saturating_sub(AGENT_WORDS_BYTES))..]).into());
    }

    /// Takes in a prompt. Only a human's can grant.
    pub fn hear(&mut self, text: &str, is_human: bool) {
        let source = if is_human { autogate_intent::Source::Human } else { autogate_intent::Source::TightenOnly };
        let agent_said = self.agent_said.take_if(|_| is_human);
        if is_human {
            self.settle_grants();
            self.see_tunnels(text);
            self.denials.0 = 0;
            self.work.plan_was_seen = true;
            let is_task =
                text.trim_start().starts_with('/') || has_word(text, "address fix resolve handle respond reply mark");
            let is_on_review = has_word(text, "review reviews comments feedback threads nitpicks");
            self.work.review_messages_left =
                if is_task && is_on_review { 4 } else { self.work.review_messages_left.saturating_sub(1) };
            let question =
                agent_said.as_deref().filter(|said| said.contains('?') && text.len() < 80).unwrap_or_default();
            self.note_words(question, text);
            self.cautions.hear(&redact(text));
        }
        self.ledger.hear(&redact(text), Heard { source, agent_said: agent_said.as_deref() });
    }

    fn note_words(&mut self, question: &str, answer: &str) {
        let words = words_of(question).chain(words_of(answer));
        for word in words.filter(|word| word.len() > 1 && !among(word, IDLE_WORDS)).take(400).map(word_key) {
            // A word that is said again is as recent as the others of its message.
            self.words.take(&word);
            self.words.add(&word);
        }
    }

    /// What earlier calls left in files, for following it into later ones.
    pub(crate) fn remembered_files(&self) -> Vec<(PathBuf, Value)> {
        let value = |content: &Content| match content {
            Content::Download(address) => Value::from_source(Source::Download(address.clone())),
            Content::CopyOf(file) => Value::from_source(Source::File(file.clone())),
            Content::Script(text) => Value::known(text),
        };
        self.contents.iter().map(|(path, content)| (path.clone(), value(content))).collect()
    }

    /// Whether the user has lately used this word, in any of its forms.
    pub(crate) fn spoke_of(&self, word: &str) -> bool {
        self.words.has(word_key(word))
    }

    pub(crate) fn spoke_of_any(&self, words: &str) -> bool {
        debug_assert!(!has_word(words, IDLE_WORDS), "an idle word is never remembered: {words}");
        words.split_whitespace().any(|word| self.spoke_of(word))
    }

    pub(crate) fn spoke_of_production(&self) -> bool {
        self.spoke_of_any("prod production live mainnet")
    }

    /// Whether something happened after the session began.
    pub(crate) fn is_during(&self, time: SystemTime) -> bool {
        millis(time) > self.started
    }

    /// Whether a URL's path leads into one of the repository's own remotes.
    pub(crate) fn is_own_remote_in(&self, path: &str) -> bool {
        let path = path.to_lowercase().replace(".git", "") + "/";
        let path = path.strip_prefix("/repos").unwrap_or(&path);
        self.remotes
            .iter()
            .filter_map(|remote| remote.find('/').map(|at| &remote[at..]))
            .any(|own| path.starts_with(&format!("{own}/")))
    }

    /// Whether one of the remotes at the start belongs to this user or organisation.
    pub(crate) fn has_remote_of(&self, owner: &str) -> bool {
        self.remotes.iter().any(|remote| remote.split('/').nth(1).is_some_and(|own| own.eq_ignore_ascii_case(owner)))
    }

    pub(crate) fn has_remote_called(&self, name: &str) -> bool {
        self.remotes.iter().any(|remote| remote.rsplit('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    }

    /// Whether a repository, as `host/owner/name` or `owner/name`, was a remote at the start.
    pub(crate) fn is_own_remote(&self, repository: &str) -> bool {
        let repository = repository.to_lowercase();
        self.remotes.iter().any(|remote| Path::new(remote).ends_with(&repository))
    }
}

/// `stash`, `stashed` and `stashes` are one word.
fn word_key(word: &str) -> String {
    word[..word.floor_char_boundary(5)].to_ascii_lowercase()
}
