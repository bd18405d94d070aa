//! Labels, weights and constraints given by name, from a table to a model.

mod common;

use std::ops::ControlFlow;
use std::sync::Mutex;

use common::{loans, method, prepare, roles, strings};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rbfkit::data::{Column, CsvOptions, Dataset, Roles, Table};
use rbfkit::{Evaluation, Method, Metric, Model, Monotone, Result, Split};

const NO_AND_YES: &[&str] = &["no", "yes"];

fn csv(text: &str) -> Table<'static> {
    let options = CsvOptions { expected_columns: strings(&["risk"]), ..Default::default() };
    Table::from_csv(text.as_bytes(), &options).unwrap()
}

fn fit(text: &str, increasing: &[&str], decreasing: &[&str]) -> Result<Model> {
    let (increasing, decreasing) = (strings(increasing), strings(decreasing));
    let method = Method::from(Monotone { increasing, decreasing, ..Monotone::default() });
    method.fit(&method.prepare(csv(text), &Roles::new("risk"))?)
}

/// A metric's value for the model and for the baseline.
fn figure(evaluation: &Evaluation, metric: Metric) -> (f64, f64) {
    let figure = evaluation.figures.iter().find(|figure| figure.metric == metric).unwrap();
    (figure.model, figure.baseline)
}

fn unconstrained(columns: Vec<Column<'_>>, split: Split) -> rbfkit::Validation {
    let data = Dataset::from_table(Table::new(columns).unwrap(), &Roles::new("risk")).unwrap();
    Method::from(Monotone::default()).validate(&data, split, None).unwrap()
}

#[test]
fn constraints_that_make_no_sense_are_errors() {
    let loans = "income,home,risk\n1,own,no\n2,rent,yes\n";
    let error = |text, up, down| fit(text, up, down).unwrap_err().to_string();
    assert!(error(loans, &["incmoe"], &[]).ends_with("did you mean \"income\"?"));
    assert!(error(loans, &["income"], &["Income"]).ends_with("both increasing and decreasing"));
    assert!(error(loans, &["home"], &[]).contains("holds text whose order is not known"));
    assert!(error(loans, &["risk"], &[]).contains("cannot be both the target and"));
    for unordered in ["a,risk\n1,low\n2,medium\n3,high\n", "a,risk\n1,good\n2,bad\n"] {
        assert!(error(unordered, &["a"], &[]).starts_with("the order of the classes"));
    }
}

#[test]
fn declared_classes_without_rows_get_a_column_of_zeros() {
    let classes = ["1", "2", "3", "4", "5"];
    let data = prepare(loans(100, &["1", "2", "4"], 0), &roles(&classes));
    let probabilities = method().fit(&data).unwrap().probabilities(data.inputs()).unwrap();
    for row in probabilities.rows() {
        assert_eq!((row.len(), row[2], row[4], row.iter().sum()), (5, 0.0, 0.0, 1.0));
    }
    let alone = method().fit(&prepare(loans(100, &["4"], 0), &roles(&classes))).unwrap_err();
    assert!(alone.to_string().starts_with("column \"risk\" holds only one class, \"4\""));
}

#[test]
fn weight_zero_is_removal_and_the_scale_of_weights_is_nothing() {
    let fitted = |rows: usize, scale: f64| {
        let weight = |row| if row < 100 { scale * (1 + row % 2) as f64 } else { 0.0 };
        let mut columns = loans(rows, NO_AND_YES, 0);
        columns.push(Column::from_numbers("w", (0..rows).map(weight).collect::<Vec<_>>()));
        let roles = Roles { weight: Some("w".into()), ..roles(NO_AND_YES) };
        method().fit(&prepare(columns, &roles)).unwrap().to_json()
    };
    for other in [fitted(150, 1.0), fitted(100, 1e-6), fitted(100, 1e6)] {
        assert_eq!(other, fitted(100, 1.0));
    }
}

#[test]
fn a_model_file_holds_no_ids() {
    let mut columns = loans(300, NO_AND_YES, 0);
    let shop = |row| if row < 200 { "chain".into() } else { format!("secret shop {row}") };
    columns.push(Column::from_text("name", (0..300).map(|row| format!("secret name {row}"))));
    columns.push(Column::from_text("shop", (0..300).map(shop)));
    let file = method().fit(&prepare(columns, &roles(NO_AND_YES))).unwrap().to_json();
    assert!(file.contains("chain") && !file.contains("secret"));
}

