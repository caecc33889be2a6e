//! A linear classifier stored as bytes and scored in place.
//!
//! The layout, little-endian: the count of classes (`u32`), the temperature (`f32`), a scale and a bias for each class
//! (`f32`), the sorted feature hashes (`u32`), and a row of `i8` weights for each hash.
//! Keeping the hashes means that a feature never seen in training counts for nothing instead of colliding.

use crate::Features;

/// A view of one weights file.
#[derive(Debug, Clone, Copy)]
pub struct Head<'a> {
    /// The divisor that turns raw scores into calibrated ones.
    temperature: f32,
    scales: &'a [[u8; 4]],
    biases: &'a [[u8; 4]],
    keys: &'a [[u8; 4]],
    rows: &'a [u8],
}

impl<'a> Head<'a> {
    /// Views `bytes`, or returns `None` if they are not a head with this many classes.
    pub fn new(bytes: &'a [u8], classes: usize) -> Option<Self> {
        let (header, body) = bytes.split_at_checked(8 + 8 * classes)?;
        let (&[stored, temperature], numbers) = header.as_chunks().0.split_first_chunk()?;
        if u32::from_le_bytes(stored) as usize != classes || !body.len().is_multiple_of(4 + classes) {
            return None;
        }
        let (scales, biases) = numbers.split_at(classes);
        let (keys, rows) = body.split_at(body.len() / (4 + classes) * 4);
        Some(Self { temperature: f32::from_le_bytes(temperature), scales, biases, keys: keys.as_chunks().0, rows })
    }

    /// Quantises a model into the bytes that [`Head::new`] reads. `rows` must be in order of hash.
    pub fn encode(temperature: f32, biases: &[f32], rows: &[(u32, Vec<f32>)]) -> Vec<u8> {
        let largest = |class: usize| rows.iter().map(|(_, row)| row[class].abs()).fold(f32::EPSILON, f32::max);
        let scales: Vec<f32> = (0..biases.len()).map(|class| largest(class) / f32::from(i8::MAX)).collect();
        let mut bytes = Vec::from((biases.len() as u32).to_le_bytes());
        let numbers = [&[temperature], &scales[..], biases].concat();
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(rows.iter().flat_map(|(key, _)| key.to_le_bytes()));
        for (_, row) in rows {
            bytes.extend(
                row.iter().zip(&scales).map(|(weight, scale)| ((weight / scale).round() as i8).cast_unsigned()),
            );
        }
        bytes
    }

    /// The calibrated probability of each class.
    pub fn score(&self, features: Features) -> Vec<f32> {
        softmax(&self.logits(&features.into_sorted()), self.temperature)
    }

    /// The uncalibrated score of each class.
    pub fn logits(&self, features: &[(u32, f32)]) -> Vec<f32> {
        let mut sums = vec![0.0; self.biases.len()];
        for &(key, value) in features {
            for (sum, weight) in sums.iter_mut().zip(self.row(key).unwrap_or_default()) {
                *sum += value * f32::from(weight.cast_signed());
            }
        }
        for ((sum, scale), bias) in sums.iter_mut().zip(self.scales).zip(self.biases) {
            *sum = *sum * f32::from_le_bytes(*scale) + f32::from_le_bytes(*bias);
        }
        sums
    }

    fn row(&self, key: u32) -> Option<&'a [u8]> {
        let index = self.keys.binary_search_by_key(&key, |bytes| u32::from_le_bytes(*bytes)).ok()?;
        self.rows.chunks_exact(self.biases.len()).nth(index)
    }
}

pub fn softmax(logits: &[f32], temperature: f32) -> Vec<f32> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<f32> = logits.iter().map(|logit| ((logit - highest) / temperature).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|odd| odd / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLASSES: usize = 3;

    fn encoded() -> Vec<u8> {
        let rows = [(3, vec![1.0, -1.0, 0.5]), (9, vec![0.25, 2.0, -4.0])];
        Head::encode(1.0, &[0.0, 0.5, 1.0], &rows)
    }

    #[test]
    fn quantised_weights_score_like_the_originals_and_unseen_features_count_for_nothing() {
        let bytes = encoded();
        let logits = Head::new(&bytes, CLASSES).expect("a valid head").logits(&[(3, 1.0), (5, 1.0), (9, 0.5)]);
        for (got, wanted) in logits.iter().zip([1.125, 0.5, -0.5]) {
            assert!((got - wanted).abs() < 0.03, "{logits:?}");
        }
    }

    #[test]
    fn another_count_of_classes_or_a_cut_file_is_refused() {
        let bytes = encoded();
        assert!(Head::new(&bytes, 2).is_none());
        assert!(Head::new(&bytes[..bytes.len() - 1], CLASSES).is_none());
        assert!(Head::new(&[], CLASSES).is_none());
    }
}
