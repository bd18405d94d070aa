//! Private Python environments, so that a task needs nothing installed beyond Python itself.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

/// Returns the interpreter of an environment that holds the pinned `requirements` and the
/// `rbfkit` package as it is in the working tree.
pub fn environment(shell: &Shell, name: &str, requirements: &str) -> Result<PathBuf> {
    let folder = crate::target_directory(shell).join("python").join(name);
    let (system, interpreter) =
        if cfg!(windows) { ("python", "Scripts/python.exe") } else { ("python3", "bin/python") };
    let python = folder.join(interpreter);
    if !python.exists() {
        cmd!(shell, "{system} -m venv {folder}").run()?;
    }
    cmd!(shell, "{python} -m pip install --quiet --requirement {requirements}").run()?;
    cmd!(shell, "{python} -m pip install --quiet ./crates/rbfkit-python").run()?;
    Ok(python)
}
