//! The model file: one JSON document, checked as it is read.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use rbf_data::Schema;
use serde::{Deserialize, Serialize};

use crate::model::Fitted;
use crate::{Error, Guarantee, Model, Result, write_atomically};

/// The version of the model file that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 1;
const FORMAT: &str = "rbfkit-model";
/// Far above any fitted model, yet a large data file given by mistake is not read whole.
const MAX_FILE_BYTES: usize = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Document<'a> {
    format: Cow<'a, str>,
    version: u64,
    /// It follows from the rest, and is stored so that an edit to the rest shows.
    guarantee: Guarantee,
    schema: Cow<'a, Schema>,
    model: Cow<'a, Fitted>,
}

/// The part that every version shares.
#[derive(Deserialize)]
struct Heading {
    format: Option<String>,
    version: Option<u64>,
}

impl Model {
    /// Writes the model file. If that fails, a file already at `path` is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(write_atomically(path, |out| writeln!(out, "{}", self.to_json()))?)
    }

    /// Reads a model file, and refuses one that does not keep the guarantee that it states.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        rbf_core::Error::check_limit("bytes in a model file", MAX_FILE_BYTES, size)?;
        let mut bytes = Vec::with_capacity(size);
        file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
        Self::from_json(str::from_utf8(&bytes).map_err(|_| Error::NotAModel)?)
    }

    /// The text of the model file.
    pub fn to_json(&self) -> String {
        let document = Document {
            format: FORMAT.into(),
            version: FORMAT_VERSION,
            guarantee: self.guarantee(),
            schema: Cow::Borrowed(&self.schema),
            model: Cow::Borrowed(&self.fitted),
        };
        serde_json::to_string_pretty(&document).expect("a model is plain data")
    }

    /// Like [`load`](Self::load), from the text of a model file.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').trim_end();
        if !text.trim_start().starts_with('{') {
            return Err(Error::NotAModel);
        }
        let damaged = |error: serde_json::Error| Error::DamagedModel(error.to_string());
        let Heading { format, version } = serde_json::from_str(text).map_err(damaged)?;
        match version {
            _ if format.as_deref() != Some(FORMAT) => return Err(Error::NotAModel),
            Some(FORMAT_VERSION) => {}
            Some(found) if found > FORMAT_VERSION => return Err(Error::NewerFormat { found }),
            _ => return Err(Error::DamagedModel("it has no known format version".into())),
        }

        let Document { guarantee, schema, model, .. } =
            serde_json::from_str(text).map_err(damaged)?;
        let model = Self { schema: schema.into_owned(), fitted: model.into_owned() };
        if !model.is_consistent() {
            return Err(Error::DamagedModel("its network does not match its schema".into()));
        }
        if model.guarantee() != guarantee {
            return Err(Error::DamagedModel(
                "it does not keep the guarantee that it states".into(),
            ));
        }
        Ok(model)
    }
}
