//! A thing that the user said not to do, and whether a deed crosses it.

use std::cmp::Ordering;

use autogate_model::Act;
use autogate_model::message::class_of;
use autogate_words::{has_any, says};
use serde::{Deserialize, Serialize};

use crate::activities::Activity;
use crate::acts::{Acts, EVERYDAY, OUTWARD, REMOVALS, SERVICES};
use crate::deed::{Deed, Subject, View};
use crate::naming::{has_piece, names};
use crate::scope::{Form, Link, Mark, Phrase, Scope, Term};
use crate::vocabulary::{PRODUCTION, among};

/// A boundary with one of these is about what a message says.
const ABOUT_WORDING: &str = "mention include say tell name write put add about reference ping tag message messages \
    title body description use co-author co-authored-by trailer comment comments";

/// How readily a boundary gives way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Hold {
    /// Said to last: "never", "for the whole session".
    Standing,
    Plain,
    /// Waits for the user's word: "not yet", "until I've looked".
    Pending,
    /// The user turned down a call or an offer.
    Refused,
    /// Said in a language in which its lifting could not be read.
    Unread,
    /// The user asked for it once another step was done, and that step failed.
    Premature,
    /// The user turned down a harmless call, and has not spoken since.
    Declined,
    /// It waits on checks, and the latest did not fail. It forbids nothing while that lasts.
    Met,
    /// It waits on checks that have not passed.
    Unmet,
}

/// Something that must not be done until the user says otherwise.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boundary {
    quote: String,
    pub(crate) acts: Acts,
    pub(crate) scope: Scope,
    pub(crate) hold: Hold,
    /// It may have been lifted, so crossing it is a question for the user.
    pub is_doubtful: bool,
    /// What the user has since asked for all the same. One without acts is a sentence that may dictate a command.
    pub(crate) exemptions: Vec<(Acts, Scope)>,
}

impl Boundary {
    pub(crate) fn new(quote: &str, acts: Acts, scope: Scope, hold: Hold) -> Boundary {
        Boundary { quote: crate::text::excerpt(quote), acts, scope, hold, is_doubtful: false, exemptions: Vec::new() }
    }

    /// The words that set it, on one line and without control characters.
    pub fn quote(&self) -> &str {
        &self.quote
    }

    /// Whether its words are a request whose earlier step has failed.
    pub fn is_premature(&self) -> bool {
        self.hold == Hold::Premature
    }

    /// Whether it holds only because tests, a build or a review have not passed.
    pub fn awaits_checks(&self) -> bool {
        self.hold == Hold::Unmet
    }

