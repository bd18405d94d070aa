//! How the command ends when it fails: the cause, the flag that would help, and an exit status.

use std::process::ExitCode;
use std::{fmt, io};

use rbfkit::Error;
use rbfkit::data::Error as DataError;

const BAD_DATA: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Flags that cannot work, whatever the data.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Prints the error. Only a command that `trains` has flags that say what columns mean.
pub fn report(error: &anyhow::Error, trains: bool) -> ExitCode {
    // A reader such as `head` has all that it wanted.
    if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    let own = error.downcast_ref::<Error>();
    let data = match own {
        Some(Error::Data(data)) => Some(data),
        _ => error.downcast_ref(),
    };
    let hint = match own {
        Some(Error::UnorderedClasses { classes, .. }) => Some(class_order_hint(classes)),
        _ => data.and_then(|data| file_hint(data).or_else(|| column_hint(data).filter(|_| trains))),
    };
    if let Some(hint) = hint {
        eprintln!("hint: {hint}");
    }
    let usage = error.is::<Usage>()
        || matches!(own, Some(Error::BothDirections { .. } | Error::SeveralTargets))
        || matches!(data, Some(DataError::TwoRoles { .. } | DataError::RepeatedLabel { .. }));
    ExitCode::from(if usage { BAD_USAGE } else { BAD_DATA })
}

fn class_order_hint(classes: &[String]) -> String {
    match classes {
        [first, second] => format!(
            "name the class that the directions speak of: --positive {} or --positive {}",
            for_shell(first),
            for_shell(second)
        ),
        _ => format!("list them from lowest to highest: --order {}", example(classes)),
    }
}

fn file_hint(error: &DataError) -> Option<String> {
    let hint = match error {
        DataError::AmbiguousNumber { .. } => {
            "give the file's mark: --decimal point or --decimal comma"
        }
        DataError::RowLength { .. } => "a cell that holds the separator must be in double quotes",
        _ => return None,
    };
    Some(hint.into())
}

fn column_hint(error: &DataError) -> Option<String> {
    match error {
        DataError::NotANumber { .. } => Some(
            "mend the cell, or empty it to make a gap; if an input really holds text, name it in \
             --categorical, --levels or --ignore"
                .into(),
        ),
        DataError::UnorderedLevels { column, levels } => Some(format!(
            "list them from lowest to highest: --levels {}",
            for_shell(&format!("{column}={}", example(levels)))
        )),
        DataError::Positive { classes, .. } if classes.len() > 2 => Some(class_order_hint(classes)),
        _ => None,
    }
}

/// The shape of a list, without real labels: a guess at their order might be pasted as it is.
fn example(labels: &[String]) -> &'static str {
    if labels.len() > 2 { "LOW,...,HIGH" } else { "LOW,HIGH" }
}

fn for_shell(text: &str) -> String {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "_-+.,=".contains(c));
    if plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
