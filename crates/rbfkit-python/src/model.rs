//! A fitted model of any method.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use rbfkit::Method;
use rbfkit::data::{InputKind, Inputs, Outcomes};

use crate::data::{Borrowed, Examples, Features, array, indices};
use crate::error::{exception, file_exception, warn};
use crate::threads;

/// So few cells and rows are predicted sooner than another thread wakes, and no crate splits them.
const INLINE_CELLS: usize = 1 << 10;
const INLINE_ROWS: usize = 1 << 7;

#[pyclass(frozen, module = "rbfkit._native")]
pub struct Model(rbfkit::Model);

impl Model {
    pub fn fit(
        py: Python<'_>,
        method: &Method,
        examples: &Examples<'_>,
        threads: usize,
    ) -> PyResult<Self> {
        let prepare = examples.preparation(method)?;
        let fitted = threads::run_interruptibly(py, threads, |observer| {
            let data = prepare()?;
            Ok::<_, rbfkit::Error>((method.fit_with(&data, Some(observer))?, data.notes().to_vec()))
        })?;
        let (model, notes) = fitted.map_err(exception)?;
        warn(py, &notes)?;
        Ok(Self(model))
    }

    fn apply<T: Send>(
        &self,
        py: Python<'_>,
        features: &Features<'_>,
        threads: usize,
        predict: fn(&rbfkit::Model, &Inputs<'_>) -> rbfkit::Result<T>,
    ) -> PyResult<T> {
        let features = features.borrow()?;
        let inline = matches!(features, Borrowed::Matrix(x) if x.rows() <= INLINE_ROWS && x.rows() * x.columns() <= INLINE_CELLS);
        let work = || {
            let inputs = features.encode(self.0.schema())?;
            Ok::<_, rbfkit::Error>((predict(&self.0, &inputs)?, inputs.notes().to_vec()))
        };
        let outcome = if inline { work() } else { threads::run(py, threads, work)? };
        let (predictions, notes) = outcome.map_err(exception)?;
        warn(py, &notes)?;
        Ok(predictions)
    }
}

#[pymethods]
impl Model {
    /// From the text of a model file, which is also what a pickle holds.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        rbfkit::Model::from_json(json).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        rbfkit::Model::load(&path).map(Self).map_err(|error| file_exception(error, &path))
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(&path).map_err(|error| file_exception(error, &path))
    }

    /// Numbers, or positions in `classes`.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        Ok(match self.apply(py, &features, threads, rbfkit::Model::predict)? {
            Outcomes::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
            Outcomes::Classes(labels) => indices(py, labels).into_any(),
            Outcomes::Vectors(vectors) => array(py, vectors)?.into_any(),
        })
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let probabilities = self.apply(py, &features, threads, rbfkit::Model::probabilities)?;
        let shape = [probabilities.rows().len(), probabilities.classes()];
        probabilities.into_row_major().into_pyarray(py).reshape(shape)
    }

    /// The names of the inputs, in order.
    #[getter]
    fn names(&self) -> Vec<&str> {
        self.0.schema().inputs.iter().map(|input| input.name.as_str()).collect()
    }

    /// The names of the inputs that are unordered categories.
    #[getter]
    fn categorical(&self) -> Vec<&str> {
        let inputs = self.0.schema().inputs.iter();
        let categorical = inputs.filter(|it| matches!(it.kind, InputKind::Categorical { .. }));
        categorical.map(|input| input.name.as_str()).collect()
    }

    /// The inputs that have ordered levels, each with its levels.
    #[getter]
    fn levels(&self) -> Vec<(&str, &[String])> {
        let inputs = self.0.schema().inputs.iter();
        let ordered = inputs.filter_map(|input| match &input.kind {
            InputKind::Ordered { levels } => Some((input.name.as_str(), levels.as_slice())),
            _ => None,
        });
        ordered.collect()
    }

    #[getter]
    fn classes(&self) -> &[String] {
        &self.0.schema().target.classes
    }

    /// Each constrained column, with 1 for increasing or −1 for decreasing.
    #[getter]
    fn directions(&self) -> Vec<(String, i8)> {
        let sign = |direction| if direction == rbfkit::Direction::Increasing { 1 } else { -1 };
        let constraints = self.0.guarantee().constraints.into_iter();
        constraints.map(|constraint| (constraint.column, sign(constraint.direction))).collect()
    }

    #[getter]
    fn guarantees(&self) -> Vec<String> {
        self.0.guarantee().sentences()
    }

    #[getter]
    fn flattened(&self) -> Vec<String> {
        self.0.flattened_columns()
    }

    /// The name of a plain network's basis. Other models have none.
    #[getter]
    fn basis(&self) -> Option<&'static str> {
        self.0.radial_units().map(|units| units.basis().name())
    }

    #[getter]
    fn unit_count(&self) -> usize {
        self.0.unit_count()
    }
}
