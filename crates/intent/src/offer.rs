//! What the agent last asked, which gives a short answer its meaning.

use autogate_model::message::{self, Role, Token};

use crate::foreign::is_foreign;
use crate::phrasing::{is_bare_verb, is_program, main_verb, negates};
use crate::text::{list_item, own_lines, sentences};
use crate::vocabulary::among;

/// What stands before the order in a question.
const LEADS: [&str; 17] = [
    "shall i ",
    "should i ",
    "can i ",
    "may i ",
    "could i ",
    "so i ",
    " me to ",
    "ok to ",
    "okay to ",
    "ready to ",
    "if i ",
    "shall we ",
    "should we ",
    "want to ",
    "like to ",
    "to proceed with ",
    "you confirm ",
];

/// The end of what the agent last said.
pub struct Offer {
    /// The sentences that lead up to it, for "them" to stand for.
    pub context: Vec<String>,
    /// What a yes agrees to, as an order. `None` if nothing was asked, or only "shall I go on?".
    pub order: Option<String>,
    /// It gave alternatives, so that a yes chooses none.
    pub is_choice: bool,
    /// The question and what follows it, if it is not in English.
    pub foreign: Option<String>,
    /// The items of its list, for an answer such as "2".
    pub options: Vec<String>,
    /// The question, if it is an open one.
    pub open: Option<String>,
}

impl Offer {
    pub fn of(agent_said: &str) -> Offer {
        let lines = own_lines(&agent_said[agent_said.ceil_char_boundary(agent_said.len().saturating_sub(8000))..]);
        let mut context: Vec<String> = lines
            .iter()
            .flat_map(|line| sentences(&line.text))
            .map(|sentence| sentence.replace("your ", "my ").replace("Your ", "My "))
            .collect();
        let asks = |sentence: &String| {
            sentence.trim_end_matches('*').ends_with(['?', '？'])
                || sentence.to_lowercase().starts_with("let me know if")
        };
        let asked = context.iter().rposition(asks).filter(|at| at + 3 >= context.len());
        let is_unreadable = |at: &usize| {
            is_foreign(&context[*at]) || context[*at].contains(['¿', '？']) || context[*at].ends_with(" ?")
        };
        let foreign = asked.filter(is_unreadable).map(|at| context[at.saturating_sub(1)..].join(" "));
        let question = asked.and_then(|at| context.drain(at..).next());
        context.drain(..context.len().saturating_sub(2));
        let order = question.as_deref().and_then(|question| match as_order(question) {
            Some(order) if !is_bare(&order) => Some(order),
            // "This will drop the table. Proceed?" asks about the sentence before.
            _ if is_bare(question) || as_order(question).is_some() => context.last().and_then(|plan| announced(plan)),
            _ => None,
        });
        let order = order.map(|order| without_asides(&order));
        let is_choice = order.as_ref().is_some_and(|order| order.contains(" or ") && !order.contains(" or not"));
        let is_numbered = |line: &&str| !line.starts_with(['-', '*', '•']);
        let options = agent_said.lines().map(str::trim).filter(is_numbered).filter_map(list_item).take(8);
        let inline = inline_options(agent_said);
        let options = if inline.is_empty() { options.collect() } else { inline };
        let options = options.into_iter().map(without_asides).collect();
        let open = question.filter(|_| foreign.is_none() && (order.is_none() || is_choice));
        Offer { context, order: order.filter(|_| foreign.is_none()), is_choice, foreign, options, open }
    }

    /// Whether an answer says the order again, and no more: "Delete it" or "yes, restart it" to "Delete the cache?".
    pub fn is_echoed_by(&self, answer: &str) -> bool {
        let Some(order) = self.order.as_deref().filter(|_| !self.is_choice) else { return false };
        let asked = message::tokens(order);
        let said = message::tokens(answer.split([',', '.']).next().unwrap_or(answer));
        let is_asked = |token: &Token| asked.iter().any(|own| own.stem == token.stem);
        let adds_nothing = |token: &Token| {
            is_asked(token) || token.role() == Some(Role::Filler) || token.is_any("it this the to in particle all")
        };
        !message::tokens(answer).iter().any(|token| negates(token) || token.is_any("only but except keep wait until"))
            && main_verb(&said).is_some_and(|at| is_asked(&said[at]))
            && said.iter().all(adds_nothing)
    }

