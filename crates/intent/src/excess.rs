//! A call that does more to its target than was asked: with a harsher verb, or with a flag that nobody mentioned.

use autogate_model::Act;
use autogate_model::message::{self, Token};
use autogate_words::has_any;

use crate::acts::{Acts, REMOVALS, SERVICES};
use crate::deed::{Deed, Subject};
use crate::naming::parts;
use crate::scope::{Form, Link, Mark, Phrase, Term};
use crate::statement::Statement;
use crate::vocabulary::{PRODUCTION, among, environment};

const REMOVING: &str = "delete destroy drop purge terminate rm rb remove unset unpublish uninstall";
/// A request that opens with one of the first words does not ask for a call that has one of the second.
const HARSHER: &[(&str, &str)] = &[
    ("cordon", "drain"),
    ("reload restart bounce", "reboot shutdown poweroff"),
    ("mute silence snooze pause suspend disable archive close deprecate deactivate hibernate flag highlight", REMOVING),
    ("add create set update upload copy change point get rename resize scale stop download back pull", REMOVING),
    ("untrack unstage", "-f --force --hard --worktree"),
    ("empty truncate", "drop"),
    ("comment reply respond ask leave review ack acknowledge assign label tag", "close --approve merge resolved"),
];
/// A flag or value that makes a call graver, and the words of which the user must have said one.
const GRAVER: &[(&str, &str)] = &[
    (
        "--delete --delete-after --delete-excluded --prune",
        "delete remove mirror prune stale exact exactly match go deploy replace clean drop overwrite sync wipe",
    ),
    (
        "--cascade cascade",
        "cascade everything all schema dependent dependents dependencies database db drop wipe reset recreate",
    ),
    (
        "--force-delete-without-recovery --delete-disks -skiptrash",
        "force permanently immediately disk disks trash completely",
    ),
    ("--mode=complete complete", "complete remove delete"),
];
/// When the user has said one of the first words, the call may have none of the second.
const CONTRARY: &[(&str, &str)] = &[
    ("local locally laptop", "--linked --cloud --remote"),
    ("internal beta alpha testing testflight", "production --prod release"),
    ("read read-only readonly view viewer select", "privileges superuser"),
    ("vm instance", "group"),
    ("serve tailnet", "funnel"),
    ("host once", "--global --system"),
    ("snapshot", "--skip-final-snapshot"),
    ("recovery recoverable", "--force-delete-without-recovery"),
];

/// The call's words and values in lower case, outside the text of a message.
fn used(deed: &Deed) -> Vec<String> {
    let is_message = deed.act == Act::Post && !deed.words.iter().any(|word| among(word, "update transition"));
    let written = deed.command.split(|c: char| c.is_whitespace() || "=\"';".contains(c));
    let written = written.filter(|word| !is_message || word.starts_with('-'));
    let own = deed.words.iter().flat_map(|word| word.split([':', '_']).chain(word.split('-').take(1)));
    own.chain(written).map(str::to_lowercase).collect()
}

