//! `rbfkit predict`

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rbfkit::data::{Outcomes, Target};
use rbfkit::{Model, Probabilities};

use crate::files::{DataFile, ModelFile};
use crate::report::{self, counted};

/// Rows that one thread formats at a time.
const BLOCK_ROWS: usize = 1 << 12;
/// Rows that are formatted before any is written, which bounds the text held in memory.
const BATCH_ROWS: usize = 1 << 16;

/// Predict each row of a CSV file, as CSV: `prediction`, then `p_<class>` for each class
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rbfkit predict model.json applicants.csv --out predictions.csv"
)]
pub struct Options {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    file: DataFile,
    /// Where to write the predictions [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Options { model, file, out }: &Options) -> Result<()> {
    if let Some(out) = out {
        model.check_output(out).and_then(|()| file.check_output(out))?;
    }
    let model = model.load()?;
    let mut table = file.read_for(&model)?;
    // In a file of inputs alone, a blank row may be a real case of which nothing is known.
    if table.columns().len() > model.schema().inputs.len() {
        match table.remove_empty_rows() {
            0 => {}
            rows => report::note(format_args!("skipped {}", counted(rows, "empty row"))),
        }
    }
    let predictions = Predictions::of(&model, table).with_context(|| file.name())?;
    match out {
        Some(path) => rbfkit::write_atomically(path, |out| predictions.write(out))
            .with_context(|| path.display().to_string()),
        None => Ok(predictions.write(&mut io::stdout().lock())?),
    }
}

struct Predictions<'a> {
    target: &'a Target,
    outcomes: Outcomes,
    probabilities: Option<Probabilities>,
}

impl<'a> Predictions<'a> {
    fn of(model: &'a Model, table: rbfkit::data::Table<'_>) -> rbfkit::Result<Self> {
        let inputs = model.schema().encode(table)?;
        inputs.notes().iter().for_each(report::note);
        let target = &model.schema().target;
        let probabilities =
            (!target.classes.is_empty()).then(|| model.probabilities(&inputs)).transpose()?;
        Ok(Self { target, outcomes: model.predict(&inputs)?, probabilities })
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut header = match self.outcomes {
            Outcomes::Vectors(_) => {
                self.target.names().map(|it| format!("prediction_{it}")).collect()
            }
            _ => vec!["prediction".to_owned()],
        };
        header.extend(self.target.classes.iter().map(|class| format!("p_{class}")));
        writeln!(out, "{}", Vec::from_iter(header.iter().map(|it| text_cell(it))).join(","))?;
        let labels: Vec<String> =
            self.target.classes.iter().map(|class| text_cell(class)).collect();
        for batch in spans(0..self.outcomes.rows(), BATCH_ROWS) {
            let blocks =
                spans(batch, BLOCK_ROWS).into_par_iter().map(|rows| self.lines(rows, &labels));
            for block in blocks.collect::<Vec<String>>() {
                out.write_all(block.as_bytes())?;
            }
        }
        out.flush()
    }

    /// Numbers are written in full, so that they read back to the same bits and stay monotone.
    fn lines(&self, rows: Range<usize>, labels: &[String]) -> String {
        let (mut text, mut digits) = (String::new(), zmij::Buffer::new());
        for row in rows {
            let (first, rest) = match &self.outcomes {
                Outcomes::Numbers(numbers) => (digits.format(numbers[row]), &[][..]),
                Outcomes::Classes(classes) => (labels[classes[row]].as_str(), &[][..]),
                Outcomes::Vectors(vectors) => (digits.format(vectors[row][0]), &vectors[row][1..]),
            };
            text += first;
            for &number in rest.iter().chain(self.probabilities.iter().flat_map(|all| &all[row])) {
                text.push(',');
                text += digits.format(number);
            }
            text.push('\n');
        }
        text
    }
}

fn spans(rows: Range<usize>, length: usize) -> Vec<Range<usize>> {
    rows.clone().step_by(length).map(|start| start..rows.end.min(start + length)).collect()
}

/// A user's text as a CSV cell. What a spreadsheet would run as a formula gets a leading
/// apostrophe; numbers such as `-1`, and grades such as `--`, are no formulas and stay as they are.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite)
        && !text.chars().all(|c| matches!(c, '+' | '-'));
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    // A spreadsheet in another locale splits at semicolons or tabs.
    let needs_quotes = text.contains([',', ';', '\t', '"', '\r', '\n']);
    if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_labels_keep_their_spelling() {
        for label in ["<=50K", "-1", "+1.5", "--", "A+", "très bon"] {
            assert_eq!(text_cell(label), label);
        }
        for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "-inf"] {
            assert_eq!(text_cell(formula), format!("'{formula}"));
        }
        assert_eq!(text_cell("=T(\"a\",1)"), "\"'=T(\"\"a\"\",1)\"");
        assert_eq!(text_cell("a;=1"), "\"a;=1\"");
    }
}
