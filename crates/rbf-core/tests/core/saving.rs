use proptest::prelude::*;
use rbf_core::{Classes, Classifier, Matrix, Placement, Rbf, Regressor};
use serde_json::{Value, json};

use crate::data::*;

/// The share of training rows that a centre in the saved model gives away, to within a hundredth
/// of the distance to the next row.
fn exposed_share(settings: &Rbf, x: &Matrix) -> f64 {
    let y = uniform(x.rows(), 1, 0).into_row_major();
    let file = serde_json::to_string(&settings.fit(x, &y).unwrap()).unwrap();
    let model: Regressor = serde_json::from_str(&file).unwrap();
    let layer = model.network().layer();
    let centres = layer.scaling.restore(layer.units.centres()).unwrap();
    let is_exposed = |row: &&[f64]| {
        let distances = x.iter_rows().map(|other| squared_distance(row, other));
        let next = distances.filter(|&squared| squared > 0.0).fold(f64::MAX, f64::min);
        centres.iter_rows().any(|centre| squared_distance(row, centre) < 1e-4 * next)
    };
    x.iter_rows().filter(is_exposed).count() as f64 / x.rows() as f64
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn a_default_model_file_holds_no_training_row(
        rows in 2..60usize, columns in 4..9usize, copies in 1..6usize, seed: u64,
    ) {
        let originals = uniform(rows, columns, seed);
        let x = select(&originals, &Vec::from_iter((0..rows * copies).map(|row| row % rows)));
        let with = |placement| Rbf { placement, ..Rbf::default() };
        prop_assert_eq!(exposed_share(&Rbf::default(), &x), 0.0);
        prop_assert_eq!(exposed_share(&Rbf { max_units: 1, ..Rbf::default() }, &x), 0.0);
        prop_assert_eq!(exposed_share(&with(Placement::ClusterMeans), &x), 0.0);
        prop_assert_eq!(exposed_share(&with(Placement::Rows), &x), 1.0);
    }
}

#[test]
fn a_loaded_model_is_the_saved_one_and_a_damaged_one_is_refused() {
    let x = uniform(30, 2, 0);
    let model = small().fit(&x, Classes::new(&labels(&x, 0))).unwrap();
    let text = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<Classifier>(&text).unwrap(), model);

    for (place, damage) in [
        ("/present/0", json!(false)),
        ("/softmax/sharpness", json!(-1.0)),
        ("/softmax/offsets", json!([0.0])),
        ("/network/intercepts", json!([1e308, 1e308])),
        ("/network/weights/columns", json!(0)),
        ("/network/slopes/values", json!([0.0, 0.0])),
        ("/network/layer/scaling", json!([])),
        ("/network/layer/scaling/0/low", json!(1e9)),
        ("/network/layer/units/widths/0", json!(0.0)),
        ("/network/layer/units/centres/columns", json!(1)),
        ("/network/layer/units/centres/values/0", json!(1e300)),
    ] {
        let mut file: Value = serde_json::from_str(&text).unwrap();
        *file.pointer_mut(place).unwrap() = damage;
        assert!(serde_json::from_str::<Classifier>(&file.to_string()).is_err(), "{place}");
    }
}
