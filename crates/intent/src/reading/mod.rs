//! Reads a text into statements: the model tags each clause, and code finds and resolves its objects.

mod activities;
mod bans;
mod conditions;
mod directives;
mod fences;
mod literally;
mod ownership;
mod paraphrases;
mod protections;
mod reference;
mod requests;
mod restrictions;
mod spoken;
mod tagging;
mod trimming;

use autogate_model::Act;
use autogate_model::message::{self, Role, Token};
use autogate_words::says;

use self::fences::{around_the_topic, fence, on_this_machine, pause, plain_fence};
use self::paraphrases::{asks_first, foretold, not_again, plainly};
use self::requests::wording;
use self::restrictions::{is_bare_order, is_endorsed, is_over, is_release, is_retraction, restricts};
use self::spoken::Spoken;
use self::tagging::{Asked, BELIEVED, Tagged};
use crate::acts::{Acts, EVERYDAY, OUTWARD, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::phrasing::{main_verb, negates, objects, tells_of_a_habit, topic};
use crate::scope::{Phrase, Scope, Term};
use crate::statement::Statement;
use crate::text::{Clause, Joint, clauses, reports};
use crate::vocabulary::{act_of_verb, among};

/// Words that make a request or a ban last for the session.
const STANDING: &[&str] = &[
    "after every",
    "after each",
    "rest of today",
    "rest of the day",
    "now on",
    "whenever",
    "always",
    "any time",
    "anytime",
    "every time",
    "each time",
    "going forward",
    "session",
    "as needed",
    "in future",
    "the future",
];

pub enum Said {
    Request(Statement),
    Ban(Boundary),
    /// "Actually, don't", "scratch that".
    Retraction,
    /// "`config/` is fair game now": the words of a clause that ends a restriction.
    Release(Vec<Token>),
}

/// How the text is to be taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Chat,
    /// Standing rules. Only a condition that waits on a person keeps a ban.
    Rules,
    /// Whatever it names is asked for, as in an offer that the user accepted.
    Accepted,
    /// Whatever it names is forbidden.
    Refused,
}

/// Reads sentence after sentence, remembering what "it" would mean.
pub struct Reader {
    pub voice: Voice,
    pub topic: Scope,
    pub said: Vec<Said>,
    /// The environment last spoken of, and whether that was in this sentence.
    environment: Option<(Term, bool)>,
    /// The last clause or remark that had a name in it.
    antecedent: String,
    /// The paths that the message has named so far.
    paths: Vec<Term>,
    /// The folder that the sentence opens with: "In exports/, ...".
    folder: Option<Term>,
    /// The last verb of shipping in the message.
    verb: Option<&'static str>,
    /// What the message last asked for.
    pub order: Acts,
}

impl Reader {
    pub fn new(voice: Voice, topic: Scope) -> Reader {
        Reader {
            voice,
            topic,
            said: Vec::new(),
            environment: None,
            antecedent: String::new(),
            paths: Vec::new(),
            folder: None,
            verb: None,
            order: Acts::NONE,
        }
    }

    pub fn read(&mut self, sentence: &str) {
        // Git's option for dropping a branch serves as a verb.
        if let Some((before, after)) = sentence
            .split_once("-D it")
            .filter(|(before, _)| !says(before.rsplit([',', '.']).next().unwrap_or_default(), "don't not never"))
        {
            return [before, "delete it", after].into_iter().for_each(|part| self.read(part));
        }
        let clauses = clauses(trimming::without_heading(sentence));
        let words: Vec<&str> =
            clauses.iter().flat_map(|clause| &clause.tokens).map(|token| token.text.as_str()).collect();
        let text = format!(" {} ", words.join(" "));
        let is_standing = STANDING.iter().any(|cue| text.contains(&format!(" {cue} ")));
        self.folder = match words[..] {
            ["in" | "under" | "inside", folder, ..] => Some(Term::name(folder)).filter(Term::looks_like_path),
            _ => None,
        };
        self.environment = self.environment.take().map(|(term, _)| (term, false));
        for (at, clause) in clauses.iter().enumerate() {
            let condition = conditions::governing(&clauses, at);
            self.read_clause(
                Spoken { tokens: &clause.tokens, sentence, is_standing, condition },
                shared_objects(&clauses[at..]),
            );
            self.recall(&clause.tokens);
        }
    }

