//! `rbfkit qp`

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rbfkit::qp::{Certificate, Constraint, ProblemFile, Solution};
use serde_json::{Value, json};

use crate::files::STANDARD_INPUT;
use crate::report;

const FORMAT: &str = r#"The problem is: minimise ½xᵀPx + qᵀx + r subject to l ≤ Ax ≤ u and lb ≤ x ≤ ub.
P and A are triplets that count from 0, with both triangles of P. A null limit is none.
Only P and q are required:

  {"P": {"rows": [0, 1], "cols": [0, 1], "values": [2, 2]}, "q": [-2, -5], "r": 0,
   "A": {"rows": [0, 0], "cols": [0, 1], "values": [1, 1]}, "l": [null], "u": [2],
   "lb": [0, 0], "ub": [null, null]}

The status printed is solved, infeasible, unbounded, iteration_limit or inaccurate."#;

/// Solve a convex quadratic program, and print the outcome as JSON
#[derive(clap::Args)]
#[command(after_help = FORMAT)]
pub struct Options {
    /// A JSON file, or - for standard input
    problem: PathBuf,
    /// Stop after this many changes of the active set [default: 1000 + 50 per variable and row]
    #[arg(long, value_name = "N")]
    iteration_limit: Option<usize>,
}

pub fn run(options: &Options) -> Result<()> {
    let solution = solve(options).with_context(|| options.problem.display().to_string())?;
    Ok(report::print(format_args!("{:#}", to_json(&solution)))?)
}

fn solve(Options { problem, iteration_limit }: &Options) -> Result<Solution> {
    let file = if problem == Path::new(STANDARD_INPUT) {
        ProblemFile::read(io::stdin())?
    } else {
        ProblemFile::read(File::open(problem)?)?
    };
    for name in file.unknown_fields() {
        report::note(format_args!("the field {name:?} means nothing here, and was ignored"));
    }
    let qp = file.qp();
    Ok(iteration_limit.map_or(qp, |limit| qp.iteration_limit(limit)).solve()?)
}

/// An infinite objective becomes null.
fn to_json(solution: &Solution) -> Value {
    let certificate = solution.certificate.as_ref().map(|certificate| match certificate {
        Certificate::CrossedLimits(Constraint::Bound(index)) => json!({ "crossed_bound": index }),
        Certificate::CrossedLimits(Constraint::Row(index)) => json!({ "crossed_row": index }),
        Certificate::Contradiction { rows, bounds } => json!({ "rows": rows, "bounds": bounds }),
        Certificate::Ray(direction) => json!({ "ray": direction }),
    });
    let residuals = solution.residuals;
    json!({
        "status": solution.status.name(),
        "objective": solution.objective,
        "x": solution.x,
        "row_multipliers": solution.row_multipliers,
        "bound_multipliers": solution.bound_multipliers,
        "iterations": solution.iterations,
        "residuals": { "primal": residuals.primal, "dual": residuals.dual, "gap": residuals.gap },
        "certificate": certificate,
    })
}
