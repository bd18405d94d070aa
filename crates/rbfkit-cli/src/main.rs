//! The `rbfkit` command: arguments and printing. The work is done by the `rbfkit` library.

mod commands;
mod failure;
mod files;
mod progress;
mod report;
mod training;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{cv, fit, predict, qp, score};

/// More than any machine has cores; a slip of the keyboard should not start a million.
const MAX_THREADS: i64 = 4096;

/// RBF networks that use what you already know about your data
#[derive(Parser)]
#[command(name = "rbfkit", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use this many threads [default: RAYON_NUM_THREADS, or one per core]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model to a CSV file, say how good it is, and save it
    #[command(subcommand, subcommand_value_name = "METHOD", subcommand_help_heading = "Methods")]
    Fit(training::Training<fit::Options>),
    Predict(predict::Options),
    Score(score::Options),
    /// Measure a method by cross-validation
    #[command(subcommand, subcommand_value_name = "METHOD", subcommand_help_heading = "Methods")]
    Cv(training::Training<cv::Options>),
    Qp(qp::Options),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let trains = matches!(arguments.command, Command::Fit(_) | Command::Cv(_));
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error, trains),
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let threads = arguments.threads.map_or(0, usize::from);
    // The main thread is one of the pool, so one thread really means one.
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    match arguments.command {
        Command::Fit(training) => fit::run(training.into_job()?),
        Command::Predict(options) => predict::run(&options),
        Command::Score(options) => score::run(&options),
        Command::Cv(training) => cv::run(training.into_job()?),
        Command::Qp(options) => qp::run(&options),
    }
}
