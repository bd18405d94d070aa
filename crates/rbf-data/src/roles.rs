//! What the user says of a table's columns.

/// What each column is for. Every column that is not named here is an input, whose kind is
/// worked out from its values.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// Further columns to predict, for a method that takes several. All are then numbers.
    pub other_targets: Vec<String>,
    /// What to make of the target. By default words, or two values, mean classes.
    pub task: Option<Task>,
    /// The order of the target's classes.
    pub class_order: ClassOrder,
    /// A column of weights. A row of weight zero is left out.
    pub weight: Option<String>,
    /// Whether the weights count real observations, rather than say how much each row matters.
    pub weights_are_counts: bool,
    /// A column that puts each row in a fold for cross-validation.
    pub fold: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns of categories, even if they look like numbers or IDs.
    pub categorical: Vec<String>,
    /// Columns whose levels have an order, each with its levels from lowest to highest.
    pub levels: Vec<(String, Vec<String>)>,
    /// Inputs that must have an order: numbers, no and yes, or text that `levels` orders.
    pub ordered: Vec<String>,
    /// The most levels that a column of categories keeps, if fewer than [`MAX_LEVELS`](crate::MAX_LEVELS).
    pub max_levels: Option<usize>,
}

impl Roles {
    /// Predicts `target` from every other column.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: target.into(), ..Self::default() }
    }
}

/// What kind of thing the target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Task {
    /// One of several classes.
    Classification,
    /// One of several classes that have an order. Of two, the second is the positive one.
    Ordinal,
    /// A number.
    Regression,
}

/// How the classes of a target are ordered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ClassOrder {
    /// Numbers rise, false is below true, and no is below yes. Other words have no order.
    #[default]
    Natural,
    /// There are two classes, and this is the higher.
    Positive(String),
    /// These are the classes, from lowest to highest. Some may have no row.
    Listed(Vec<String>),
    /// These are the classes, and they have no order.
    Unordered(Vec<String>),
}
