//! `solve_qp` and `nnls`.
//!
//! A small problem takes microseconds, so these are native throughout, with no Python in between.

use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyArrayDyn, PyReadonlyArrayDyn};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;
use rbfkit::qp::{self, Certificate, MatrixView, Qp, Status};

type Vector<'py> = Bound<'py, PyArray1<f64>>;

/// An argument as a contiguous array of floats, copied only if it was not one.
struct Argument<'py> {
    name: &'static str,
    array: PyReadonlyArrayDyn<'py, f64>,
}

impl<'py> Argument<'py> {
    fn new(name: &'static str, given: &Bound<'py, PyAny>) -> PyResult<Self> {
        let array = match given.cast::<PyArrayDyn<f64>>() {
            Ok(array) if array.is_contiguous() && array.is_aligned() => array.try_readonly()?,
            _ => convert(given)
                .map_err(|error| {
                    PyValueError::new_err(format!(
                        "{name} is not an array of real numbers: {error}"
                    ))
                })?
                .try_readonly()?,
        };
        Ok(Self { name, array })
    }

    fn optional(name: &'static str, given: Option<&Bound<'py, PyAny>>) -> PyResult<Option<Self>> {
        given.map(|given| Self::new(name, given)).transpose()
    }

    fn vector(&self) -> PyResult<&[f64]> {
        match self.array.shape() {
            [_] => Ok(self.array.as_slice()?),
            _ => Err(self.wrong_shape("a vector")),
        }
    }

    fn matrix(&self) -> PyResult<MatrixView<'_>> {
        let &[rows, columns] = self.array.shape() else { return Err(self.wrong_shape("a matrix")) };
        let view = if self.array.is_c_contiguous() {
            MatrixView::from_row_major
        } else {
            MatrixView::from_column_major
        };
        view(self.array.as_slice()?, rows, columns).map_err(refusal)
    }

    fn wrong_shape(&self, expected: &str) -> PyErr {
        let (name, shape) = (self.name, self.array.shape());
        PyValueError::new_err(format!("{name} must be {expected}, but its shape is {shape:?}"))
    }
}

/// Takes lists, other types of number, strided views and SciPy's sparse matrices.
fn convert<'py>(given: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
    let py = given.py();
    let dense =
        if given.hasattr("toarray")? { given.call_method0("toarray")? } else { given.clone() };
    let array = py.import("numpy")?.call_method1("asarray", (dense,))?;
    let options = [("order", "C"), ("casting", "same_kind")].into_py_dict(py)?;
    Ok(array.call_method("astype", ("float64",), Some(&options))?.cast_into()?)
}

fn refusal(error: qp::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The outcome of `solve_qp`. Read `status` first.
#[pyclass(frozen, module = "rbfkit")]
pub struct QpResult(qp::Solution);

#[pymethods]
impl QpResult {
    /// "solved", "infeasible", "unbounded", "iteration_limit" or "inaccurate".
    #[getter]
    fn status(&self) -> &'static str {
        self.0.status.name()
    }

    /// The minimiser, or the last iterate.
    #[getter]
    fn x<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.0.x.to_pyarray(py)
    }

    /// ½xᵀPx + qᵀx; inf if the problem is infeasible, and -inf if it is unbounded.
    #[getter]
    fn objective(&self) -> f64 {
        self.0.objective
    }

    /// The y of Px + q + Aᵀy + z = 0: positive at an upper limit, negative at a lower one.
    #[getter]
    fn row_multipliers<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.0.row_multipliers.to_pyarray(py)
    }

    /// The z of the same equation.
    #[getter]
    fn bound_multipliers<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.0.bound_multipliers.to_pyarray(py)
    }

    /// How many times the active set changed.
    #[getter]
    fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// The relative primal residual, dual residual and duality gap.
    #[getter]
    fn residuals(&self) -> (f64, f64, f64) {
        let qp::Residuals { primal, dual, gap } = self.0.residuals;
        (primal, dual, gap)
    }

    /// Weights of the rows and of the bounds that prove the problem infeasible. None if it is not,
    /// or if a lower limit is simply above its upper one.
    #[getter]
    fn contradiction<'py>(&self, py: Python<'py>) -> Option<(Vector<'py>, Vector<'py>)> {
        let Some(Certificate::Contradiction { rows, bounds }) = &self.0.certificate else {
            return None;
        };
        Some((rows.to_pyarray(py), bounds.to_pyarray(py)))
    }

    /// A direction in which the objective falls for ever, if the problem is unbounded.
    #[getter]
    fn ray<'py>(&self, py: Python<'py>) -> Option<Vector<'py>> {
        let Some(Certificate::Ray(direction)) = &self.0.certificate else { return None };
        Some(direction.to_pyarray(py))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        format!(
            "QpResult(status='{}', objective={:?}, x={})",
            self.status(),
            self.objective(),
            self.x(py)
        )
    }
}

