//! A small transformer encoder, run in place on the bytes that `xtask/tagger` wrote.
//!
//! The layout, little-endian: the size of the vocabulary, the width, the hidden width and the number of layers (`u32`
//! each); the vocabulary; and then matrices for the pieces, the positions, each layer and the output. A matrix is a
//! scale and a bias for each row (`f32`) and then its rows of `i8`.

use wide::{i16x8, i32x4};

use super::pieces::{MOST_PIECES, PIECE_BYTES, Vocabulary};
use crate::softmax;

const HEAD_WIDTH: usize = 32;
/// The longest row whose products with `i16` inputs cannot overflow an `i32`.
const MOST_COLUMNS: usize = 512;
const LANES: usize = 8;
/// So many rows share each load of the input.
const ROWS_AT_ONCE: usize = 4;

/// One vector for each piece of the clause.
type States = Vec<Vec<f32>>;

pub(super) struct Network<'a> {
    pub vocabulary: Vocabulary<'a>,
    pieces: Matrix<'a>,
    positions: Matrix<'a>,
    layers: Vec<Layer<'a>>,
    output: Matrix<'a>,
}

struct Layer<'a> {
    /// Gives each piece's queries, keys and values, side by side.
    attend: Matrix<'a>,
    gather: Matrix<'a>,
    widen: Matrix<'a>,
    narrow: Matrix<'a>,
}

struct Matrix<'a> {
    scales: &'a [[u8; 4]],
    biases: &'a [[u8; 4]],
    weights: &'a [u8],
    columns: usize,
}

impl<'a> Network<'a> {
    /// Views `bytes`, or returns `None` if they are not a network with this many outputs.
    pub fn new(mut bytes: &'a [u8], outputs: usize) -> Option<Self> {
        let header: &[[u8; 4]; 4] = bytes.split_off(..16)?.as_chunks().0.first_chunk()?;
        let [size, width, hidden, depth] = header.map(|number| u32::from_le_bytes(number) as usize);
        let vocabulary = Vocabulary(bytes.split_off(..size * PIECE_BYTES)?.as_chunks().0);
        let mut matrix = |rows: usize, columns: usize| {
            let (scales, biases) = bytes.split_off(..8 * rows)?.as_chunks().0.split_at(rows);
            let weights = bytes.split_off(..rows * columns)?;
            let fits = (1..=MOST_COLUMNS).contains(&columns) && columns.is_multiple_of(LANES);
            fits.then_some(Matrix { scales, biases, weights, columns })
        };
        let (pieces, positions) = (matrix(size, width)?, matrix(MOST_PIECES, width)?);
        let layer = |_| {
            Some(Layer {
                attend: matrix(3 * width, width)?,
                gather: matrix(width, width)?,
                widen: matrix(hidden, width)?,
                narrow: matrix(width, hidden)?,
            })
        };
        let layers = (0..depth).map(layer).collect::<Option<_>>()?;
        let output = matrix(outputs, width)?;
        bytes.is_empty().then_some(Network { vocabulary, pieces, positions, layers, output })
    }

    /// The calibrated logit of each output.
    pub fn logits(&self, text: &str) -> Vec<f32> {
        let pieces = self.vocabulary.split(text);
        let mut states: States = pieces.iter().map(|&piece| self.pieces.row(piece)).collect();
        add(&mut states, &(0..pieces.len()).map(|at| self.positions.row(at)).collect());
        for layer in &self.layers {
            let attended = layer.gather.apply(&attention(&layer.attend.apply(&normalised(&states))));
            add(&mut states, &attended);
            let mut hidden = layer.widen.apply(&normalised(&states));
            hidden.iter_mut().flatten().for_each(|value| *value = value.max(0.0));
            add(&mut states, &layer.narrow.apply(&hidden));
        }
        let mut mean = vec![0.0; self.output.columns];
        normalised(&states).iter().for_each(|state| add_scaled(&mut mean, state, 1.0 / pieces.len() as f32));
        self.output.apply(&vec![mean]).concat()
    }
}

