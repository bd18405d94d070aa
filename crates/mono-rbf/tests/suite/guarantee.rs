//! The guarantees, on random tables that fight their constraints, compared with no tolerance.

use mono_rbf::Effect::{self, Categorical, Decreasing, Free, Increasing};
use mono_rbf::{Classes, Classifier, MatrixView, Monotone, Regressor};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;

use crate::data::{Table, draw_classes, random};

const CATEGORIES: u32 = 5;

#[derive(Debug)]
struct Case {
    effects: Vec<Effect>,
    rows: usize,
    classes: usize,
    seed: u64,
}

fn cases() -> impl Strategy<Value = Case> {
    let effect = prop::sample::select(vec![Increasing, Decreasing, Free, Categorical]);
    let constrained = prop::sample::select(vec![Increasing, Decreasing]);
    let rows = prop_oneof![4 => 8..400usize, 1 => 2000..2500usize];
    (constrained, prop::collection::vec(effect, 0..5), rows, 2..6usize, any::<u64>()).prop_map(
        |(first, mut effects, rows, classes, seed)| {
            effects.push(first);
            Case { effects, rows, classes, seed }
        },
    )
}

impl Case {
    /// Columns of several kinds and sizes, with gaps, and a target that rises and falls in all.
    fn table(&self) -> (Table, Vec<f64>) {
        let mut random = random(self.seed);
        let latent = Table::uniform(self.rows, self.effects.len(), self.seed);
        let phases: Vec<f64> = self.effects.iter().map(|_| random.random_range(0.0..6.3)).collect();
        let targets = latent.map(|row| {
            let waves = row.iter().zip(&phases).map(|(z, phase)| (3.0 * z + phase).sin());
            2.0 * waves.clone().sum::<f64>() + 6.0 * waves.take(3).product::<f64>()
        });
        let kinds: Vec<u8> = self.effects.iter().map(|_| random.random_range(0..6)).collect();
        let mut cell = |z: f64, effect: Effect, kind: u8| match (effect, kind) {
            (_, 0..3) if random.random_bool(0.1) => f64::NAN,
            (Categorical, _) => ((z + 1.0) / 2.0 * f64::from(CATEGORIES)).floor(),
            (_, 0) => z.signum(),
            (_, 1) => (3.0 * z).round(),
            (_, 2) => 1.7e9 + 1e6 * z,
            (_, 3) => (20.0 * z).exp(),
            (_, 4) => 1e-200 * z,
            _ => z,
        };
        let x = latent.with_rows(|row| {
            (0..row.len()).map(|j| cell(row[j], self.effects[j], kinds[j])).collect()
        });
        (x, targets)
    }

    fn fit(&self) -> (Table, Regressor, Classifier) {
        let (x, targets) = self.table();
        let thresholds: Vec<f64> = (1..self.classes).map(|k| k as f64 - 2.0).collect();
        let mut labels = draw_classes(&targets, &thresholds, self.seed);
        labels[..2].copy_from_slice(&[0, 1]);
        let settings = Monotone::new(self.effects.clone());
        let regressor = settings.fit(x.view(), &targets).unwrap();
        let classifier = settings.fit(x.view(), Classes::new(&labels)).unwrap();
        (x, regressor, classifier)
    }

    /// Tables in each of which one constrained column moves the way that must not lower anything.
    fn sweeps(&self, x: &Table) -> Vec<Table> {
        let mut random = random(self.seed);
        let mut sweeps = Vec::new();
        for (column, effect) in self.effects.iter().enumerate() {
            if !matches!(effect, Increasing | Decreasing) {
                continue;
            }
            let seen = x.rows().take(30).map(|row| row[column]).filter(|value| !value.is_nan());
            let mut values: Vec<f64> = seen.flat_map(|v| [v.next_down(), v, v * 1.01]).collect();
            let sizes = [0.0, 1e-300, 1.0, 1e3, 1e12, 1e100, 1e300, f64::MAX];
            values.extend(sizes.iter().flat_map(|&size| [-size, size]));
            values.sort_by(
                |a, b| if *effect == Increasing { a.total_cmp(b) } else { b.total_cmp(a) },
            );

            for row in x.rows().take(8) {
                let vary = |&value: &f64| match random.random_range(0..6) {
                    0 => f64::NAN,
                    1 => f64::from(random.random_range(0..=CATEGORIES)),
                    _ => value,
                };
                let mut row: Vec<f64> = row.iter().map(vary).collect();
                let with_value = |&value: &f64| {
                    row[column] = value;
                    row.clone()
                };
                let values = values.iter().flat_map(with_value).collect();
                sweeps.push(Table { values, columns: x.columns });
            }
        }
        sweeps
    }
}

fn assert_monotone(regressor: &Regressor, classifier: &Classifier, sweep: MatrixView) {
    assert!(regressor.predict(sweep).unwrap().is_sorted());
    assert!(classifier.scores(sweep).unwrap().is_sorted());
    assert!(classifier.predict(sweep).unwrap().is_sorted());
    let probabilities = classifier.probabilities(sweep).unwrap();
    for class in 0..classifier.classes() {
        assert!(probabilities.rows().map(|row| row[class..].iter().sum::<f64>()).is_sorted());
    }
    for row in probabilities.rows() {
        assert!(row.iter().all(|probability| (0.0..=1.0).contains(probability)));
        assert_eq!(row.iter().sum::<f64>(), 1.0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_reverses_before_or_after_saving(case in cases()) {
        let (x, regressor, classifier) = case.fit();
        let saved = serde_json::to_string(&(&regressor, &classifier)).unwrap();
        let loaded: (Regressor, Classifier) = serde_json::from_str(&saved).unwrap();
        for sweep in case.sweeps(&x) {
            assert_monotone(&regressor, &classifier, sweep.view());
            assert_monotone(&loaded.0, &loaded.1, sweep.view());
        }
        prop_assert_eq!(loaded, (regressor, classifier));
    }

    #[test]
    fn a_row_scores_the_same_alone_as_in_a_batch(case in cases()) {
        let (x, regressor, _) = case.fit();
        let alone = x.map(|row| regressor.predict(MatrixView::from_row(row)).unwrap()[0]);
        prop_assert_eq!(regressor.predict(x.view()).unwrap(), alone);
    }
}

#[test]
fn the_number_of_threads_does_not_change_the_model() {
    let effects = vec![Increasing, Categorical, Free, Decreasing];
    let case = Case { effects, rows: 20_000, classes: 3, seed: 7 };
    let fit_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (_, regressor, classifier) = pool.install(|| case.fit());
        (regressor, classifier)
    };
    assert_eq!(fit_on(1), fit_on(3));
}
