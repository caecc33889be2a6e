//! A call's effects in words, without its secrets.
//!
//! An effect names its arguments without the flag or variable that marked one as a secret, so redacting the sentence
//! is not enough: what redaction takes out of the call's own text has to go from its effects too.

use std::borrow::Cow;

use autogate_effects::{Analysis, Effect, Kind};
use autogate_secrets::redact;

use crate::{Call, Environment};

/// No more of a call or an effect is looked at than the journal could keep of it.
const MAX_BYTES: usize = 6000;
/// A shorter piece of a secret is hidden only where it stands alone.
const MIN_EMBEDDED_BYTES: usize = 4;

/// Up to `limit` effects. Of more than that, those that only look are left out first.
pub(super) fn described(call: &Call, analysis: &Analysis, environment: &Environment, limit: usize) -> Vec<String> {
    let subject = call.subject();
    let subject = start_of(&subject);
    let only_looks = |effect: &Effect| matches!(effect.kind, Kind::Print(_) | Kind::List(_) | Kind::Read(_));
    let is_crowded = analysis.effects.len() >= limit;
    let (first, last): (Vec<_>, Vec<_>) = analysis.effects.iter().partition(|it| !(is_crowded && only_looks(it)));
    let (in_subject, uses_secret) = (secret_words(subject), uses_secret_variable(subject));

    let describe = |effect: &Effect| {
        let text = effect.to_string();
        let text = start_of(&text);
        let Some(command) = effect.command.and_then(|index| analysis.commands.get(index)) else {
            return without(text, &in_subject);
        };
        let arguments = command.argv[..command.argv.len().min(MAX_BYTES / 2)].join(" ");
        let arguments = start_of(&arguments);
        let mut secret = [in_subject.clone(), secret_words(arguments)].concat();
        // `login $(cat key)`: what was read from a file is not the journal's to keep.
        let may_quote_a_file = matches!(effect.kind, Kind::Operate(..) | Kind::Unknown(_))
            && analysis.effects.iter().any(|other| matches!(other.kind, Kind::Read(_)) && other.via == effect.via);
        if uses_secret || may_quote_a_file {
            let arguments = arguments.split_once(' ').map_or("", |(_program, rest)| rest);
            secret.extend(words(arguments).filter(|word| !subject.contains(word)).map(String::from));
        } else if effect.via.is_some() {
            let variables = environment.variables().iter();
            let used = variables.filter(|(_, value)| !value.is_empty() && arguments.contains(value.as_str()));
            secret.extend(used.flat_map(|(name, value)| secret_words(&format!("{name}={value}"))));
        }
        without(text, &secret)
    };
    let mut effects: Vec<String> = first.into_iter().chain(last).take(limit).map(describe).collect();
    effects.dedup();
    effects
}

fn start_of(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_BYTES)]
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words that redaction takes out of a text.
fn secret_words(text: &str) -> Vec<String> {
    let Cow::Owned(redacted) = redact(text) else { return Vec::new() };
    let kept: std::collections::HashSet<_> = words(&redacted).collect();
    words(text).filter(|word| !kept.contains(word)).map(String::from).collect()
}

fn uses_secret_variable(command: &str) -> bool {
    command.split('$').skip(1).any(|rest| {
        let rest = rest.trim_start_matches('{').trim_start_matches("env:");
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        !name.is_empty() && matches!(redact(&format!("{name}=x7Kq92mPz4")), Cow::Owned(_))
    })
}

fn without(text: &str, secret: &[String]) -> String {
    let text = redact(text);
    if secret.is_empty() {
        return text.into();
    }
    let is_secret =
        |word: &str| secret.iter().any(|it| word == it || it.len() >= MIN_EMBEDDED_BYTES && word.contains(it.as_str()));
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        [if is_secret(word) { "[redacted]" } else { word }, mark]
    });
    pieces.collect()
}
