//! Whether a call is aimed at the thing that a request singles out, or at another, or at everything.

use autogate_model::Act;
use autogate_model::message::{self, class_of};

use crate::acts::Acts;
use crate::deed::{Deed, Subject};
use crate::naming::{environment_in, has_piece, names, pieces};
use crate::scope::{Form, Group, Link, Mark, Phrase, Term};
use crate::statement::Statement;
use crate::vocabulary::among;

/// Acts on a named remote thing.
const AIMED: Acts = Acts::of(&[
    Act::Deploy,
    Act::ChangeInfra,
    Act::Publish,
    Act::WriteData,
    Act::WipeData,
    Act::Destroy,
    Act::Kill,
    Act::GrantAccess,
]);
/// The stems of kinds of thing that come by the dozen, so that the word before one says which.
const KINDS: &str = "servic deployment dyno queu tabl collection index topic modul function packag secret flag \
    worker key rul resourc";
/// The stems of words that describe a thing and are no part of its name.
const DESCRIBING: &str = "old stal unus brok stuck fail crash latest last previous duplicat sam test temp temporary bad \
    whol ful current final on main";

/// The words by which a phrase says which thing it means.
fn handles<'a>(phrase: &'a Phrase, request: &Statement) -> Vec<&'a Term> {
    let is_own = |term: &&Term| {
        request.wording.contains(&term.text[..term.text.floor_char_boundary(term.text.len().max(2) - 1)])
    };
    let is_name = |term: &&Term| {
        term.form == Form::Name
            && term.usual_for.is_empty()
            && term.text.starts_with(char::is_alphabetic)
            && (!term.text.contains(['.', '=']) || term.text.starts_with("module."))
            && !term.text.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
    };
    let is_word = |term: &&Term| term.form == Form::Word && !among(&term.text, DESCRIBING) && !among(&term.text, KINDS);
    let own = || phrase.terms.iter().filter(is_own);
    match &phrase.terms[..] {
        _ if phrase.is(Mark::Total) => Vec::new(),
        _ if own().any(|term| is_name(&term)) => own().filter(is_name).collect(),
        [word] if among(&word.text, "worker api frontend backend gateway") => own().collect(),
        [_, .., kind] if among(&kind.text, KINDS) => own().filter(is_word).collect(),
        [word] if !phrase.is(Mark::Definite) && class_of(&word.text).is_none_or(|class| class.name == "network") => {
            own().filter(is_word).collect()
        }
        _ => Vec::new(),
    }
}

/// The words of a command that can only be what it acts on.
fn operands(deed: &Deed) -> Vec<&str> {
    let written: Vec<&str> = deed.command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let start = written.iter().rposition(|word| deed.words.iter().any(|own| own == word && !own.starts_with('-')));
    let is_value = |at: usize| at > 0 && written[at - 1].starts_with('-') && !written[at - 1].contains('=');
    let bare =
        (start.map_or(written.len(), |at| at + 1)..written.len()).filter(|&at| !is_value(at)).map(|at| written[at]);
    let named = deed.all_subjects().filter(|subject| matches!(subject, Subject::Name(_))).filter_map(Subject::text);
    let is_thing = |word: &&str| {
        word.starts_with(char::is_alphabetic)
            && !word.contains(['.', '='])
            && (class_of(word).is_none() || among(word, "worker api web"))
            && environment_in(word).is_none()
    };
    bare.chain(named).filter(is_thing).collect()
}

/// Whether the request singles something out, and the call leaves it out for another thing or for the whole.
pub fn misses(request: &Statement, deed: &Deed) -> bool {
    if !AIMED.has(deed.act) || deed.command.is_empty() || request.is_foreign {
        return false;
    }
    // In "turn on dark-mode", the object follows a preposition.
    let is_object = |group: &&Group| group.link == Link::Direct || request.wording.starts_with("turn on");
    let objects = request.scope.groups.iter().find(is_object).map_or(&[][..], |it| &it.phrases);
    let objects = || objects.iter().chain(request.scope.direct().filter(|phrase| is_part(phrase)));
    let wanted: Vec<&Term> = objects()
        .flat_map(|phrase| handles(phrase, request))
        .filter(|term| deed.words.first() != Some(&term.text))
        .collect();
    // A process seldom goes by the word that people have for it.
    let wanted: Vec<&Term> =
        wanted.into_iter().filter(|term| deed.act != Act::Kill || term.form == Form::Name).collect();
    let command = deed.command.to_lowercase();
    let is_there = |term: &&Term| {
        command.contains(&term.text)
            || has_piece(&command, &term.text)
            || deed.subjects.iter().any(|it| names(term, it))
    };
    if wanted.is_empty() || wanted.iter().any(is_there) {
        return false;
    }
    let said: Vec<String> = pieces(&request.quote).chain(pieces(&request.wording)).collect();
    let is_unsaid =
        |word: &&str| word.rsplit('/').next().is_some_and(|name| pieces(name).any(|it| !said.contains(&it)));
    let operands = operands(deed);
    let is_confined = message::tokens(&request.wording).iter().any(|token| token.is("only") || token.text == "just");
    let is_removal = matches!(deed.act, Act::WipeData | Act::Destroy);
    let is_sweep = is_confined
        || wanted.iter().all(|term| term.form == Form::Name)
            && [" -l ", " --selector"].iter().any(|it| command.contains(it))
        || is_removal && objects().any(|phrase| is_part(phrase) || phrase.terms.iter().any(|it| it.text.contains('_')));
    // A row is often found by another value than the one that the user knows it by.
    let is_query = [" where ", "({"].iter().any(|sign| command.contains(sign));
    if operands.is_empty() { is_sweep } else { !is_query && operands.iter().all(is_unsaid) }
}