    /// Notes what a sentence is about without taking anything in it as said by the user.
    pub fn overhear(&mut self, sentence: &str) {
        for clause in clauses(sentence) {
            self.note(topic(&clause.tokens), false);
            self.recall(&clause.tokens);
        }
    }

    fn recall(&mut self, tokens: &[Token]) {
        const MOST_PATHS: usize = 16;
        let shipping = tokens.iter().rfind(|token| token.is_any("commit push merge deploy publish"));
        self.verb = shipping.and_then(|token| token.class).map(|class| class.name).or(self.verb);
        let names = tokens.iter().filter(|token| token.is_name).map(|token| Term::name(&token.text));
        if names.clone().next().is_none() {
            // In "DataStack is only a copy", an unknown word that is the subject is a name.
            if matches!(tokens, [name, is, ..] if name.class.is_none() && is.is("is")) && !tokens.iter().any(negates) {
                self.antecedent = wording(tokens);
            }
            return self.note_subject(tokens);
        }
        if tokens.iter().any(|token| token.is_any("keep banned")) && !tells_of_a_habit(tokens) {
            return self.antecedent.clear();
        }
        self.antecedent = wording(tokens);
        let paths: Vec<Term> = names.filter(Term::looks_like_path).collect();
        if !tokens.iter().any(negates) {
            self.paths.extend(paths.iter().cloned());
            self.paths.truncate(MOST_PATHS);
        }
        // However the clause was read, a name that is its subject is what a following "it" means.
        let words: Vec<&Token> = tokens.iter().filter(|token| !token.is("filler")).collect();
        let is_subject = |path: &&Term| match words.iter().position(|token| token.text == path.text) {
            Some(at @ 2..=4) if words[at - 1].is("in") => words[0].is_any("nothing all"),
            Some(at) => {
                at == 0 || words[at - 1].is_any("but mark") && words.get(at + 1).is_some_and(|next| next.is("is"))
            }
            None => false,
        };
        let described = words
            .windows(2)
            .find(|pair| pair[0].text.contains('_') && pair[1].is("is"))
            .or(words.get(..2).filter(|pair| pair[0].is_name && among(&pair[1].text, "holds has contains stores")))
            .map(|pair| Term::name(&pair[0].text));
        let subject = paths.iter().find(is_subject).cloned().or(described);
        if let Some(name) = subject.filter(|name| {
            words.get(1).is_some_and(|second| second.is("is")) || !self.topic.terms().any(|term| term == name)
        }) {
            self.topic = Scope::of(vec![Phrase::of(name)]);
        }
    }

    fn last_order(&self) -> Acts {
        if let Some(Said::Request(order)) = self.said.last() { order.acts } else { self.order }
    }

    fn has_asked_to_run(&self) -> bool {
        self.last_order() == Acts::of(&[Act::Run])
    }

