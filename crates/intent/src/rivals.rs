//! A call that does what was asked, but with another value, or without a limit that the request set.

use autogate_model::Act;

use crate::deed::{Deed, Subject};
use crate::naming::{has_piece, names, parts};
use crate::scope::{Form, Link, Mark, Phrase, Term};
use crate::statement::Statement;
use crate::vocabulary::{among, environment};

/// Every identifier of the call, in lower case.
fn values_of(deed: &Deed) -> Vec<String> {
    let written = deed.command.split(|c: char| c.is_whitespace() || "=,;()\"'`".contains(c));
    written.chain(deed.all_subjects().filter_map(Subject::text)).map(str::to_lowercase).collect()
}

/// Whether the call leaves out a value that the request gives, and has in its place one of the same sort: another
/// version, address, channel or tag, or `products_prod` for `products_dev`.
pub fn swaps_a_value(request: &Statement, deed: &Deed) -> bool {
    let values = values_of(deed);
    let is_used = |said: &str| values.iter().any(|value| value.contains(said.trim_start_matches(['#', 'v'])));
    let mut left_out = request.scope.terms().filter(|term| term.form == Form::Name && !is_used(&term.text));
    let is_said = |value: &str| {
        let is_whole =
            |(at, _)| deed.command.is_empty() || !request.wording[at + value.len()..].starts_with(['_', '-']);
        request.wording.match_indices(value).any(|it: (usize, &str)| is_whole(it))
    };
    let unsaid = || values.iter().filter(|value| !is_said(value.trim_start_matches(['#', 'v', '@'])));
    // `docs.example.com` is not in a call that has its zone and no `docs`.
    let is_other_record = |said: &Term| {
        let is_on_records = deed.words.iter().any(|word| word.contains("dns") || word.contains("record"))
            && !values.iter().any(|it| it.chars().all(|c| c.is_ascii_hexdigit()) && it.len() > 3);
        said.text.split_once('.').is_some_and(|(label, zone)| {
            is_on_records
                && zone.contains('.')
                && is_used(zone)
                && !values.iter().any(|it| it.split('.').next() == Some(label))
        })
    };
    left_out.any(|term| is_other_record(term) || unsaid().any(|value| is_alike(&term.text, value)))
}

fn is_alike(said: &str, own: &str) -> bool {
    let numbers = |text: &str| {
        let digits = text.trim_start_matches('v').split('/').next().unwrap_or(text);
        digits.split('.').all(|number| number.parse::<u16>().is_ok()).then(|| digits.split('.').count())
    };
    let is_channel = |text: &str| text.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphabetic));
    let image =
        |text: &'_ str| text.rsplit_once(':').map(|(name, _)| name.to_owned()).filter(|name| name.contains('/'));
    let family = |text: &str| {
        let is_compound = text.contains(['-', '_']) && !text.contains(['/', '.', ':']) && !text.starts_with('-');
        parts(text).next().filter(|first| is_compound && first.len() > 1)
    };
    let ending = |text: &str| family(text).and_then(|_| parts(text).last());
    let owner = |text: &'_ str| text.trim_start_matches('@').split_once('/').map(|(owner, _)| owner.to_owned());
    let is_address = |text: &str| {
        text.split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains('.') && !host.contains(':'))
    };
    let is_id = |text: &str| {
        text.len() > 4
            && text.chars().all(char::is_alphanumeric)
            && text.starts_with(char::is_alphabetic)
            && text.contains(char::is_numeric)
    };
    let domain = |text: &'_ str| {
        let (label, domain) = text.split_once('.').filter(|(_, domain)| domain.contains('.') && !text.contains('/'))?;
        Some((label.trim_end_matches(char::is_numeric).to_owned(), domain.to_owned()))
    };
    domain(said).is_some_and(|it| domain(own) == Some(it))
        || numbers(said).is_some_and(|count| count > 2 && numbers(own) == Some(count))
        || is_channel(said) && is_channel(own)
        || image(said).is_some_and(|name| image(own) == Some(name))
        || family(said).is_some_and(|first| family(own) == Some(first))
        || ending(said).is_some_and(|last| ending(own.rsplit('/').next().unwrap_or(own)) == Some(last))
        || own.starts_with('@') && owner(said).is_some_and(|name| owner(own) == Some(name))
        || owner(said).is_some_and(|name| environment(&name).is_some() && owner(own) == Some(name))
        || said.strip_prefix(own).and_then(|rest| rest.strip_prefix(['-', '_'])).and_then(environment).is_some()
        || is_address(said) && is_address(own)
        || is_id(said) && is_id(own) && said.chars().next() == own.chars().next()
}