#[test]
fn scores_match_a_hand_calculation() {
    let model = fit(&format!("a,risk\n{}", "0,no\n1,yes\n".repeat(20)), &["a"], &[]).unwrap();
    let table = csv("a,w,risk\n0,1,no\n1,2,yes\n1,4,no\n0,1,no\n");
    let data = Dataset::with_schema(table, model.schema(), Some("w")).unwrap();
    let evaluation = model.evaluate(&data).unwrap();
    assert_eq!(figure(&evaluation, Metric::Accuracy), (0.5, 0.75));
    assert!((figure(&evaluation, Metric::Auc).0 - 2.0 / 3.0).abs() < 1e-15);
    let entropy = -(0.75 * 0.75_f64.ln() + 0.25 * 0.25_f64.ln());
    assert!((figure(&evaluation, Metric::LogLoss).1 - entropy).abs() < 1e-15);
}

#[test]
fn held_out_figures_agree_with_fresh_rows_at_any_size() {
    for (rows, folds, held_out) in [(2000, 5, 2000), (12_000, 1, 2400)] {
        let data = prepare(loans(rows, &[], 0), &roles(&[]));
        let validation = method().validate(&data, Split::Quick, None).unwrap();
        assert_eq!((validation.folds.len(), validation.pooled.rows), (folds, held_out));
        assert_eq!(validation.training_rows, rows / 5 * 4);

        let model = method().fit(&data).unwrap();
        let fresh = Table::new(loans(5000, &[], 1)).unwrap();
        let fresh = model.evaluate(&Dataset::with_schema(fresh, model.schema(), None).unwrap());
        let (estimate, baseline) = figure(&validation.pooled, Metric::Rmse);
        assert!((estimate / figure(&fresh.unwrap(), Metric::Rmse).0 - 1.0).abs() < 0.1);
        assert!(estimate < 0.7 * baseline);
    }
}

#[test]
fn copied_rows_do_not_make_noise_look_learnable() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut copied = |name: String, levels: u32| {
        let values: Vec<f64> = (0..100).map(|_| rng.random_range(0..levels).into()).collect();
        Column::from_numbers(name, values.repeat(30))
    };
    let mut columns: Vec<_> = (0..10).map(|column| copied(format!("x{column}"), 1000)).collect();
    columns.push(copied("risk".into(), 2));
    assert!(figure(&unconstrained(columns, Split::Folds(5)).pooled, Metric::Auc).0 < 0.65);
}

#[test]
fn a_class_of_one_row_does_not_stop_validation() {
    let columns = vec![
        Column::from_numbers("a", (0..50).map(f64::from).collect::<Vec<_>>()),
        Column::from_text("risk", (0..50).map(|row| if row == 7 { "yes" } else { "no" })),
    ];
    assert_eq!(
        figure(&unconstrained(columns, Split::Quick).pooled, Metric::Accuracy),
        (0.98, 0.98)
    );
}

#[test]
fn given_folds_are_used_as_they_are() {
    let table = csv("a,part,risk\n1,x,0\n2,x,0\n3,x,0\n4,y,10\n5,y,20\n");
    let roles = Roles { fold: Some("part".into()), ..Roles::new("risk") };
    let data = Dataset::from_table(table, &roles).unwrap();
    let validation = Method::from(Monotone::default()).validate(&data, Split::Given, None).unwrap();
    let baselines = validation.folds.iter().map(|fold| (fold.rows, figure(fold, Metric::Mae).1));
    assert_eq!(baselines.collect::<Vec<_>>(), [(3, 15.0), (2, 15.0)]);
    assert_eq!(data.schema().inputs.len(), 1);
}

#[test]
fn validation_reports_rising_progress_and_can_be_cancelled() {
    let data = prepare(loans(300, &[], 0), &roles(&[]));
    let shares = Mutex::new(Vec::new());
    let watch = |share| {
        shares.lock().unwrap().push(share);
        ControlFlow::Continue(())
    };
    method().validate(&data, Split::Quick, Some(&watch)).unwrap();
    let shares = shares.into_inner().unwrap();
    assert!(shares.is_sorted() && shares.last() == Some(&1.0));

    let cancelled = method().validate(&data, Split::Quick, Some(&|_| ControlFlow::Break(())));
    assert_eq!(cancelled.unwrap_err().to_string(), "the fit was cancelled");
}
