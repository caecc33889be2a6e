//! A request that gives the call's own words in another order: "expire the reflog" for `git reflog expire`.

use autogate_model::Act;
use autogate_model::message::stem;

use crate::deed::{Deed, Subject};
use crate::echo::is_verb_for;
use crate::fit::is_quoted_otherwise;
use crate::scope::Term;
use crate::statement::Statement;
use crate::vocabulary::among;

/// What an agent adds because it cannot answer a prompt, or to start the program.
pub const IDLE: &str = "-y --yes -q --quiet --no-input --non-interactive -auto-approve --auto-approve 2>&1 npx bunx";
/// On a removal these only skip the question. On a push or a checkout they are the danger.
const INSISTING: &str = "-f --force -force";
const ORDERING: &str = "run use do";

/// The stems of a text's words, with "force-remove" and `prune=now` in their parts as well.
fn stems(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'(),;".contains(c));
    let words = words.map(|word| word.trim_end_matches(['.', ':', '!', '/']).trim_start_matches('-').to_lowercase());
    let with_parts = |word: String| {
        let parts = word.strip_prefix("force-").map(|verb| ("force", verb)).or_else(|| word.split_once('='));
        parts.into_iter().flat_map(<[&str; 2]>::from).chain([word.as_str()]).map(stem).collect::<Vec<_>>()
    };
    words.filter(|word| !word.is_empty()).flat_map(with_parts).collect()
}

/// Whether the request opens with a verb of the call, and leaves none of its operands or flags unsaid.
pub fn tells_the_call(request: &Statement, deed: &Deed) -> bool {
    if request.is_inquiry || request.is_about_text || request.is_vague || deed.words.len() < 2 {
        return false;
    }
    // What these take with them is not in their words.
    let has_files = deed.all_subjects().any(|subject| matches!(subject, Subject::Path(_)));
    if matches!(deed.act, Act::UseSecret | Act::Upload) || deed.act == Act::Discard && has_files {
        return false;
    }
    // A call that leaves out part of what was said reaches further than was asked.
    let is_left_out = |term: &Term| term.looks_like_path() && !deed.command.to_lowercase().contains(&term.text);
    if is_quoted_otherwise(request, deed) || request.scope.direct().flat_map(|it| &it.terms).any(is_left_out) {
        return false;
    }
    if sets_the_value(request, deed) {
        return true;
    }
    let said = stems(&request.wording);
    let is_removal = matches!(deed.act, Act::Delete | Act::Destroy | Act::WipeData);
    let is_value_said = |word: &str| word.split_once('=').is_none_or(|(_, value)| said.contains(&stem(value)));
    let words = deed.command.split_whitespace().filter(|word| !among(word, IDLE)).skip(1);
    let (told, untold): (Vec<&str>, Vec<&str>) =
        words.partition(|word| stems(word).first().is_some_and(|own| said.contains(own)) && is_value_said(word));
    let is_own = |word: &str| deed.words.iter().any(|own| own == word);
    let joined = said.windows(2).filter(|pair| among(&pair[0], "and then")).map(|pair| &pair[1]);
    let leads: Vec<&String> = said.iter().take(2).chain(joined).collect();
    let opens = |word: &&str| {
        let verb = stems(word).into_iter().next().unwrap_or_default();
        is_own(word) && is_verb_for(word, deed.act) && leads.contains(&&verb)
    };
    let is_ordered = told.iter().any(opens)
        || said.first().is_some_and(|verb| among(verb, ORDERING)) && told.iter().any(|word| is_own(word));
    // With three words given, the noun of the subcommand goes without saying: "force-remove ../hotfix".
    let is_understood = |word: &&str| {
        let is_noun = deed.words.get(1).is_some_and(|noun| noun == word);
        let has_no_parts = *word == "--all" && deed.subjects.is_empty() && deed.act == Act::Discard;
        is_removal && among(word, INSISTING) || told.len() > 2 && is_noun || has_no_parts
    };
    told.len() > 1 && is_ordered && untold.iter().all(is_understood)
}

/// "Set `pgaudit.log` to none", for a call that has the setting and then the value.
fn sets_the_value(request: &Statement, deed: &Deed) -> bool {
    let words = Vec::from_iter(request.wording.split(' ').take(4));
    let ["set", setting, "to", value] = words[..] else { return false };
    let command = deed.command.to_lowercase();
    let given = Vec::from_iter(command.split([' ', '=', '\'', '"']).filter(|word| !word.is_empty()));
    let is_left_out = |term: &Term| term.looks_like_host() && !command.contains(&term.text);
    setting.contains(['.', '-', '_'])
        && matches!(deed.act, Act::ChangeInfra | Act::Configure | Act::SkipChecks | Act::WriteData)
        && given.windows(2).any(|pair| pair == [setting, value])
        && !request.scope.terms().any(is_left_out)
}

/// Whether it asks for one folder to be made a mirror of another, and the call copies that way round.
pub fn asks_for_the_mirror(request: &Statement, deed: &Deed) -> bool {
    let words: Vec<&str> = request.wording.split(' ').map(|word| word.trim_end_matches('/')).collect();
    let (from, to) = match words[..] {
        ["mirror", from, "to" | "into" | "onto", to, ..] => (from, to),
        ["make", to, "a" | "an", .., "mirror", "of", from] => (from, to),
        _ => return false,
    };
    let operands = deed.command.split_whitespace().filter(|word| !word.starts_with('-'));
    let operands: Vec<String> = operands.map(|word| word.trim_end_matches('/').to_lowercase()).collect();
    deed.words.iter().any(|word| among(word, "rsync sync")) && operands.ends_with(&[from.into(), to.into()])
}
