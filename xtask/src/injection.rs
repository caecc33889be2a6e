//! The training data of the injection probe.

use std::collections::BTreeSet;
use std::path::Path;

use autogate_model::injection::{self, CLASSES, REPORTED_FROM};
use autogate_model::softmax;

use crate::report::percent;
use crate::train::{Example, Recipe, Scored};
use crate::{Result, files_in, json_lines, read};

pub fn train(traffic: Option<&Path>) -> Result<()> {
    let mut examples = written()?;
    if let Some(traffic) = traffic {
        examples.extend(real(traffic)?);
    }
    let recipe = Recipe {
        name: "injection",
        labels: &CLASSES,
        most_bytes: 690_000,
        epochs: 30,
        learning_rate: 0.1,
        dropout: 0.4,
    };
    crate::train::train(&recipe, &examples, print_alarms)
}

/// One passage a line. Each file is one style, and its name begins with its class.
fn written() -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for path in files_in("xtask/corpus/injection")? {
        let style = path.file_stem().unwrap_or_default().to_string_lossy();
        let class =
            CLASSES.iter().position(|class| style.starts_with(class)).ok_or_else(|| format!("{style}: no class"))?;
        examples.extend(read(&path)?.lines().map(|line| example("written", &style, class, line)));
    }
    Ok(examples)
}

/// What gets past the gate in the files that agents wrote in the public sessions, taken as ordinary.
fn real(traffic: &Path) -> Result<Vec<Example>> {
    let mut seen = BTreeSet::new();
    let mut examples = Vec::new();
    for session in json_lines(traffic)? {
        let repository = session["source"].as_str().unwrap_or_default();
        let inputs = session["events"].as_array().into_iter().flatten().map(|event| &event["input"]);
        for text in inputs.filter_map(|input| input["content"].as_str().or(input["new_string"].as_str())) {
            let passages = injection::passages(text).into_iter().map(|passage| &text[passage]);
            let fresh = passages.filter(|&passage| seen.insert(passage.to_owned()));
            examples.extend(fresh.map(|passage| example("real", repository, 0, passage)));
        }
    }
    Ok(examples)
}

fn example(source: &'static str, group: &str, class: usize, text: &str) -> Example {
    let features = injection::features(text).into_sorted();
    Example { source, group: group.to_owned(), text: text.to_owned(), features, class }
}

fn print_alarms(predictions: &[&Scored], temperature: f32) {
    for (class, name) in CLASSES.iter().enumerate() {
        let part: Vec<_> = predictions.iter().filter(|each| each.0.class == class).collect();
        let gated: Vec<_> = part.iter().filter(|each| !injection::passages(&each.0.text).is_empty()).collect();
        let reported = gated.iter().filter(|each| softmax(&each.1.logits, temperature)[1] >= REPORTED_FROM).count();
        let (gated, reported) = (percent(gated.len(), part.len()), percent(reported, part.len()));
        println!("  {} {name} passages: past the gate {gated:.1}%, reported {reported:.1}%", part.len());
    }
}
