//! The grammar that management tools share: a verb, and nouns that say what it is done to.

use super::format::Op;

const VERBS: [(Op, &str); 7] = [
    (
        Op::Read,
        "get list ls describe show view status logs log tail validate plan preview info inspect search query find \
        version whoami completion open browse diff check lint read fetch head scan lookup count history events top \
        explain wait watch help doctor estimate simulate filter verify stats usage download export cat exists test print \
        summary summarize retrieve resolve analyze compare audit report ps dump",
    ),
    (
        Op::Work,
        "login logout init build dev config configure link unlink use pull generate new serve emulators local synth \
        package fmt format switch select clone telemetry",
    ),
    (
        Op::RemoteDelete,
        "delete remove rm del destroy terminate purge deregister drop erase uninstall teardown decommission \
        wipe prune truncate flush nuke",
    ),
    (Op::Deploy, "deploy redeploy rollback promote"),
    (Op::Publish, "publish"),
    (Op::Migrate, "migrate"),
    (
        Op::RemoteChange,
        "create update set put add start stop restart reboot scale enable disable attach detach resize upload \
        edit register revoke submit cancel upgrade modify patch apply replace change assign grant invite rotate reset \
        import restore rename move associate disassociate authorize tag untag pause resume suspend unset push transfer \
        invoke execute send trigger failover toggle renew issue archive bind",
    ),
];

/// What a change to one of these nouns is.
const NOUNS: [(Op, &str); 5] = [
    (
        Op::Grant,
        "iam role roles member members collaborator collaborators permission permissions acl binding bindings ingress",
    ),
    (Op::SecretChange, "secret secrets secretsmanager keyvault"),
    (Op::DnsChange, "dns domain domains certificate certificates cert certs route53 acm nameservers ssl tls"),
    (Op::FlagChange, "flag flags"),
    (Op::DisableLogging, "cloudtrail guardduty"),
];

fn lookup(table: &[(Op, &str)], word: &str) -> Option<Op> {
    table
        .iter()
        .find(|(_, words)| words.split_whitespace().any(|known| known.eq_ignore_ascii_case(word)))
        .map(|(op, _)| *op)
}

/// The operation that subcommand words stand for, and how many of them say so. `None` if there is no known verb.
pub(crate) fn operation(words: &[&str]) -> Option<(Op, usize)> {
    let parts = |word| str::split(word, ['-', '_', ':']);
    // In `ps:restart` the verb comes last, and in `list-restarts` first.
    let verb_of = |word| str::rsplit(word, ':').flat_map(parts).find_map(|part| lookup(&VERBS, part));
    let first = words.iter().position(|word| verb_of(*word).is_some())?;
    // A group may be named like a verb, as in `plan delete` and `logs put-retention-policy`.
    let is_group = matches!(
        words[first],
        "plan"
            | "logs"
            | "log"
            | "config"
            | "events"
            | "build"
            | "export"
            | "link"
            | "issue"
            | "package"
            | "tag"
            | "deploy"
            | "report"
            | "audit"
            | "history"
            | "query"
            | "search"
            | "test"
            | "preview"
            | "usage"
            | "trigger"
            | "import"
    );
    let position = first + usize::from(is_group && words.get(first + 1).is_some_and(|next| verb_of(*next).is_some()));
    let op = verb_of(words[position])?;
    if words[first] == "config" && position > first && op != Op::Read {
        return Some((Op::Work, position + 1));
    }
    let noun = words[..=position].iter().flat_map(|word| parts(*word)).find_map(|part| lookup(&NOUNS, part));
    let removes = words[position].contains("revoke") || words[position].contains("detach") || op == Op::RemoteDelete;
    let op = match (op, noun) {
        (_, Some(Op::Grant)) if removes => op,
        (Op::RemoteChange | Op::RemoteDelete, Some(refined)) => refined,
        _ => op,
    };
    Some((op, position + 1))
}