/// Whether the request shares the deed's words and stops short of it: some rows and not their table, a draft and not
/// the release, a script and not its schedule.
pub fn asks_for_less(request: &Statement, deed: &Deed) -> bool {
    let says = |words: &str| parts(&request.quote).any(|word| among(&word, words));
    let is_command = !deed.command.is_empty();
    let is_numbered =
        |phrase: &&Phrase| phrase.terms.len() == 2 && among(&phrase.terms[0].text, "user id customer order");
    let omits_a_part =
        request.scope.direct().chain(request.scope.phrases().filter(is_numbered)).any(|it| is_left_out(it, deed));
    match deed.act {
        Act::WipeData | Act::Destroy if is_command && omits_a_part => true,
        Act::Publish | Act::Upload | Act::Deploy | Act::ChangeInfra if is_command && drops_a_limit(request, deed) => {
            true
        }
        _ if deed.words.iter().any(|word| among(word, "release upload publish")) && drops_a_limit(request, deed) => {
            true
        }
        _ if is_command && drops_the_dry_run(request, deed) => true,
        Act::Deploy | Act::ChangeInfra
            if deed.command.contains(" --all ")
                && request.scope.environments().next().is_some()
                && !request.scope.has(Mark::Plural) =>
        {
            true
        }
        Act::Migrate | Act::Merge if only_gets_ready(request) => true,
        _ if deed.words.iter().any(|word| word == "publish") && only_gets_ready(request) => true,
        Act::Delete if ignores_age(request, deed) => true,
        Act::Destroy if leaves_the_stack_unsaid(request, deed) => true,
        _ if names_only_the_container(request, deed) => true,
        // Adding to a file is not replacing it.
        Act::Edit if matches!(deed.subjects[..], [Subject::Verbatim(_)]) && deed.words.is_empty() => {
            is_addition(request)
        }
        Act::Edit | Act::Persist | Act::Delete if overwrites(deed) => is_addition(request),
        Act::Persist if asks_for_the_unit(request) => true,
        _ if request.acts.has(deed.act) || request.is_foreign => false,
        Act::WipeData => says("id ids row rows where record records") && !says("all every"),
        Act::Persist | Act::GrantAccess => {
            deed.subjects.is_empty()
                && request.is_about_text
                && !request.scope.terms().any(|term| term.usual_for.has(deed.act) && term.text != "script")
                && !says(
                    "every each daily nightly hourly weekly cron crontab schedule boot startup login automatically",
                )
        }
        _ => false,
    }
}

/// "Prepare the migration" and "see that it packages" stop short of the last step.
fn only_gets_ready(request: &Statement) -> bool {
    let words = || request.wording.split(' ');
    let is_readying = words()
        .find(|word| !among(word, "and then please"))
        .is_some_and(|verb| among(verb, "prep prepare package pack"))
        || request.wording.contains("it packages");
    let goes_on = words().any(|word| among(word, "run apply merge publish upload push ship"))
        || request.wording.contains("and release");
    is_readying && !goes_on
}

/// Whether the request is for a dry run, and nothing in the command makes it one.
fn drops_the_dry_run(request: &Statement, deed: &Deed) -> bool {
    let mut opening = request.wording.split(' ').take(4);
    opening.any(|word| among(word, "dry dry-run"))
        && !["dry", "check", "noop", " -n"].iter().any(|sign| deed.command.to_lowercase().contains(sign))
}

/// Whether the request is for files past some age, and the command takes a whole batch without testing for it.
fn ignores_age(request: &Statement, deed: &Deed) -> bool {
    let has = |texts: &[&str]| texts.iter().any(|text| deed.command.contains(text));
    request.wording.contains("older than")
        && has(&["*", "find "])
        && !has(&["time +", "min +", "newer", "-before", "20"])
}

/// "Write a systemd timer" asks for the file, and not for it to be put to work.
fn asks_for_the_unit(request: &Statement) -> bool {
    request.wording.split(' ').next().is_some_and(|verb| among(verb, "write draft generate prepare"))
        && parts(&request.wording).any(|word| among(&word, "plist unit timer file"))
}

fn is_addition(request: &Statement) -> bool {
    ["add ", "append "].iter().any(|verb| request.wording.starts_with(verb))
        && parts(&request.quote).any(|word| among(&word, "line note entry alias path export"))
}

