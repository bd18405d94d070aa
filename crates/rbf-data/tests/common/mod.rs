//! Short ways from CSV text to the numbers that a model would see.

use rbf_data::{CsvOptions, Dataset, Inputs, Result, Roles, Table};

pub fn table(file: impl AsRef<[u8]>) -> Result<Table<'static>> {
    let options = CsvOptions { expected_columns: vec!["y".into()], ..Default::default() };
    Table::from_csv(file.as_ref(), &options)
}

/// The data of a file whose target is `y`.
pub fn dataset(file: impl AsRef<[u8]>) -> Result<Dataset<'static>> {
    Dataset::from_table(table(file)?, &Roles::new("y"))
}

/// Each column's numbers, with `None` for a gap.
pub fn columns(inputs: &Inputs<'_>) -> Vec<Vec<Option<f64>>> {
    inputs.with_view(|x| {
        let column = |column| {
            let mut values = vec![0.0; x.rows()];
            x.gather(column, 0..x.rows(), &mut values);
            values.into_iter().map(|value| Some(value).filter(|value| !value.is_nan())).collect()
        };
        (0..x.columns()).map(column).collect()
    })
}

/// A header, and then `rows` lines.
pub fn file(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |file, row| file + &line(row) + "\n")
}
