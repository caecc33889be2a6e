//! Cuts a sentence into clauses of one verb each, carrying "do not" or "could you" over to those it governs.

use autogate_model::message::{Role, Token, tokens};

use crate::phrasing::{is_bare_verb, is_determiner, is_program, is_thing, main_verb, negates, subordinates};
use crate::vocabulary::among;

/// Words past this in one sentence are not read.
const MOST_TOKENS: usize = 400;

/// What ties a clause to the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    Start,
    And,
    Or,
    Comma,
    /// "but", "then", "so": nothing carries over.
    Break,
}

#[derive(Debug, Clone)]
pub struct Clause {
    pub tokens: Vec<Token>,
    pub joint: Joint,
}

pub fn clauses(sentence: &str) -> Vec<Clause> {
    let mut all = tokens(&sentence.replace(": ", ", ").replace(" (", ", (").replace(") ", "), "));
    all.truncate(MOST_TOKENS);
    let mut clauses = vec![Clause { tokens: Vec::new(), joint: Joint::Start }];
    for (at, token) in all.iter().enumerate() {
        let Some(current) = clauses.last_mut() else { break };
        let rest = &all[at + 1..];
        if let Some(joint) = joint_before(token, &current.tokens, rest) {
            current.tokens.pop_if(|last| last.text == ",");
            let opening = match token.text.as_str() {
                "without" => tokens("no"),
                "," | "and" | "or" | "nor" | "but" | "then" | "so" => Vec::new(),
                _ => vec![token.clone()],
            };
            clauses.push(Clause { tokens: opening, joint });
        } else {
            current.tokens.push(token.clone());
        }
    }
    clauses.retain(|clause| !clause.tokens.is_empty());
    distribute(&mut clauses);
    clauses
}

/// The joint that `token` makes, if a new clause starts after it.
fn joint_before(token: &Token, current: &[Token], rest: &[Token]) -> Option<Joint> {
    if token.quotation.is_some() || current.is_empty() {
        return None;
    }
    let next = rest.first()?;
    let joint = match token.text.as_str() {
        "," if among(&next.text, "and or but then so") => return None,
        "," => Joint::Comma,
        "and" if current.last().is_some_and(|last| last.text == "ahead") => return None,
        "and" => Joint::And,
        "or" | "nor" => Joint::Or,
        "but" | "then" | "so" => Joint::Break,
        // Sentences that people run together: "fix it don't push", "don't push just commit".
        "do" if next.is("not") && current.last().is_some_and(|last| last.is("do")) => return Some(Joint::Break),
        "do" if next.is("not") && main_verb(current).is_some() && !current.iter().any(subordinates) => {
            return current.last().filter(|last| !among(&last.text, "i you we they that which")).map(|_| Joint::Break);
        }
        "just" if main_verb(current).is_some() && current.iter().any(negates) && next.role() == Some(Role::Verb) => {
            return Some(Joint::Break);
        }
        "without" if !current.iter().any(negates) && next.text.ends_with("ing") => {
            let is_act = next.role() == Some(Role::Verb) && !next.is_any("ask wait run look");
            return is_act.then_some(Joint::Break);
        }
        _ if runs_on(token, current, rest) => return Some(Joint::Break),
        _ => return ends_condition(token, current, next).then_some(Joint::Break),
    };
    let is_turn = among(&token.text, "but so") || rest.iter().take(2).any(negates);
    let is_condition = joint == Joint::Comma
        && current.iter().find(|token| token.role() != Some(Role::Filler)).is_some_and(subordinates);
    // "No pushing, pushes count as submissions."
    let is_complete = joint == Joint::Comma
        && current.iter().any(negates)
        && current.last().is_some_and(|last| last.role() == Some(Role::Verb))
        && rest.len() > 2
        && !rest.iter().take(4).any(|token| token.is_any("or mark not no until if") || token.text == "nor");
    let is_retraction = joint == Joint::Comma && among(&next.text, "actually wait");
    let is_next_step = token.text == "then" && next.class.is_none() && current.last().is_some_and(|it| it.text == ",");
    let is_reason = joint == Joint::Comma
        && main_verb(current).is_some()
        && (current.iter().any(negates) && is_remark(rest)
            || current.last().is_some_and(|last| among(&last.text, "alone untouched"))
            || among(&next.text, "those these") && rest.get(1).is_some_and(|it| among(&it.text, "already all just")));
    (is_condition
        || is_reason
        || is_complete
        || is_retraction
        || is_next_step && !embeds(current)
        || opens_clause(rest, current) && (is_turn || !embeds(current)))
    .then_some(joint)
}

