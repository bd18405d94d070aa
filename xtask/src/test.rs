//! Every check that a change must pass, the quickest first.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python::{self, PACKAGE, Profile};

/// The libraries that have default features, and must also work without them.
const LIBRARIES_WITH_FEATURES: [&str; 3] = ["mono-rbf", "rbf-core", "rbf-data"];
/// Python that has type annotations, which tests need not.
const TYPED_PYTHON: [&str; 2] = ["crates/rbfkit-python/python", "benchmarks"];

pub fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    let python = python::environment(shell, "test", &format!("{PACKAGE}/requirements-test.txt"))?;
    cmd!(shell, "{python} -m ruff format --check").run()?;
    cmd!(shell, "{python} -m ruff check").run()?;
    cmd!(shell, "{python} -m mypy {TYPED_PYTHON...}").run()?;

    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let libraries = LIBRARIES_WITH_FEATURES.map(|name| format!("--package={name}"));
    cmd!(shell, "cargo clippy --locked {libraries...} --no-default-features -- --deny warnings")
        .run()?;
    cmd!(shell, "cargo doc --locked --workspace --no-deps")
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    cmd!(shell, "cargo test --locked --workspace").run()?;

    python::install_package(shell, &python, Profile::Dev)?;
    let command = crate::target_directory(shell).join("debug").join("rbfkit");
    Ok(cmd!(shell, "{python} -m pytest --quiet {PACKAGE}").env("RBFKIT_COMMAND", command).run()?)
}
