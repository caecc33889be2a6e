//! The steps that the linear heads share: cross-validate by group, calibrate, report, fit on everything, write.

use std::collections::BTreeSet;

use autogate_model::Head;

use crate::fit::fit;
use crate::report::{self, Prediction};
use crate::{Result, in_repository};

const FOLDS: usize = 5;

/// How to train one head.
pub struct Recipe {
    /// The weights go to `crates/model/weights/<name>.bin`, the held-out mistakes to `target/<name>-mistakes.tsv`.
    pub name: &'static str,
    /// The names of the classes.
    pub labels: &'static [&'static str],
    pub most_bytes: usize,
    pub epochs: usize,
    pub learning_rate: f32,
    /// The share of an example's features hidden at each step.
    pub dropout: f32,
}

pub struct Example {
    /// Where it came from. The report has a part for each source.
    pub source: &'static str,
    /// Examples that resemble each other share a group, and are held out together.
    pub group: String,
    pub text: String,
    pub features: Vec<(u32, f32)>,
    pub class: usize,
}

/// A held-out example and its scores.
pub type Scored<'a> = (&'a Example, Prediction);

/// `judge` reports on a head's own decisions, given one source's held-out scores and the temperature.
pub fn train(recipe: &Recipe, examples: &[Example], judge: fn(&[&Scored], f32)) -> Result<()> {
    let held_out = cross_validate(recipe, examples)?;
    let temperature = report::calibrate(&held_out.iter().map(|(_, prediction)| prediction).collect::<Vec<_>>());
    println!("temperature: {temperature:.2}");
    for source in examples.iter().map(|example| example.source).collect::<BTreeSet<_>>() {
        let part: Vec<&Scored> = held_out.iter().filter(|(example, _)| example.source == source).collect();
        report::print(source, recipe.labels, &part.iter().map(|(_, it)| it).collect::<Vec<_>>(), temperature);
        judge(&part, temperature);
    }
    std::fs::create_dir_all(in_repository("target"))?;
    std::fs::write(in_repository(&format!("target/{}-mistakes.tsv", recipe.name)), mistakes(recipe, &held_out))?;
    let bytes = fit(recipe, &examples.iter().collect::<Vec<_>>()).encode(temperature);
    std::fs::write(in_repository(&format!("crates/model/weights/{}.bin", recipe.name)), &bytes)?;
    println!("wrote {} bytes, trained on {} examples", bytes.len(), examples.len());
    Ok(())
}

/// Scores each example with a quantised model that saw nothing of its group.
fn cross_validate<'a>(recipe: &Recipe, examples: &'a [Example]) -> Result<Vec<Scored<'a>>> {
    let groups: BTreeSet<_> = examples.iter().map(|example| (example.source, example.group.as_str())).collect();
    let mut scored = Vec::new();
    for fold in 0..FOLDS {
        let held: BTreeSet<_> = groups.iter().skip(fold).step_by(FOLDS).collect();
        let (test, rest): (Vec<_>, Vec<_>) =
            examples.iter().partition(|example| held.contains(&(example.source, example.group.as_str())));
        let bytes = fit(recipe, &rest).encode(1.0);
        let head = Head::new(&bytes, recipe.labels.len()).ok_or("the encoded weights cannot be read back")?;
        let predict = |example: &Example| Prediction { class: example.class, logits: head.logits(&example.features) };
        scored.extend(test.into_iter().map(|example| (example, predict(example))));
    }
    Ok(scored)
}

/// One line for each example that was got wrong: group, true label, predicted label, text.
fn mistakes(recipe: &Recipe, held_out: &[Scored]) -> String {
    let line = |(Example { group, text, class, .. }, prediction): &Scored| {
        format!("{group}\t{}\t{}\t{text:?}\n", recipe.labels[*class], recipe.labels[prediction.likeliest()])
    };
    held_out.iter().filter(|(example, prediction)| prediction.likeliest() != example.class).map(line).collect()
}
