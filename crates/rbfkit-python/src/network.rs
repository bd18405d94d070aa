//! The fit behind `RbfClassifier` and `RbfRegressor`, and the matrix of radial units.

use numpy::{PyReadonlyArray2, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rbfkit::{Basis, Placement, Rbf, Units};

use crate::data::{Examples, view};
use crate::error::exception;
use crate::model::Model;
use crate::threads;

const PLACEMENTS: [(&str, Placement); 3] = [
    ("blended", Placement::Blended),
    ("rows", Placement::Rows),
    ("cluster_means", Placement::ClusterMeans),
];

#[pyfunction]
pub fn fit_network(
    py: Python<'_>,
    examples: Examples<'_>,
    max_units: usize,
    centres: &str,
    seed: u64,
    threads: usize,
) -> PyResult<Model> {
    let placement = choose("centres", centres, &PLACEMENTS)?;
    Model::fit(py, &Rbf { max_units, placement, seed }.into(), &examples, threads)
}

/// NumPy makes `out`, as it asks for huge pages, which are several times cheaper to touch first.
#[pyfunction]
pub fn fill_rbf_matrix(
    py: Python<'_>,
    x: PyReadonlyArray2<'_, f64>,
    centres: PyReadonlyArray2<'_, f64>,
    basis: &str,
    widths: Vec<f64>,
    mut out: PyReadwriteArray2<'_, f64>,
    threads: usize,
) -> PyResult<()> {
    let basis = choose("basis", basis, &Basis::ALL.map(|basis| (basis.name(), basis)))?;
    let units = Units::with_widths(basis, view(&centres)?, widths).map_err(exception)?;
    let (x, out) = (view(&x)?, out.as_slice_mut()?);
    threads::run(py, threads, || units.values_into(x, out))?.map_err(exception)
}

fn choose<T: Copy>(parameter: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        PyValueError::new_err(format!("{parameter} must be one of {names:?}, not {name:?}"))
    })
}
