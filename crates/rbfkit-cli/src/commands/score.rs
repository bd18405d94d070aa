//! `rbfkit score`

use anyhow::{Context, Result};
use rbfkit::data::Dataset;

use crate::files::{DataFile, ModelFile};
use crate::report;

/// Measure a saved model on rows whose target is known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rbfkit score model.json last-month.csv")]
pub struct Options {
    #[command(flatten)]
    model: ModelFile,
    #[command(flatten)]
    file: DataFile,
    /// A column that says how much each row matters
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Options { model, file, weight, json }: &Options) -> Result<()> {
    let model = model.load()?;
    let data = Dataset::with_schema(file.read_for(&model)?, model.schema(), weight.as_deref());
    let data = data.with_context(|| file.name())?;
    data.notes().iter().for_each(report::note);
    let evaluation = model.evaluate(&data).with_context(|| file.name())?;

    if *json {
        return Ok(report::print(format_args!("{:#}", report::result_json(&evaluation, &data)))?);
    }
    let figures = report::figures(&evaluation, model.schema().target.task);
    Ok(report::print(format_args!("{}\n\n{figures}", report::data(&data)))?)
}
