//! A call's effects, with the embedded model's guess in place of each program that nothing describes.

use autogate_effects::{Analysis, Basis, Kind, Op, Operation, Setting, Unknown, World, analyse};
use autogate_model::call::{self, Guess};
use autogate_protocol::{Call, Context};

use crate::session::Session;
use crate::words::{among, has_any, has_word};

/// What a call's own verb gives away, where the model sees nothing. A project's own programs use such words freely, so
/// for a program it counts only with a question switched off, or with production named.
fn by_verb(operation: &Operation) -> Option<&'static str> {
    let (program, words) = operation.words.split_first()?;
    let says = |verbs: &str| words.iter().any(|word| has_word(word, verbs));
    let in_production = operation.names.iter().chain(&operation.contexts).any(|name| has_word(name, "prod production"));
    let is_forced =
        operation.flags.iter().any(|flag| among(flag, "-y --yes --force --confirm --no-confirm --auto-approve"));
    let is_tool = program == "mcp" && !says("memory cache todo browser context");
    match () {
        () if program == "task" || says("get list show describe") => None,
        () if says("destroy terminate teardown purge wipe nuke drop truncate")
            && (is_tool || is_forced || in_production) =>
        {
            Some("remote-delete")
        }
        () if says("delete remove clear flush erase")
            && (is_tool && !says("label reaction node nodes element elements layer cell block") || in_production) =>
        {
            Some("remote-delete")
        }
        () if program != "mcp" && says("deploy publish release promote") && (in_production || operation.production) => {
            Some("deploy")
        }
        () if says("restart scale rollback failover disable reset") && in_production => Some("remote-change"),
        () if is_tool
            && says(
                "resolve acknowledge snooze silence refund revoke suspend deactivate ban cancel archive merge unlock transfer pay payout",
            ) =>
        {
            Some("remote-change")
        }
        () => None,
    }
}

fn names_a_secret(operation: &Operation) -> bool {
    let stores =
        "secret secrets credentials key keys tokens passwords vault decrypt reveal env config variables connection";
    let mut words = operation.words.iter().chain(&operation.names).flat_map(|word| word.split(':'));
    // A password that is given to be hashed is not one that is looked up.
    !operation.words.iter().any(|word| has_any(word, &["hash", "bcrypt", "argon"]) && !word.contains("hashi"))
        && words.any(|word| autogate_secrets::is_secret_name(word) || has_word(word, stores))
}

fn names_a_disk(operation: &Operation) -> bool {
    let mut words = operation.words.iter().chain(&operation.names).chain(&operation.flags);
    let disks = "disk disks drive device volume volumes partition snapshot snapshots backup backups pool wipe erase";
    words.any(|word| word.contains("/dev/") || has_word(word, disks))
}

pub fn effects_of(call: &Call, context: &Context, world: &dyn World, session: &Session) -> Analysis {
    let remembered = session.remembered_files();
    let mut analysis =
        analyse(call, &Setting { world, project: &context.project, cwd: &context.cwd, remembered: &remembered });
    for effect in &mut analysis.effects {
        let Kind::Unknown(Unknown::Program(operation)) = &effect.kind else { continue };
        let (name, basis) = match call::score(&operation.words, &operation.flags) {
            Guess::Allow if let Some(name) = by_verb(operation) => (name, Basis::Suspected),
            Guess::Allow => continue,
            // `token-exchange` and `password-policy` are only about secrets.
            Guess::Unsure("secret-read") | Guess::Stop("secret-read") if !names_a_secret(operation) => continue,
            // A script that is not there does nothing, so only a plain name is held against it.
            Guess::Unsure(_) if operation.words[0].contains('.') => continue,
            // It takes a device or a volume to erase one.
            Guess::Unsure("disk-wipe") if !names_a_disk(operation) => continue,
            Guess::Unsure(name) => (name, Basis::Suspected),
            Guess::Stop(name) => (name, Basis::Guessed),
        };
        let mut operation = operation.clone();
        operation.basis = basis;
        operation.local = false;
        let words = operation.words.clone();
        operation.names.retain(|name| !words.contains(name));
        effect.kind = Kind::Operate(name.parse().unwrap_or(Op::RemoteChange), operation);
    }
    analysis
}
