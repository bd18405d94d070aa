//! From a network's outputs to class probabilities.

use crate::{Classes, Error, Matrix, Observation, Probabilities, Result};

/// The range of the factor on the outputs. It stays positive, so a larger output is never worse.
const SHARPNESS: std::ops::RangeInclusive<f64> = 0.01..=1000.0;
/// Near the usual answer, for outputs that estimate one-hot targets.
const FIRST_SHARPNESS: f64 = 4.0;
/// Newton's method needs about ten steps.
const MAX_STEPS: usize = 60;
/// A step that promises to lower the loss by less than this ends the search.
const LEAST_GAIN: f64 = 1e-10;

/// Probabilities in proportion to exp(sharpness·outputₖ + offsetₖ).
///
/// The offsets are a fitted multiple of the logarithms of the class shares. Without them, outputs
/// that know nothing could not give each class its base rate.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Softmax {
    sharpness: f64,
    offsets: Vec<f64>,
}

impl Softmax {
    /// Fits to the leave-one-out residuals of one-hot targets, which belong to the first
    /// observations. It minimises the cross-entropy against slightly smoothed labels.
    pub fn fit(residuals: &Matrix, y: Classes<'_>, observations: &[Observation]) -> Result<Self> {
        Error::check_length("residuals for each row", y.count(), residuals.columns())?;
        Observation::check(observations, y.labels().len())?;
        let calibration = Calibration::new(residuals, y, observations);
        let [sharpness, prior_power] = calibration.minimise();
        let offsets = calibration.log_shares.iter().map(|share| prior_power * share).collect();
        Ok(Self { sharpness, offsets })
    }

    /// The probabilities of outputs with one column for each class.
    pub fn probabilities(&self, mut outputs: Matrix) -> Result<Probabilities> {
        self.check(outputs.columns())?;
        for row in outputs.iter_rows_mut() {
            // From the largest output, the product cannot overflow upwards.
            let top = largest(row);
            for (value, offset) in row.iter_mut().zip(&self.offsets) {
                *value = (*value - top) * self.sharpness + offset;
            }
            normalise(row);
        }
        Ok(outputs.into())
    }

    pub(crate) fn check(&self, classes: usize) -> Result<()> {
        Error::check_length("classes", self.offsets.len(), classes)?;
        let finite = self.offsets.iter().all(|offset| offset.is_finite());
        Error::check_model(
            finite && SHARPNESS.contains(&self.sharpness),
            "the softmax is out of range",
        )
    }
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max)
}

/// Turns logits into probabilities, and returns the logarithm of the divisor.
fn normalise(logits: &mut [f64]) -> f64 {
    let top = largest(logits);
    logits.iter_mut().for_each(|logit| *logit = (*logit - top).exp());
    let total: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|value| *value /= total);
    top + total.ln()
}

/// The loss, as a function of the sharpness and of the power of the class shares.
struct Calibration {
    log_shares: Vec<f64>,
    /// Each row's weight and leave-one-out outputs.
    rows: Vec<(f64, Vec<f64>)>,
    /// The weighted totals of the outputs and the log shares at the smoothed labels.
    observed: [f64; 2],
}

struct Loss {
    value: f64,
    gradient: [f64; 2],
    hessian: [[f64; 2]; 2],
}

impl Calibration {
    fn new(residuals: &Matrix, y: Classes<'_>, observations: &[Observation]) -> Self {
        let (mut weights, mut repeats) = (vec![0.0; y.count()], vec![0.0; y.count()]);
        for seen in observations.iter().filter(|seen| seen.weight > 0.0) {
            weights[y.labels()[seen.row]] += seen.weight;
            repeats[y.labels()[seen.row]] += seen.repeats;
        }
        let total: f64 = weights.iter().sum();
        let classes = y.count() as f64;
        let smoothing = 1.0 / (total + 1.0);
        let smooth = |share: f64| (1.0 - smoothing) * share + smoothing / classes;
        let log_shares: Vec<f64> =
            weights.iter().map(|weight| smooth(weight / total).ln()).collect();

        let (mut rows, mut observed) = (Vec::new(), [0.0; 2]);
        for (residuals, seen) in residuals.iter_rows().zip(observations) {
            // A fit without the only row of a class has never heard of that class.
            let label = y.labels()[seen.row];
            if seen.weight > 0.0 && repeats[label] > 1.0 {
                let mut outputs: Vec<f64> = residuals.iter().map(|residual| -residual).collect();
                outputs[label] += 1.0;
                for (total, values) in observed.iter_mut().zip([&outputs, &log_shares]) {
                    let mean = values.iter().sum::<f64>() / classes;
                    *total += seen.weight * ((1.0 - smoothing) * values[label] + smoothing * mean);
                }
                rows.push((seen.weight, outputs));
            }
        }
        Self { log_shares, rows, observed }
    }

    /// Newton's method, with steps halved until they gain.
    fn minimise(&self) -> [f64; 2] {
        let mut point = [FIRST_SHARPNESS, 0.0];
        let mut loss = self.loss(point);
        let mut length = 1.0;
        for _ in 0..MAX_STEPS {
            let Loss { gradient: [slope, power_slope], hessian: [[a, b], [_, c]], .. } = loss;
            let wanted = (b * power_slope / c - slope) / (a - b * b / c).max(f64::MIN_POSITIVE);
            // Far from the answer the loss is nearly straight, and Newton's step much too long.
            let sharpness = (point[0] + wanted).clamp(point[0] / 4.0, point[0] * 4.0);
            let step = sharpness.clamp(*SHARPNESS.start(), *SHARPNESS.end()) - point[0];
            let power_step = -(power_slope + b * step) / c;
            if -(slope * step + power_slope * power_step) * length < LEAST_GAIN {
                break;
            }
            let next = [point[0] + length * step, point[1] + length * power_step];
            match self.loss(next) {
                lower if lower.value < loss.value => (point, loss, length) = (next, lower, 1.0),
                _ => length /= 2.0,
            }
        }
        [point[0].clamp(*SHARPNESS.start(), *SHARPNESS.end()), point[1]]
    }

    /// A standard normal prior holds the power at 0 where the classes are balanced.
    fn loss(&self, [sharpness, power]: [f64; 2]) -> Loss {
        let mut loss = Loss {
            value: power * power / 2.0 - sharpness * self.observed[0] - power * self.observed[1],
            gradient: [-self.observed[0], power - self.observed[1]],
            hessian: [[0.0, 0.0], [0.0, 1.0]],
        };
        let mut chances = Vec::new();
        for (weight, outputs) in &self.rows {
            let inputs = || outputs.iter().zip(&self.log_shares).map(|(&a, &b)| [a, b]);
            chances.clear();
            chances.extend(inputs().map(|[output, share]| sharpness * output + power * share));
            loss.value += weight * normalise(&mut chances);
            let expect = |of: &dyn Fn([f64; 2]) -> f64| -> f64 {
                inputs().zip(&chances).map(|(input, chance)| chance * of(input)).sum()
            };
            let mean = [0, 1].map(|i| expect(&|input| input[i]));
            for (i, j) in [(0, 0), (0, 1), (1, 1)] {
                let covariance = expect(&|input| (input[i] - mean[i]) * (input[j] - mean[j]));
                loss.hessian[i][j] += weight * covariance;
            }
            loss.gradient = [0, 1].map(|i| loss.gradient[i] + weight * mean[i]);
        }
        loss
    }
}
