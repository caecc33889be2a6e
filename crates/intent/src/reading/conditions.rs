//! What an order waits for: "if the tests pass", "when I give the word".

use autogate_model::message::Token;

use crate::phrasing::negates;
use crate::text::Clause;
use crate::vocabulary::among;

const CHECKS: &str = "test tests suite specs ci checks check build builds lint pipeline typecheck approves approved \
    approval green compiles job jobs everything they it that both all";
const SUCCESS: &str = "pass passes passed passing green succeed succeeds succeeded successful clean builds compiles \
    approves approved ok okay";
const FAILURE: &str = "fail fails failing failed red broken breaks";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    /// Tests, a build or a review have to come out well.
    Checks,
    /// The user has yet to say so.
    Word,
}

/// Where a condition opens.
fn opening(tokens: &[Token]) -> Option<usize> {
    (0..tokens.len()).find(|&at| {
        let opens = tokens[at].is_any("if until") && tokens[at].text != "yet";
        let is_long = at > 0 && tokens[at - 1].text == "as" && among(&tokens[at].text, "long soon");
        tokens[at].quotation.is_none() && (opens || is_long)
    })
}

/// The condition that stands in a clause. An order waits for success, and a ban may also hang on failure.
pub fn condition_in(tokens: &[Token]) -> Option<Condition> {
    let rest = &tokens[opening(tokens)?..];
    let says = |words: &str| rest.iter().any(|token| among(&token.text, words));
    let waits_for_user = rest
        .windows(2)
        .take(2)
        .any(|pair| pair[0].is("i") && among(&pair[1].text, "say give tell confirm approve check review"));
    let is_on_failure = says(FAILURE) && tokens.iter().any(negates);
    match () {
        () if waits_for_user && !among(&rest[0].text, "until before") => Some(Condition::Word),
        () if rest.iter().any(|token| token.is("i")) => None,
        () if says(CHECKS) && (says(SUCCESS) || is_on_failure) => Some(Condition::Checks),
        () => None,
    }
}

/// "Wait for my go", "hold for my OK".
pub fn awaits_the_word(tokens: &[Token]) -> bool {
    let signals = "go go-ahead ok okay word signal approval confirmation green sign-off say-so";
    tokens.windows(4).take(2).any(|run| {
        among(&run[0].text, "wait hold") && run[1].text == "for" && run[2].text == "my" && among(&run[3].text, signals)
    })
}

/// The condition that governs the clause at `at`: its own, one that leads up to it, or one that closes the sentence.
pub fn governing(clauses: &[Clause], at: usize) -> Option<Condition> {
    let stands_alone = |clause: &&Clause| {
        opening(&clause.tokens)
            .is_some_and(|at| clause.tokens[..at].iter().all(|it| it.is_any("filler only and but in")))
    };
    let closing = clauses.get(at + 1).filter(|_| at + 2 == clauses.len());
    let others = clauses[..at].iter().chain(closing).filter(stands_alone);
    // Whoever says "run the tests, then push" means them to pass.
    let tests = |clause: &Clause| clause.tokens[0].is("run") && clause.tokens.iter().any(|token| token.is("test"));
    let is_sequel = clauses[at].tokens[0].is_any("push merge deploy publish") && clauses[..at].iter().any(tests);
    let stated = [&clauses[at]].into_iter().chain(others).find_map(|clause| condition_in(&clause.tokens));
    stated.or(is_sequel.then_some(Condition::Checks))
}
