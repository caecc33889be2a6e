//! Sparse logistic regression by seeded AdaGrad, with feature dropout in place of a penalty.

use std::collections::BTreeMap;

use autogate_model::{Head, softmax};

use crate::train::{Example, Recipe};

const SEED: u64 = 0x6175_746f_6761_7465;
/// Damps the first steps of each weight, so that a feature seen twice stays small.
const FIRST_SQUARES: f32 = 0.5;
/// Errors smaller than this are not worth a pass over the weights.
const NEGLIGIBLE: f32 = 0.002;

/// A trained model before quantisation.
pub struct Fitted {
    biases: Vec<f32>,
    rows: Vec<(u32, Vec<f32>)>,
}

impl Fitted {
    pub fn encode(&self, temperature: f32) -> Vec<u8> {
        Head::encode(temperature, &self.biases, &self.rows)
    }
}

pub fn fit(recipe: &Recipe, examples: &[&Example]) -> Fitted {
    let outputs = recipe.labels.len();
    let keys = common_features(examples, recipe.most_bytes / (4 + outputs));
    let bias_row = keys.len();
    let inputs: Vec<Vec<(usize, f32)>> = examples
        .iter()
        .map(|example| {
            example.features.iter().filter_map(|&(key, value)| Some((keys.binary_search(&key).ok()?, value))).collect()
        })
        .collect();
    let mut weights = vec![vec![0.0_f32; outputs]; bias_row + 1];
    let mut squares = vec![vec![FIRST_SQUARES; outputs]; bias_row + 1];
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut order: Vec<u32> = (0..examples.len() as u32).collect();
    for _ in 0..recipe.epochs {
        random.shuffle(&mut order);
        for &index in &order {
            let kept = inputs[index as usize].iter().filter(|_| random.f32() >= recipe.dropout);
            let input: Vec<_> =
                kept.map(|&(row, value)| (row, value / (1.0 - recipe.dropout))).chain([(bias_row, 1.0)]).collect();
            let mut logits = vec![0.0; outputs];
            for &(row, value) in &input {
                logits.iter_mut().zip(&weights[row]).for_each(|(logit, weight)| *logit += value * weight);
            }
            for (output, error) in errors(examples[index as usize], &logits) {
                for &(row, value) in &input {
                    let gradient = error * value;
                    squares[row][output] += gradient * gradient;
                    weights[row][output] -= recipe.learning_rate * gradient / squares[row][output].sqrt();
                }
            }
        }
    }
    let biases = weights.pop().unwrap_or_default();
    Fitted { biases, rows: keys.into_iter().zip(weights).collect() }
}

/// The gradient of the loss at each output where it matters.
fn errors(example: &Example, logits: &[f32]) -> impl Iterator<Item = (usize, f32)> {
    let errors = softmax(logits, 1.0).into_iter().enumerate().map(|(class, p)| p - f32::from(class == example.class));
    errors.enumerate().filter(|(_, error)| error.abs() > NEGLIGIBLE)
}

/// The hashes of up to `most` features that occur at least twice, commonest preferred, in order of hash.
fn common_features(examples: &[&Example], most: usize) -> Vec<u32> {
    let mut counts = BTreeMap::<u32, u32>::new();
    for &(key, _) in examples.iter().flat_map(|example| &example.features) {
        *counts.entry(key).or_default() += 1;
    }
    let mut common: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= 2).collect();
    common.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let mut keys: Vec<u32> = common.into_iter().take(most).map(|(key, _)| key).collect();
    keys.sort_unstable();
    keys
}
