//! Quadratic programs: the solver, and problems read from JSON files.
//!
//! ```
//! use rbfkit::qp::ProblemFile;
//!
//! let json = r#"{"P": {"rows": [0], "cols": [0], "values": [2]}, "q": [-6], "ub": [1]}"#;
//! assert_eq!(ProblemFile::read(json.as_bytes())?.qp().solve()?.x, [1.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
pub use qp_solve::*;
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The most cells that P and A may have together. They are held densely, in 400 MB, and the solver
/// needs a few times that.
pub const MAX_CELLS: usize = 50_000_000;

/// A row costs about as much as this many cells even if it is shorter, for its limits and its state.
const ROW_OVERHEAD: usize = 10;

/// Fields that test collections use to describe a problem.
const DESCRIPTIVE_FIELDS: [&str; 3] = ["name", "objective", "strictly_convex"];

/// Python's `json.dump` writes both words, which is the likeliest way to break the syntax.
const SYNTAX_HINT: &str = "; the file must be plain JSON, with no NaN, and null for Infinity";

/// Why a problem file was refused. Positions count from 0, as the file's own indices do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum FileError {
    /// The text is not JSON of the right form.
    #[error("{0}{hint}", hint = if .0.is_syntax() { SYNTAX_HINT } else { "" })]
    Json(serde_json::Error),

    /// The problem is past [`MAX_CELLS`].
    #[error(
        "{variables} variables and {rows} rows are too large for a dense solver: \
         P and A may have {MAX_CELLS} cells together"
    )]
    TooLarge { variables: usize, rows: usize },

    /// A list is longer or shorter than the sizes say.
    #[error("{name} has {found} entries, where {expected} are expected")]
    Length { name: String, expected: usize, found: usize },

    /// A triplet lies outside its matrix.
    #[error(
        "entry {entry} of {name}, at [{row}, {column}], is outside its {rows} × {columns} cells; indices count from 0"
    )]
    Index {
        name: &'static str,
        entry: usize,
        row: usize,
        column: usize,
        rows: usize,
        columns: usize,
    },
}

#[derive(Deserialize)]
#[serde(expecting = "an object with the fields P and q")]
struct Document {
    n: Option<usize>,
    m: Option<usize>,
    #[serde(rename = "P")]
    p: Triplets,
    q: Vec<f64>,
    r: Option<f64>,
    #[serde(rename = "A")]
    a: Option<Triplets>,
    l: Option<Vec<Option<f64>>>,
    u: Option<Vec<Option<f64>>>,
    lb: Option<Vec<Option<f64>>>,
    ub: Option<Vec<Option<f64>>>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "triplets: an object with the lists rows, cols and values")]
struct Triplets {
    rows: Vec<usize>,
    cols: Vec<usize>,
    values: Vec<f64>,
    /// A catch-all stops serde from reading the three rows of a dense matrix as the three lists.
    #[serde(flatten)]
    _others: BTreeMap<String, IgnoredAny>,
}

/// A quadratic program read from JSON, in the format that `docs/qp.md` describes.
#[derive(Clone, Debug)]
pub struct ProblemFile {
    p: Vec<f64>,
    q: Vec<f64>,
    r: f64,
    a: Vec<f64>,
    l: Vec<f64>,
    u: Vec<f64>,
    lb: Vec<f64>,
    ub: Vec<f64>,
    unknown_fields: Vec<String>,
}

impl ProblemFile {
    /// Reads a problem. One past [`MAX_CELLS`] is refused before its matrices are allocated.
    pub fn read(json: impl Read) -> Result<Self, FileError> {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(json);
        let Document { n, m, p, q, r, a, l, u, lb, ub, others } =
            serde_json::from_reader(BufReader::new(text)).map_err(FileError::Json)?;
        let variables = n.unwrap_or(q.len());
        let rows = m.or(l.as_ref().or(u.as_ref()).map(Vec::len)).unwrap_or(0);
        if variables.saturating_add(rows).saturating_mul(variables.max(ROW_OVERHEAD)) > MAX_CELLS {
            return Err(FileError::TooLarge { variables, rows });
        }
        check_length("q", variables, q.len())?;
        Ok(Self {
            l: limits("l", l, rows, f64::NEG_INFINITY)?,
            u: limits("u", u, rows, f64::INFINITY)?,
            lb: limits("lb", lb, variables, f64::NEG_INFINITY)?,
            ub: limits("ub", ub, variables, f64::INFINITY)?,
            p: p.to_dense("P", variables, variables)?,
            a: a.unwrap_or_default().to_dense("A", rows, variables)?,
            q,
            r: r.unwrap_or(0.0),
            unknown_fields: others
                .into_keys()
                .filter(|name| !DESCRIPTIVE_FIELDS.contains(&name.as_str()))
                .collect(),
        })
    }

    /// The fields that were passed over, which may be misspellings.
    pub fn unknown_fields(&self) -> &[String] {
        &self.unknown_fields
    }

    /// The problem, ready to solve.
    pub fn qp(&self) -> Qp<'_> {
        let view = |cells, rows| {
            MatrixView::from_row_major(cells, rows, self.q.len()).expect("sized when read")
        };
        Qp::new(view(&self.p, self.q.len()), &self.q)
            .constant(self.r)
            .rows(view(&self.a, self.l.len()))
            .row_lower(&self.l)
            .row_upper(&self.u)
            .lower(&self.lb)
            .upper(&self.ub)
    }
}

impl Triplets {
    /// The cells, row by row. Triplets at one place add up.
    fn to_dense(
        &self,
        name: &'static str,
        rows: usize,
        columns: usize,
    ) -> Result<Vec<f64>, FileError> {
        check_length(&format!("{name}.rows"), self.values.len(), self.rows.len())?;
        check_length(&format!("{name}.cols"), self.values.len(), self.cols.len())?;
        let mut cells = vec![0.0; rows * columns];
        for (entry, (&row, &column)) in self.rows.iter().zip(&self.cols).enumerate() {
            if row >= rows || column >= columns {
                return Err(FileError::Index { name, entry, row, column, rows, columns });
            }
            cells[row * columns + column] += self.values[entry];
        }
        Ok(cells)
    }
}

fn limits(
    name: &str,
    given: Option<Vec<Option<f64>>>,
    count: usize,
    absent: f64,
) -> Result<Vec<f64>, FileError> {
    let Some(given) = given else { return Ok(vec![absent; count]) };
    check_length(name, count, given.len())?;
    Ok(given.into_iter().map(|limit| limit.unwrap_or(absent)).collect())
}

fn check_length(name: &str, expected: usize, found: usize) -> Result<(), FileError> {
    if expected == found {
        Ok(())
    } else {
        Err(FileError::Length { name: name.into(), expected, found })
    }
}