/// Minimise ½xᵀPx + qᵀx subject to l ≤ Ax ≤ u and lb ≤ x ≤ ub.
///
/// P is a whole, symmetric, positive semidefinite matrix. An infinite limit is none, and equal
/// limits make an equality. `warm_start` is the result of a similar problem of the same shape.
///
/// Raises ValueError for NaN, mismatched shapes or an indefinite P. A problem without a solution
/// is no error: see the result's `status`.
#[pyfunction]
#[pyo3(signature = (P, q, A=None, l=None, u=None, lb=None, ub=None, *, warm_start=None, iteration_limit=None))]
#[allow(non_snake_case, clippy::too_many_arguments, reason = "this is the Python signature")]
pub fn solve_qp<'py>(
    P: &Bound<'py, PyAny>,
    q: &Bound<'py, PyAny>,
    A: Option<&Bound<'py, PyAny>>,
    l: Option<&Bound<'py, PyAny>>,
    u: Option<&Bound<'py, PyAny>>,
    lb: Option<&Bound<'py, PyAny>>,
    ub: Option<&Bound<'py, PyAny>>,
    warm_start: Option<&Bound<'py, QpResult>>,
    iteration_limit: Option<usize>,
) -> PyResult<QpResult> {
    let (p, q, a) = (Argument::new("P", P)?, Argument::new("q", q)?, Argument::optional("A", A)?);
    let (l, u) = (Argument::optional("l", l)?, Argument::optional("u", u)?);
    let (lb, ub) = (Argument::optional("lb", lb)?, Argument::optional("ub", ub)?);

    let mut problem = Qp::new(p.matrix()?, q.vector()?);
    if let Some(a) = &a {
        problem = problem.rows(a.matrix()?);
    }
    let setters = [Qp::row_lower, Qp::row_upper, Qp::lower, Qp::upper];
    for (limits, set) in [&l, &u, &lb, &ub].into_iter().zip(setters) {
        if let Some(limits) = limits {
            problem = set(problem, limits.vector()?);
        }
    }
    let problem = warm_start.map_or(problem, |previous| problem.warm_start(&previous.get().0));
    let problem = iteration_limit.map_or(problem, |limit| problem.iteration_limit(limit));
    P.py().detach(|| problem.solve()).map(QpResult).map_err(refusal)
}

/// Minimise ‖Ax − b‖ subject to x ≥ 0, and return x and that norm, as scipy.optimize.nnls does.
///
/// If b has several columns, each is solved for at little extra cost: x then has as many columns,
/// and there are as many norms.
#[pyfunction]
#[allow(non_snake_case, reason = "this is the Python signature")]
pub fn nnls<'py>(
    A: &Bound<'py, PyAny>,
    b: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let (py, a, b) = (A.py(), Argument::new("A", A)?, Argument::new("b", b)?);
    let a = a.matrix()?;
    let sides = match b.vector() {
        Ok(side) => MatrixView::from_column_major(side, side.len(), 1).map_err(refusal)?,
        Err(_) => b.matrix()?,
    };
    let solutions = py.detach(|| qp::nnls_many(a, sides)).map_err(refusal)?;
    if let Some(failed) = solutions.iter().find(|solution| solution.status != Status::Solved) {
        return Err(PyRuntimeError::new_err(format!("nnls ended as {}", failed.status.name())));
    }
    if let [only] = solutions.as_slice() {
        let norm = only.residual_norm.into_pyobject(py)?;
        return Ok((only.x.to_pyarray(py).into_any(), norm.into_any()));
    }
    let x = numpy::ndarray::Array2::from_shape_fn((a.columns(), solutions.len()), |(j, side)| {
        solutions[side].x[j]
    });
    let norms = PyArray1::from_iter(py, solutions.iter().map(|solution| solution.residual_norm));
    Ok((PyArray2::from_owned_array(py, x).into_any(), norms.into_any()))
}
