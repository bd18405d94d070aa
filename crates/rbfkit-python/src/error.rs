//! Errors as ordinary exceptions, and notes as warnings.

use std::ffi::CString;
use std::path::Path;

use pyo3::exceptions::{PyOSError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use rbfkit::Error;
use rbfkit::data::{Error as DataError, Note};

pyo3::create_exception!(
    rbfkit,
    DataWarning,
    PyUserWarning,
    "Something was done with the data that you should know of, such as setting an ID column aside."
);

/// The user's own call is this many frames up: past the estimator's method and its helper.
const USER_FRAME: i32 = 3;

pub fn warn(py: Python<'_>, notes: &[Note]) -> PyResult<()> {
    notes.iter().try_for_each(|note| {
        PyErr::warn(py, &py.get_type::<DataWarning>(), &CString::new(note.to_string())?, USER_FRAME)
    })
}

/// A `ValueError` that also names the parameter that would help.
pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let hint = match &error {
        Error::UnorderedClasses { .. } => {
            "; list them from lowest to highest in class_order, or make y an ordered categorical"
        }
        Error::Data(DataError::UnorderedLevels { .. }) => {
            "; list them from lowest to highest in levels, or make the column an ordered categorical"
        }
        Error::Data(DataError::NotANumber { .. }) => {
            "; if the column holds categories, fit with it in categorical_features"
        }
        _ => "",
    };
    PyValueError::new_err(format!("{error}{hint}"))
}

/// Like [`exception`], but trouble with the file itself is the `OSError` that `open` would raise.
pub fn file_exception(error: Error, path: &Path) -> PyErr {
    match error {
        Error::Io(error) => PyOSError::new_err((
            error.raw_os_error(),
            error.to_string(),
            path.as_os_str().to_owned(),
        )),
        other => PyValueError::new_err(format!("{}: {other}", path.display())),
    }
}