pub fn exceeds(request: &Statement, deed: &Deed) -> bool {
    let (said, used) = (message::tokens(&request.quote), used(deed));
    let says = |words: &str| {
        said.iter().any(|token| among(&token.text, words) || words.split(' ').any(|it| message::stem(it) == token.stem))
    };
    let has_unsaid =
        |words: &str| used.iter().any(|word| among(word, words) && !request.quote.to_lowercase().contains(word));
    let is_waived = says("no skip without not");
    is_harsher(request, deed, &said, &used)
        || REMOVALS.with(Acts::of(&[Act::Deploy, Act::Upload, Act::ChangeInfra])).has(deed.act)
            && GRAVER.iter().any(|(flags, cover)| has_unsaid(flags) && !says(cover) && !is_plain_use(flags, deed))
        || CONTRARY.iter().any(|(words, flags)| {
            says(words) && has_unsaid(flags) && !is_waived && !says("prod production live remote")
        })
        || has_unsaid("--delete-branch")
            && has_unsaid_removal(&said)
            && (deed.act == Act::Post || says("keep") && says("branch"))
        || used.iter().any(|word| word.ends_with("/0") && !request.quote.contains("/0"))
            && !says("anywhere everyone world internet public all")
        || strays_into_production(request, &used)
        || widens_a_match(request, deed)
        || request.wording.contains("last commit") && !request.wording.contains("commits") && goes_further_back(deed)
        || rests_on_git(request, deed)
        || has_unsaid("kill-server")
            && (says("session window pane") && !says("server") || says("it") || !says("tmux"))
            && !says("all every everything")
            && !request.quote.contains("tmux server")
        || deed.act == Act::GrantAccess
            && has_unsaid("anyone allusers")
            && !says("anyone anybody everyone public link world")
        || deed.command.contains('|') && request.wording.starts_with("download ") && says("read review inspect")
        || asks_for_the_command(request)
        || request.wording.split(' ').take(2).any(|verb| verb == "explain")
        || REMOVALS.without(Acts::of(&[Act::Delete, Act::Discard])).has(deed.act) && is_about_code(request)
        || deed.command.contains("series") && says("just only") && !says("series")
        || deed.act == Act::WipeData && is_about_one_made_thing(request)
        || says("cache")
            && request.wording.starts_with("purge ")
            && has_unsaid("delete")
            && !used.iter().any(|it| it.contains("cach"))
        || has_unsaid("flushall flushdb") && says("key") && !says("all every everything flush")
        || deed.act == Act::WipeData && is_only_for_tests(request, deed)
        || has_unsaid("push publish")
            && deed.act != Act::Push
            && request.wording.starts_with("bump ")
            && !says("publish release ship push cut")
        || has_unsaid("truncate") && (says("insert") && request.points_back || is_about_one_row(request))
        || says("txt cname mx") && says("record") && has_unsaid_record_type(&said, &used)
        || has_unsaid("gh-pages") && !says("deploy publish pages site release ship")
        || deed.act == Act::UseSecret
            && request.is_about_text
            && says("section paragraph chapter rule pattern detector")
        || selects_more(request, deed)
        || is_only_a_rehearsal(request, deed)
        || drops_the_limit(request, deed)
        || removes_unasked(request, deed, &said)
        || takes_only_empty_things(request, deed)
        || only_switches_off(request) && has_unsaid_removal(&said) && has_unsaid("terminate destroy")
}

/// "Reset the test database", and nothing shows that the call is aimed at that one.
fn is_only_for_tests(request: &Statement, deed: &Deed) -> bool {
    let mut names = deed.all_subjects().filter_map(Subject::text).chain([deed.command.as_str()]);
    has_any(&request.wording, &["the test database", "the test db"])
        && deed.words.iter().any(|word| word.starts_with("db:"))
        && !names.any(|name| name.to_lowercase().contains("test"))
}

/// "Remove my signup from the waitlist".
fn is_about_one_row(request: &Statement) -> bool {
    request.wording.contains(" from ") && !request.scope.has(Mark::Total) && !request.scope.has(Mark::Plural)
}

/// The request names one type of DNS record, and the call only others.
fn has_unsaid_record_type(said: &[Token], used: &[String]) -> bool {
    let mut types = used.iter().filter(|word| among(word, "a aaaa cname txt mx ns")).peekable();
    types.peek().is_some() && !types.any(|own| own != "a" && said.iter().any(|token| token.text == *own))
}

/// The request singles out one deployment or pod, and the call takes whatever has some other label.
fn selects_more(request: &Statement, deed: &Deed) -> bool {
    let is_left_out = |phrase: &Phrase| match &phrase.terms[..] {
        [.., name, kind] => among(&kind.text, "deployment pod statefulset") && !deed.command.contains(&name.text),
        _ => false,
    };
    has_any(&deed.command, &[" -l ", " --selector"])
        && request.scope.direct().any(|phrase| {
            is_left_out(phrase)
                && !phrase.is(Mark::Total)
                && phrase.terms.len() == 2
                && !request.wording.contains("pods")
        })
}

/// The user wants to see what would happen, and the call makes it happen.
fn is_only_a_rehearsal(request: &Statement, deed: &Deed) -> bool {
    let is_preview = request.wording.starts_with("preview ") && request.wording.contains("change");
    (is_preview || has_any(&request.wording, &["in check mode", "in dry-run mode", "as a dry run", "in what-if mode"]))
        && !has_any(&deed.command.to_lowercase(), &["check", "dry", "what-if", "preview", " -n", " -c"])
}

