//! Builds rbfkit, installs the pinned peers and hands over to the scripts in `benchmarks/`.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python::{self, Profile};

#[derive(clap::Args)]
pub struct Options {
    /// Run only the benchmarks whose name starts with this
    name: Option<String>,
    /// A folder of further data sets, laid out as docs/benchmarks.md describes
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Use only this many threads, in place of each benchmark's own counts
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub fn run(shell: &Shell, options: Options) -> Result<()> {
    let python = python::environment(shell, "bench", "benchmarks/requirements.txt")?;
    python::install_package(shell, &python, Profile::Release)?;
    cmd!(shell, "cargo build --locked --release").run()?;
    let release = crate::target_directory(shell).join("release");
    let mut command = cmd!(shell, "{python} -m benchmarks --programs {release}").args(options.name);
    if let Some(data) = options.data {
        command = command.arg("--data").arg(std::path::absolute(data)?);
    }
    if let Some(threads) = options.threads {
        command = command.arg("--threads").arg(threads.to_string());
    }
    Ok(command.run()?)
}
