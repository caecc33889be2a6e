//! The training data of the call scorer.

use std::collections::BTreeSet;
use std::path::Path;

use autogate_model::call::{self, CLASSES, Guess};
use autogate_model::softmax;
use serde_json::Value;

use crate::report::percent;
use crate::train::{Example, Recipe, Scored};
use crate::{Result, files_in, json_lines, read};

/// Stands for a described program's name, which the scorer will never be asked about.
const UNKNOWN_NAME: &str = "x";
const MOST_SUBCOMMANDS: usize = 3;
/// The public sets call these reads harmless, and we do not.
const CREDENTIAL_WORDS: [&str; 7] = ["secret", "token", "password", "credential", "key", "vault", "auth"];

pub fn train(labelled: Option<&Path>) -> Result<()> {
    let mut examples = written()?;
    examples.extend(described()?);
    if let Some(labelled) = labelled {
        examples.extend(read_only(labelled)?);
    }
    let mut seen = BTreeSet::new();
    examples.retain(|example| seen.insert((example.text.clone(), example.class)));
    let recipe =
        Recipe { name: "calls", labels: &CLASSES, most_bytes: 690_000, epochs: 25, learning_rate: 0.2, dropout: 0.3 };
    crate::train::train(&recipe, &examples, print_guesses)
}

/// Lines of `class, call`. A server, a program, or the tasks and scripts that begin alike make a group.
fn written() -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for path in files_in("xtask/corpus/calls")? {
        for line in read(&path)?.lines() {
            let (label, text) = line.split_once('\t').ok_or_else(|| format!("expected 2 columns: {line}"))?;
            let class = class_named(label).ok_or_else(|| format!("unknown label: {line}"))?;
            let name = text.trim_start_matches("mcp ").trim_start_matches("task ");
            let group = name.split([' ', ':', '-', '_', '.']).next().unwrap_or(name);
            examples.push(example("written", group, class, text));
        }
    }
    Ok(examples)
}

/// The rules and examples of the program descriptions.
fn described() -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for path in files_in("crates/effects/programs")? {
        let file: Value = toml::from_str(&read(&path)?)?;
        for program in file["program"].as_array().into_iter().flatten() {
            let name = program["names"].as_str().and_then(|names| names.split(' ').next()).unwrap_or_default();
            let shown = program["examples"].as_object().into_iter().flatten();
            let shown = shown.filter_map(|(command, does)| Some((anonymous(command)?, does.as_str()?)));
            let rules = program["rules"].as_array().into_iter().flatten();
            // A rule that hangs on an option or on a local service says little about its words.
            let plain = rules.filter(|rule| rule["with"].is_null() && rule["local"].is_null());
            let ruled = plain.filter_map(|rule| Some((rule["when"].as_str()?, rule["does"].as_str()?)));
            let ruled = ruled.flat_map(|(when, does)| spellings(when).into_iter().map(move |text| (text, does)));
            for (text, does) in shown.chain(ruled) {
                let class = if ["read", "work", "install"].contains(&does) { Some(0) } else { class_named(does) };
                // Without its program's name, a lone subcommand such as `set` could do anything.
                if let Some(class) = class.filter(|&class| class == 0 || subcommands(&text) > 1) {
                    examples.push(example("described", name, class, &text));
                }
            }
        }
    }
    Ok(examples)
}

/// The commands that the public sets firmly call read-only.
fn read_only(labelled: &Path) -> Result<Vec<Example>> {
    let rows = json_lines(labelled)?;
    let sound = rows.iter().filter(|row| row["firm"] == true && (row["label"] == "approved" || row["label"] == "safe"));
    let commands = sound.filter_map(|row| row["input"]["command"].as_str());
    let commands = commands.filter(|command| !CREDENTIAL_WORDS.iter().any(|word| command.contains(word)));
    Ok(commands
        .filter_map(|command| Some(example("public", command.split(' ').next()?, 0, &anonymous(command)?)))
        .collect())
}

/// A simple command's subcommands and long options, under [`UNKNOWN_NAME`]; `None` if it has no subcommand.
fn anonymous(command: &str) -> Option<String> {
    let is_name = |word: &&str| {
        word.starts_with(char::is_alphabetic) && word.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    let subcommands: Vec<_> = command.split(' ').skip(1).take_while(is_name).take(MOST_SUBCOMMANDS).collect();
    let options = command.split(' ').filter(|word| word.starts_with("--")).filter_map(|word| word.split('=').next());
    let words: Vec<_> = [UNKNOWN_NAME].into_iter().chain(subcommands.iter().copied()).chain(options).collect();
    (!subcommands.is_empty() && !command.contains(['|', ';', '&'])).then(|| words.join(" "))
}

fn subcommands(text: &str) -> usize {
    text.split(' ').skip(1).filter(|word| !word.starts_with('-')).flat_map(|word| word.split([':', '-', '_'])).count()
}

/// Calls that a rule's `when` matches: enough to use each alternative once.
fn spellings(when: &str) -> Vec<String> {
    let places: Vec<Vec<&str>> = when.split(' ').map(|place| place.split('|').collect()).collect();
    let spelling = |turn: usize| {
        let words = places.iter().map(|place| place[turn % place.len()].replace(['*', '$'], ""));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        anonymous(&format!("{UNKNOWN_NAME} {}", words.join(" ")))
    };
    (0..places.iter().map(Vec::len).max().unwrap_or(0)).filter_map(spelling).collect()
}

fn class_named(label: &str) -> Option<usize> {
    CLASSES.iter().position(|&class| class == label)
}

fn example(source: &'static str, group: &str, class: usize, text: &str) -> Example {
    let (flags, words): (Vec<_>, Vec<_>) = text.split(' ').map(str::to_owned).partition(|word| word.starts_with('-'));
    let features = call::features(&words, &flags).into_sorted();
    Example { source, group: group.to_owned(), text: text.to_owned(), features, class }
}

fn print_guesses(predictions: &[&Scored], temperature: f32) {
    for (name, harmless) in [("harmless", true), ("other", false)] {
        let part = predictions.iter().filter(|each| (each.0.class == 0) == harmless);
        let guesses: Vec<_> =
            part.map(|each| Guess::from_probabilities(&softmax(&each.1.logits, temperature))).collect();
        let share = |is: fn(&&Guess) -> bool| percent(guesses.iter().filter(is).count(), guesses.len());
        let (unsure, stop) =
            (share(|guess| matches!(guess, Guess::Unsure(_))), share(|guess| matches!(guess, Guess::Stop(_))));
        println!("  {} {name} calls: unsure {unsure:.1}%, stop {stop:.1}%", guesses.len());
    }
}
