//! A fitted network together with the schema of its columns.

use rbf_core::{MatrixView, Probabilities};
use rbf_data::{Inputs, Outcomes, Schema, Task};
use serde::{Deserialize, Serialize};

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
}

impl Model {
    /// What the model takes, and what it predicts.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// A number or a class for each row. Of ordered classes it is the median one, which is
    /// monotone where the likeliest one is not.
    pub fn predict(&self, inputs: &Inputs<'_>) -> Result<Outcomes> {
        self.apply(inputs, |x| match &self.fitted {
            Fitted::MonotoneRegressor(model) => model.predict(x).map(Outcomes::Numbers),
            Fitted::MonotoneClassifier(model) => model.predict(x).map(Outcomes::Classes),
        })
    }

    /// The probability of each class, in the schema's order, for each row.
    pub fn probabilities(&self, inputs: &Inputs<'_>) -> Result<Probabilities> {
        match &self.fitted {
            Fitted::MonotoneRegressor(_) => Err(Error::NoClasses),
            Fitted::MonotoneClassifier(model) => self.apply(inputs, |x| model.probabilities(x)),
        }
    }

    /// What holds for every input, however far from the data.
    pub fn guarantee(&self) -> Guarantee {
        Guarantee::of(&self.schema, self.network().effects())
    }

    /// The columns that were given a direction and ended up with no effect at all, because the
    /// data shows none in that direction.
    pub fn flattened_columns(&self) -> Vec<String> {
        let network = self.network();
        let columns = self.schema.inputs.iter().zip(network.effects()).enumerate();
        columns
            .filter(|&(_, (_, &effect))| Direction::of(effect).is_some())
            .filter(|&(position, _)| !network.uses_column(position))
            .map(|(_, (input, _))| input.name.clone())
            .collect()
    }

    /// The number of units in the network.
    pub fn unit_count(&self) -> usize {
        self.network().unit_count()
    }

    /// Whether the network could have been fitted under the schema.
    pub(crate) fn is_consistent(&self) -> bool {
        let target = &self.schema.target;
        crate::monotone::suits(self.network(), &self.schema)
            && match &self.fitted {
                Fitted::MonotoneRegressor(_) => target.task == Task::Regression,
                Fitted::MonotoneClassifier(model) => {
                    target.task == Task::Ordinal && target.classes.len() == model.classes()
                }
            }
    }

    fn network(&self) -> &mono_rbf::Network {
        match &self.fitted {
            Fitted::MonotoneRegressor(model) => model.network(),
            Fitted::MonotoneClassifier(model) => model.network(),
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
