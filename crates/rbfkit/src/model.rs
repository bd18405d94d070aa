//! A fitted network together with the schema of its columns.

use rbf_core::{MatrixView, Probabilities, Units};
use rbf_data::{Inputs, Outcomes, Schema, Task};
use serde::{Deserialize, Serialize};

use crate::encoding::Encoded;
use crate::{Direction, Error, Guarantee, Result};

/// A fitted model that knows its columns by name.
///
/// To predict, first turn a table into numbers with the model's own [`schema`](Self::schema).
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) schema: Schema,
    pub(crate) fitted: Fitted,
}

/// A method's own model, which knows only numbers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fitted {
    MonotoneRegressor(mono_rbf::Regressor),
    MonotoneClassifier(mono_rbf::Classifier),
    NetworkRegressor(Encoded<rbf_core::Network>),
    NetworkClassifier(Encoded<rbf_core::Classifier>),
}

impl Model {
    /// What the model takes, and what it predicts.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The numbers or the likeliest class of each row. A monotone model gives the median class,
    /// which is monotone where the likeliest one is not.
    pub fn predict(&self, inputs: &Inputs<'_>) -> Result<Outcomes> {
        self.apply(inputs, |x| match &self.fitted {
            Fitted::MonotoneRegressor(model) => model.predict(x).map(Outcomes::Numbers),
            Fitted::MonotoneClassifier(model) => model.predict(x).map(Outcomes::Classes),
            Fitted::NetworkRegressor(model) => model.outcomes(x),
            Fitted::NetworkClassifier(model) => model.outcomes(x),
        })
    }

    /// The probability of each class, in the schema's order, for each row.
    pub fn probabilities(&self, inputs: &Inputs<'_>) -> Result<Probabilities> {
        match &self.fitted {
            Fitted::MonotoneRegressor(_) | Fitted::NetworkRegressor(_) => Err(Error::NoClasses),
            Fitted::MonotoneClassifier(model) => self.apply(inputs, |x| model.probabilities(x)),
            Fitted::NetworkClassifier(model) => self.apply(inputs, |x| model.probabilities(x)),
        }
    }

    /// What holds for every input, however far from the data.
    pub fn guarantee(&self) -> Guarantee {
        Guarantee::of(&self.schema, self.monotone().map_or(&[], mono_rbf::Network::effects))
    }

    /// The columns that were given a direction and ended up with no effect at all, because the
    /// data shows none in that direction.
    pub fn flattened_columns(&self) -> Vec<String> {
        let Some(network) = self.monotone() else { return Vec::new() };
        let columns = self.schema.inputs.iter().zip(network.effects()).enumerate();
        columns
            .filter(|&(_, (_, &effect))| Direction::of(effect).is_some())
            .filter(|&(position, _)| !network.uses_column(position))
            .map(|(_, (input, _))| input.name.clone())
            .collect()
    }

    /// The number of units in the network.
    pub fn unit_count(&self) -> usize {
        let radial = || self.radial_units().map_or(0, Units::count);
        self.monotone().map_or_else(radial, mono_rbf::Network::unit_count)
    }

    /// The units of a plain network, in its scaled space. Other models have none.
    pub fn radial_units(&self) -> Option<&Units> {
        match &self.fitted {
            Fitted::NetworkRegressor(encoded) => Some(&encoded.model.layer().units),
            Fitted::NetworkClassifier(encoded) => Some(&encoded.model.network().layer().units),
            _ => None,
        }
    }

    /// Whether the network could have been fitted under the schema.
    pub(crate) fn is_consistent(&self) -> bool {
        let target = &self.schema.target;
        self.monotone().is_none_or(|network| crate::monotone::suits(network, &self.schema))
            && match &self.fitted {
                Fitted::MonotoneRegressor(_) => {
                    target.task == Task::Regression && target.others.is_empty()
                }
                Fitted::MonotoneClassifier(model) => {
                    target.task == Task::Ordinal && target.classes.len() == model.classes()
                }
                Fitted::NetworkRegressor(model) => model.matches(&self.schema),
                Fitted::NetworkClassifier(model) => model.matches(&self.schema),
            }
    }

    fn monotone(&self) -> Option<&mono_rbf::Network> {
        match &self.fitted {
            Fitted::MonotoneRegressor(model) => Some(model.network()),
            Fitted::MonotoneClassifier(model) => Some(model.network()),
            _ => None,
        }
    }

    fn apply<T>(
        &self,
        inputs: &Inputs<'_>,
        work: impl FnOnce(MatrixView<'_>) -> rbf_core::Result<T>,
    ) -> Result<T> {
        Ok(inputs.with_view(work).map_err(|error| inputs.locate(error, &self.schema))?)
    }
}
