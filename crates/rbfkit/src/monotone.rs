//! `mono-rbf`, with its constraints given by name.

use mono_rbf::Effect;
use rbf_core::{Classes, FitOptions};
use rbf_data::{Dataset, InputKind, Outcomes, Schema, Task};

use crate::model::Fitted;
use crate::{Error, Result};

/// The settings of a monotone network. Columns that are not named are free.
#[derive(Clone, Debug)]
pub struct Monotone {
    /// The prediction never falls as one of these columns rises.
    pub increasing: Vec<String>,
    /// The prediction never rises as one of these columns rises.
    pub decreasing: Vec<String>,
    /// The most rounds in which interactions are grown. With 0 the model is additive.
    pub max_rounds: usize,
    /// Seeds the samples that large fits draw, and the folds of validation.
    pub seed: u64,
}

impl Default for Monotone {
    fn default() -> Self {
        let mono_rbf::Monotone { max_rounds, seed, .. } = mono_rbf::Monotone::default();
        Self { increasing: Vec::new(), decreasing: Vec::new(), max_rounds, seed }
    }
}

impl Monotone {
    pub(crate) fn constrained(&self) -> impl Iterator<Item = &String> {
        self.increasing.iter().chain(&self.decreasing)
    }

    pub(crate) fn fit(&self, data: &Dataset<'_>, options: FitOptions<'_>) -> Result<Fitted> {
        let Schema { target, .. } = data.schema();
        if target.task == Task::Classification {
            let (column, classes) = (target.name.clone(), target.classes.clone());
            return Err(Error::UnorderedClasses { column, classes });
        }
        let effects = self.effects(data.schema())?;
        let settings = mono_rbf::Monotone { effects, max_rounds: self.max_rounds, seed: self.seed };
        let fitted = match data.outcomes() {
            Outcomes::Numbers(y) => data.inputs().with_view(|x| {
                settings.fit_with(x, y.as_slice(), options).map(Fitted::MonotoneRegressor)
            }),
            Outcomes::Classes(labels) => data.inputs().with_view(|x| {
                let y = Classes::with_count(labels, target.classes.len())?;
                settings.fit_with(x, y, options).map(Fitted::MonotoneClassifier)
            }),
            Outcomes::Vectors(_) => return Err(Error::SeveralTargets),
        };
        Ok(fitted.map_err(|error| data.locate(error))?)
    }

    fn effects(&self, schema: &Schema) -> Result<Vec<Effect>> {
        let unconstrained = |kind: &InputKind| match kind {
            InputKind::Categorical { .. } => Effect::Categorical,
            _ => Effect::Free,
        };
        let mut effects: Vec<Effect> =
            schema.inputs.iter().map(|it| unconstrained(&it.kind)).collect();
        for (names, effect) in
            [(&self.increasing, Effect::Increasing), (&self.decreasing, Effect::Decreasing)]
        {
            for position in schema.find_inputs(names)? {
                let input = &schema.inputs[position];
                if let InputKind::Categorical { levels, .. } = &input.kind {
                    let (column, levels) = (input.name.clone(), levels.clone());
                    return Err(rbf_data::Error::UnorderedLevels { column, levels }.into());
                }
                if ![Effect::Free, effect].contains(&effects[position]) {
                    return Err(Error::BothDirections { column: input.name.clone() });
                }
                effects[position] = effect;
            }
        }
        Ok(effects)
    }
}

/// Whether a network treats as categories exactly the columns that the schema does.
pub(crate) fn suits(network: &mono_rbf::Network, schema: &Schema) -> bool {
    let in_schema = schema.inputs.iter().map(|it| matches!(it.kind, InputKind::Categorical { .. }));
    in_schema.eq(network.effects().iter().map(|&effect| effect == Effect::Categorical))
}