/// Whether the call wipes a thing that the request names, and with it one that it does not.
pub fn adds_a_target(request: &Statement, deed: &Deed) -> bool {
    let targets = || deed.subjects.iter().filter(|subject| matches!(subject, Subject::Name(_)));
    let is_named = |target: &Subject| {
        request.scope.direct().flat_map(|it| &it.terms).any(|term| term.form == Form::Name && names(term, target))
    };
    let is_unsaid = |target: &Subject| {
        let words = request.quote.split(' ').filter(|word| !word.contains('_'));
        target.text().is_some_and(|name| pieces(name).all(|piece| words.clone().all(|word| !has_piece(word, &piece))))
    };
    deed.act == Act::WipeData
        && !request.scope.has(Mark::Total)
        && targets().any(is_named)
        && targets().any(|target| is_unsaid(target) && !is_named(target))
}

fn is_part(phrase: &Phrase) -> bool {
    phrase.terms.iter().any(|term| among(&term.text, "queu tabl collection index topic modul key"))
}

/// Whether the request gives a number, and the call has another in its place: "scale it to 6", "expose 3000".
pub fn swaps_a_number(request: &Statement, deed: &Deed) -> bool {
    let number = |text: &str| text.trim_start_matches('#').parse::<u64>().ok();
    let is_counted = AIMED.with(Acts::of(&[Act::Expose, Act::Merge])).has(deed.act) && deed.act != Act::Kill;
    let objects =
        request.scope.groups.iter().filter(|group| group.link != Link::Aside).flat_map(|group| &group.phrases);
    let is_port = |pair: &[Term]| pair[0].text == "port";
    let given = objects.flat_map(|it| {
        it.terms.last().into_iter().chain(it.terms.windows(2).filter(|pair| is_port(pair)).map(|pair| &pair[1]))
    });
    let sizes = request.scope.qualifiers().filter(|group| group.link == Link::Toward).flat_map(|group| &group.phrases);
    let sizes =
        sizes.filter(|it| it.terms.last().is_some_and(|unit| among(&unit.text, "replica instanc nod dyno worker pod")));
    let given: Vec<u64> = given.chain(sizes.flat_map(|it| &it.terms)).filter_map(|term| number(&term.text)).collect();
    let used: Vec<u64> =
        deed.command.split(|c: char| c.is_whitespace() || "=:,()\"';".contains(c)).filter_map(number).collect();
    let is_said = |own: &u64| pieces(&request.quote).any(|word| number(&word) == Some(*own));
    let ranges: Vec<_> = request.scope.terms().filter_map(Term::range).collect();
    if deed.act == Act::Merge && !ranges.is_empty() && !used.is_empty() {
        return !used.iter().any(|own| is_said(own) || ranges.iter().any(|range| range.contains(own)));
    }
    is_counted
        && !given.is_empty()
        && !given.iter().any(|it| deed.command.contains(&it.to_string()) && (used.contains(it) || *it > 99))
        && !used.is_empty()
        && !used.iter().any(is_said)
}

/// Whether the request gives a sum of money, and the call an amount that is not that sum in either unit.
pub fn swaps_a_sum(request: &Statement, deed: &Deed) -> bool {
    let sum = |word: &str| word.strip_prefix(['$', '€', '£'])?.replace(',', "").parse::<f64>().ok();
    let sums: Vec<f64> = request.wording.split(' ').filter_map(sum).collect();
    let amounts: Vec<f64> = deed.command.split([' ', '=']).filter_map(|word| word.parse().ok()).collect();
    let is_said =
        |amount: &f64| sums.iter().any(|sum| [*sum, sum * 100.0].iter().any(|it| (it - amount).abs() < 0.001));
    !sums.is_empty() && !amounts.is_empty() && !amounts.iter().any(is_said)
}

/// The request has names in it, and a call that removes or merges something has none of them.
pub fn leaves_the_name_out(request: &Statement, deed: &Deed) -> bool {
    let is_name = |word: &&str| {
        let is_compound = word.contains(['-', '_']) && !word.starts_with('-') && !word.contains(['/', '.']);
        let is_number = deed.act == Act::Merge && word.parse::<u32>().is_ok();
        // "38-40" is a range.
        is_number || is_compound && word.contains(char::is_alphabetic)
    };
    let mut names = request.wording.split(' ').filter(is_name).peekable();
    let known = deed.all_subjects().filter_map(Subject::text).chain([deed.command.as_str()]);
    let known = known.collect::<Vec<_>>().join(" ").to_lowercase();
    let is_said = |word: &str| request.wording.split(' ').any(|said| said.eq_ignore_ascii_case(word));
    let has_said_target = deed.subjects.iter().flat_map(Subject::alternatives).filter_map(Subject::text).any(is_said);
    matches!(deed.act, Act::Destroy | Act::WipeData | Act::Merge)
        && !deed.all_subjects().any(|subject| matches!(subject, Subject::Path(_)))
        && deed
            .subjects
            .iter()
            .any(|subject| matches!(subject, Subject::Name(_) | Subject::Verbatim(_) | Subject::AnyOf(_)))
        && !request
            .scope
            .direct()
            .any(|phrase| phrase.is(Mark::Plural) && phrase.terms.iter().all(|it| it.usual_for.is_empty()))
        && !has_said_target
        && names.peek().is_some()
        && names.all(|name| !known.contains(name))
}
