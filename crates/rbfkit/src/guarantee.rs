//! What a model promises, in terms of named columns and labels.

use mono_rbf::Effect;
use rbf_data::{Input, InputKind, Schema};
use serde::{Deserialize, Serialize};

/// What holds for every input, with all other columns held fixed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guarantee {
    /// The column that is predicted.
    pub target: String,
    /// Its classes from lowest to highest, if it has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// The columns that have a direction.
    pub constraints: Vec<Constraint>,
}

/// The direction in which one column moves the prediction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    /// The column's name.
    pub column: String,
    /// What the prediction does as the column rises.
    pub direction: Direction,
    /// The column's levels from lowest to highest, if it holds text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
}

/// What the prediction does as a column rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}

impl Direction {
    pub(crate) fn of(effect: Effect) -> Option<Self> {
        match effect {
            Effect::Increasing => Some(Self::Increasing),
            Effect::Decreasing => Some(Self::Decreasing),
            Effect::Free | Effect::Categorical => None,
        }
    }
}

impl Guarantee {
    pub(crate) fn of(schema: &Schema, effects: &[Effect]) -> Self {
        let constraint = |(input, &effect): (&Input, &Effect)| {
            let direction = Direction::of(effect)?;
            let levels = match &input.kind {
                InputKind::Ordered { levels } => levels.clone(),
                _ => Vec::new(),
            };
            Some(Constraint { column: input.name.clone(), direction, levels })
        };
        Self {
            target: schema.target.name.clone(),
            classes: schema.target.classes.clone(),
            constraints: schema.inputs.iter().zip(effects).filter_map(constraint).collect(),
        }
    }

    /// One sentence per constraint, such as "P(defaulted = yes) never falls as duration rises".
    pub fn sentences(&self) -> Vec<String> {
        let Self { target, classes, constraints } = self;
        let subject = match classes.as_slice() {
            [] => format!("predicted {target}"),
            [_, positive] => format!("P({target} = {positive})"),
            _ => format!("P({target} ≥ any given class)"),
        };
        let sentence = |Constraint { column, direction, levels }: &Constraint| {
            let verb = if *direction == Direction::Increasing { "falls" } else { "rises" };
            let order = if levels.is_empty() {
                String::new()
            } else {
                format!(" ({})", levels.join(" < "))
            };
            format!("{subject} never {verb} as {column} rises{order}")
        };
        constraints.iter().map(sentence).collect()
    }
}
