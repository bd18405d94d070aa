//! The files that a command reads and writes.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use rbfkit::Model;
use rbfkit::data::{CsvOptions, DecimalMark, Table};
use same_file::Handle;

use crate::failure::Usage;
use crate::progress::Progress;

/// The name that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

#[derive(Args)]
pub struct DataFile {
    /// A CSV file with a header, or - for standard input
    #[arg(value_name = "DATA", help_heading = None)]
    path: PathBuf,
    /// The character between cells, or "tab" [default: worked out from the file]
    #[arg(long, value_name = "CHARACTER", value_parser = separator, help_heading = "File options")]
    separator: Option<u8>,
    /// The decimal mark [default: worked out from the file]
    #[arg(long, value_name = "MARK", help_heading = "File options")]
    decimal: Option<DecimalFlag>,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecimalFlag {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

impl DataFile {
    /// What to call the file in a message.
    pub fn name(&self) -> String {
        if self.is_piped() { "standard input".into() } else { self.path.display().to_string() }
    }

    pub fn read(&self, expected_columns: Vec<String>) -> Result<Table<'static>> {
        let decimal = self.decimal.map(|mark| match mark {
            DecimalFlag::Point => DecimalMark::Point,
            DecimalFlag::Comma => DecimalMark::Comma,
        });
        let options = CsvOptions { separator: self.separator, decimal, expected_columns };
        if self.is_piped() {
            ensure!(!io::stdin().is_terminal(), Usage("nothing is piped to standard input".into()));
            return Table::from_csv(io::stdin(), &options).with_context(|| self.name());
        }
        let file = std::fs::File::open(&self.path).with_context(|| self.name())?;
        let progress = Progress::new("Reading");
        Table::from_csv(progress.of_file(file), &options).with_context(|| self.name())
    }

    /// Reads a table that should hold the inputs of `model`.
    pub fn read_for(&self, model: &Model) -> Result<Table<'static>> {
        self.read(model.schema().inputs.iter().map(|input| input.name.clone()).collect())
    }

    /// Refuses, before any work is done, an output that would replace this file or cannot be made.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        let input = if self.is_piped() { Handle::stdin().ok() } else { regular_file(&self.path) };
        check_distinct(out, input)?;
        ensure!(!out.is_dir(), "{}: this is a folder; --out needs a file name", out.display());
        let folder = out.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(Path::is_dir), "{}: there is no such folder", out.display());
        Ok(())
    }

    fn is_piped(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }
}

#[derive(Args)]
pub struct ModelFile {
    /// A model file, written by `rbfkit fit` or by the Python package
    #[arg(id = "model", value_name = "MODEL")]
    path: PathBuf,
}

impl ModelFile {
    pub fn load(&self) -> Result<Model> {
        Model::load(&self.path).with_context(|| self.path.display().to_string())
    }

    /// Refuses an output that would replace this file.
    pub fn check_output(&self, out: &Path) -> Result<()> {
        check_distinct(out, regular_file(&self.path))
    }
}

fn check_distinct(out: &Path, input: Option<Handle>) -> Result<()> {
    let same = input.is_some() && input == regular_file(out);
    ensure!(!same, Usage(format!("--out {} would overwrite an input", out.display())));
    Ok(())
}

/// Opening a named pipe just to identify it would block, or use it up.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[character] if !matches!(character, b'"' | b'\r' | b'\n') => Ok(character),
        _ => Err("expected one ASCII character, or \"tab\""),
    }
}
