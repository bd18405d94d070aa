//! `rbfkit cv`

use anyhow::{Context, Result};
use clap::builder::RangedU64ValueParser;
use rbfkit::Split;

use crate::progress::Progress;
use crate::report;
use crate::training::{Job, Trainer};

#[derive(clap::Args)]
pub struct Options {
    /// The number of folds. They are stratified, and copies of a row stay together
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(2..))]
    folds: usize,
    /// A column whose values are the folds
    #[arg(long, value_name = "COLUMN", conflicts_with = "folds")]
    fold_column: Option<String>,
    /// Print JSON, with the figures of each fold too
    #[arg(long)]
    json: bool,
}

impl Trainer for Options {
    fn example(method: &str) -> String {
        format!("Example:\n  rbfkit cv {method} --folds 10")
    }
}

pub fn run(mut job: Job<Options>) -> Result<()> {
    job.roles.fold = job.options.fold_column.take();
    let split =
        if job.roles.fold.is_some() { Split::Given } else { Split::Folds(job.options.folds) };
    let data = job.read()?;
    let validation = job.method.validate(&data, split, Some(&Progress::new("Validating")));
    let validation = validation.with_context(|| job.file.name())?;

    if job.options.json {
        let mut result = report::result_json(&validation.pooled, &data);
        result["folds"] = validation.folds.iter().map(report::figures_json).collect();
        return Ok(report::print(format_args!("{result:#}"))?);
    }
    let figures = report::figures(&validation.pooled, data.schema().target.task);
    let heading = format!("{}-fold cross-validation:", validation.folds.len());
    Ok(report::print(format_args!("{}\n\n{heading}\n{figures}", report::data(&data)))?)
}
