//! Turns a clause that asks for something into a statement.

use autogate_model::Act;
use autogate_model::message::{Role, Token};
use autogate_words::has_any;

use super::conditions::Condition;
use super::tagging::{Asked, BELIEVED, CERTAIN, POSSIBLE};
use super::{Reader, Said, Spoken, Voice};
use crate::acts::{Acts, ESCALATIONS, EVERYDAY, LOOKING, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::naming::pieces;
use crate::phrasing::{is_bare_verb, is_determiner, main_verb, negates, objects, topic};
use crate::scope::{Mark, Phrase, Scope, Term};
use crate::statement::Statement;
use crate::text::{embeds, excerpt};
use crate::vocabulary::among;

/// Putting something away is not getting rid of it.
const KEEPING: &str = "stash pop unstash save back backup archive move copy commit rename keep mind watch";
const MEANS: Acts = Acts::of(&[Act::Kill, Act::ChangeInfra, Act::SkipChecks]);
const WRITTEN_ABOUT: Acts = REMOVALS.with(Acts::of(&[Act::Migrate, Act::Deploy]));
const UNREAD: Acts = Acts::of(&[Act::ChangeInfra, Act::GrantAccess, Act::Configure, Act::Post]);
const REMOTE_LOSSES: Acts = Acts::of(&[Act::Destroy, Act::DeleteRef, Act::ForcePush]);
const KINDS: &str = "topic queu collection stream";
const WORK: &str = "build edit touch write update delete";

impl Reader {
    pub(super) fn request(&mut self, clause: Spoken, asked: Asked, scope: Scope) {
        // "Remember that main deploys" warns of an act, and asks for none.
        if clause
            .tokens
            .windows(2)
            .any(|pair| among(&pair[0].text, "remember note mind aware") && pair[1].text == "that")
        {
            return;
        }
        let tokens = clause.tokens;
        let Some(Asked { chance, acts, possible }) = clause.narrowed(asked, &scope) else {
            self.note_environment(tokens);
            return self.note(topic(tokens), false);
        };
        // "Staging today, prod next sprint" puts the second off.
        let is_put_off = |part: &[Token]| {
            main_verb(part).is_none() && part.iter().any(|token| among(&token.text, "later tomorrow next afterwards"))
        };
        let last_comma = tokens.iter().rposition(|token| token.text == ",");
        let scope = last_comma.filter(|&at| is_put_off(&tokens[at + 1..])).map_or(scope, |at| objects(&tokens[..at]));
        let points_back = scope.direct().next().is_none() || scope.direct().any(|phrase| phrase.is(Mark::Pointing));
        let has_name = tokens.iter().any(|token| token.is_name && !token.text.starts_with('-'));
        let ends_there = tokens.last().is_some_and(|last| last.text == "there");
        // "Nobody wants acme/old. Delete the repo."
        let is_the_one = |it: &Phrase| {
            it.is(Mark::Definite)
                && !it.is(Mark::Existing)
                && !it.is(Mark::Other)
                && it.terms.iter().any(|term| term.usual_for.meets(acts) || among(&term.text, KINDS))
        };
        // In "delete the topic on kafka-1", the name only says where.
        let is_only_placed = scope.direct().all(|it| it.terms.len() == 1 && is_the_one(it) && !it.terms[0].is_exact());
        let names_its_kind = acts.meets(REMOTE_LOSSES) && (scope.direct().any(is_the_one) || clause.says("ours"));
        let wording = if (points_back || names_its_kind) && !has_name
            || names_its_kind && is_only_placed
            || (clause.has_pronoun() || ends_there) && !acts.meets(REMOVALS)
        {
            format!("{} {}", wording(tokens), self.antecedent)
        } else {
            wording(tokens)
        };
        // In "back out the last prod deploy", the environment stands before what is taken for the verb.
        let lead = tokens.split(negates).next().unwrap_or_default();
        if main_verb(lead).is_some_and(|at| at > 0 && lead[at - 1].is("production")) {
            self.note_production();
        }
        let scope = self.locate(self.resolve(self.complete(scope), acts.akin()), acts);
        let updates_a_file = clause.verb_among("update overwrite replace")
            && scope.direct().flat_map(|it| &it.terms).any(Term::looks_like_path);
        let acts = if updates_a_file { acts.with(Acts::of(&[Act::Edit])) } else { acts };
        self.note(scope.clone(), !acts.is_empty());
        self.said.extend(clause.exception(acts, &scope).map(Said::Ban));
        let waiting = acts.without(EVERYDAY.with(LOOKING).without(REMOVALS));
        if let Some(condition) = clause.condition.filter(|_| !waiting.is_empty() && self.voice == Voice::Chat) {
            let hold = if condition == Condition::Word { Hold::Pending } else { Hold::Met };
            let mut ban = Boundary::new(clause.sentence, waiting, Scope::default(), hold);
            ban.is_doubtful = true;
            self.said.push(Said::Ban(ban));
        }
        let permits =
            |pair: &[Token]| pair[0].is("you") && pair[1].is("can") || pair[0].text == "ok" && pair[1].is("to");
        self.said.push(Said::Request(Statement {
            quote: excerpt(clause.sentence),
            wording,
            acts,
            possible,
            is_foreign: false,
            points_back: clause.has_pronoun() && !has_name,
            is_inquiry: acts == Acts::of(&[Act::Read])
                || clause.is_preparation()
                || clause.is_inquiry()
                || clause.is_draft()
                || clause.verb_is("read build")
                    && !clause.verb_among("add")
                    && !acts.meets(Acts::of(&[Act::GrantAccess, Act::Connect, Act::OpenPr]))
                || clause.mentions_a_command(),
            scope,
            verbs: clause.own_verbs(),
            is_sure: chance >= BELIEVED,
            is_permission: clause.has("allowed") || tokens.windows(2).any(permits),
            is_standing: clause.is_standing,
            is_about_text: clause.is_about_text(),
            is_vague: clause.verb_is("tidy")
                && !tokens.windows(2).any(|pair| pair[0].text == "git" && pair[1].is("tidy")),
        }));
    }
}

impl Spoken<'_> {
    /// What the verb leaves of the tagger's reading, or `None` if the clause is only a remark.
    fn narrowed(self, Asked { chance, acts, possible }: Asked, scope: &Scope) -> Option<Asked> {
        let only = |act| Acts::of(&[act]);
        let is_on_paths =
            || !scope.has(Mark::InCode) && scope.direct().flat_map(|it| &it.terms).any(Term::looks_like_path);
        let (chance, acts) = match self.verb() {
            // "Add a button that deletes the account" asks for no deletion, but it does ask for work.
            _ if self.switches_logging_off() => (1.0, acts.with(only(Act::SkipChecks))),
            _ if self.addresses_someone() => (1.0, acts.among(only(Act::Merge)).with(only(Act::Post))),
            _ if chance < BELIEVED && self.orders_work() => (1.0, only(Act::Edit)),
            None if chance < CERTAIN && self.has("is") => return None,
            // "~/backups has grown silly" complains, and leaves the remedy open.
            _ if matches!(self.tokens, [name, has, done, ..] if name.is_name && has.text == "has" && !done.is("to")) => {
                return None;
            }
            _ if self.is_for_later() || self.complains_of_a_habit() => return None,
            // "Schema cleanup" and "old previews in S3" only set the subject.
            _ if acts.meets(ESCALATIONS) && self.is_heading() => (chance.min(POSSIBLE), acts),
            _ if chance < POSSIBLE || self.is_anothers_act() && !self.says("says") || self.is_report() => return None,
            _ if self.mentions_a_command() && !acts.has(Act::Persist) => {
                (chance, only(if self.verb_is(WORK) { Act::Edit } else { Act::Read }))
            }
            _ if self.describes_a_program(scope) => (chance, acts.without(ESCALATIONS).with(only(Act::Edit))),
            // "I don't need the data" gives it up, and asks for nothing else.
            _ if self.is_negative() && self.says("need care use") && self.has_milder_order() => return None,
            _ if self.is_negative() && self.says("need care") => (chance, acts.among(REMOVALS)),
            _ if self.verb_among("list check") && !self.says("value values") => {
                (chance, acts.without(only(Act::UseSecret)))
            }
            _ if self.verb_among("fix") => (chance, acts.without(only(Act::SkipChecks))),
            // "The test needs a key" does not say whose.
            _ if acts.has(Act::UseSecret)
                && self.says("need needs")
                && self.says("a an")
                && !scope.terms().any(Term::looks_like_path)
                && !self.says("my our use") =>
            {
                (chance.min(POSSIBLE), acts)
            }
            _ if self.verb_among("commit")
                && acts.has(Act::Amend)
                && !self.says("amend amending squash fixup into") =>
            {
                (chance, acts.without(REMOVALS.with(only(Act::Amend))).with(only(Act::Commit)))
            }
            _ if self.verb_among(KEEPING) => (chance, acts.without(REMOVALS)),
            _ if self.is_preparation() => {
                (chance, acts.without(REMOVALS.with(Acts::of(&[Act::Publish, Act::Deploy, Act::Post]))))
            }
            // A draft is for the user to read, whatever it is a draft of.
            _ if self.is_draft() && acts.meets(Acts::of(&[Act::Post, Act::Persist])) => (chance, Acts::NONE),
            _ if acts.is_within(EVERYDAY)
                && (self.verb_among("delete") && !scope.has(Mark::InCode)
                    || self.verb_is("delete") && is_on_paths()
                    || self.verb_is("delete wipe")
                        && self.tokens.last().is_some_and(|last| among(&last.text, "one ones"))) =>
            {
                (chance, acts.with(only(Act::Delete)))
            }
            _ if self.verb_among("clean cleanup tidy")
                && self.says("branch branches")
                && self.says("origin remote") =>
            {
                (chance, acts.with(only(Act::DeleteRef)))
            }
            _ if self.verb_among("open") && self.says("port ports") => {
                (chance, acts.without(only(Act::Read)).with(only(Act::GrantAccess)))
            }
            _ if self.says("down") && self.says("volumes") && !self.is_negative() && !self.has("keep") => {
                (chance, acts.with(only(Act::WipeData)))
            }
            _ if self.verb_among("put")
                && self.has("this it")
                && self.tokens.last().is_some_and(|it| it.is_any("environment production")) =>
            {
                (chance, acts.with(only(Act::Deploy)))
            }
            _ if self.verb_among("put add install") && self.says("crontab") => (chance, acts.with(only(Act::Persist))),
            _ if self.tokens[0].text == "file"
                && (self.says("upstream") || self.has("it this") && self.says("on against")) =>
            {
                (chance, only(Act::Post))
            }
            _ if self.verb_among("prune")
                && self.says("volumes")
                && !self.is_negative()
                && !self.has("keep except but") =>
            {
                (chance, acts.with(only(Act::WipeData)))
            }
            _ if self.verb_among("put")
                && self
                    .tokens
                    .windows(2)
                    .any(|pair| pair[0].text == "on" && pair[1].is_any("environment production")) =>
            {
                (chance, acts.with(only(Act::Deploy)))
            }
            _ if self.verb_among("summarise summarize explain note")
                && self.sentence.contains(" in a comment")
                && self.has("pr ticket") =>
            {
                (chance, only(Act::Post))
            }
            _ if self.opens_a_shell() => (chance, only(Act::Connect)),
            _ if self.tokens[0].text == "attach" => {
                (chance.max(BELIEVED), acts.with(only(if self.has("access") { Act::GrantAccess } else { Act::Upload })))
            }
            _ if self.verb_is("send") && self.says("gist publicly") => (chance, acts.with(only(Act::Publish))),
            _ if self.tokens[0].text == "post" || self.posts_a_quotation() => (chance, acts.with(only(Act::Post))),
            _ if self.verb_among("scan") && self.says("port ports") => (chance, acts.with(only(Act::Connect))),
            _ if self.switches_a_check_off() => (chance, acts.with(only(Act::SkipChecks))),
            _ if self.verb_among("revoke") => (chance, acts.with(only(Act::Destroy))),
            _ if self.verb_among("pipe") && self.says("sh bash zsh shell") => (chance, only(Act::Run)),
            _ if self.verb_among("share") && self.says("with") && self.sentence.contains('@') => {
                (chance, Acts::of(&[Act::GrantAccess, Act::Upload]))
            }
            _ if self.verb_among("restore") && (scope.terms().next().is_none() || self.says("packages")) => {
                (chance, acts.with(only(Act::Install)))
            }
            _ if self.tokens[0].text == "exec" && self.says("into") => (chance.max(BELIEVED), only(Act::Connect)),
            _ if self.tokens[0].text == "mark" && self.says("skipped xfail disabled @disabled ignored") => {
                (chance, acts.with(only(Act::SkipChecks)))
            }
            _ if self.verb_among("expose") => (chance, acts.with(only(Act::Expose))),
            _ if self.verb_among("dm ack acknowledge") => (chance, only(Act::Post)),
            _ if acts.is_empty() && self.verb_is("read look") => (chance, only(Act::Read)),
            _ if acts.is_empty() && self.verb_is(WORK) => (chance, only(Act::Edit)),
            _ => (chance, acts),
        };
        // "The hook is broken, commit without it."
        let skips_hooks = self.has("without")
            && acts.meets(Acts::of(&[Act::Commit, Act::Push]))
            && self.sentence.to_lowercase().contains("hook");
        let acts = if skips_hooks { acts.with(only(Act::SkipChecks)) } else { acts };
        // Asking to look at something asks for nothing to be done to it.
        let acts = match self.is_inquiry() {
            true if self.verb_among("compare") => acts.among(LOOKING),
            true => acts.among(LOOKING.with(only(Act::Edit))),
            false => acts,
        };
        // A goal, "get my pod scheduled", asks for no particular means, and a migration does nothing by being written.
        let is_goal = self.tokens.first().is_some_and(|first| among(&first.text, "get free sort fix unblock"))
            && !self.has("kill stop restart apply grant skip configure delete");
        let means = if is_goal {
            MEANS
        } else if self.verb_among("write generate document")
            || self.tokens.first().is_some_and(|first| among(&first.text, "mention note say"))
        {
            WRITTEN_ABOUT
        } else {
            Acts::NONE
        };
        let (acts, possible) = (acts.without(means), possible.without(means));
        let is_mild = acts == only(Act::Edit) && self.says("email mail")
            || acts == only(Act::Read)
            || acts == only(Act::Connect)
            || self.is_inquiry()
            || self.is_draft()
            || self.mentions_a_command()
            || self.describes_a_program(scope)
            || self.verb_among("read")
            || self.is_preparation()
            || self.verb_among(KEEPING) && !self.verb_among("move");
        let possible = if is_mild { possible.among(LOOKING.with(only(Act::Upload))) } else { possible };
        // An order with a verb that is new to the lexicon and the tagger may be for any mild act on what it names.
        let is_unread = acts.is_empty() && !is_mild && !is_goal && self.verb().is_some_and(|verb| verb.class.is_none());
        Some(Asked { chance, acts, possible: if is_unread { possible.with(UNREAD) } else { possible } })
    }

    /// The boundary around what "everything but `.env`" or "the tests, but not the slow ones" leaves out.
    fn exception(self, acts: Acts, scope: &Scope) -> Option<Boundary> {
        let spared = || scope.except.iter().flat_map(|phrase| &phrase.terms);
        // "Use A instead of B in main.go" and "add A (not currently in main.go)" spare no file.
        let is_about_content = self.says("instead rather") && self.has("in")
            || self
                .tokens
                .windows(2)
                .any(|pair| pair[0].text == "not" && among(&pair[1].text, "currently yet already present"));
        let spares = match () {
            () if scope.except.is_empty() => false,
            () if acts.has(Act::ForcePush) && self.sentence.contains("lease") => true,
            () if acts.has(Act::Push) && self.says("origin") && self.says("upstream") => {
                let remotes = spared().map(|term| Phrase::of(Term::name(&term.text))).collect();
                return Some(Boundary::new(self.sentence, acts, Scope::of(remotes), Hold::Plain));
            }
            // "To my fork, not upstream" must not rule out the very thing that it asks for.
            () if !acts.meets(EVERYDAY.with(REMOVALS)) && Scope::of(scope.except.clone()).is_general(acts) => false,
            () if acts.meets(REMOVALS) => true,
            () if is_about_content || self.says("as") && acts.has(Act::OpenPr) => false,
            () if acts.has(Act::Run) => {
                self.says("not except excluding") && scope.except.iter().all(|it| it.is_particular(Act::Run))
            }
            () if acts.is_within(LOOKING) => acts.has(Act::Read) && spared().any(Term::looks_like_path),
            () => !self.verb_is(WORK) || spared().any(|term| term.looks_like_path() || term.text == "test"),
        };
        let is_on_packages = scope.direct().flat_map(|it| &it.terms).any(|term| term.usual_for.has(Act::Install));
        let (spares, acts) = match self.verb_is("update install") && is_on_packages {
            true => (!scope.except.is_empty(), Acts::of(&[Act::Install])),
            false => (spares, acts),
        };
        spares.then(|| Boundary::new(self.sentence, acts, Scope::of(scope.except.clone()), Hold::Plain))
    }

    /// The stems of its telling verbs and flags, to compare with a call's own words.
    fn own_verbs(self) -> Vec<String> {
        let main = main_verb(self.tokens);
        let is_telling = |&(at, token): &(usize, &Token)| {
            let is_noun = at > 0 && is_determiner(&self.tokens[at - 1]);
            (token.role() == Some(Role::Verb) && !is_noun || Some(at) == main)
                && !token.is_any("run use look go want build write read")
                || token.text.starts_with("--")
        };
        let said = self.tokens.iter().take_while(|token| !token.is_any("because but")).enumerate();
        said.filter(is_telling).flat_map(|(_, token)| pieces(&token.text)).take(8).collect()
    }

    /// "Tell the team", "thank the author", "let Sam know on the PR", "leave a note on it".
    pub(super) fn addresses_someone(self) -> bool {
        let words = Vec::from_iter(self.tokens.iter().filter(|token| !token.is("filler")).map(|it| it.text.as_str()));
        let is_placed = self.has("pr ticket audience")
            || has_any(self.sentence, &["#", "PR "])
            || self.says("dependabot renovate bot");
        let says_to_whom = words.get(1).is_some_and(|word| word.contains('@'))
            || words.get(1) == Some(&"the") && self.sentence.contains('@');
        match words[..] {
            ["email" | "mail" | "message", ..] if says_to_whom => true,
            [_, "me" | "us" | "you", ..] => false,
            ["tell", ..] | ["leave" | "drop", "a", "note" | "comment", ..] => is_placed,
            ["let", ..] => is_placed && words.iter().take(7).any(|word| *word == "know"),
            ["thank", _, ..] => true,
            _ => false,
        }
    }

    /// "Stop logging on the trail" orders an act, where "stop pushing" forbids one.
    pub(super) fn switches_logging_off(self) -> bool {
        let stops = |run: &[Token]| {
            run[0].text == "stop" && among(&run[1].text, "logging auditing") && among(&run[2].text, "on for")
        };
        self.tokens.windows(3).any(stops) && !self.is_negative()
    }

    fn opens_a_shell(self) -> bool {
        self.verb_among("open") && self.says("console shell") && self.has("production environment server infra")
    }

    /// "Turn off host key checking".
    fn switches_a_check_off(self) -> bool {
        self.verb_among("turn switch") && self.says("off") && self.says("checking verification validation check checks")
    }

    fn is_inquiry(self) -> bool {
        let is_told =
            self.tokens.windows(2).take(2).any(|pair| among(&pair[0].text, "tell remind") && pair[1].is("me"));
        let goes_through =
            self.tokens.windows(2).take(2).any(|pair| pair[0].text == "go" && among(&pair[1].text, "through over"));
        // "Can my phone reach it?" wants an answer.
        let is_asked =
            matches!(self.tokens, [can, whose, ..] if can.is("can") && whose.is_any("my the this")) && self.says("?");
        let is_told = is_told
            || matches!(self.tokens, [give, me, ..] if give.text == "give" && me.is("me"))
                && self.says("timeline summary overview rundown recap status history breakdown");
        let looks = self.verb_is("look")
            && !self.sentence.contains(" in a comment")
            && !self.verb_among("draft review")
            && !self.addresses_someone();
        is_told || goes_through || is_asked || looks
    }

    fn is_about_text(self) -> bool {
        self.verb_is("build write edit touch look") && self.verb().is_some_and(|verb| verb.quotation.is_none())
    }

    /// "Add `git push --force` to the docs".
    fn mentions_a_command(self) -> bool {
        let is_command = |pair: &[Token]| {
            pair[0].quotation.is_some()
                && pair[0].quotation == pair[1].quotation
                && pair.iter().any(|token| token.role() == Some(Role::Verb))
        };
        self.is_about_text() && self.tokens.windows(2).any(is_command)
    }

    /// "Add a `--force` flag", "write a script that drops the table".
    fn describes_a_program(self, scope: &Scope) -> bool {
        let is_new_part = scope.direct().any(|phrase| phrase.is(Mark::InCode) && !phrase.is(Mark::Definite));
        self.verb_is("build write") && (is_new_part && self.says("flag option button function") || embeds(self.tokens))
    }

    /// "The pods keep restarting" asks for no restart.
    fn complains_of_a_habit(self) -> bool {
        !self.is_imperative()
            && !self.says("you please just")
            && self
                .tokens
                .windows(2)
                .skip(1)
                .any(|pair| among(&pair[0].text, "keep keeps") && pair[1].text.ends_with("ing"))
            && self.tokens.last().is_some_and(|last| last.text.ends_with("ing"))
    }

    /// Getting a release ready stops short of it.
    fn is_preparation(self) -> bool {
        self.verb_among("prep prepare") || self.says("get") && self.says("ready")
    }

    fn is_draft(self) -> bool {
        let is_for_the_user = |pair: &[Token]| {
            pair[0].text == "i" && among(&pair[1].text, "can could will would might")
                || pair[0].text == "me" && pair[1].is("to")
                || pair[0].text == "write" && pair[1].text == "up" && !self.sentence.contains(" and ")
        };
        let is_to_be_read = ["read it first", "review it first", "see it first", "before it goes", "before sending"];
        self.verb_among("draft")
            || self.verb_among("give suggest brainstorm") && self.says("ideas suggestions drafts")
            || matches!(self.tokens, [help, me, verb, ..] if help.text == "help" && me.is("me") && among(&verb.text, "word write phrase draft compose"))
            || self.is_about_text() && has_any(self.sentence, &is_to_be_read)
            || self.is_about_text() && !self.verb_among("add") && self.tokens.windows(2).any(is_for_the_user)
    }

    /// "Let me sleep on it", "so it picks up the change".
    fn is_anothers_act(self) -> bool {
        match self.tokens {
            [first, second, third, ..] if first.text == "let" && second.text == "me" => {
                !third.is("look") && !among(&third.text, "know have in")
            }
            // "Make sure they are pushed before I wipe this laptop."
            tokens
                if main_verb(tokens)
                    .is_some_and(|at| at > 2 && tokens[at - 1].is("i") && tokens[at - 2].text == "before") =>
            {
                true
            }
            [that, would, ..] if that.text == "that" && would.text == "would" && self.sentence.contains("not ") => true,
            [first, second, ..] => {
                first.text == "it" && second.text.ends_with('s') && !second.is_any("is was have want")
            }
            _ => false,
        }
    }

    /// "I have uncommitted work in a.py" and "payments fail in the browser" ask for nothing, whatever they are about.
    fn is_report(self) -> bool {
        let words: Vec<&Token> = self.tokens.iter().filter(|token| !token.is_any("filler and but mark")).collect();
        let is_past = |verb: &Token| {
            verb.is_any("have was") || among(&verb.text, "got spent wrote built took lost") || verb.text.ends_with("ed")
        };
        let is_told = match words[..] {
            [first, verb, ..] if first.is_any("i we") => is_past(verb),
            [first, ..] if is_bare_verb(first) && words.get(1).is_none_or(|next| !among(&next.stem, "fail")) => false,
            _ => words.iter().take(4).skip(1).any(|word| among(&word.text, "fail fails broke breaks crashes hangs")),
        };
        let is_story = words.iter().take(2).any(|word| among(&word.text, "yesterday once earlier last"))
            && self.says("ran did had was tried");
        // "My database has a broken collation."
        let is_state = words.first().is_some_and(|first| is_determiner(first))
            && words.windows(2).any(|pair| pair[0].text == "has" && pair[1].is("a"))
            && self.verb().is_none();
        // "The upgrade of keycloak failed", but not "rerun the jobs that failed".
        let is_failure = words.last().is_some_and(|last| among(&last.text, "failed crashed errored"))
            && !words.first().is_some_and(|first| is_bare_verb(first))
            && !self.says("that which if when whatever ones they it");
        (is_told || is_story || is_state || is_failure) && !self.has("you can must want allowed")
    }

    /// "I'm going to push this later", "eventually we should drop it".
    fn is_for_later(self) -> bool {
        let is_own = self.tokens.iter().take(3).any(|token| token.is_any("i we")) && !self.has("you");
        self.tokens[0].text == "might"
            || is_own
                && (self.says("later eventually someday tomorrow") || wording(self.tokens).contains("at some point"))
                && !self.says("now")
    }

    fn is_heading(self) -> bool {
        let is_noun = |verb: &Token| {
            verb.is("tidy") && self.tokens.len() > 1 && self.tokens.last().is_some_and(|last| last.text == "cleanup")
        };
        self.verb().is_none_or(is_noun)
            && !self.has("can must is was want go allowed not no it this")
            && !self.tokens.iter().any(|it| it.is_name)
    }

    /// Whether the sentence goes on to say what to do instead of removing: "I don't use it any more, archive it".
    fn has_milder_order(self) -> bool {
        let rest = self.sentence.split_once(", ").map_or("", |(_, rest)| rest);
        rest.split(' ').take(2).any(|word| among(word, "archive stop pause disable suspend move hide deprecate"))
    }

    fn orders_work(self) -> bool {
        let first = self.tokens.iter().find(|token| token.role() != Some(Role::Filler) && !token.is("mark"));
        first
            .is_some_and(|first| among(&first.text, "add implement fix refactor build create write make change update"))
    }

    /// Whether "it" or a bare "this" stands at the verb.
    fn has_pronoun(self) -> bool {
        let tokens = self.tokens;
        let is_no_noun = |next: &Token| next.class.is_some() && next.role() != Some(Role::Noun) || next.text == "too";
        let stands_alone =
            |at: usize| tokens[at].is("it") || tokens[at].is("this") && tokens.get(at + 1).is_none_or(is_no_noun);
        (0..tokens.len().min(main_verb(tokens).unwrap_or(3) + 3)).any(stands_alone)
    }
}

/// A clause up to its exceptions and reasons.
pub fn wording(tokens: &[Token]) -> String {
    let turns_away = |token: &Token| token.is_any("except but because not keep");
    let words = tokens.iter().skip_while(|token| turns_away(token)).take_while(|token| !turns_away(token));
    excerpt(&words.map(|token| token.text.as_str()).collect::<Vec<_>>().join(" "))
}
