#![doc = include_str!("../README.md")]

mod categories;
mod column;
mod csv;
mod dataset;
mod error;
mod input;
mod levels;
mod notation;
mod note;
mod numbers;
mod roles;
mod schema;
mod table;
mod target;
mod text;

pub use column::Column;
pub use csv::{CsvOptions, MAX_COLUMNS};
pub use dataset::Dataset;
pub use error::{Error, Place, Result};
pub use input::{Input, InputKind};
pub use levels::MAX_LEVELS;
pub use notation::DecimalMark;
pub use note::Note;
pub use roles::{ClassOrder, Roles, Task};
pub use schema::{Inputs, Schema};
pub use table::Table;
pub use target::{Outcomes, Target};
pub use text::Listed;