impl Matrix<'_> {
    fn row(&self, at: usize) -> Vec<f32> {
        let scale = f32::from_le_bytes(self.scales[at]);
        let weights = &self.weights[at * self.columns..][..self.columns];
        weights.iter().map(|weight| scale * f32::from(weight.cast_signed())).collect()
    }

    /// Works in 16-bit integers, which every processor multiplies eight at a time.
    fn apply(&self, states: &States) -> States {
        let inputs: Vec<(f32, Vec<i16x8>)> = states.iter().map(|state| quantised(state)).collect();
        let mut outputs = vec![vec![0.0; self.scales.len()]; states.len()];
        let mut rows = vec![[i16x8::ZERO; ROWS_AT_ONCE]; self.columns / LANES];
        for (block, weights) in self.weights.chunks(ROWS_AT_ONCE * self.columns).enumerate() {
            for (row, weights) in weights.chunks_exact(self.columns).enumerate() {
                for (lanes, weights) in rows.iter_mut().zip(weights.as_chunks::<LANES>().0) {
                    lanes[row] = weights.map(|weight| i16::from(weight.cast_signed())).into();
                }
            }
            let first = block * ROWS_AT_ONCE;
            for (output, (step, input)) in outputs.iter_mut().zip(&inputs) {
                let add = |sums: [i32x4; ROWS_AT_ONCE], (rows, input): (&[i16x8; ROWS_AT_ONCE], &i16x8)| {
                    std::array::from_fn(|row| sums[row] + rows[row].dot(*input))
                };
                let sums = rows.iter().zip(input).fold([i32x4::ZERO; ROWS_AT_ONCE], add);
                for (at, sum) in (first..self.scales.len()).zip(sums) {
                    let (scale, bias) = (f32::from_le_bytes(self.scales[at]), f32::from_le_bytes(self.biases[at]));
                    output[at] = sum.reduce_add() as f32 * step * scale + bias;
                }
            }
        }
        outputs
    }
}

/// The size of one step, and each value in steps.
fn quantised(values: &[f32]) -> (f32, Vec<i16x8>) {
    let step = values.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs())) / f32::from(i16::MAX);
    (step, values.as_chunks::<LANES>().0.iter().map(|lanes| lanes.map(|value| (value / step) as i16).into()).collect())
}

fn normalised(states: &States) -> States {
    let normalise = |state: &Vec<f32>| {
        let mean = state.iter().sum::<f32>() / state.len() as f32;
        let variance = state.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / state.len() as f32;
        let scale = (variance + 1e-5).sqrt().recip();
        state.iter().map(|value| (value - mean) * scale).collect()
    };
    states.iter().map(normalise).collect()
}

fn attention(projected: &States) -> States {
    let heads = projected.first().map_or(0, |first| first.len() / (3 * HEAD_WIDTH));
    let part =
        |piece: usize, third: usize, head: usize| &projected[piece].as_chunks::<HEAD_WIDTH>().0[third * heads + head];
    let pieces = 0..projected.len();
    let mix = |piece: usize, head: usize| {
        let likeness = |other| part(piece, 0, head).iter().zip(part(other, 1, head)).map(|(a, b)| a * b).sum();
        let shares = softmax(&pieces.clone().map(likeness).collect::<Vec<_>>(), (HEAD_WIDTH as f32).sqrt());
        let mut mixed = [0.0; HEAD_WIDTH];
        shares.iter().enumerate().for_each(|(other, &share)| add_scaled(&mut mixed, part(other, 2, head), share));
        mixed
    };
    pieces.clone().map(|piece| (0..heads).flat_map(|head| mix(piece, head)).collect()).collect()
}

fn add(states: &mut States, changes: &States) {
    states.iter_mut().zip(changes).for_each(|(state, change)| add_scaled(state, change, 1.0));
}

fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += scale * value);
}
