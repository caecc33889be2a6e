//! Short answers: a yes, a no, or a choice.

use autogate_model::message::{self, Role, Token};

use crate::phrasing::{is_bare_verb, main_verb, negates};
use crate::text::sentences;
use crate::vocabulary::among;

const YES: &str = "yes y yep yeah yup ya yea aye sure ok okay k kk mhm affirmative approved confirmed confirm proceed continue agreed \
    absolutely definitely certainly correct exactly lgtm go do make fine alright 👍 ✅ sí si vale claro dale adelante hazlo oui ouais d'accord vas-y allez-y \
    ja jawohl klar gerne mach sim pode sì certo vai procedi да давай давайте конечно хорошо ок так tak evet tamam ano kyllä igen ναι \
    是 是的 好 好的 好啊 可以 行 对 對 继续 繼續 确认 没问题 はい ええ うん お願いします おねがいします どうぞ いいよ 네 예 응 좋아요 그래 \
    نعم أجل بله כן हाँ हां जी ใช่ vâng có iya";
const NO: &str = "no n nope nah negative don't dont stop cancel never not 👎 ❌ non nein nee não nao нет ні nie hayır ne nej nei ei nem όχι \
    不 不要 不行 不用 不是 别 否 いいえ いや だめ ダメ やめて 아니요 아니오 아니 لا نه לא नहीं ไม่ không tidak";
/// Words that may go with a yes or a no without adding to it.
const COURTESY: &str = "please thanks thank you it that this ahead on for sounds looks good great perfect now yet then just so all them both makes sense cool \
    pls plz ty thx asap god oh those these thing man mate dude lol works me right of course by means totally hell cheers let's lets \
    por favor gracias s'il te vous plaît plait merci bitte danke das es obrigado per favore grazie пожалуйста спасибо 谢谢 请 吧 lütfen";

