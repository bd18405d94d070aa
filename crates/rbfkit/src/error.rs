//! Why a fit, a prediction or a model file was refused.

use rbf_data::Listed;

/// The result of anything that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit, a prediction or a model file was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// The data is unusable, or the method refused its numbers.
    #[error(transparent)]
    Data(#[from] rbf_data::Error),

    /// A model file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// The method needs to know which class is higher.
    #[error("the order of the classes in column {column:?} is not known: {}", Listed(classes))]
    UnorderedClasses { column: String, classes: Vec<String> },

    /// The method predicts one column.
    #[error("this method takes one target; the plain network takes several")]
    SeveralTargets,

    /// A column was given both directions.
    #[error("column {column:?} cannot be both increasing and decreasing")]
    BothDirections { column: String },

    /// A model was asked for something that its kind does not give.
    #[error("a regression model has no class probabilities")]
    NoClasses,

    /// A model was scored on data that another schema encoded.
    #[error("the data was not read by this model's schema")]
    OtherSchema,

    /// The file is something else.
    #[error("this is not an rbfkit model file")]
    NotAModel,

    /// The file comes from a later rbfkit.
    #[error(
        "the model file has format version {found}, and this rbfkit reads up to version {}; \
         upgrade rbfkit",
        crate::FORMAT_VERSION
    )]
    NewerFormat { found: u64 },

    /// The file is cut short, or breaks a condition that every fitted model meets.
    #[error("the model file is damaged: {0}")]
    DamagedModel(String),
}

impl From<rbf_core::Error> for Error {
    fn from(error: rbf_core::Error) -> Self {
        Self::Data(error.into())
    }
}