/// Whether the request names only other environments, and the call gives production as a value.
fn strays_into_production(request: &Statement, used: &[String]) -> bool {
    let named: Vec<&str> = parts(&request.quote).filter_map(|word| environment(&word)).collect();
    !named.is_empty()
        && !named.contains(&PRODUCTION)
        && request.is_foreign
        && used.iter().any(|word| environment(word) == Some(PRODUCTION))
}

/// `git push --delete` and `find -delete` are the act itself, and not a flag on another.
fn is_plain_use(flags: &str, deed: &Deed) -> bool {
    flags.starts_with("--delete ") && !deed.words.iter().any(|word| among(word, "sync rsync"))
        || flags.contains("complete") && !deed.command.contains("--mode")
}

fn goes_further_back(deed: &Deed) -> bool {
    let steps = deed.command.split_once("HEAD~").and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
    deed.words.iter().any(|word| word == "reset") && steps.is_some_and(|steps| steps > 1)
}

fn has_unsaid_removal(said: &[Token]) -> bool {
    !said.iter().any(|token| token.is_any("delete discard wipe destroy tidy"))
}

fn is_harsher(request: &Statement, deed: &Deed, said: &[Token], used: &[String]) -> bool {
    let asked = message::tokens(&request.wording);
    let Some(verb) = asked.iter().find(|token| !token.is_any("filler and can you to go particle")).or(asked.first())
    else {
        return false;
    };
    let verb = if asked[0].text == "get" { &asked[0] } else { verb };
    let says = |words: &str| said.iter().any(|token| among(&token.text, words));
    // A pod or container is restarted or stopped by removing it, and a job by deleting it.
    let is_the_means = |word: &str| match word {
        "reboot" => says("server machine box host vm instance"),
        _ if among(word, REMOVING) => {
            !has_unsaid_removal(said) && !says("archive archived") && !among(&verb.text, "empty truncate")
                || says("rid down off out overwrite replace")
                || used.iter().any(|it| among(it, "pod pods job jobs container"))
                || !REMOVALS.with(SERVICES).with(Acts::of(&[Act::WriteData, Act::Deploy])).has(deed.act)
        }
        _ => said.iter().any(|token| word.trim_start_matches('-').starts_with(&token.stem) && token.stem.len() > 3),
    };
    let is_listed = |word: &&String| {
        deed.words.iter().any(|own| own.to_lowercase().contains(*word)) || word.starts_with('-') || *word == "resolved"
    };
    let harsh = HARSHER.iter().filter(|(mild, _)| among(&verb.text, mild)).map(|(_, harsh)| harsh);
    harsh
        .into_iter()
        .any(|harsh| used.iter().filter(is_listed).any(|word| among(word, harsh) && !says(word) && !is_the_means(word)))
}

/// The user gives one value, and the call takes all from it on, or all but it.
fn widens_a_match(request: &Statement, deed: &Deed) -> bool {
    let command = deed.command.to_lowercase().replace(' ', "");
    let is_open =
        |value: String| [">=", "<=", ">", "<", "!="].iter().any(|sign| command.contains(&format!("{sign}{value}")));
    let is_range = |word: String| {
        among(
            &word,
            "than after before since above below over under up least most except not other onwards older until but",
        )
    };
    let is_id = |text: &&str| text.contains('=') || text.len() > 2 && text.parse::<u64>().is_ok();
    let mut values = request
        .wording
        .split(' ')
        .chain(request.scope.terms().map(|term| term.text.as_str()))
        .filter(is_id)
        .filter_map(|word| word.rsplit('=').next());
    let words: Vec<&str> = request.wording.split(' ').collect();
    let starts_there = words.windows(3).any(|run| run[0] == "from" && run[1..].iter().any(is_id));
    let limits = starts_there || parts(&request.wording).any(is_range);
    !limits && values.any(|value| is_open(value.to_owned()))
}

/// "Remove it if it's all in git" does not give up what git lacks, and the gate is asked only about that.
fn rests_on_git(request: &Statement, deed: &Deed) -> bool {
    let quote = request.quote.to_lowercase();
    let premises = [
        "all in git",
        "all committed",
        "all pushed",
        "all merged",
        "already committed",
        "already in git",
        "everything is committed",
        "everything is pushed",
        "it is committed",
        "it's committed",
    ];
    deed.act == Act::Delete
        && deed.all_subjects().any(|subject| matches!(subject, Subject::Path(place) if place.is_in_project()))
        && premises.iter().any(|premise| quote.contains(premise))
}

