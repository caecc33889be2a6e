//! Ordinary work that people rule out by its purpose, "don't run the formatter", and that commands spell otherwise.
//!
//! A pattern lists alternatives between commas. Each needs all of its space-separated parts, in any order, and a part
//! is any of the words between its bars. In a command, `*x` is a word that contains `x` and `^x` one that starts so.

mod table;

use autogate_model::Act;
use autogate_model::message::{self, Role, Token, stem};

use self::table::ACTIVITIES;
use crate::acts::Acts;
use crate::deed::Deed;
use crate::statement::Statement;
use crate::vocabulary::{among, environment, is_idle};

/// Words that narrow no activity.
const EMPTY: &str = "run use start launch invoke execute call try skip handle manage care do want need go ahead let ask \
    check wait hold leave keep bother command file code change work project repo one week weekend demo b4";
/// What stands in a command without narrowing it to some files.
const WHOLE: &str = "npx bunx pnpm npm yarn bun uv poetry bundle exec run cargo go dart dotnet mix make ruff python \
    python3 gradlew ./gradlew mvn bazel //... . ./... src src/ tests/ spec spec/ 2>&1";

pub struct Activity {
    /// How a boundary stores it.
    pub name: &'static str,
    /// The pattern of a clause that speaks of it.
    said: &'static str,
    /// What else such a clause may say without meaning something narrower.
    also: &'static str,
    /// The pattern of a clause that rules it out with no negation: "only the unit tests".
    implied: &'static str,
    /// The pattern of a request for it, besides `said`.
    asked: &'static str,
    /// The requests that cannot be met without it.
    asked_by: Acts,
    /// The pattern of a command that does it.
    done: &'static str,
    /// The words that make such a command harmless.
    unless: &'static str,
    /// It counts only when the command names no files.
    is_wholesale: bool,
    /// A ban in its words rules out nothing else.
    pub is_whole_meaning: bool,
}

fn matches(pattern: &str, has: impl Fn(&str) -> bool) -> bool {
    let is_met = |parts: &str| parts.split_whitespace().all(|part| part.split('|').any(&has));
    !pattern.is_empty() && pattern.split(',').any(is_met)
}

fn words(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split([',', ' ', '|']).filter(|word| !word.is_empty())
}

/// The environment `staging` is not a form of "stage".
fn is_word(token: &Token, word: &str) -> bool {
    token.text == word || environment(&token.text).is_none() && token.stem == stem(word)
}

fn is_said(pattern: &str, tokens: &[Token]) -> bool {
    matches(pattern, |word| tokens.iter().any(|token| is_word(token, word)))
}

impl Activity {
    pub fn called(name: &str) -> Option<&'static Activity> {
        ACTIVITIES.iter().find(|activity| activity.name == name)
    }

    /// The activity that these words name and do not narrow. An "it" among them may stand for words of the sentence.
    pub fn named_by(tokens: &[Token], sentence: &[Token]) -> Option<&'static Activity> {
        let points_back = tokens.iter().any(|token| token.is("it") || among(&token.text, "one another"));
        ACTIVITIES.iter().find(|activity| {
            let is_cue = |token: &Token| words(activity.said).any(|word| is_word(token, word));
            let adds_nothing = |token: &Token| {
                matches!(token.role(), Some(Role::Filler | Role::Grammar))
                    || is_idle(&token.text)
                    || is_cue(token)
                    || words(EMPTY).chain(words(activity.also)).any(|word| is_word(token, word))
            };
            tokens.iter().any(is_cue)
                && is_said(activity.said, if points_back { sentence } else { tokens })
                && tokens.iter().all(adds_nothing)
        })
    }

    /// The activities that a clause rules out by asking for their alternative.
    pub fn implied_by(tokens: &[Token]) -> impl Iterator<Item = &'static Activity> {
        ACTIVITIES.iter().filter(|activity| is_said(activity.implied, tokens))
    }

    pub fn is_spoken_of(&self, tokens: &[Token]) -> bool {
        is_said(self.said, tokens) || is_said(self.asked, tokens)
    }

    /// "Fix the docker file" speaks of docker and does not ask for it.
    pub fn is_asked_by(&self, request: &Statement) -> bool {
        let tokens = message::tokens(&request.wording);
        let is_order = request.is_permission || !request.is_about_text && !request.is_inquiry;
        let opens = |verb: &Token| words(self.said).chain(words(self.asked)).any(|word| is_word(verb, word));
        request.acts.meets(self.asked_by)
            || self.is_spoken_of(&tokens) && (is_order || tokens.first().is_some_and(opens))
    }

    pub fn is_done_by(&self, deed: &Deed) -> bool {
        if matches!(deed.act, Act::Read | Act::UseSecret) {
            return false;
        }
        // Quoted text and the lines of a here-document are data.
        let line = deed.command.lines().next().unwrap_or_default().to_lowercase();
        let written: Vec<&str> = line.split(['"', '\'']).step_by(2).flat_map(str::split_whitespace).collect();
        let program = written.first().and_then(|path| path.rsplit('/').next());
        let written: Vec<&str> = program.into_iter().chain(written.iter().skip(1).copied()).collect();
        let all = || written.iter().copied().chain(deed.words.iter().map(String::as_str));
        let has = |wanted: &str| {
            all().any(|word| match wanted.split_at(1) {
                ("*", inner) => word.contains(inner),
                ("^", start) => word.starts_with(start),
                _ => word
                    .trim_start_matches("./")
                    .split([':', '='])
                    .chain([word])
                    .any(|it| it.eq_ignore_ascii_case(wanted)),
            })
        };
        let narrows = |word: &&str| {
            let is_flag = word.starts_with('-') && !among(word, "-k -t -p -run --filter");
            !is_flag && !among(word, WHOLE) && !words(self.done).any(|own| own == *word)
        };
        matches(self.done, has) && !words(self.unless).any(has) && !(self.is_wholesale && written.iter().any(narrows))
    }
}