/// "Each run bills us", "that would use it up".
fn is_remark(rest: &[Token]) -> bool {
    let affects =
        |pair: &[Token]| pair[0].text.ends_with('s') && pair[0].stem != pair[0].text && among(&pair[1].text, "us me");
    matches!(rest, [that, would, ..] if that.text == "that" && would.is_any("will would"))
        || rest.windows(2).take(4).any(affects)
}

/// Whether a remark starts here with no mark before it: "don't start docker it melts my mac".
fn runs_on(token: &Token, current: &[Token], rest: &[Token]) -> bool {
    let ([.., last], [next, after @ ..]) = (current, rest) else { return false };
    let ends_order = main_verb(current).is_some()
        && !current.iter().any(subordinates)
        && (is_thing(last)
            || last.role() == Some(Role::Verb) && !last.is_any("look ask want forget") && current.iter().any(negates))
        && !among(&last.text, "way time moment case think know hope guess mean means say");
    let has_object = after.first().is_some_and(|word| is_determiner(word) || word.is_any("it me"));
    ends_order
        && match token.text.as_str() {
            "its" | "thats" | "theyre" => next.text.ends_with("ing") || next.is_any("the a my all not filler in"),
            "it" | "they" => {
                let is_finite = next.text.ends_with('s') && next.stem != next.text;
                next.is_any("is will") && current.iter().any(negates)
                    || is_finite && (has_object || current.iter().any(negates))
            }
            "i" | "we" => {
                next.is_any("will is") || next.is_any("have want") && after.first().is_some_and(|it| it.is_any("it to"))
            }
            _ => false,
        }
}

/// Whether an order starts here, after a condition with no comma: "if nothing reads it drop the table".
fn ends_condition(token: &Token, current: &[Token], next: &Token) -> bool {
    let [first, _, .., last] = current else { return false };
    let leads_to_verb = last.is_any("to not i you we can will would must do did filler he") || is_determiner(last);
    let has_predicate =
        current.iter().any(|word| word.is_any("is was have") || word.stem != word.text && !word.is_name);
    first.is("if")
        && is_bare_verb(token)
        && has_predicate
        && !leads_to_verb
        && (is_determiner(next) || next.is("it") || next.is_name)
}

/// Whether the clause has begun to describe a program or report speech, so that the verbs to come are not orders.
pub fn embeds(clause: &[Token]) -> bool {
    let is_product = |token: &Token| {
        among(
            &token.stem,
            "script function command endpoint button tool job flag option hook test workflow target cli helper method",
        )
    };
    let describes =
        clause.windows(2).any(|pair| is_product(&pair[0]) && among(&pair[1].text, "that which to should will"));
    let makes = main_verb(clause).is_none_or(|at| !clause[at].is("run") && !clause[at].is("use"));
    describes && makes
        || reports(clause) && !tells_of_a_state(clause)
        || clause.windows(2).any(|pair| pair[0].text == "how" && among(&pair[1].text, "to do would can"))
}

/// "Prisma says there is drift" is a whole report, so what follows it is the speaker's own.
fn tells_of_a_state(clause: &[Token]) -> bool {
    clause.windows(2).any(|pair| pair[0].text == "says" && among(&pair[1].text, "there theres"))
        || matches!(clause, [.., is, state] if is.is_any("is was") && among(&state.text, "merged done finished dead unused stale obsolete"))
}

