//! The guarantee holds for named columns and labels, and no edit to a model file gets round it.

mod common;

use common::{GRADES, TOWNS, loans, method, prepare, roles, strings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rbfkit::data::{Column, Outcomes, Roles, Table};
use rbfkit::{Method, Model, Monotone};
use serde_json::{Value, json};

const DEBTS: [f64; 11] = [-1e300, -9.0, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 9.0, 1e300];
const TARGETS: [&[&str]; 3] = [&[], &["repaid", "lost"], &["low", "medium", "high", "extreme"]];

fn fitted(classes: &[&str], seed: u64) -> Model {
    method().fit(&prepare(loans(200, classes, seed), &roles(classes))).unwrap()
}

/// For each row, everything that must not fall: the prediction and every P(risk ≥ class).
fn risks(model: &Model, rows: &[(f64, &str)], town: &str) -> Vec<Vec<f64>> {
    let table = Table::new(vec![
        Column::from_text("town", rows.iter().map(|_| town)),
        Column::from_text("grade", rows.iter().map(|row| row.1)),
        Column::from_numbers("debt", rows.iter().map(|row| row.0).collect::<Vec<_>>()),
    ]);
    let inputs = model.schema().encode(table.unwrap()).unwrap();
    match model.predict(&inputs).unwrap() {
        Outcomes::Numbers(numbers) => numbers.into_iter().map(|number| vec![number]).collect(),
        Outcomes::Vectors(_) => unreachable!("there is one target"),
        Outcomes::Classes(labels) => (model.probabilities(&inputs).unwrap().rows().zip(labels))
            .map(|(row, label)| {
                (1..row.len())
                    .map(|class| row[class..].iter().sum())
                    .chain([label as f64])
                    .collect()
            })
            .collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn nothing_reverses_after_saving_and_loading(classes in prop::sample::select(&TARGETS[..]), seed: u64) {
        let original = fitted(classes, seed);
        let model = Model::from_json(&original.to_json()).unwrap();
        let debts = GRADES.iter().chain(&[""]).map(|&grade| DEBTS.map(|debt| (debt, grade)).to_vec());
        let grades = DEBTS.iter().chain(&[f64::NAN]).map(|&debt| {
            GRADES.iter().rev().map(|&grade| (debt, grade)).collect()
        });
        for sweep in debts.chain(grades) {
            for town in TOWNS.into_iter().chain(["never seen"]) {
                let found = risks(&model, &sweep, town);
                prop_assert!(found.is_sorted_by(|a, b| a.iter().zip(b).all(|(a, b)| a <= b)));
                prop_assert_eq!(found, risks(&original, &sweep, town));
            }
        }
    }
}

#[test]
fn the_guarantee_is_put_in_words() {
    let sentences = TARGETS.map(|classes| fitted(classes, 0).guarantee().sentences());
    assert_eq!(sentences[0][0], "predicted risk never falls as debt rises");
    assert_eq!(sentences[1][1], "P(risk = lost) never rises as grade rises (poor < fair < good)");
    assert_eq!(sentences[2][0], "P(risk ≥ any given class) never falls as debt rises");
}

#[test]
fn a_direction_against_the_data_flattens_its_column() {
    let rising: Vec<f64> = (0..100).map(f64::from).collect();
    let flattened = |settings: Monotone| {
        let columns = vec![Column::from_numbers("x", &rising), Column::from_numbers("y", &rising)];
        let method = Method::from(settings);
        let data = method.prepare(Table::new(columns).unwrap(), &Roles::new("y")).unwrap();
        method.fit(&data).unwrap().flattened_columns()
    };
    assert_eq!(flattened(Monotone { decreasing: strings(&["x"]), ..Default::default() }), ["x"]);
    assert!(flattened(Monotone { increasing: strings(&["x"]), ..Default::default() }).is_empty());
}

#[test]
fn an_edited_model_file_is_refused() {
    const NETWORK: &str = "/model/monotone_classifier/network";
    let original: Value = serde_json::from_str(&fitted(TARGETS[1], 0).to_json()).unwrap();
    let refusal = |path: &str, value: Value| {
        let mut edited = original.clone();
        *edited.pointer_mut(path).unwrap() = value;
        Model::from_json(&edited.to_string()).map(drop).expect_err(path).to_string()
    };
    for (path, value) in [
        (format!("{NETWORK}/units/0/weight"), json!(-1.0)),
        (format!("{NETWORK}/units/0/weight"), Value::Null),
        (format!("{NETWORK}/effects/0"), json!("free")),
        (format!("{NETWORK}/effects/0"), json!("decreasing")),
        ("/schema/target/classes".into(), json!(["lost", "repaid"])),
        ("/schema/target/classes".into(), json!(["repaid", "lost", "other"])),
        ("/schema/target/task".into(), json!("classification")),
        ("/schema/inputs/0/name".into(), json!("age")),
        ("/schema/inputs/2/name".into(), json!("debt")),
        ("/schema/inputs/1/levels".into(), json!(["good", "fair", "poor"])),
        ("/schema/inputs/2/kind".into(), json!("ordered")),
        ("/schema/inputs/2/levels".into(), json!(["Ayr", "Ayr", "Cork"])),
        ("/schema/inputs".into(), json!([])),
        ("/guarantee/constraints/0/direction".into(), json!("decreasing")),
        ("/guarantee/constraints/0/column".into(), json!("town")),
        ("/version".into(), json!(0)),
    ] {
        assert!(refusal(&path, value).starts_with("the model file is damaged: "), "{path}");
    }
    assert_eq!(refusal("/format", json!("other")), "this is not an rbfkit model file");
}

#[test]
fn other_files_are_told_from_damaged_ones() {
    let refusal = |text: &str| Model::from_json(text).unwrap_err().to_string();
    let newer = refusal(r#"{"format": "rbfkit-model", "version": 2, "anything": "else"}"#);
    assert!(newer.contains("format version 2") && newer.ends_with("upgrade rbfkit"));
    for other in ["", "a,b\n1,2\n", "{}", "[1]"] {
        assert_eq!(refusal(other), "this is not an rbfkit model file");
    }
    let whole = fitted(&[], 0).to_json();
    let cut_short = refusal(&whole[..whole.len() / 2]);
    assert!(cut_short.starts_with("the model file is damaged") && cut_short.contains("at line"));
}
