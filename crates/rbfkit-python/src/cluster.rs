//! The work behind `kmeans` and `fuzzy_cmeans`.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rbfkit::cluster::{FuzzyCMeans, KMeans};
use rbfkit::{FitOptions, Matrix, MatrixView, MethodError, Weights};

use crate::data::{array, indices, matrix, view};
use crate::error::exception;
use crate::threads;

type Array<'py> = Bound<'py, PyArray2<f64>>;
/// The fields of `Clusters` in `_cluster.py`.
type Clusters<'py> = (Array<'py>, Bound<'py, PyArray1<isize>>, f64, usize, bool);
/// The fields of `FuzzyClusters` there.
type FuzzyClusters<'py> = (Array<'py>, Array<'py>, Bound<'py, PyArray1<f64>>, f64, usize, bool);

/// What both methods are given.
#[derive(FromPyObject)]
pub struct Search<'py> {
    x: PyReadonlyArray2<'py, f64>,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    clusters: usize,
    start: Option<PyReadonlyArray2<'py, f64>>,
    max_iterations: usize,
    seed: u64,
    threads: usize,
}

impl Search<'_> {
    fn start(&self) -> PyResult<Option<Matrix>> {
        self.start.as_ref().map(matrix).transpose()
    }

    fn run<T: Send>(
        &self,
        work: impl FnOnce(MatrixView<'_>, FitOptions<'_>) -> Result<T, MethodError> + Send,
    ) -> PyResult<T> {
        let x = view(&self.x)?;
        let weights = self.weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        let weights = weights.map_or(Weights::Equal, Weights::Relative);
        threads::run_interruptibly(self.x.py(), self.threads, |observer| {
            work(x, FitOptions { weights, observer: Some(observer) })
        })?
        .map_err(exception)
    }
}

#[pyfunction]
pub fn kmeans<'py>(py: Python<'py>, search: Search<'py>) -> PyResult<Clusters<'py>> {
    let Search { clusters, max_iterations, seed, .. } = search;
    let settings = KMeans { clusters, max_iterations, start: search.start()?, seed };
    let found = search.run(|x, options| settings.fit_with(x, options))?;
    let (centres, labels) = (array(py, found.centres)?, indices(py, found.labels));
    Ok((centres, labels, found.inertia, found.iterations, found.converged))
}

#[pyfunction]
pub fn fuzzy_cmeans<'py>(
    py: Python<'py>,
    search: Search<'py>,
    fuzziness: f64,
    tolerance: f64,
) -> PyResult<FuzzyClusters<'py>> {
    let Search { clusters, max_iterations, seed, .. } = search;
    let start = search.start()?;
    let settings = FuzzyCMeans { clusters, fuzziness, tolerance, max_iterations, start, seed };
    let (memberships, found) = search.run(|x, options| {
        let found = settings.fit_with(x, options)?;
        Ok((found.memberships(x)?, found))
    })?;
    let (centres, memberships) = (array(py, found.centres)?, array(py, memberships)?);
    let widths = found.widths.into_pyarray(py);
    Ok((centres, memberships, widths, found.objective, found.iterations, found.converged))
}
