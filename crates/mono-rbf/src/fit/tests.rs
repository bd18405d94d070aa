//! The derivatives against finite differences, and the optimum against its KKT conditions.

use rand::RngExt;

use super::pass::evaluate;
use super::*;

/// Runs `check` on a finished fit of each loss, to 600 weighted rows with an interaction.
fn for_each_fit(check: impl Fn(&mut Trainer)) {
    for loss in [Loss::Squared, Loss::Ordinal { classes: 2 }, Loss::Ordinal { classes: 4 }] {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let x: Vec<[f64; 3]> = (0..600).map(|_| random.random()).collect();
        let weights: Vec<f64> = x.iter().map(|_| random.random_range(0.5..2.0)).collect();
        let target = |row: &[f64; 3]| {
            let value = 0.7 * row[0].min(2.0 * row[1] * row[2]) + 0.3 * random.random::<f64>();
            match loss {
                Loss::Squared => 4.0 * value as f32,
                Loss::Ordinal { classes } => (value * classes as f64).floor() as f32,
            }
        };
        let targets = x.iter().map(target).collect();
        let effects = vec![Effect::Increasing, Effect::Free, Effect::Decreasing];
        let rows = Weights::Relative(&weights).resolve(x.len()).unwrap();
        let dictionary = Dictionary::new((&x).into(), &rows, &effects, &mut random).unwrap();
        let binned = Binned::new((&x).into(), &rows.rows, &dictionary.planes);
        let mut trainer = Trainer::new(&binned, dictionary, Rows::new(targets, rows, loss), random);
        trainer.run(8, FitOptions::default()).unwrap();
        assert!(trainer.chains.iter().any(|chain| chain.links.len() > 1));
        check(&mut trainer);
    }
}

/// The loss and its gradient, with one parameter moved.
fn moved(trainer: &mut Trainer, position: usize, distance: f64) -> (f64, Vec<f64>) {
    let mut parameters = [&trainer.offsets[..], &trainer.weights].concat();
    parameters[position] += distance;
    let (offsets, weights) = parameters.split_at(trainer.offsets.len());
    let Trainer { binned, rows, dictionary, chains, .. } = trainer;
    let at = evaluate(binned, rows, dictionary, (chains, weights), offsets);
    let by_weight = at.pulls.iter().map(|pull| -pull);
    (at.loss.value, at.loss.offset_gradient.iter().copied().chain(by_weight).collect())
}

const STEP: f64 = 0.01;

#[test]
fn the_gradient_matches_finite_differences() {
    for_each_fit(|trainer| {
        // Away from the optimum, where the gradient is not small.
        trainer.weights.iter_mut().for_each(|weight| *weight *= 0.5);
        for (position, slope) in moved(trainer, 0, 0.0).1.into_iter().enumerate() {
            let rise = moved(trainer, position, STEP).0 - moved(trainer, position, -STEP).0;
            assert!((rise / (2.0 * STEP) - slope).abs() < 0.02, "{position}: {slope}");
        }
    });
}

#[test]
fn the_hessian_matches_finite_differences() {
    for_each_fit(|trainer| {
        trainer.weights.iter_mut().for_each(|weight| *weight *= 0.5);
        let Trainer { binned, rows, dictionary, chains, weights, offsets, .. } = trainer;
        let at = evaluate(binned, rows, dictionary, (chains, weights), offsets);
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut hessian = hessian::Hessian::new(binned, rows, dictionary, chains, &mut random);
        hessian.set_offsets(offsets, &at.loss, &rows.class_weights);

        // Undo the centring: raising a weight lowers each centred offset by the unit's mean.
        let (offsets, size) = (offsets.len(), hessian.matrix.nrows());
        let means: Vec<f64> = hessian.unit_means().collect();
        let centring = faer::Mat::from_fn(size, size, |i, j| {
            if i < offsets && j >= offsets { -means[j - offsets] } else { f64::from(i == j) }
        });
        let matrix = centring.transpose() * &hessian.matrix * &centring;
        for j in 0..size {
            let (up, down) = (moved(trainer, j, STEP).1, moved(trainer, j, -STEP).1);
            for i in 0..size {
                let expected = (up[i] - down[i]) / (2.0 * STEP);
                let allowed = 0.01 + 2e-3 * (matrix[(i, i)] * matrix[(j, j)]).sqrt();
                assert!((matrix[(i, j)] - expected).abs() < allowed, "{i}, {j}: {expected}");
            }
        }
    });
}

#[test]
fn steps_end_where_the_kkt_conditions_hold() {
    for_each_fit(|trainer| {
        for _ in 0..5 {
            trainer.step().unwrap();
        }
        let gradient = moved(trainer, 0, 0.0).1;
        let (by_offset, by_weight) = gradient.split_at(trainer.offsets.len());
        assert!(by_offset.iter().all(|slope| slope.abs() < 0.02), "{by_offset:?}");
        let mut on_bound = 0;
        for ((chain, &weight), slope) in trainer.chains.iter().zip(&trainer.weights).zip(by_weight)
        {
            let slope = slope + trainer.prior.ridge(chain) * weight;
            let is_on_bound = chain.constrained && weight == 0.0;
            assert!(!chain.constrained || weight >= 0.0);
            assert!(slope > -0.02 && (is_on_bound || slope < 0.02), "{slope} at {weight}");
            on_bound += usize::from(is_on_bound);
        }
        assert!(on_bound > 0);
    });
}
