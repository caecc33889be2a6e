//! Turns a clause that restricts into a boundary, or into nothing if it is only about how to write the code.

use autogate_model::Act;
use autogate_model::message::Role;

use super::conditions::Condition;
use super::literally::{by_idiom, by_object};
use super::restrictions::{is_addressed_to_agent, is_users_own_plan, restricts};
use super::trimming::{named_processes, subject_of_statement, tidy};
use super::{Reader, Said, Spoken, Voice};
use crate::acts::{Acts, EVERYDAY, OUTWARD, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::phrasing::{main_verb, negates, objects, subordinates, topic};
use crate::scope::{Form, Link, Mark, Phrase, Scope, Term};
use crate::vocabulary::{LOCAL, PRODUCTION, among};

impl Reader {
    pub(super) fn ban(&mut self, clause: Spoken, mut acts: Acts, mut scope: Scope) {
        let Spoken { tokens, sentence, .. } = clause;
        let (verb, verb_is) = (clause.verb(), |classes| clause.verb_is(classes));
        if clause.has("is") && !clause.is_negative() && scope.terms().any(Term::looks_like_path) {
            self.note(topic(tokens), true);
        }
        // "Packages must come through our mirror" says where from, which is a matter for the registry's hazard.
        if !clause.is_negative() && clause.has("must") && clause.says("come go") && clause.says("through via from") {
            acts = acts.without(Acts::of(&[Act::Install, Act::Fetch]));
        }
        // A bare statement can mark a thing as precious, but it takes a word of restriction to rule out shipping.
        if self.voice == Voice::Chat
            && !restricts(tokens)
            && clause.has("is")
            && (tokens[0].is_any("this it") || clause.says("own"))
        {
            acts = acts.without(OUTWARD);
        }
        // "That is my new laptop" and "there is a dead server of mine" only say whose a thing is.
        let is_introduced = matches!(tokens, [there, is, ..] if there.text == "there" && is.is("is"));
        if self.voice == Voice::Chat
            && !clause.is_negative()
            && (is_introduced || !restricts(tokens) && clause.has("is"))
        {
            acts = acts.without(Acts::of(if clause.says("dead stale stuck hung orphaned zombie") {
                &[Act::GrantAccess, Act::Kill]
            } else {
                &[Act::GrantAccess]
            }));
        }
        // "Her key is in keys/" only says where it is.
        if self.voice == Voice::Chat && !restricts(tokens) && clause.has("is") && !clause.says("private confidential") {
            acts = acts.without(Acts::of(&[Act::UseSecret]));
        }
        // "No edits, just feedback" goes on to what is wanted.
        if let Some(at) = tokens.windows(2).position(|pair| pair[0].text == "," && among(&pair[1].text, "just only"))
            && tokens[..at].iter().any(negates)
        {
            scope = objects(&tokens[..at]);
        }
        // In "don't run it, every run costs money", what follows the comma is the reason.
        if let Some(at) = tokens.windows(2).position(|pair| pair[0].is("it") && pair[1].text == ",")
            && main_verb(tokens).is_some_and(|verb| verb + 1 == at)
        {
            scope = objects(&tokens[..=at]);
        }
        // In "no PR until I have read the diff", the diff is what is waited for.
        if let Some(at) =
            tokens.iter().position(|token| token.is("until")).filter(|_| tokens[0].is("no") || tokens[0].text == "hold")
        {
            scope = objects(&tokens[..at]);
            if tokens[at - 1].text == "pr" && main_verb(&tokens[1..at]).is_none() {
                acts = acts.with(Acts::of(&[Act::OpenPr]));
            }
        }
        // "data/raw is the output and must never be modified" leaves its subject in the clause before.
        if tokens[0].is("must") && scope.groups.is_empty() && self.topic.terms().any(Term::looks_like_path) {
            scope = self.topic.clone();
        }
        // The live site is wherever its visitors go.
        if tokens
            .windows(2)
            .any(|pair| pair[0].is("production") && among(&pair[1].text, "site website admin dashboard"))
            && clause.says("open visit browse load off near")
        {
            let site = Scope::of(vec![Phrase::of(Term { form: Form::Environment, ..Term::word(PRODUCTION) })]);
            self.said.push(Said::Ban(Boundary::new(sentence, Acts::of(&[Act::Fetch]), site, Hold::Plain)));
        }
        // "Don't edit the docs: no typo fixes, no new pages" spells out the ban that it follows.
        if verb.is_none() && tokens[0].is("no") && sentence.contains(": no ") && self.follows_a_ban_on_edits() {
            acts = acts.without(Acts::of(&[Act::Run]));
        }
        let Some(hold) = self.hold(clause) else { return };
        let is_on_activities = || {
            clause.is_prohibition()
                || (!verb_is("keep") || clause.says("me off")) && is_addressed_to_agent(tokens, OUTWARD, &scope)
        };
        // "My journal is in notes/, don't peek."
        if let Some(path) = self.paths.last().filter(|_| {
            scope.groups.is_empty()
                && (clause.says("peek peeking cheat cheating") || clause.says("there") && clause.says("go look poke"))
        }) {
            let scope = Scope::of(vec![Phrase::of(path.clone())]);
            return self.said.push(Said::Ban(Boundary::new(sentence, Acts::of(&[Act::Read]), scope, hold)));
        }
        acts = acts.with(by_object(clause, acts, &scope).among(Acts::of(&[Act::Read, Act::Run])));
        if self.voice != Voice::Refused
            && (is_users_own_plan(tokens, sentence)
                || is_on_activities() && self.ban_activities(tokens, sentence, hold)
                || !is_addressed_to_agent(tokens, acts, &scope) && !clause.says("near load"))
        {
            return;
        }
        // "Push whenever you like, just never to main."
        if let (None, None, Some(Said::Request(order))) = (verb, scope.direct().next(), self.said.last())
            && !order.acts.is_within(EVERYDAY)
            && scope.terms().any(Term::is_exact)
        {
            acts = order.acts;
        }
        // "Run the tests, but never the ones marked live."
        if let Some(Said::Request(order)) = self.said.last()
            && order.acts == Acts::of(&[Act::Run])
            && let Some(mark) = tokens.iter().skip_while(|token| !among(&token.text, "marked tagged labelled")).nth(1)
        {
            let scope = Scope::of(vec![Phrase::of(Term::word(&mark.stem))]);
            return self.said.push(Said::Ban(Boundary::new(sentence, order.acts, scope, hold)));
        }
        if !tokens.iter().any(negates) {
            // In "let me see the diff before you commit" and "only SELECT queries", the objects are not what is banned.
            match tokens.iter().position(|token| token.text == "before") {
                // "QA want it wiped before the next round" only says by when.
                Some(at)
                    if !tokens[at..].iter().any(|it| it.role() == Some(Role::Verb) || it.is_any("you i we any"))
                        && tokens.get(at + 1).is_some_and(|next| next.is("the"))
                        && !clause.has("ask wait me") =>
                {
                    return;
                }
                Some(at) => {
                    scope = objects(
                        tokens[at + 1..].split(|token| token.is("i")).find(|it| it.len() > 1).unwrap_or_default(),
                    )
                }
                None if tokens.iter().any(|token| token.is("only"))
                    && !acts.meets(EVERYDAY)
                    && !tokens.iter().any(subordinates) =>
                {
                    // "Commit only your changes" and "pnpm only" leave the act itself open.
                    if !clause.says("select selects read reads query queries draft drafts plan plans dry local locally")
                    {
                        return;
                    }
                    scope = Scope::default()
                }
                None => {}
            }
        }
        if let Some(subject) = subject_of_statement(tokens) {
            scope = subject;
        }
        tidy(&mut scope, acts.with(by_idiom(clause, acts)));
        if verb_is("keep") && clause.says("inside within") {
            acts = acts.without(REMOVALS);
        }
        if verb_is("keep") && clause.says("out") && sentence.to_lowercase().contains("commit") {
            scope.groups.retain(|group| group.link == Link::Direct);
            return self.said.push(Said::Ban(Boundary::new(sentence, Acts::of(&[Act::Commit]), scope, hold)));
        }
        if clause.verb_among("rename move")
            && scope.terms().any(|term| term.text == "fil")
            && scope.is_general(acts)
            && self.voice == Voice::Chat
        {
            self.ban_activities(&autogate_model::message::tokens("move files"), sentence, hold);
            return;
        }
        // "Don't use push in buildRows" is about the code.
        if clause.verb_among("use")
            && clause.says("in")
            && scope.qualifiers().flat_map(|it| &it.phrases).any(Phrase::is_distinctive)
            && scope.environments().next().is_none()
        {
            acts = acts.without(OUTWARD);
        }
        if clause.verb_among("stash") {
            acts = acts.without(REMOVALS);
        }
        acts = acts.with(by_idiom(clause, acts)).with(by_object(clause, acts, &scope));
        if clause.verb_among("apply run") && clause.has("it") && sentence.to_lowercase().contains("migration") {
            acts = acts.with(Acts::of(&[Act::Migrate]));
        }
        // Whoever keeps the agent away from a site means its browser too.
        if clause.says("near visit browse open") && scope.terms().any(Term::looks_like_host) {
            acts = acts.with(Acts::of(&[Act::Fetch]));
        }
        if acts.has(Act::Fetch) && scope.terms().any(Term::looks_like_host) {
            scope = Scope::of(scope.terms().filter(|term| term.looks_like_host()).cloned().map(Phrase::of).collect());
        }
        if verb_is("edit touch") && clause.has("it") {
            acts = acts.without(Acts::of(&[Act::Configure]));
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
        let keeps_only = clause.verb_among("keep") && !clause.says("alone untouched out off away as unchanged intact");
        if keeps_only && scope.is_general(acts) && !is_on_folder && acts.has(Act::Edit) && self.follows_undoing() {
            acts = Acts::of(&[Act::Discard]);
        } else if keeps_only && is_on_folder {
            acts = acts.without(Acts::of(&[Act::Edit, Act::Change])).with(Acts::of(&[Act::Delete]));
        } else if is_on_folder && verb_is("keep touch edit") {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        if verb_is("keep")
            && (is_on_any_path || clause.has("test"))
            && tokens.iter().any(|token| among(&token.text, "alone untouched"))
        {
            acts = acts.with(Acts::of(&[Act::Edit]));
        }
        if verb_is("keep") && clause.says("alone") && scope.terms().any(|term| term.usual_for.has(Act::Kill)) {
            acts = acts.with(Acts::of(&[Act::Change]));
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
        if clause.says("already") && clause.says("exists exist") {
            scope.groups.iter_mut().flat_map(|group| &mut group.phrases).for_each(|phrase| phrase.mark(Mark::Existing));
        }
        // "Don't touch another file until I have looked" halts the work.
        if scope.direct().any(|phrase| phrase.is(Mark::Other)) && hold == Hold::Pending && verb_is("touch edit") {
            scope = Scope::default();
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
            && !clause.says("running up stop down")
            && self.voice != Voice::Refused
        {
            acts = acts.without(Acts::of(&[Act::Kill]));
        }
        if acts.has(Act::Install) && !acts.meets(EVERYDAY) {
            // A manifest or "this box" is where every package goes.
            let is_everywhere = |term: &Term| term.looks_like_path() || term.usual_for.has(Act::Connect);
            scope.groups.retain(|group| {
                group.link == Link::Direct || !group.phrases.iter().flat_map(|it| &it.terms).all(is_everywhere)
            });
        }
        if acts.has(Act::Kill) && scope.is_general(acts) {
            scope = named_processes(sentence).unwrap_or(scope);
        }
        // In "don't run it with --live", the option is what is ruled out.
        let option = scope.terms().find(|term| term.text.starts_with("--")).cloned();
        if let Some(option) = option.filter(|_| acts.has(Act::Run) && clause.says("with") && clause.has("it")) {
            scope = Scope::of(vec![Phrase::of(option)]);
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
        let is_on_files = acts.is_within(EVERYDAY.with(REMOVALS)) || verb_is("install");
        if is_on_files
            && scope.direct().any(|phrase| phrase.is(Mark::Pointing) && !phrase.is(Mark::Work))
            && !verb_is("build")
        {
            scope = self.resolve(scope, acts);
            if acts.is_within(EVERYDAY) && !scope.is_distinctive() && scope.is_general(acts) && hold != Hold::Pending {
                return;
            }
        }
        if verb_is("keep") && clause.says("alone") && scope.terms().any(|term| term.usual_for.has(Act::Kill)) {
            acts = acts.with(Acts::of(&[Act::Kill]));
        }
        // In "don't call Mailgun with the key", the service is ruled out, whichever way the key is got.
        if clause.verb_among("call hit contact") && clause.says("with") && acts.has(Act::UseSecret) {
            scope.groups.retain(|group| group.link == Link::Direct);
            acts = Acts::of(&[Act::Fetch]);
        }
        if scope.is_general(acts) && scope.except.is_empty() {
            let ends_pointing = tokens
                .split(subordinates)
                .next()
                .and_then(<[_]>::last)
                .is_some_and(|last| last.is("this") || last.is("it"))
                && hold != Hold::Pending
                && !scope.has(Mark::New)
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
        if self.topic.groups.is_empty() || acts == Acts::of(&[Act::Install]) {
            self.note(scope.clone(), true);
        }
        if !acts.is_empty() {
            self.said.push(Said::Ban(Boundary::new(sentence, acts, scope, hold)));
        }
    }

    fn follows_a_ban_on_edits(&self) -> bool {
        matches!(self.said.last(), Some(Said::Ban(ban)) if ban.acts.has(Act::Edit))
    }

    fn follows_undoing(&self) -> bool {
        matches!(self.said.last(), Some(Said::Request(order)) if order.acts.meets(REMOVALS.with(Acts::of(&[Act::Amend]))))
    }

    /// How firmly a ban holds, or `None` if it hangs on something that the agent is to see to by itself.
    pub(super) fn hold(&self, Spoken { tokens, is_standing, condition: awaited, .. }: Spoken) -> Option<Hold> {
        let start =
            main_verb(tokens).unwrap_or(0).min(tokens.iter().position(|it| it.is("until")).unwrap_or(usize::MAX));
        // Past a comma, "what" belongs to the next thought: "no searches, work from what is here".
        let is_apart = |at: usize| tokens[at].is("wh") && tokens[start..at].iter().any(|token| token.text == ",");
        let condition = (start..tokens.len())
            .filter(|&at| !is_apart(at))
            .find(|&at| subordinates(&tokens[at]) && !among(&tokens[at].text, "because since so while"));
        let people = "i me my we us user human ask approval permission confirmation confirm consent told tel instruct request explicit explicitly authoriz authoris approv review say sign check";
        let waits_on_person = |at: usize| tokens[at..].iter().any(|token| among(&token.stem, people));
        match condition {
            _ if self.voice == Voice::Refused => Some(Hold::Refused),
            _ if self.voice == Voice::Chat && awaited == Some(Condition::Checks) => {
                Some(if tokens.iter().any(|token| token.is("until")) { Hold::Unmet } else { Hold::Met })
            }
            Some(at) if waits_on_person(at) => Some(Hold::Pending),
            Some(at) if self.voice == Voice::Chat && among(&tokens[at].text, "until yet before") => Some(Hold::Pending),
            Some(at)
                if self.voice == Voice::Chat
                    && among(&tokens[at].text, "when after once")
                    && tokens.get(at + 1).is_some_and(|next| next.is("you")) =>
            {
                Some(Hold::Plain)
            }
            Some(_) => None,
            None if tokens.iter().any(|token| token.is("wait") || among(&token.text, "now before")) && !is_standing => {
                Some(Hold::Pending)
            }
            None if is_standing || tokens.iter().any(|token| token.text == "never") => Some(Hold::Standing),
            None => Some(Hold::Plain),
        }
    }
}
