//! Calibration and accuracy on held-out examples.

use autogate_model::softmax;

/// The raw scores of a held-out example, beside its true class.
pub struct Prediction {
    pub class: usize,
    pub logits: Vec<f32>,
}

impl Prediction {
    pub fn likeliest(&self) -> usize {
        (0..self.logits.len()).max_by(|&a, &b| self.logits[a].total_cmp(&self.logits[b])).unwrap_or(0)
    }
}

/// The temperature with the least log loss.
pub fn calibrate(predictions: &[&Prediction]) -> f32 {
    let surprise =
        |each: &Prediction, temperature| -f64::from(softmax(&each.logits, temperature)[each.class].max(1e-7)).ln();
    let total = |temperature| (predictions.iter().map(|each| surprise(each, temperature)).sum::<f64>(), temperature);
    let tried = (10..=60_u8).map(|step| total(f32::from(step) / 20.0));
    tried.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, temperature)| temperature)
}

pub fn print(source: &str, labels: &[&str], predictions: &[&Prediction], temperature: f32) {
    let count = |is_counted: &dyn Fn(&Prediction) -> bool| predictions.iter().filter(|each| is_counted(each)).count();
    let accuracy = percent(count(&|each| each.likeliest() == each.class), predictions.len());
    let error = calibration_error(predictions, temperature);
    println!("{source}: {} held out, accuracy {accuracy:.1}%, calibration error {error:.3}", predictions.len());
    for (class, name) in labels.iter().enumerate() {
        let both = count(&|each| each.class == class && each.likeliest() == class);
        let (predicted, actual) = (count(&|each| each.likeliest() == class), count(&|each| each.class == class));
        println!(
            "  {name}: {actual}, precision {:.1}%, recall {:.1}%",
            percent(both, predicted),
            percent(both, actual)
        );
    }
}

/// The mean gap between confidence and accuracy over ten bands of confidence.
fn calibration_error(predictions: &[&Prediction], temperature: f32) -> f32 {
    let mut gaps = [0.0_f32; 10];
    for each in predictions {
        let confidence = softmax(&each.logits, temperature)[each.likeliest()];
        gaps[((confidence * 10.0) as usize).min(9)] += confidence - f32::from(each.likeliest() == each.class);
    }
    gaps.iter().map(|gap| gap.abs()).sum::<f32>() / predictions.len() as f32
}

pub fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
