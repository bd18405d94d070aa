//! The fit behind `MonotoneClassifier` and `MonotoneRegressor`.

use pyo3::prelude::*;
use rbfkit::Monotone;

use crate::data::Examples;
use crate::model::Model;

#[pyfunction]
pub fn fit_monotone(
    py: Python<'_>,
    examples: Examples<'_>,
    increasing: Vec<String>,
    decreasing: Vec<String>,
    max_rounds: usize,
    seed: u64,
    threads: usize,
) -> PyResult<Model> {
    Model::fit(
        py,
        &Monotone { increasing, decreasing, max_rounds, seed }.into(),
        &examples,
        threads,
    )
}