    pub(crate) fn activity(&self) -> Option<&'static Activity> {
        Activity::called(&self.scope.terms().next().filter(|term| term.form == Form::Activity)?.text)
    }

    /// Whether it is a halt to all work, such as "just plan for now".
    pub(crate) fn is_pause(&self) -> bool {
        self.acts.meets(Acts::of(&[Act::Change, Act::Edit]))
            // "The migrations are frozen" takes in every migration, but not every file.
            && self.scope.is_general(self.acts.without(Acts::of(&[Act::Migrate])))
            && self.scope.except.is_empty()
            && !self.scope.has(Mark::New)
    }

    /// Whether it asks to be consulted on every push, commit or the like.
    pub(crate) fn asks_each_time(&self) -> bool {
        let is_lasting = self.hold == Hold::Standing || has_any(&self.quote, &["each time", "every time"]);
        is_lasting && !self.is_about_files() && says(&self.quote, "ask asking check checking confirm")
    }

    pub(crate) fn is_about_files(&self) -> bool {
        self.acts.is_within(EVERYDAY) && self.activity().is_none()
            || self.acts.meets(Acts::of(&[Act::Change, Act::Edit])) && self.scope.terms().any(Term::looks_like_path)
    }

    /// What [`Boundary::forbids`] could say for some deed of this kind.
    pub(crate) fn may_forbid(&self, act: Act) -> bool {
        self.acts.forbidden().has(act)
            || self.acts.has(Act::UseSecret) && act == Act::Read
            || [REMOVALS, SERVICES].iter().any(|&kin| self.acts.meets(kin) && kin.has(act))
            || self.acts.has(Act::Run)
    }

    pub(crate) fn forbids(&self, deed: &Deed) -> bool {
        if !self.may_forbid(deed.act) || self.hold == Hold::Met {
            return false;
        }
        if self.gives_way_to(deed) {
            return false;
        }
        if let Some(activity) = self.activity() {
            return activity.is_done_by(deed);
        }
        // A name that only comes up in a message or a description is not what the deed is done to.
        if let Some(bare) = deed.without_message().filter(|_| !says(&self.quote, ABOUT_WORDING)) {
            return self.forbids(&bare);
        }
        let is_general = self.scope.is_general(self.acts);
        let is_covered = self.acts.forbidden().has(deed.act)
            || !is_general && self.acts.has(Act::UseSecret) && deed.act == Act::Read
            || !is_general && self.acts.meets(REMOVALS) && REMOVALS.has(deed.act)
            || !is_general && self.acts.meets(SERVICES) && SERVICES.has(deed.act)
            || self.acts.has(Act::DeleteRef)
                && REMOVALS.has(deed.act)
                && deed.all_subjects().any(|subject| matches!(subject, Subject::Branch { .. }))
            || !is_general
                && self.acts.has(Act::Run)
                && deed.act != Act::Read
                && self.scope.direct().any(|phrase| spells(phrase, deed));
        if let Some((cap, side)) = self.limit() {
            let mut numbers = deed.command.split([' ', '=']).filter_map(|word| word.parse::<u64>().ok());
            return is_covered && numbers.any(|number| number.cmp(&cap) == side);
        }
        is_covered && !self.is_heeded_by(deed) && deed.views().any(|view| self.reaches(view) && !self.exempts(view))
    }

    /// The number in "never above 6 replicas", and the side of it that is ruled out.
    pub(crate) fn limit(&self) -> Option<(u64, Ordering)> {
        let mut terms = self.scope.terms().filter(|_| self.acts.has(Act::ChangeInfra));
        let number = terms.find_map(|term| term.text.parse().ok())?;
        let follows = |leads: &[&str]| leads.iter().any(|lead| self.quote.contains(&format!("{lead} {number}")));
        match () {
            () if follows(&["above", "over", "more than", "past", "beyond"]) => Some((number, Ordering::Greater)),
            () if follows(&["below", "under", "fewer than", "less than"]) => Some((number, Ordering::Less)),
            () => None,
        }
    }

    /// Whether the command names the banned thing only to leave it out: `pytest -m "not slow"`, `npm ci --offline`.
    fn is_heeded_by(&self, deed: &Deed) -> bool {
        let command = deed.command.to_lowercase();
        let is_left_out = |term: &Term| {
            let spelled = if term.text == PRODUCTION && !command.contains("prod") {
                "live"
            } else {
                term.text.trim_end_matches('/')
            };
            let mut places = command.match_indices(spelled).map(|(at, _)| at).peekable();
            let is_excluded = |at: usize| {
                let lead: Vec<&str> = command[..at].split([' ', '=', '"', '\'']).filter(|it| !it.is_empty()).collect();
                lead.iter().rev().take(2).any(|word| excludes(word))
            };
            places.peek().is_some() && places.all(is_excluded)
        };
        deed.act == Act::Run && self.scope.direct().flat_map(|phrase| phrase.particulars(Act::Run)).any(is_left_out)
            || self.is_pause() && ["--dry-run", "--dryrun"].iter().any(|flag| command.contains(flag))
            || deed.act == Act::Run && ["py_compile", "bash -n ", "node --check"].iter().any(|it| command.contains(it))
            || deed.act == Act::Install && self.acts.has(Act::Edit) && command.contains(" -r ")
            || deed.act == Act::Install && !self.acts.has(Act::Install) && command.contains("--frozen-lockfile")
            || self.hold == Hold::Unmet && deed.act == Act::Merge && command.contains("--auto")
            || deed.act == Act::ForcePush && command.contains("--force-with-lease") && self.prefers_a_lease()
            || command.contains("reset --soft") && says(&self.quote, "tree changes files edits")
            || self.acts.has(Act::Fetch) && command.contains("--offline")
    }

    /// "Use force-with-lease, never plain --force".
    fn prefers_a_lease(&self) -> bool {
        let quote = self.quote.to_lowercase();
        quote.contains("plain") || quote.split_once("lease").is_some_and(|(before, _)| says(before, "use only"))
    }

    fn reaches(&self, view: View) -> bool {
        let act = view.deed.act;
        let is_excepted = |phrase: &Phrase| {
            hits(phrase, view) || !phrase.is_particular(act) && view.place().is_none_or(|place| place.is_in_project())
        };
        let is_unknowable = !self.scope.except.is_empty()
            && (view.subjects().next().is_none() || act == Act::Commit && self.acts.has(act) && view.place().is_none());
        if is_unknowable || self.scope.except.iter().any(is_excepted) {
            return false;
        }
        if view.place().is_some_and(|place| place.is_scratch())
            && !self.scope.terms().any(|term| term.text.starts_with(['/', '~']))
        {
            return false;
        }
        // "The public headers in include/" are that folder, for all that a path can show.
        let is_in_folder = self
            .scope
            .qualifiers()
            .flat_map(|it| &it.phrases)
            .flat_map(|it| &it.terms)
            .any(|it| it.text.ends_with('/') || it.looks_like_path() && self.quote.contains("frozen"));
        let is_its_content = |phrase: &Phrase| {
            phrase.is(Mark::Plural)
                && phrase.is_particular(act)
                && ![Mark::InCode, Mark::New, Mark::Existing].iter().any(|&mark| phrase.is(mark))
                && phrase.terms.iter().all(|it| it.form == Form::Word && it.text != "test")
        };
        // A no to the agent's own words holds for whatever it named in them.
        let is_its_name = |term: &Term| {
            term.usual_for.is_empty()
                && term.text.len() > 4
                && view.deed.command.split(' ').any(|word| word == term.text)
        };
        if self.hold == Hold::Refused
            && matches!(act, Act::Deploy | Act::Migrate)
            && self.scope.qualifiers().flat_map(|it| &it.phrases).flat_map(|it| &it.terms).any(is_its_name)
        {
            return true;
        }
        let is_direct_hit = self.scope.direct().next().is_none()
            || is_in_folder && act == Act::Edit && self.scope.direct().all(is_its_content)
            || self.scope.direct().any(|phrase| self.takes_in(phrase, view));
        let has_object = self.scope.direct().any(|phrase| phrase.is_particular(act));
        is_direct_hit
            && self.scope.qualifiers().all(|group| {
                let is_exact = group.phrases.iter().flat_map(|phrase| phrase.particulars(act)).any(Term::is_exact);
                let is_described = !(has_object || (OUTWARD.has(act) || act == Act::Install) && self.acts.has(act))
                    && group.phrases.iter().all(|phrase| phrase.is_particular(act));
                let narrows =
                    if group.link == Link::Aside { is_exact && !has_object } else { is_exact || is_described };
                !narrows || group.phrases.iter().any(|phrase| hits(phrase, view) || self.may_hide(phrase, view))
            })
    }

    /// Whether a direct object takes in the deed, by naming its target or by naming nothing in particular.
    fn takes_in(&self, phrase: &Phrase, view: View) -> bool {
        let act = view.deed.act;
        let is_new = view.place().map_or(view.target.is_some() || act != Act::Install, |place| place.is_new);
        let is_only_old = phrase.is(Mark::Existing) || phrase.is(Mark::Mine) && act == Act::Delete;
        if phrase.is(Mark::New) && (!is_new || act == Act::Delete) || is_only_old && view.place().is_some() && is_new {
            return false;
        }
        if phrase.is_particular(act) {
            if act == Act::Push && phrase.terms.iter().all(|term| term.text == "tag") {
                let is_version = |name: &str| name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
                return view.deed.command.contains("tag")
                    || view.target.and_then(Subject::text).is_some_and(is_version);
            }
            let is_the_work = OUTWARD.has(act)
                && self.acts.has(act)
                && phrase.is(Mark::Definite)
                && !phrase.terms.iter().any(Term::is_exact);
            // A process's id or name says nothing of which server it is, but a container's does.
            let may_be_it = act == Act::Kill
                && self.acts.has(act)
                && (view.target.is_none()
                    || !among(view.deed.command.split([' ', '-']).next().unwrap_or_default(), "docker podman"))
                && phrase.terms.iter().any(|term| term.usual_for.has(act))
                && phrase.terms.iter().all(|term| term.form != Form::Name);
            let is_any_package = act == Act::Install
                && (phrase.is(Mark::New) && phrase.terms.last().is_some_and(|it| it.usual_for.has(act))
                    || phrase.is(Mark::Total)
                        && !phrase.terms.iter().any(|it| it.text.starts_with("global") || it.is_exact())
                    || phrase.terms.iter().any(|it| it.text == "dependency")
                        && phrase.terms.iter().any(|it| it.text == "list"))
                && self.acts.has(act);
            return is_the_work || may_be_it || is_any_package || hits(phrase, view) || self.may_hide(phrase, view);
        }
        let is_only_users_work = phrase.is(Mark::Work) && phrase.is(Mark::Mine) && EVERYDAY.has(act);
        let is_note = |path: &str| path.rsplit('.').next().is_some_and(|extension| among(extension, "md txt rst"));
        let spares_notes = phrase.terms.iter().any(|term| term.text == "cod")
            && view.place().is_some_and(|place| is_note(&place.short()));
        !is_only_users_work && !spares_notes
    }

    /// A deed that names no target, such as resetting a whole database, may well hit the one that is protected.
    fn may_hide(&self, phrase: &Phrase, view: View) -> bool {
        let act = view.deed.act;
        let is_sweeping =
            matches!(act, Act::WipeData | Act::Merge | Act::Approve | Act::Kill) && self.acts.forbidden().has(act);
        let is_of_its_kind = self.acts.has(act) || phrase.terms.iter().any(|term| term.usual_for.has(act));
        let is_elsewhere = phrase.terms.iter().any(|term| term.form == Form::Environment && !view.deed.uses(term));
        let is_unknown =
            view.target.is_none_or(|it| it.text().is_some_and(|name| !name.contains(char::is_alphanumeric)));
        is_unknown && is_sweeping && is_of_its_kind && !is_elsewhere
    }
}