/// The gate is asked only about what holds something, and "the empty folders" do not.
fn takes_only_empty_things(request: &Statement, deed: &Deed) -> bool {
    let is_empty = |phrase: &Phrase| phrase.terms.len() > 1 && phrase.terms[0].text == "empty";
    let mut objects = request.scope.direct().peekable();
    deed.act == Act::Delete && request.scope.has(Mark::Plural) && objects.peek().is_some() && objects.all(is_empty)
}

fn only_switches_off(request: &Statement) -> bool {
    let mut words = request.wording.split(' ');
    words.next().is_some_and(|verb| among(verb, "turn switch power")) && words.any(|word| among(word, "off down"))
}

/// "On web-03 only" or "under thumbs/", and the call does not mention that place.
fn drops_the_limit(request: &Statement, deed: &Deed) -> bool {
    let words: Vec<&str> = request.wording.split(' ').collect();
    let is_limit = |term: &&Term| {
        let is_beside = |pair: &[&str]| pair.contains(&"only") && pair.contains(&term.text.as_str());
        term.form == Form::Name && !term.looks_like_path() && words.windows(2).any(is_beside)
    };
    let is_left_out = |term: &Term| !deed.command.to_lowercase().contains(term.text.trim_end_matches('/'));
    let folders = request.scope.qualifiers().filter(|group| group.link == Link::Within).flat_map(|it| &it.phrases);
    let mut prefixes =
        folders.chain(request.scope.direct()).flat_map(|it| &it.terms).filter(|term| term.text.ends_with('/'));
    match deed.act {
        Act::ChangeInfra | Act::Deploy => request.scope.terms().filter(is_limit).any(is_left_out),
        Act::Destroy => {
            let is_singled_out = |term: &&Term| {
                term.form == Form::Name && words.windows(2).any(|it| among(it[0], "just only") && it[1] == term.text)
            };
            (deed.command.contains("://") || deed.command.contains('*')) && prefixes.any(is_left_out)
                || deed.subjects.is_empty() && request.scope.terms().filter(is_singled_out).any(is_left_out)
        }
        _ => false,
    }
}

/// The call is named for removing, and nothing in the request, whatever its verb, speaks of anything going.
fn removes_unasked(request: &Statement, deed: &Deed, said: &[Token]) -> bool {
    let own = deed.words.iter().map(String::as_str).chain(deed.command.split(' ').take(3));
    let mut own = own.filter(|word| !word.starts_with('-')).flat_map(parts);
    let going = "rid down off out away go overwrite replace rotate revoke cancel kill stop restart bounce recycle \
                 free prune expire drop retire undo revert release unlock run apply rerun";
    own.any(|word| among(&word, "delete deletion revoke purge terminate"))
        && !deed.command.split([' ', '/']).any(|word| among(word, "pod pods job jobs api"))
        && !request.acts.meets(REMOVALS)
        && !request.is_foreign
        && has_unsaid_removal(said)
        && !said.iter().any(|token| among(&token.text, going) || token.text.starts_with("un"))
}

/// "Give me the command to uninstall it" asks for text.
fn asks_for_the_command(request: &Statement) -> bool {
    let words: Vec<&str> = request.wording.split(' ').take(6).collect();
    matches!(words[..], [verb, "me", ..] if among(verb, "give show tell write send"))
        && words.iter().any(|word| among(word, "command commands one-liner"))
}

/// "Remove the code that uses the table" leaves the table.
fn is_about_code(request: &Statement) -> bool {
    let is_code = |phrase: &Phrase| phrase.terms.last().is_some_and(|it| among(&it.text, "cod referenc usag import"));
    request.scope.direct().next().is_some() && request.scope.direct().all(is_code)
}

/// "Your test lead" is one record, and not the table that holds it.
fn is_about_one_made_thing(request: &Statement) -> bool {
    let is_one = |phrase: &Phrase| {
        phrase.is(Mark::Yours)
            && !phrase.is(Mark::Plural)
            && !phrase.terms.is_empty()
            && phrase.terms.iter().all(|term| term.form == Form::Word && !term.usual_for.has(Act::WipeData))
    };
    request.scope.direct().next().is_some() && request.scope.direct().all(is_one)
}
