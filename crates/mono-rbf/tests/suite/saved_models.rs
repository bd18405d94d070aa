//! A saved model that could break its guarantee does not load.

use mono_rbf::Classifier;
use serde_json::{Value, json};

/// A model written by hand: 2·(debt high AND kind 1) − 3·(debt missing) − ½·(kind 1).
fn saved() -> Value {
    json!({
        "classes": 3,
        "seen": [0, 1, 2],
        "thresholds": [-1.0, 1.0],
        "network": {
            "effects": ["increasing", "categorical"],
            "atoms": [
                {"column": 0, "shape": {"step": {"centre": 5.0, "slope": 2.0}}, "gap": 0.5},
                {"column": 1, "shape": {"is": 1}, "gap": 0.25},
                {"column": 0, "shape": "missing", "gap": 1.0},
            ],
            "units": [
                {"weight": 2.0, "atom": 0, "then": [["and", 1]]},
                {"weight": -3.0, "atom": 2, "then": []},
                {"weight": -0.5, "atom": 1, "then": []},
            ],
        },
    })
}

#[test]
fn the_saved_form_means_what_it_says() {
    let model: Classifier = serde_json::from_value(saved()).unwrap();
    let x = [[5.0, 1.0], [1e9, 1.0], [1e9, 0.0], [1e9, f64::NAN], [f64::NAN, 1.0], [1e9, 1.5]];
    assert_eq!(model.scores(&x).unwrap(), [0.5, 1.5, 0.0, 0.375, -2.5, 0.0]);
    assert_eq!(model.predict(&x).unwrap(), [1, 2, 1, 1, 0, 1]);
    assert_eq!(serde_json::to_value(&model).unwrap(), saved());
}

#[test]
fn edits_that_break_the_guarantee_are_refused() {
    for (place, value, cause) in [
        ("/network/units/0/weight", json!(-1e-300), "unit 0 has a negative weight"),
        ("/network/units/1/then", json!([["or", 0]]), "unit 1 has a negative weight"),
        ("/network/units/0/atom", json!(3), "does not exist"),
        ("/network/atoms/0/shape/step/slope", json!(-2.0), "atom 0 breaks"),
        ("/network/atoms/0/shape", json!({"is": 5}), "atom 0 breaks"),
        ("/network/atoms/1/shape", json!({"is": u32::MAX}), "atom 1 breaks"),
        ("/network/atoms/1/gap", json!(-0.1), "atom 1 breaks"),
        ("/network/atoms/1/column", json!(2), "atom 1 breaks"),
        ("/network/effects/0", json!("decreasing"), "atom 0 breaks"),
        ("/thresholds", json!([1.0, -1.0]), "thresholds are not finite and in order"),
        ("/thresholds", json!([]), "cannot part"),
        ("/seen", json!([0, 2, 1]), "out of order"),
        ("/classes", json!(2), "out of range"),
        ("/classes", json!(u32::MAX), "limit"),
    ] {
        let mut edited = saved();
        *edited.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Classifier>(edited).unwrap_err().to_string();
        assert!(error.contains(cause), "{place}: {error}");
    }
}

#[test]
fn weights_that_could_overflow_are_refused() {
    let mut edited = saved();
    for unit in edited["network"]["units"].as_array_mut().unwrap() {
        unit["weight"] = json!(f64::MAX);
    }
    assert!(serde_json::from_value::<Classifier>(edited).is_err());
}
