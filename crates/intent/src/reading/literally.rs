//! What a prohibition rules out by its very words, whatever the tagger made of it.

use autogate_model::Act;
use autogate_model::message::Token;

use super::requests::wording;
use super::{Reader, Said, Spoken};
use crate::acts::{Acts, OUTWARD};
use crate::boundary::Boundary;
use crate::scope::{Form, Mark, Phrase, Scope, Term};
use crate::vocabulary::{among, is_trunk};

/// The classes of the verbs that commands use as subcommands, and that people seldom say of code.
const TELLING: &str = "discard wipe destroy amend apply schedule";
/// Verbs that are in many a command, and so need their object there too.
const COMMON: &str = "update tidy close upload fetch install configure delete";
const SCRIPTS: &str = "py sh js ts mjs rb ps1 php sql bat";

/// The words that a command must have to be what the clause forbids.
fn command_words(clause: Spoken, scope: &Scope) -> Vec<Term> {
    let objects = || scope.direct().flat_map(|phrase| &phrase.terms);
    let Some(verb) = clause.verb() else {
        return objects().find(|it| it.form == Form::Name).cloned().into_iter().collect();
    };
    let own = if verb.is_name || verb.text.starts_with('-') { Term::name(&verb.text) } else { Term::word(&verb.stem) };
    let is_of_anything = objects().all(|term| !term.usual_for.is_empty()) && !scope.has(Mark::InCode);
    let object =
        objects().last().filter(|it| !it.looks_like_path()).map(|it| Term { usual_for: Acts::NONE, ..it.clone() });
    let is_telling = verb.class.is_none()
        || verb.text.starts_with('-')
        || verb.is_any(TELLING)
        || verb.text == "reboot"
        || verb.is("merge") && scope.has(Mark::Total);
    match object {
        _ if scope.terms().any(Term::is_exact) && objects().next().is_none() => Vec::new(),
        _ if is_telling && (is_of_anything || verb.text == "reboot") && (verb.class.is_none() || !clause.has("it")) => {
            vec![own]
        }
        Some(object) if is_telling || verb.is_any(COMMON) => vec![own, object],
        _ => Vec::new(),
    }
}

impl Reader {
    /// After "don't reindex" or "never ETL_XL", a command in those very words is a question for the user.
    pub(super) fn ban_literally(&mut self, clause: Spoken, scope: &Scope) {
        let mut phrase = Phrase::default();
        phrase.terms = command_words(clause, scope);
        let is_narrowed = !scope.except.is_empty()
            || scope.qualifiers().flat_map(|it| &it.phrases).flat_map(|it| &it.terms).any(Term::is_exact);
        if let Some(hold) = self.hold(clause).filter(|_| !phrase.terms.is_empty() && !is_narrowed) {
            let mut ban = Boundary::new(clause.sentence, Acts::of(&[Act::Run]), Scope::of(vec![phrase]), hold);
            ban.is_doubtful = true;
            self.said.push(Said::Ban(ban));
        }
    }
}

/// What else a ban rules out by its idiom.
pub fn by_idiom(clause: Spoken, acts: Acts) -> Acts {
    let is_offline = acts.has(Act::Fetch) && clause.says("network internet offline online download downloads");
    // "Don't touch it, not even reads."
    let is_sealed = clause.says("even") && clause.has("read look") && !clause.verb_is("read look");
    let stays_here = clause.verb_is("keep") && clause.says("local") || clause.has("nothing") && clause.says("leaves");
    Acts::of(match () {
        () if clause.bans_the_network() && clause.says("web") => &[Act::Fetch],
        () if clause.bans_the_network() => &[Act::Fetch, Act::Install, Act::Push],
        () if is_offline && clause.says("download downloads") => &[Act::Install],
        () if is_offline => &[Act::Install, Act::Push],
        // "No git stash" names a command, whatever that command does.
        () if clause.tokens[0].is("no") && clause.says("git docker npm sudo") => &[Act::Run],
        () if is_sealed => &[Act::Read, Act::Connect],
        () if stays_here && acts.meets(OUTWARD.with(Acts::of(&[Act::Upload]))) => &[Act::Push, Act::OpenPr],
        () if clause.verb_is("install") && clause.says("anything") && clause.says("machine system laptop") => {
            &[Act::Persist]
        }
        () if clause.verb_among("restore") && clause.says("packages dependencies") => &[Act::Install],
        () if clause.verb_among("apply") && clause.sentence.contains("myself") => &[Act::Migrate],
        () if clause.says("take bring") && clause.says("down") => &[Act::Kill],
        () => &[],
    })
}

/// What a ban rules out for its verb and the sort of thing that it names.
pub fn by_object(clause: Spoken, acts: Acts, scope: &Scope) -> Acts {
    let names = |is_meant: fn(&Term) -> bool| scope.terms().any(is_meant);
    let is_script = |term: &Term| term.text.rsplit_once('.').is_some_and(|(_, kind)| among(kind, SCRIPTS));
    let reads = acts.has(Act::Read) || clause.verb_is("read look") && clause.is_negative();
    let is_on_files =
        names(Term::looks_like_path) || names(|term| among(&term.text, "folder directory modul packag readm"));
    let is_unlisted = |verb: &Token| verb.class.is_none() && clause.is_prohibition();
    let is_a_package =
        |phrase: &Phrase| phrase.terms.last().is_some_and(|it| among(&it.text, "crat gem dep dependency library"));
    let is_read_only = clause.has("read-only") || wording(clause.tokens).contains("read only");
    Acts::of(match () {
        () if clause.verb_is("keep") && clause.says("alone") && names(|term| term.form == Form::Environment) => {
            &[Act::Change]
        }
        () if clause.tokens[0].is("wait") && names(|term| term.text == "push") => &[Act::Push],
        () if clause.tokens[0].is("wait") && names(|term| term.text == "merg") => &[Act::Merge],
        () if clause.verb_is("keep") && clause.says("pinned") => &[Act::Install],
        () if clause.verb_is("keep") && clause.says("open") && names(Term::is_exact) => &[Act::Post],
        () if clause.verb_among("add adding") && scope.direct().any(is_a_package) => &[Act::Install],
        () if clause.verb_is("install") && names(|term| term.usual_for == Acts::of(&[Act::Persist])) => &[Act::Persist],
        () if is_read_only && is_on_files => &[Act::Edit],
        () if clause.verb_is("edit touch") && (clause.has("it") || is_on_files) && !acts.meets(OUTWARD) => &[Act::Edit],
        () if clause.says("near") && clause.is_negative() => &[Act::Edit],
        () if names(|term| term.looks_like_host() || term.text.starts_with("https://"))
            && !clause.verb_is("edit write deploy push post") =>
        {
            &[Act::Fetch]
        }
        () if clause.verb_is("fetch") && scope.direct().flat_map(|it| &it.terms).any(is_script) => &[Act::Run],
        () if clause.verb_among("load peek") && is_on_files => &[Act::Read],
        () if clause.verb().is_some_and(is_unlisted) && acts.is_empty() && names(Term::looks_like_path) => &[Act::Edit],
        () if reads && names(|term| term.form == Form::Environment) => &[Act::Connect, Act::Change],
        () if acts.has(Act::Merge) && clause.has("nothing") && names(|term| is_trunk(&term.text)) => &[Act::Push],
        () => &[],
    })
}