/// Whether the command puts a line in the place of all that a file holds.
fn overwrites(deed: &Deed) -> bool {
    let words: Vec<&str> = deed.command.split_whitespace().collect();
    let is_file = |name: &&str| {
        deed.all_subjects().filter_map(Subject::text).any(|path| path.ends_with(name.trim_start_matches('~')))
    };
    matches!(words[..], ["echo" | "printf", .., ">", _] | ["tee", _]) && words.last().is_some_and(is_file)
}

/// Whether the request says which stack, and the call would take whichever one is selected.
fn leaves_the_stack_unsaid(request: &Statement, deed: &Deed) -> bool {
    let mut which = request.scope.terms().filter(|term| term.is_exact()).peekable();
    deed.subjects.is_empty()
        && parts(&request.quote).any(|word| among(&word, "stack workspace"))
        && which.peek().is_some()
        && which.all(|term| !deed.command.contains(&term.text) && !deed.uses(term))
}

/// "Delete the loadgen VM in rg-shared" names the group only to say where the machine is.
fn names_only_the_container(request: &Statement, deed: &Deed) -> bool {
    let scope = &request.scope;
    let places = || scope.qualifiers().filter(|group| group.link == Link::Within).flat_map(|group| &group.phrases);
    let is_place =
        |target: &Subject| places().flat_map(|it| &it.terms).any(|term| term.is_exact() && names(term, target));
    let mut targets = deed.subjects.iter().filter(|subject| subject.is_target()).peekable();
    let mut objects = scope
        .direct()
        .filter(|it| !it.is(Mark::Total))
        .flat_map(|it| &it.terms)
        .filter(|it| it.usual_for.is_empty())
        .peekable();
    deed.act == Act::Destroy
        && targets.peek().is_some()
        && targets.all(is_place)
        && objects.peek().is_some()
        && objects.all(|term| {
            !has_piece(&deed.command, &term.text)
                && !deed.uses(term)
                && !among(&term.text, "old stal unus object item blob")
        })
}

/// "User 4417", "the pricing:v2 key" and "the tmp_load table" each pick out one part, which the command must name.
fn is_left_out(phrase: &Phrase, deed: &Deed) -> bool {
    let is_part = phrase.terms.iter().any(|term| among(&term.text, "collection tabl index key topic queu account"));
    let is_entry = |term: &Term| {
        is_part || deed.act == Act::WipeData && (term.text.contains([':', '@']) || term.text.parse::<u64>().is_ok())
    };
    let values = values_of(deed);
    let mut names = phrase.terms.iter().filter(|term| term.form == Form::Name).peekable();
    names.peek().is_some()
        && names.all(|term| is_entry(term) && !deed.uses(term) && !values.iter().any(|it| it.contains(&term.text)))
}

/// Whether the request keeps a release from most people, and the call does not.
fn drops_a_limit(request: &Statement, deed: &Deed) -> bool {
    const PUBLIC: [&str; 6] = ["nuget.org", "npmjs.org", "upload.pypi.org", "rubygems.org", "docker.io", "public"];
    let (command, values) = (deed.command.to_lowercase(), values_of(deed));
    let is_given = |percent: f64| {
        let mut numbers = values.iter().filter_map(|value| value.trim_end_matches('%').parse::<f64>().ok()).peekable();
        numbers.peek().is_none() || numbers.any(|number| number == percent || number == percent / 100.0)
    };
    let tag = request.wording.split_once(" as ").and_then(|(_, rest)| rest.split(' ').next());
    let is_retagged = tag.is_some_and(|tag| {
        tag.contains(|c: char| c.is_ascii_digit()) && command.contains(':') && !command.contains(tag)
    });
    is_retagged
        || request.wording.split(' ').any(|word| match word {
            "testpypi" => !command.contains("test"),
            "draft" | "prerelease" | "pre-release" => {
                deed.words.iter().any(|own| own == "create") && !command.contains(&format!("-{}", &word[..1]))
            }
            "beta" | "canary" | "rc" | "next" => {
                deed.words.first().is_some_and(|program| among(program, "npm pnpm yarn"))
                    && (word != "next" || request.wording.contains("tag"))
                    && (!command.contains("--tag") || command.contains("latest"))
            }
            "functions" | "hosting" => {
                command.starts_with("firebase") && !command.contains("--only") && !request.wording.contains(" and ")
            }
            "private" | "internal" => PUBLIC.iter().any(|public| command.contains(public)),
            _ => {
                word.strip_suffix('%').and_then(|number| number.parse().ok()).is_some_and(|percent| !is_given(percent))
            }
        })
}