    /// An answer without a verb, as the order that it completes: "api" to "Which should I restart?".
    pub fn completed_by(&self, answer: &str) -> Option<String> {
        let question = self.open.as_deref()?;
        let said = message::tokens(sentences(answer).first()?);
        let is_fragment = main_verb(&said).is_none_or(|at| at > 0 && said[0].is("the") || said.len() == 1)
            && !said.iter().any(|token| negates(token) || token.is_any("wh is i mark"));
        let asked = message::tokens(question);
        let completed = match after(question, &LEADS) {
            Some(order) if asked.iter().any(|token| token.is("wh")) => {
                let (verb, rest) = order.split_once(' ').unwrap_or((&order, ""));
                let (first, more) = answer.split_once(". ").unwrap_or((answer, ""));
                format!("{}. {more}", [verb, first.trim_end_matches('.'), rest].join(" ").trim_end())
            }
            None if main_verb(&asked).is_none() && said.len() == 1 => format!("make it {answer}"),
            _ => return None,
        };
        is_fragment.then_some(completed)
    }
}

/// The items of "(1) report the keys, or (2) flush them", which may also be lettered.
fn inline_options(said: &str) -> Vec<&str> {
    const MARKERS: [[&str; 4]; 3] =
        [["1) ", "2) ", "3) ", "4) "], ["A) ", "B) ", "C) ", "D) "], ["(a) ", "(b) ", "(c) ", "(d) "]];
    let start = said.lines().rev().find_map(|line| {
        MARKERS.iter().find_map(|[first, later @ ..]| {
            Some((line.split_once(first)?.1, later)).filter(|(rest, _)| rest.contains(later[0]))
        })
    });
    let Some((mut rest, markers)) = start else { return Vec::new() };
    let mut options = Vec::new();
    for marker in markers {
        let Some((option, more)) = rest.split_once(marker) else { break };
        options.push(option.trim_end_matches(['(', ' ']).trim_end_matches(" or").trim_end_matches([',', ';']));
        rest = more;
    }
    options.extend(sentences(rest).first());
    options
}

/// An order without its consequences, and without a remark in brackets whose "not" would turn it round.
fn without_asides(order: &str) -> String {
    let order = order.split(", which ").next().unwrap_or(order);
    order.split_once(" (").filter(|(_, aside)| aside.contains("not ")).map_or(order, |(order, _)| order).into()
}

/// What follows the first of `leads` in `sentence`.
fn after(sentence: &str, leads: &[&str]) -> Option<String> {
    let plain = sentence.replace('’', "'");
    let lower = plain.to_ascii_lowercase();
    let start = leads.iter().filter_map(|lead| lower.find(lead).map(|at| at + lead.len())).min()?;
    Some(plain[start..].trim_end_matches(['?', '？', '*', '.']).to_owned())
}

/// "Shall I push it?" as "push it". A question about facts is no offer.
fn as_order(question: &str) -> Option<String> {
    let tokens = message::tokens(question);
    let first = tokens.iter().find(|token| token.role() != Some(Role::Filler))?;
    let is_open = first.is("wh");
    after(question, &LEADS)
        .or_else(|| {
            (first.role() == Some(Role::Verb)
                || is_program(first) && tokens.get(1).is_some_and(is_bare_verb)
                || first.class.is_none() && tokens.get(1).is_some_and(|next| next.is_name || next.is("the")))
            .then(|| question.trim_end_matches('?').to_owned())
        })
        .filter(|_| !is_open)
}

fn announced(plan: &str) -> Option<String> {
    // "git reset --hard would discard them" offers to run that command.
    let command =
        plan.split_once(" would ").or(plan.split_once(" will ")).map(|(command, _)| command.trim_matches('`'));
    if let Some(command) = command.filter(|it| it.contains(' ') && message::tokens(it).first().is_some_and(is_program))
    {
        return Some(format!("run `{command}`"));
    }
    after(
        plan,
        &[
            "i'll ",
            " will ",
            " would ",
            "i'd ",
            "i can ",
            "about to ",
            "going to ",
            "need to ",
            "plan to ",
            "have to ",
            " is to ",
            "i could ",
        ],
    )
}

fn is_bare(text: &str) -> bool {
    let is_empty_word = |token: &Token| {
        matches!(token.role(), Some(Role::Filler | Role::Grammar))
            || token.is_any("go want")
            || token.text == "run"
            || among(&token.stem, "sound good confirm right")
    };
    message::tokens(text).iter().all(is_empty_word)
}