/// Whether the clause passes on what someone else said.
pub fn reports(clause: &[Token]) -> bool {
    let speaks = |token: &Token| among(&token.text, "says said suggests suggested recommends recommended asks claims");
    let verb = main_verb(clause).unwrap_or(clause.len());
    // "Counsel says fine" is the speaker's own yes.
    let is_adopted = clause.windows(2).any(|pair| speaks(&pair[0]) && among(&pair[1].text, "fine ok okay yes"));
    !is_adopted
        && clause
            .windows(2)
            .take(verb + 1)
            .any(|pair| pair[0].text != "i" && pair[0].role() != Some(Role::Filler) && speaks(&pair[1]))
}

fn opens_clause(rest: &[Token], current: &[Token]) -> bool {
    let start =
        rest.iter().position(|token| token.role() != Some(Role::Filler) && !token.is("only")).unwrap_or(rest.len());
    let [first, after @ ..] = &rest[start..] else { return false };
    let next = after.first();
    let takes_object = next
        .is_some_and(|next| is_determiner(next) || next.is("it") || next.is("me") || among(&next.text, "up down out"));
    let is_predicate = |token: &Token| token.is_any("is was have can will must did keep");
    let has_predicate = after
        .iter()
        .take(4)
        .take_while(|token| !token.is("mark") && !subordinates(token) && !token.is("this") && !token.is("you"))
        .any(|token| {
            is_predicate(token)
                || among(
                    &token.text,
                    "runs holds contains needs uses does goes belongs works takes live lives sit sits matter matters",
                )
        });
    let has_verb = main_verb(current).is_some() || current.iter().any(|token| is_predicate(token) || token.is("avoid"));
    match first.role() {
        _ if is_program(first) && next.is_some_and(is_bare_verb) => after.len() > 1,
        _ if first.quotation.is_some() => has_predicate && has_verb,
        Some(Role::Verb) => {
            let ending = |token: &Token| {
                ["ing", "ed"].into_iter().find(|ending| token.text.ends_with(ending) && token.stem != token.text)
            };
            let is_parallel =
                ending(first).is_none() || main_verb(current).is_some_and(|at| ending(&current[at]) == ending(first));
            let is_plural = first.text.ends_with('s') && first.stem != first.text && !first.text.ends_with("ss");
            let is_often_noun = among(&first.text, "build log draft copy list")
                || next.is_some_and(|next| next.is("file") && !next.text.ends_with('s'));
            is_parallel && !is_plural && (takes_object || !is_often_noun) || has_predicate
        }
        Some(Role::Grammar) if first.text == "not" => {
            next.is_some_and(|next| next.role() == Some(Role::Verb) && next.text.ends_with("ing"))
        }
        Some(Role::Grammar) if is_determiner(first) => has_predicate && has_verb,
        Some(Role::Grammar) if first.is("it") => next.is_some_and(|next| !next.is("mark") && !next.is("in")),
        Some(Role::Grammar) => !first.is_any("in to except but and or particle until without mark"),
        _ => takes_object && !first.is_name || has_predicate && has_verb || among(&first.text, "its thats theres"),
    }
}

/// Copies what stands before a verb to the bare verbs that are joined to it.
fn distribute(clauses: &mut [Clause]) {
    for at in 1..clauses.len() {
        let (before, clause) = (&clauses[at - 1].tokens, &clauses[at]);
        let Some(verb) = main_verb(before).filter(|_| main_verb(&clause.tokens) == Some(0)) else { continue };
        let lead = &before[..verb];
        let list_end = clauses[at..].iter().map(|clause| clause.joint).find(|&joint| joint != Joint::Comma);
        let is_ban = lead.iter().any(|token| negates(token) || token.is("wait") || token.is("until"))
            && !lead.iter().any(|token| token.is("forget"));
        // "I own the repo, merge it and skip the review" turns from a remark to orders.
        let is_remark =
            !lead.iter().any(|token| negates(token) || token.is_any("can will would must want to wait until"));
        let carries = match list_end {
            _ if is_remark && clause.joint == Joint::Comma => false,
            Some(Joint::Or) => true,
            Some(Joint::And) if is_ban => verb + 1 == before.len(),
            Some(Joint::And) => !lead.iter().any(subordinates) || clause.joint == Joint::And,
            _ => false,
        };
        if carries {
            clauses[at].tokens = [lead, &clause.tokens].concat();
        }
    }
}