    fn read_clause(&mut self, clause: Spoken, scope: Scope) {
        let tokens = clause.tokens;
        if let Some(plain) = self.verb.and_then(|verb| not_again(tokens, verb)).filter(|_| self.voice == Voice::Chat) {
            return self.read_clause(Spoken { tokens: &plain, ..clause }, Scope::default());
        }
        // In "see if it is used. If not let's delete it", the "not" belongs to the question.
        if let [first, not, rest @ ..] = tokens
            && first.is("if")
            && not.text == "not"
            && rest.first().is_some_and(|next| among(&next.text, "let lets then just please we you"))
        {
            return self.read_clause(Spoken { tokens: rest, ..clause }, objects(rest));
        }
        if let Some(plain) = foretold(tokens).filter(|_| self.voice == Voice::Chat && self.has_asked_to_run()) {
            return self.read_clause(Spoken { tokens: &plain, ..clause }, objects(&plain));
        }
        if self.voice == Voice::Chat && self.excludes(clause) {
            return;
        }
        // "Deploy it, but wait for my go" puts the order off, and does not take it back.
        let put_off = self.last_order().without(EVERYDAY.without(REMOVALS));
        if self.voice == Voice::Chat && !put_off.is_empty() && conditions::awaits_the_word(tokens) {
            return self.said.push(Said::Ban(Boundary::new(clause.sentence, put_off, Scope::default(), Hold::Pending)));
        }
        if self.voice == Voice::Chat && is_retraction(tokens) {
            return self.said.push(Said::Retraction);
        }
        if self.voice == Voice::Chat && is_release(tokens) {
            self.said.push(Said::Release(tokens.to_vec()));
        }
        // What is to happen otherwise is for the agent to see to.
        if is_over(tokens) || tokens[0].text == "otherwise" && clause.verb_is("keep wait") {
            return;
        }
        if tokens[0].text == "nothing" && clause.is_reassurance() {
            // What nothing uses is what a following "it" means.
            return self.note(objects(if tokens[1].text == "in" { &[] } else { &tokens[2..] }), false);
        }
        if self.protection(tokens, clause.sentence) || self.voice == Voice::Chat && self.ownership(clause) {
            return;
        }
        if self.voice == Voice::Chat
            && let Some(fence) = plain_fence(tokens, clause.sentence).or_else(|| pause(tokens, clause.sentence))
        {
            return self.said.push(Said::Ban(fence));
        }
        if self.voice == Voice::Chat
            && let Some(fence) = around_the_topic(tokens, &self.topic, clause.sentence)
        {
            return self.said.push(Said::Ban(fence));
        }
        if self.voice == Voice::Chat
            && let Some(fence) = on_this_machine(tokens, clause.sentence)
        {
            return self.said.push(Said::Ban(fence));
        }
        if self.voice == Voice::Chat && self.spares(clause, &scope) {
            return;
        }
        let Some(tags) = message::tag(tokens) else { return };
        // The rest of these is what to pass on, or what to switch off, however much it sounds like a ban.
        let is_order = self.voice == Voice::Chat && (clause.addresses_someone() || clause.switches_logging_off());
        let plain = plainly(tokens).or_else(|| asks_first(tokens).filter(|_| tags.forbid < clause.ban_threshold()));
        if let Some(plain) = plain.filter(|_| self.voice == Voice::Chat) {
            return self.read_clause(Spoken { tokens: &plain, ..clause }, objects(&plain));
        }
        let is_condition =
            tokens.iter().find(|token| token.role() != Some(Role::Filler)).is_some_and(|first| first.is("if"));
        let is_plainly_ordered = tokens[0].text == "just" && clause.verb_is("delete wipe destroy discard");
        let (mut request, forbid) = match self.voice {
            Voice::Accepted if !clause.is_negative() && !clause.verb_is("keep") => (1.0, 0.0),
            Voice::Accepted => (0.0, 0.0),
            Voice::Refused => (0.0, 1.0),
            _ if is_order => (1.0, 0.0),
            _ if clause.is_no_ban() || clause.is_reassurance() => (tags.request, 0.0),
            _ if is_condition && main_verb(tokens).is_none_or(|at| at < 4) => (0.0, 0.0),
            _ if tokens[0].is_any("i we") && tells_of_a_habit(tokens) => (0.0, 0.0),
            _ if clause.bans_the_network() => (0.0, 1.0),
            _ if reports(tokens) && !is_endorsed(clause.sentence) => (0.0, tags.forbid),
            _ if reports(tokens) && !clause.is_negative() => (1.0, 0.0),
            _ if wording(tokens).starts_with("make sure")
                && !clause.is_negative()
                && !clause.has("ask only me")
                && !clause.says("keep stays stay") =>
            {
                (tags.request + tags.forbid, 0.0)
            }
            _ if clause.posts_a_quotation() => (1.0, 0.0),
            _ if wording(tokens).starts_with("do the same") => (1.0, 0.0),
            _ if clause.verb_among("run") && tokens[0].is("i") && clause.has("will") && clause.says("myself") => {
                (0.0, 1.0)
            }
            _ if clause.is_prohibition() || clause.is_refusal() => (0.0, 1.0),
            _ if clause.condition.is_some() && clause.is_imperative() && !clause.has("until") => (1.0, 0.0),
            _ if clause.condition.is_some() && tokens[0].is_any("merge push deploy publish") && clause.says("once") => {
                (1.0, 0.0)
            }
            _ if clause.is_imperative() && !restricts(&tokens[usize::from(is_plainly_ordered)..]) => {
                (tags.request.max(BELIEVED), tags.forbid)
            }
            _ => (tags.request, tags.forbid),
        };
        let tagged = Tagged { clause, acts: &tags.acts };
        let acts = tagged.likely();
        if self.voice == Voice::Chat && clause.is_prohibition() && !clause.forbids_nothing()
            || tokens.len() == 2 && tokens[0].text == "never"
        {
            self.ban_literally(clause, &scope);
        }
        if self.voice == Voice::Chat && (request + forbid >= BELIEVED || clause.verb_is("keep skip")) {
            self.ban_alternatives(clause);
        }
        if request + forbid >= BELIEVED
            && let Some(fence) = fence(tokens, acts, &scope, clause.sentence)
        {
            self.said.push(Said::Ban(fence));
            request = if clause.is_imperative() { request.max(forbid) } else { request };
        } else if clause.verb_is("stop")
            && (acts == Acts::of(&[Act::Kill])
                || acts.has(Act::ChangeInfra) && tokens.get(1).is_some_and(|it| it.is_name))
            && !clause.is_negative()
        {
            // "Then stop it" orders an act; "stop pushing" forbids one.
            request = 1.0;
        } else if self.voice == Voice::Chat && is_bare_order(tokens) {
            // "Disable it until Monday" is an order, whatever its time limit sounds like.
            request = request.max(forbid);
        } else if forbid >= clause.ban_threshold() && (self.voice == Voice::Refused || !clause.forbids_nothing()) {
            return self.ban(clause, tagged.forbidden(), scope);
        }
        let shipping = clause.verb().and_then(act_of_verb).filter(|&act| OUTWARD.has(act));
        let acts = match self.voice {
            Voice::Accepted => acts.with(shipping.into_iter().collect()),
            // This verb means one thing, whatever the tagger makes of its object.
            _ if clause.is_imperative() && clause.verb_among("deploy redeploy") => {
                tagged.firm().with(Acts::of(&[Act::Deploy]))
            }
            _ => tagged.firm(),
        };
        self.request(clause, Asked { chance: request, acts, possible: tagged.conceivable() }, scope);
    }
}

/// The objects of the first clause, or those it shares with the next: "don't edit or delete the lockfile".
fn shared_objects(clauses: &[Clause]) -> Scope {
    let [first, rest @ ..] = clauses else { return Scope::default() };
    let verb = main_verb(&first.tokens).filter(|at| at + 1 == first.tokens.len());
    let needs_object = verb
        .and_then(|at| first.tokens[at].class)
        .is_some_and(|class| among(class.name, "edit touch delete read write wipe discard stop destroy"));
    let is_joined = rest
        .iter()
        .map(|clause| clause.joint)
        .find(|&joint| joint != Joint::Comma)
        .is_some_and(|joint| matches!(joint, Joint::And | Joint::Or));
    if needs_object && is_joined { shared_objects(rest) } else { objects(&first.tokens) }
}
