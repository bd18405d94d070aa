//! The project's own commands, run as `cargo xtask COMMAND`.

mod bench;
mod python;
mod test;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Parser;
use xshell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check formatting, lints and docs, and run every test, in Rust and Python
    Test,
    /// Time rbfkit beside its peers
    Bench(bench::Options),
}

fn main() -> Result<()> {
    let task = Task::parse();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?);
    match task {
        Task::Test => test::run(&shell),
        Task::Bench(options) => bench::run(&shell, options),
    }
}

/// Where Cargo puts what it builds.
fn target_directory(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
