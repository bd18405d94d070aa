//! Private Python environments, so that a task needs nothing installed beyond Python itself.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

/// The folder of the `rbfkit` package.
pub const PACKAGE: &str = "crates/rbfkit-python";

/// The Cargo profile of the package's native part.
pub enum Profile {
    Dev,
    Release,
}

/// Returns the interpreter of an environment that holds the pinned `requirements`.
pub fn environment(shell: &Shell, name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = crate::target_directory(shell).join("python").join(name);
    let (system, interpreter) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = folder.join(interpreter);
    if !python.exists() {
        cmd!(shell, "{system} -m venv {folder}").run()?;
    }
    cmd!(shell, "{python} -m pip install --quiet --requirement {requirements}").run()?;
    Ok(python)
}

/// Installs the `rbfkit` package, as it is in the working tree, the way that users do.
pub fn install_package(shell: &Shell, python: &Path, profile: Profile) -> Result<()> {
    let profile = match profile {
        Profile::Dev => "dev",
        Profile::Release => "release",
    };
    let install = cmd!(shell, "{python} -m pip install --quiet ./{PACKAGE}");
    Ok(install.env("MATURIN_PEP517_ARGS", format!("--locked --profile {profile}")).run()?)
}
