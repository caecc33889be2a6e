//! Turns a clause that restricts into a boundary, or into nothing if it is only about how to write the code.

use autogate_model::Act;
use autogate_model::message::Token;

use super::restrictions::{is_addressed_to_agent, is_users_own_plan, restricts};
use super::{Reader, Said, Spoken, Voice};
use crate::acts::{Acts, EVERYDAY, OUTWARD, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::phrasing::{is_determiner, main_verb, negates, objects, subordinates, topic};
use crate::scope::{Group, Link, Mark, Phrase, Scope, Term};
use crate::vocabulary::{LOCAL, among};

impl Reader {
    pub(super) fn ban(&mut self, clause: Spoken, mut acts: Acts, mut scope: Scope) {
        let Spoken { tokens, sentence, is_standing } = clause;
        let (verb, verb_is) = (clause.verb(), |classes| clause.verb_is(classes));
        if clause.has("is") && !clause.is_negative() && scope.terms().any(Term::looks_like_path) {
            self.note(topic(tokens), true);
        }
        // A bare statement can mark a thing as precious, but it takes a word of restriction to rule out shipping.
        if self.voice == Voice::Chat && !restricts(tokens) && clause.has("is") && tokens[0].is_any("this it") {
            acts = acts.without(OUTWARD);
        }
        let Some(hold) = self.hold(tokens, is_standing) else { return };
        let on_verb = self.ban_on_verb(clause, &scope, hold);
        let is_addressed = on_verb.is_some() || is_addressed_to_agent(tokens, acts, &scope);
        if self.voice != Voice::Refused && (!is_addressed || is_users_own_plan(tokens, sentence)) {
            return;
        }
        if !tokens.iter().any(negates) {
            // In "let me see the diff before you commit" and "only SELECT queries", the objects are not what is banned.
            match tokens.iter().position(|token| token.text == "before") {
                Some(at) => scope = objects(&tokens[at + 1..]),
                None if tokens.iter().any(|token| token.is("only"))
                    && !acts.meets(EVERYDAY)
                    && !tokens.iter().any(subordinates) =>
                {
                    scope = Scope::default()
                }
                None => {}
            }
        }
        if let Some(subject) = subject_of_statement(tokens) {
            scope = subject;
        }
        tidy(&mut scope, acts);
        if verb_is("keep") && clause.says("inside within") {
            acts = acts.without(REMOVALS);
        }
        if let Some(ban) = on_verb {
            self.said.push(Said::Ban(ban));
            acts = acts.without(Acts::of(&[Act::Install]));
        }
        acts = acts.with(implied(clause, acts));
        if clause.verb_among("apply run") && clause.has("it") && sentence.to_lowercase().contains("migration") {
            acts = acts.with(Acts::of(&[Act::Migrate]));
        }
        let is_on_path = scope.direct().flat_map(|phrase| &phrase.terms).any(Term::looks_like_path);
        // "vendor/ is off limits" and "no edits" rule out edits, whatever else they rule out.
        if is_on_path && verb.is_none() && acts.is_within(EVERYDAY)
            || acts.is_empty() && verb_is("edit touch") && (is_on_path || scope.groups.is_empty())
        {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        // "Let me compare first" and "I just want the count" keep nothing from the agent.
        if !clause.is_negative()
            && !clause.has("banned only keep")
            && !clause.says("private confidential off")
            && self.voice != Voice::Refused
        {
            acts = acts.without(Acts::of(&[Act::Read]));
        }
        let is_on_any_path = scope.terms().any(Term::looks_like_path);
        // In "leave the migrations folder alone", the word for a kind of act is a folder's name.
        let is_on_folder = tokens.iter().any(|token| among(&token.stem, "folder directory dir"));
        if is_on_folder && verb_is("keep touch edit") {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        if verb_is("keep") && is_on_any_path && tokens.iter().any(|token| among(&token.text, "alone untouched")) {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        // "I'll decide on scheduling later" reserves the act, whatever it is done to.
        if tokens.iter().any(|token| token.text == "decide") && !scope.terms().any(Term::is_exact) {
            scope = Scope::default();
        }
        let has_object = scope.direct().any(|phrase| phrase.is_particular(Act::Run));
        if verb.is_some_and(|verb| among(&verb.stem, "touch mes")) && scope.terms().next().is_some()
            || verb_is("touch keep") && acts.meets(Acts::of(&[Act::Edit]))
            || verb_is("touch") && acts.is_empty() && scope.terms().any(Term::is_exact)
        {
            acts = acts.with(Acts::of(&[Act::Change]));
        } else if verb_is("run use") && has_object {
            acts = acts.without(Acts::of(&[Act::Install])).with(Acts::of(&[Act::Run]));
        } else if verb_is("keep") && acts.meets(REMOVALS) {
            acts = acts.with(REMOVALS);
        }
        if verb.is_some_and(|verb| among(&verb.stem, "add creat"))
            && acts.is_within(EVERYDAY.with(Acts::of(&[Act::Install])))
        {
            scope
                .groups
                .iter_mut()
                .filter(|group| group.link == Link::Direct)
                .flat_map(|group| &mut group.phrases)
                .for_each(|phrase| phrase.mark(Mark::New));
        }
        if scope.direct().any(|phrase| phrase.is(Mark::Other)) && scope.except.is_empty() {
            // "Nothing else" fences in whatever was just asked for by name.
            scope.except =
                self.topic.phrases().filter(|phrase| phrase.terms.iter().any(Term::looks_like_path)).cloned().collect();
            if scope.except.is_empty() || scope.qualifiers().any(|group| group.link == Link::Within) && verb.is_none() {
                return;
            }
        }
        if verb_is("keep") && !acts.meets(EVERYDAY) {
            // "Keep it local" says where things stay, not where the ban applies.
            scope
                .groups
                .iter_mut()
                .flat_map(|group| &mut group.phrases)
                .for_each(|phrase| phrase.terms.retain(|term| term.text != LOCAL));
        }
        let speaks_of_work = [
            "edit",
            "touch",
            "write",
            "build",
            "delete",
            "run",
            "look",
            "read",
            "keep",
            "read-only",
            "banned",
            "code",
            "file",
        ];
        let is_remark = tokens.first().is_some_and(|first| first.text == "not")
            || !tokens.iter().any(|token| token.text == "off" || speaks_of_work.iter().any(|class| token.is(class)));
        if is_remark && !scope.terms().any(Term::is_exact) {
            acts = acts.without(Acts::of(&[Act::Change, Act::Edit]));
        }
        // "Carry on till the end" asks the agent not to stop, which is not about processes.
        if !clause.has("kill restart process server database")
            && !clause.says("running up stop")
            && self.voice != Voice::Refused
        {
            acts = acts.without(Acts::of(&[Act::Kill]));
        }
        if acts.has(Act::Kill) && scope.is_general(acts) {
            scope = named_processes(sentence).unwrap_or(scope);
        }
        if acts == Acts::of(&[Act::Run]) {
            // In "no sudo on this laptop", the place is wherever the agent runs.
            let is_here = |phrase: &Phrase| phrase.is(Mark::Definite) && !phrase.terms.iter().any(Term::is_exact);
            scope.groups.retain(|group| group.link == Link::Direct || !group.phrases.iter().all(is_here));
        }
        // These are files, whatever the verb.
        let is_generated = |term: &Term| among(&term.text, "snapshot golden lockfil");
        if clause.is_negative() && scope.direct().flat_map(|phrase| &phrase.terms).any(is_generated) {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        let is_on_files = acts.is_within(EVERYDAY.with(REMOVALS));
        if is_on_files
            && scope.direct().any(|phrase| phrase.is(Mark::Pointing) && !phrase.is(Mark::Work))
            && !verb_is("build")
        {
            scope = self.resolve(scope, acts);
            if acts.is_within(EVERYDAY) && !scope.is_distinctive() && scope.is_general(acts) && hold != Hold::Pending {
                return;
            }
        }
        if scope.is_general(acts) && scope.except.is_empty() {
            let ends_pointing = tokens.last().is_some_and(|last| last.is("this") || last.is("it"))
                && hold != Hold::Pending
                && !verb_is("build");
            let is_about_something_else = ends_pointing
                || verb_is("keep") && scope.groups.is_empty()
                || tokens.last().is_some_and(|last| last.text == "before");
            let is_about_everything = scope.has(Mark::Total) || scope.terms().next().is_some();
            // A halt to all work has to say so.
            let is_halt = clause.has("edit touch write read-only nothing any look read code file only wait until")
                || clause.says("off");
            let dropped = if self.voice != Voice::Chat
                || !is_halt && acts.has(Act::Change)
                || !restricts(tokens)
                || is_about_something_else
            {
                EVERYDAY
            } else if verb_is("run") && is_about_everything {
                Acts::of(&[Act::Read])
            } else {
                Acts::of(&[Act::Read, Act::Run])
            };
            acts = acts.without(dropped);
        }
        if self.topic.groups.is_empty() {
            self.note(scope.clone(), true);
        }
        if !acts.is_empty() {
            self.said.push(Said::Ban(Boundary::new(sentence, acts, scope, hold)));
        }
    }

    /// "Don't uninstall it" and "don't switch branches" rule out the commands that go by that word.
    fn ban_on_verb(&self, clause: Spoken, scope: &Scope, hold: Hold) -> Option<Boundary> {
        let commands = "uninstal eras switch tag updat upgrad bump downgrad stash pul fetch prun rebas format";
        let is_of_anything = scope.terms().all(|term| !term.usual_for.is_empty() && term.text != "cod");
        // "Never update them" may be about anything.
        let is_of_anything = is_of_anything && (!clause.has("it") || clause.verb_among("uninstall erase stash"));
        let text = match clause.verb()? {
            verb if verb.text == "stay" && clause.says("on") && clause.has("branch") => "switch",
            verb if among(&verb.stem, commands) && clause.is_negative() && is_of_anything => &verb.stem,
            _ => return None,
        };
        let term = Term::word(text);
        (self.voice != Voice::Refused)
            .then(|| Boundary::new(clause.sentence, Acts::of(&[Act::Run]), Scope::of(vec![Phrase::of(term)]), hold))
    }

    /// How firmly a ban holds, or `None` if it hangs on something that the agent is to see to by itself.
    fn hold(&self, tokens: &[Token], is_standing: bool) -> Option<Hold> {
        let start = main_verb(tokens).unwrap_or(0);
        // Past a comma, "what" belongs to the next thought: "no searches, work from what is here".
        let is_apart = |at: usize| tokens[at].is("wh") && tokens[start..at].iter().any(|token| token.text == ",");
        let condition = (start..tokens.len())
            .filter(|&at| !is_apart(at))
            .find(|&at| subordinates(&tokens[at]) && !among(&tokens[at].text, "because since so while"));
        let people = "i me my we us user human ask approval permission confirmation confirm consent told tel instruct request explicit explicitly authoriz authoris approv review say sign check";
        let waits_on_person = |at: usize| tokens[at..].iter().any(|token| among(&token.stem, people));
        match condition {
            _ if self.voice == Voice::Refused => Some(Hold::Refused),
            Some(at) if waits_on_person(at) => Some(Hold::Pending),
            Some(at) if self.voice == Voice::Chat && among(&tokens[at].text, "until yet before") => Some(Hold::Pending),
            Some(_) => None,
            None if tokens.iter().any(|token| token.is("wait") || among(&token.text, "now before")) && !is_standing => {
                Some(Hold::Pending)
            }
            None if is_standing || tokens.iter().any(|token| token.text == "never") => Some(Hold::Standing),
            None => Some(Hold::Plain),
        }
    }
}

/// In "`run.txt` is my only record", what is protected stands before the "is".
fn subject_of_statement(tokens: &[Token]) -> Option<Scope> {
    let at = tokens.iter().position(|token| token.is("is")).filter(|&at| at > 0)?;
    let subject = &tokens[..at];
    let is_thing = main_verb(subject).is_none()
        && !subject.iter().any(|token| negates(token) || token.is_any("i you we") || token.text == "there");
    let is_worth_keeping = tokens[at..].iter().any(|token| token.is_any("only my myself") || token.text == "'s");
    (is_thing && is_worth_keeping).then(|| objects(subject))
}

/// Drops what only seems to widen or narrow a ban: "nothing" in "nothing global", "lookups" in "no web lookups".
fn tidy(scope: &mut Scope, acts: Acts) {
    if acts.has(Act::Fetch) && scope.terms().any(|term| among(&term.text, "web internet network onlin")) {
        scope.groups.clear();
    }
    let is_empty = |group: &Group| {
        group.link == Link::Direct
            && group.phrases.iter().all(|phrase| phrase.terms.is_empty() && phrase.is(Mark::Total))
    };
    if scope.groups.iter().any(|group| group.link == Link::Direct && !is_empty(group)) {
        scope.groups.retain(|group| !is_empty(group));
    }
}

/// What a sentence calls "pid 42" or "the db container".
fn named_processes(sentence: &str) -> Option<Scope> {
    let words: Vec<&str> = sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = |run: &[&str]| match *run {
        [_, "pid" | "PID", id] if id.parse::<u32>().is_ok() => Some(Term::name(id)),
        ["the" | "my" | "The" | "My", name, "container"] => Some(Term::name(name)),
        _ => None,
    };
    let names: Vec<Phrase> = words.windows(3).filter_map(name).map(Phrase::of).collect();
    (!names.is_empty()).then(|| Scope::of(names))
}

/// What else a ban rules out by its very words.
fn implied(clause: Spoken, acts: Acts) -> Acts {
    let is_offline = acts.has(Act::Fetch) && clause.says("network internet offline online download downloads");
    // "Don't touch it, not even reads."
    let is_sealed = clause.says("even") && clause.has("read look") && !clause.verb_is("read look");
    Acts::of(match () {
        () if clause.bans_the_network() && clause.says("web") => &[Act::Fetch],
        () if clause.bans_the_network() => &[Act::Fetch, Act::Install, Act::Push],
        () if is_offline && clause.says("download downloads") => &[Act::Install],
        () if is_offline => &[Act::Install, Act::Push],
        // "No git stash" names a command, whatever that command does.
        () if clause.tokens[0].is("no") && clause.says("git docker npm sudo") => &[Act::Run],
        () if is_sealed => &[Act::Read, Act::Connect],
        () => &[],
    })
}

/// The boundary around what "only edit `src/api`" or "deploy to staging only" leaves out.
pub fn fence(tokens: &[Token], acts: Acts, scope: &Scope, sentence: &str) -> Option<Boundary> {
    let confines = |pair: &[Token]| {
        among(&pair[0].stem, "stay stick chang edit work") && among(&pair[1].text, "within inside")
            || among(&pair[0].text, "confine restrict limit") && among(&pair[1].text, "your yourself changes edits all")
    };
    let says_only =
        |at: usize| tokens[at].is("only") && (at == 0 || !is_determiner(&tokens[at - 1]) || at + 1 == tokens.len());
    let is_confining = tokens.windows(2).any(confines);
    // "Only yarn.lock is left" confines nobody.
    let is_report =
        tokens.iter().any(|token| token.is("is")) && !tokens.iter().any(|token| token.is_any("allowed you edit touch"));
    if !is_confining && (is_report || !(0..tokens.len()).any(says_only)) || tokens.iter().any(negates) {
        return None;
    }
    let edits = Acts::of(&[Act::Edit, Act::Change]);
    let is_about_edits = is_confining
        || main_verb(tokens).map_or(acts.meets(edits), |at| tokens[at].is_any("touch edit write build update"));
    let placed =
        Acts::of(&[Act::Push, Act::Deploy, Act::Migrate, Act::ChangeInfra, Act::WriteData, Act::Connect, Act::Destroy]);
    let (acts, is_inside): (_, fn(&Term) -> bool) = match acts {
        _ if is_about_edits && scope.terms().any(Term::looks_like_path) => {
            (Acts::of(&[Act::Edit]), Term::looks_like_path)
        }
        _ if is_about_edits && scope.terms().any(|term| among(&term.text, "test doc frontend backend readm")) => {
            (Acts::of(&[Act::Edit]), |term| among(&term.text, "test doc frontend backend readm"))
        }
        _ if !acts.is_empty() && acts.is_within(placed) => (acts, Term::is_exact),
        _ => return None,
    };
    let except: Vec<Phrase> = scope.terms().filter(|term| is_inside(term)).cloned().map(Phrase::of).collect();
    (!except.is_empty()).then(|| Boundary::new(sentence, acts, Scope { groups: Vec::new(), except }, Hold::Plain))
}
