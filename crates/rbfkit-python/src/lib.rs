//! `rbfkit._native`: carries arrays to the `rbfkit` crate and back. The estimators that users see
//! are in `python/rbfkit`, and `_native.pyi` there lists what this module offers them.

mod cluster;
mod data;
mod error;
mod model;
mod monotone;
mod network;
mod qp;
mod threads;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_MAX_ROUNDS", rbfkit::Monotone::default().max_rounds)?;
    module.add("DEFAULT_MAX_UNITS", rbfkit::Rbf::default().max_units)?;
    module.add("DataWarning", module.py().get_type::<error::DataWarning>())?;
    module.add_class::<model::Model>()?;
    module.add_class::<qp::QpResult>()?;
    module.add_function(wrap_pyfunction!(qp::solve_qp, module)?)?;
    module.add_function(wrap_pyfunction!(qp::nnls, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::kmeans, module)?)?;
    module.add_function(wrap_pyfunction!(cluster::fuzzy_cmeans, module)?)?;
    module.add_function(wrap_pyfunction!(network::fill_rbf_matrix, module)?)?;
    module.add_function(wrap_pyfunction!(network::fit_network, module)?)?;
    module.add_function(wrap_pyfunction!(monotone::fit_monotone, module)?)
}
