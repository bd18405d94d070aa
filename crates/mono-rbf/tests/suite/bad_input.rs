//! Bad input is an error that names its place.

use std::ops::ControlFlow;
use std::sync::Mutex;

use mono_rbf::Effect::{Categorical, Free};
use mono_rbf::{Classes, Error, FitOptions, MAX_CLASSES, MAX_LEVELS, Monotone, Weights};

use crate::data::{Table, binary_task};

const X: [[f64; 2]; 3] = [[0.0, 1.0], [1.0, 0.0], [2.0, 1.0]];
const Y: [f64; 3] = [1.0, 2.0, 3.0];

#[test]
fn infinity_is_refused_with_its_cell() {
    let mut x = Table::uniform(3000, 2, 1);
    let targets = x.map(|row| row[0]);
    let model = Monotone::default().fit(x.view(), &targets).unwrap();
    x.values[2 * 2500 + 1] = f64::NEG_INFINITY;
    let message = "row 2500, column 1: -inf is not a finite number";
    assert_eq!(Monotone::default().fit(x.view(), &targets).unwrap_err().to_string(), message);
    assert_eq!(model.predict(x.view()).unwrap_err().to_string(), message);
}

#[test]
fn a_category_must_be_a_code() {
    for value in [-1.0, 0.5, MAX_LEVELS as f64] {
        let error = Monotone::new([Categorical]).fit(&[[0.0], [value]], &[1.0, 2.0]).unwrap_err();
        assert!(matches!(error, Error::Value { row: 1, column: 0, .. }), "{error}");
        assert!(error.to_string().ends_with(&(MAX_LEVELS - 1).to_string()));
    }
}

#[test]
fn lengths_must_agree() {
    let settings = Monotone::default();
    let model = settings.fit(&X, &Y).unwrap();
    for (error, message) in [
        (settings.fit(&X, &Y[..2]).unwrap_err(), "expected 3 targets, found 2"),
        (settings.fit(&X, Classes::new(&[0, 1])).unwrap_err(), "expected 3 labels, found 2"),
        (model.predict(&[[1.0]]).unwrap_err(), "expected 2 columns, found 1"),
        (
            Monotone::new([Free]).fit(&X, &Y).unwrap_err(),
            "expected 2 effects, one for each column, found 1",
        ),
        (settings.fit(&X[..0], &Y[..0]).unwrap_err(), "there are no rows"),
    ] {
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn unusable_targets_are_refused() {
    let settings = Monotone::default();
    assert!(matches!(settings.fit(&X, &[1.0, f64::NAN, 2.0]), Err(Error::Target { row: 1, .. })));
    assert_eq!(settings.fit(&X, Classes::new(&[1, 1, 1])), Err(Error::SingleClass));
    let without_the_second = Weights::Relative(&[1.0, 0.0, 1.0]).into();
    let fit = settings.fit_with(&X, Classes::new(&[0, 1, 0]), without_the_second);
    assert_eq!(fit, Err(Error::SingleClass));
    for label in [MAX_CLASSES, usize::MAX] {
        assert!(matches!(settings.fit(&X, Classes::new(&[0, 1, label])), Err(Error::Limit { .. })));
    }
}

#[test]
fn the_observer_hears_progress_and_can_cancel() {
    let (x, labels) = binary_task(500, 1);
    let fit_until = |limit: f64| {
        let heard = Mutex::new(Vec::new());
        let observer = |share: f64| {
            heard.lock().unwrap().push(share);
            if share > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = FitOptions { observer: Some(&observer), ..FitOptions::default() };
        let result = Monotone::default().fit_with(x.view(), Classes::new(&labels), options);
        (result.map(drop), heard.into_inner().unwrap())
    };
    let (result, heard) = fit_until(1.0);
    assert!(result.is_ok() && heard.is_sorted() && heard.last() == Some(&1.0));
    let (result, heard) = fit_until(0.1);
    assert!(result == Err(Error::Cancelled) && heard.last() < Some(&1.0));
}
