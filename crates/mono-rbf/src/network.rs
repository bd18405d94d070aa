//! The fitted network, and the conditions that make it monotone.

use rbf_core::{Error, Result};

use crate::Effect;
use crate::atom::{Atom, Operator};
use crate::plan::Plan;

/// The weighted units behind a [`Classifier`](crate::Classifier) or [`Regressor`](crate::Regressor).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Network {
    pub(crate) effects: Vec<Effect>,
    atoms: Vec<Atom>,
    units: Vec<Unit>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) plan: Plan,
}

/// Atoms, named by their positions, joined from left to right.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub(crate) struct Unit {
    pub weight: f64,
    pub atom: usize,
    pub then: Vec<(Operator, usize)>,
}

/// A network as it is saved, before any check.
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub(crate) struct UncheckedNetwork {
    pub effects: Vec<Effect>,
    pub atoms: Vec<Atom>,
    pub units: Vec<Unit>,
}

impl Unit {
    fn atoms(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.atom).chain(self.then.iter().map(|&(_, atom)| atom))
    }
}

impl Network {
    /// The effect that the network guarantees for each column.
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// The number of units.
    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// Whether the score depends on the column's value. A constrained column that goes unused
    /// has been flattened: the data shows no effect in the stated direction.
    pub fn uses_column(&self, column: usize) -> bool {
        self.atoms.iter().any(|atom| atom.column == column && atom.reads_value())
    }
}

impl UncheckedNetwork {
    /// Accepts exactly the networks that are monotone, and finite with `offset` added to the score.
    /// Fitted and loaded models both pass through here.
    pub fn check(self, offset: f64) -> Result<Network> {
        let Self { effects, atoms, units } = self;
        for (index, atom) in atoms.iter().enumerate() {
            let column = atom.column;
            Error::check_model(
                effects.get(column).is_some_and(|&effect| atom.obeys(effect)),
                format_args!("atom {index} breaks the stated effect of column {column}"),
            )?;
        }
        let is_constrained = |atom: &Atom| atom.is_constrained(effects[atom.column]);
        for (index, unit) in units.iter().enumerate() {
            Error::check_model(
                unit.atoms().all(|atom| atom < atoms.len()),
                format_args!("unit {index} names an atom that does not exist"),
            )?;
            let constrained = unit.atoms().any(|atom| is_constrained(&atoms[atom]));
            Error::check_model(
                !constrained || unit.weight >= 0.0,
                format_args!(
                    "unit {index} has a negative weight, which breaks the monotone guarantee"
                ),
            )?;
        }
        let largest_score = units.iter().map(|unit| unit.weight.abs()).sum::<f64>() + offset.abs();
        Error::check_model(largest_score.is_finite(), "the weights are too large to add up")?;
        let plan = Plan::new(effects.len(), &atoms, &units);
        Ok(Network { effects, atoms, units, plan })
    }
}