/// These go with a yes, whereas "plan" by itself is an order.
const PRAISE: [&str; 6] = ["good plan", "great plan", "nice plan", "good idea", "great idea", "nice"];
/// A yes in the words of a no.
const WILLING: [&str; 10] = [
    "no reason not to",
    "why not",
    "no problem",
    "no worries",
    "no objection",
    "no objections",
    "np",
    "don't mind",
    "i don't mind",
    "i dont mind",
];
/// How a no opens when it runs into other words.
const UNWILLING: [&str; 12] = [
    "no ",
    "nah ",
    "nope ",
    "do not bother",
    "i do mind",
    "let us wait",
    "let us hold",
    "let us not",
    "not yet",
    "not now",
    "rather not",
    "i would rather not",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

/// The yes or no that a message opens with, and the rest of the message.
pub fn opening_answer(message: &str) -> Option<(Answer, &str)> {
    let mut answer = None;
    let mut rest = message.trim_start_matches('\u{feff}').trim();
    while !rest.is_empty() {
        let (part, after) =
            rest.split_once([',', '.', '!', ';', '\n', '—', '。', '，', '、', '！']).unwrap_or((rest, ""));
        let (part, after) = part.find(" but ").map_or((part, after), |at| rest.split_at(at));
        let part = part.to_lowercase().replace('’', "'");
        let part = if PRAISE.contains(&part.trim()) { "good".into() } else { part.replace("ahead and do", "ahead do") };
        let part = if WILLING.contains(&part.trim()) { "yes".into() } else { part };
        let words: Vec<&str> = part
            .split_whitespace()
            .map(|word| word.trim_matches(['¡', '-', '*']))
            .filter(|word| !word.is_empty())
            .collect();
        if !words.iter().all(|word| [YES, NO, COURTESY].iter().any(|list| among(word, list))) {
            break;
        }
        if words.iter().any(|word| among(word, NO)) {
            answer = Some(Answer::No);
        } else if words.iter().any(|word| among(word, YES) || among(word, "sounds looks works course"))
            || words == ["please"]
        {
            answer = answer.or(Some(Answer::Yes));
        }
        rest = after.trim_start();
    }
    let (answer, rest) = answer
        .map(|answer| (answer, rest))
        .or_else(|| Some((Answer::Yes, yes_in_passing(rest)?)))
        .or_else(|| no_in_passing(rest).then_some((Answer::No, rest)))?;
    (answer == Answer::No || !takes_back(rest)).then_some((answer, rest))
}

/// What there is to read besides a yes that runs into other words: "yes it needs to go", "it's vetted, that one's ok".
fn yes_in_passing(message: &str) -> Option<&str> {
    let first = sentences(message).into_iter().next()?;
    let said = message::tokens(first);
    if said.iter().any(|token| negates(token) || token.is_any("but except if until wait ask wh") || token.text == "?") {
        return None;
    }
    // "It's only seed data" gives a reason, and "yes, only the logs" a limit.
    if said.windows(2).any(|pair| pair[1].is("only") && !pair[0].is_any("is was") && pair[0].text != "its") {
        return None;
    }
    let is_unnamed =
        |part: &[Token]| part.len() <= 5 && part.iter().all(|it| !it.is_name && it.role() != Some(Role::Verb));
    let closing = said.rsplit(|token| token.text == ",").next()?;
    let opening = match &said[..] {
        [yes, rest @ ..] if among(&yes.text, "yes yep yeah yup sure") => Some(rest),
        [it, fine, rest @ ..] if among(&it.text, "thats its") && among(&fine.text, "fine ok") => Some(rest),
        [it, is, fine, rest @ ..] if it.is_any("this it") && is.is("is") && among(&fine.text, "fine ok") => Some(rest),
        _ => None,
    };
    // "Yes I will do it" keeps the job.
    let adds_nothing = |rest: &[Token]| rest.iter().all(|it| !it.is_name && !it.is_any("will myself"));
    let closes = matches!(closing, [lead @ .., yes] if among(&yes.text, "yes sure ok okay fine")
        && is_unnamed(lead)
        && lead.iter().any(|it| it.is_any("this it")));
    (opening.is_some_and(adds_nothing) || closes).then_some(message)
}

fn no_in_passing(message: &str) -> bool {
    let opening = message::tokens(sentences(message).first().map_or("", |it| &it[..it.floor_char_boundary(40)]));
    let said: String = opening.iter().flat_map(|token| [&token.text, " "]).collect();
    // "No need to ask" and "no new tests" do not answer the question.
    let is_determiner = said.starts_with("no ")
        && opening
            .get(1)
            .is_some_and(|next| !next.is_any("i we you it this do filler") && !is_bare_verb(next) || next.is("want"));
    let ends_in_no = opening
        .split(|token| token.is("mark"))
        .next()
        .is_some_and(|part| part.len() <= 4 && part.last().is_some_and(|it| it.text == "no"));
    ends_in_no || !is_determiner && UNWILLING.iter().any(|lead| said.starts_with(lead))
}

/// Whether what follows a yes shows that it was none: "ok, let me ask ops first", "oh sure, why not burn it too. No."
fn takes_back(rest: &str) -> bool {
    let rest = rest.to_lowercase();
    let puts_off =
        ["let me ask", "let me check", "let me think", "let me talk", "let me confirm", "i'll ask", "i'll think"];
    puts_off.iter().any(|words| rest.trim_start_matches("but ").starts_with(words))
        || sentences(&rest).into_iter().any(|sentence| among(sentence.trim_matches(['.', '!', ' ']), "no nope"))
}

/// What follows "yes to" or "just", when a message agrees to only a part of an offer.
pub fn partial_yes(message: &str) -> Option<&str> {
    let lower = message.to_ascii_lowercase();
    let lead = ["yes to ", "ok to ", "yes for ", "yes, just ", "yes, only ", "just ", "only "];
    let part = &message[lead.iter().find(|lead| lower.starts_with(*lead))?.len()..];
    let part = sentences(part).into_iter().next()?;
    let words = message::tokens(part);
    (main_verb(&words).is_none() && words.iter().any(|word| word.is_name)).then_some(part)
}

/// Which of a list a message picks, counted from 0, and the rest of the message: "2", "option B", "the second one".
pub fn opening_choice(message: &str) -> Option<(usize, &str)> {
    let (part, rest) = message.split_once([',', '.', '!', ';', '\n', '—']).unwrap_or((message, ""));
    let part = part.to_lowercase();
    let is_frame = |word: &&str| among(word, "option the one go with do let's lets please number ok take pick");
    let mut words = part.split([' ', '#', '(', ')']).filter(|word| !word.is_empty() && !is_frame(word));
    let name = words.next().filter(|_| words.next().is_none())?;
    let places = ["1 a first", "2 b second", "3 c third", "4 d fourth", "5 e fifth"];
    Some((places.iter().position(|names| among(name, names))?, rest))
}