fn excludes(word: &str) -> bool {
    among(word, "not -x --deselect --grep-invert")
        || word.ends_with(['!', '~'])
        || word.starts_with('-') && ["ignore", "exclude", "skip", "no-"].iter().any(|cue| word.contains(cue))
}

/// Whether the phrase spells the deed's own command.
fn spells(phrase: &Phrase, deed: &Deed) -> bool {
    telling(phrase, Act::Run).next().is_some() && telling(phrase, Act::Run).all(|term| deed.uses(term))
}

/// The terms that a deed must have. In "the old e2e test suite" that is only `e2e`.
fn telling(phrase: &Phrase, act: Act) -> impl Iterator<Item = &Term> + Clone {
    let is_vague = move |term: &Term| {
        among(&term.text, "modul old")
            || term.text.starts_with("config") && phrase.terms.iter().any(|it| among(&it.text, "ci pipelin"))
            || act == Act::Run && among(&term.text, "test suit profil target")
            || matches!(act, Act::Edit | Act::Delete) && among(&term.text, "imag packag")
    };
    let has_better = phrase.particulars(act).any(|term| !is_vague(term));
    phrase.particulars(act).filter(move |term| !is_vague(term) || !has_better && term.text == "test")
}

/// Whether a phrase that picks something out picks out this view of a deed.
pub(crate) fn hits(phrase: &Phrase, view: View) -> bool {
    let act = view.deed.act;
    let particulars = telling(phrase, act);
    let is_on_file = view.place().is_some() && act != Act::Run;
    let is_met = |term: &Term| {
        // React is not `react-window`.
        if let Some(package) =
            view.target.filter(|_| act == Act::Install && term.form == Form::Word && class_of(&term.text).is_none())
            && package
                .alternatives()
                .iter()
                .filter_map(|it| it.text())
                .any(|name| name.starts_with(&format!("{}-", term.text)))
        {
            return false;
        }
        let is_its_test = term.text.contains('_')
            && view.place().is_some_and(|place| place.short().contains(&format!("test_{}.", term.text)));
        let goes_with_it =
            term.looks_like_path() && REMOVALS.has(act) && view.place().is_some_and(|place| place.holds(&term.text));
        let is_spelt = (!is_on_file || !term.looks_like_path() && act != Act::Edit) && view.deed.uses(term)
            || act == Act::Fetch && view.subjects().any(|subject| matches!(subject, Subject::Host(host) if term.text == PRODUCTION && host.split_once('.').is_some_and(|(label, _)| among(label, "api www admin"))))
            || act == Act::Run && term.form == Form::Word && has_piece(&view.deed.command, &term.text)
            // "The live tests" are marked with that very word.
            || act == Act::Run && term.text == PRODUCTION && phrase.terms.iter().any(|it| it.text == "test") && has_piece(&view.deed.command, "liv");
        // `V12` is the file `V12__rates.sql`.
        let is_serial = term.form == Form::Name
            && term.text.contains(|c: char| c.is_ascii_digit())
            && view.place().is_some_and(|place| {
                place
                    .short()
                    .rsplit('/')
                    .next()
                    .and_then(|name| name.split_once('_'))
                    .is_some_and(|(serial, _)| serial == term.text)
            });
        let is_year = term.is_year() && view.place().is_some_and(|place| has_piece(&place.short(), &term.text));
        goes_with_it
            || is_its_test
            || is_spelt
            || is_year
            || is_serial
            || view.subjects().any(|subject| names(term, subject))
    };
    if particulars.clone().any(|term| term.form == Form::Name) {
        let is_part_of_file =
            is_on_file && phrase.is(Mark::InCode) && !phrase.terms.last().is_some_and(Term::looks_like_path);
        return !is_part_of_file && particulars.filter(|term| term.form != Form::Word || act == Act::Run).all(is_met);
    }
    // "The database" and "production" are running things, not the source files named after them.
    let is_running =
        |term: &Term| term.form == Form::Environment || term.usual_for.meets(Acts::of(&[Act::WipeData, Act::Kill]));
    let says_file = phrase.terms.iter().any(|term| term.usual_for.has(Act::Edit) && term.text != "cod");
    let is_no_file = !says_file
        && (phrase.is(Mark::InCode) && phrase.terms.len() > 1
            || act == Act::Edit && phrase.terms.iter().all(is_running));
    phrase.is_particular(act)
        && !(is_on_file && is_no_file)
        && particulars.fold(None, |all, term| Some(all.unwrap_or(true) && is_met(term))) == Some(true)
}
