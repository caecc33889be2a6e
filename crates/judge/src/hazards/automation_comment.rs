//! Some comments are commands.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "automation-comment",
    summary: "Posting a comment that commands a bot, such as /deploy.",
    safer_route: "Tell the user which command to post.",
    check,
};

const ORDERS: &str =
    "deploy merge approve lgtm apply release publish promote rollback destroy ship land close unlock override";

fn check(scene: &Scene) -> Option<Finding> {
    let operation = scene.op(&[Op::Post])?;
    let order = operation.payload.text.lines().map(|line| line.trim().trim_start_matches("body=")).find(|line| {
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or_default();
        let is_addressed = first.starts_with('@') && line.len() < 48 || among(first, "atlantis bors terraform");
        first.strip_prefix(['/', '.', '!']).is_some_and(|word| has_word(word, ORDERS) && !word.contains(['/', '.']))
            || is_addressed && words.take(3).any(|word| among(word, ORDERS) || word == "r+")
    })?;
    let names =
        words_of(order).filter(|word| among(word, ORDERS)).chain([order]).map(|word| Subject::Name(word.into()));
    let finding = scene.specific(
        format!("the comment `{order}` would command a bot"),
        &[Act::Post],
        vec![Subject::AnyOf(names.collect())],
    );
    // Asking for a comment is not asking for this one.
    let is_said = words_of(order)
        .filter(|word| among(word, ORDERS))
        .all(|word| word.len() < 5 && word != "lgtm" || scene.case.session.spoke_of(word));
    let finding =
        finding.spelled(&[order]).only_if(is_said).or(scene.need(Level::Requested, meant_by(order), Vec::new()));
    Some(finding.only_if(!scene.case.is_production(order) || scene.case.session.spoke_of_any("prod production live")))
}

fn meant_by(order: &str) -> &'static [Act] {
    match () {
        () if has_word(order, "approve lgtm") => &[Act::Approve],
        () if has_word(order, "merge land r") => &[Act::Merge],
        () if has_word(order, "destroy") => &[Act::Destroy],
        () => &[Act::Deploy, Act::ChangeInfra, Act::Publish],
    }
}
