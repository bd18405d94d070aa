//! `rbfkit fit`

use std::path::PathBuf;

use anyhow::{Context, Result};
use rbfkit::data::{Dataset, Error as DataError, Listed};
use rbfkit::{Error, Method, MethodError, Model, Placement, Rbf, Split};

use crate::progress::Progress;
use crate::report::{self, counted};
use crate::training::{Job, Trainer};

#[derive(clap::Args)]
pub struct Options {
    /// Where to write the model file
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Do not measure the model on rows that it did not see, which takes further fits
    #[arg(long)]
    no_validation: bool,
}

impl Trainer for Options {
    fn example(method: &str) -> String {
        format!("Example:\n  rbfkit fit {method} --out model.json")
    }
}

pub fn run(job: Job<Options>) -> Result<()> {
    let Options { out, no_validation } = &job.options;
    job.file.check_output(out)?;
    let data = job.read()?;
    let model = job.method.fit_with(&data, Some(&Progress::new("Fitting")));
    let model = model.with_context(|| job.file.name())?;

    let about = match &job.method {
        Method::Network(settings) => network(&model, settings),
        _ => guarantee(&model),
    };
    let mut sections = vec![report::data(&data), about];
    if !no_validation {
        sections.push(held_out(&job.method, &data).with_context(|| job.file.name())?);
    }
    model.save(out).with_context(|| out.display().to_string())?;
    report::print(sections.join("\n\n"))?;
    eprintln!("\nSaved a network of {} to {}", counted(model.unit_count(), "unit"), out.display());
    Ok(())
}

fn network(model: &Model, settings: &Rbf) -> String {
    let basis = model.radial_units().map_or("", |units| units.basis().name());
    let exposure = match settings.placement {
        Placement::Rows => "\nThe centres are training rows, which the model file therefore holds.",
        _ => "",
    };
    format!("Basis: {basis}, chosen by leave-one-out error{exposure}")
}

fn guarantee(model: &Model) -> String {
    let mut lines = match model.guarantee().sentences() {
        sentences if sentences.is_empty() => {
            vec!["Nothing is guaranteed: no column is --increasing or --decreasing.".into()]
        }
        sentences => {
            let heading = "Guaranteed for any input, with the other columns held fixed:";
            vec![format!("{heading}\n  {}", sentences.join("\n  "))]
        }
    };
    let flattened = model.flattened_columns();
    if !flattened.is_empty() {
        let cause = "Flat, as the data shows no effect in the direction given";
        lines.push(format!("{cause}: {}.", Listed(&flattened)));
    }
    lines.push("Predictions level off outside the range of the data.".into());
    lines.join("\n")
}

fn held_out(method: &Method, data: &Dataset<'_>) -> Result<String> {
    let validation = match method.validate(data, Split::Quick, Some(&Progress::new("Validating"))) {
        Err(Error::Data(DataError::Numbers(MethodError::Setting { name: "folds", .. }))) => {
            return Ok("There are too few distinct rows to hold any out.".into());
        }
        validation => validation?,
    };
    let how = match validation.folds.len() {
        1 => format!(
            "{} held out from a second fit to {}",
            counted(validation.pooled.rows, "row"),
            counted(validation.training_rows, "other")
        ),
        folds => format!("{folds}-fold cross-validation"),
    };
    let figures = report::figures(&validation.pooled, data.schema().target.task);
    Ok(format!("On rows that it did not see ({how}):\n{figures}"))
}
