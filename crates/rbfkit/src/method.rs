//! The ways to fit a model. A new method is a variant here, and a module that adapts its crate.

use rbf_core::{FitOptions, Observer, Rbf};
use rbf_data::{Dataset, Roles, Table, Task};

use crate::{Model, Monotone, Result, encoding, network};

/// A way to fit a model, with its settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// A network that never falls, or never rises, in the columns named.
    Monotone(Monotone),
    /// The plain network, which tunes itself, for classes or for one or more numbers.
    Network(Rbf),
}

impl Method {
    /// Learns a schema from `table` that suits this method, and turns the table into numbers.
    pub fn prepare<'a>(&self, table: Table<'a>, roles: &Roles) -> Result<Dataset<'a>> {
        let mut roles = roles.clone();
        match self {
            Self::Monotone(settings) => {
                roles.ordered.extend(settings.constrained().cloned());
                // Classes that have a natural order keep it, as a direction needs one.
                if roles.task == Some(Task::Classification) {
                    roles.task = Some(Task::Ordinal);
                }
            }
            Self::Network(_) => {
                roles.max_levels = roles.max_levels.or(Some(encoding::max_levels(table.rows())));
            }
        }
        Ok(Dataset::from_table(table, &roles)?)
    }

    /// Fits a model to every row of `data`.
    pub fn fit(&self, data: &Dataset<'_>) -> Result<Model> {
        self.fit_with(data, None)
    }

    /// Like [`fit`](Self::fit), with an observer who hears of progress and may cancel.
    pub fn fit_with(&self, data: &Dataset<'_>, observer: Option<&dyn Observer>) -> Result<Model> {
        self.fit_weighted(data, FitOptions { weights: data.weights(), observer })
    }

    pub(crate) fn fit_weighted(
        &self,
        data: &Dataset<'_>,
        options: FitOptions<'_>,
    ) -> Result<Model> {
        let fitted = match self {
            Self::Monotone(settings) => settings.fit(data, options)?,
            Self::Network(settings) => network::fit(settings, data, options)?,
        };
        Ok(Model { schema: data.schema().clone(), fitted })
    }

    pub(crate) fn seed(&self) -> u64 {
        match self {
            Self::Monotone(settings) => settings.seed,
            Self::Network(settings) => settings.seed,
        }
    }
}

impl From<Rbf> for Method {
    fn from(settings: Rbf) -> Self {
        Self::Network(settings)
    }
}

impl From<Monotone> for Method {
    fn from(settings: Monotone) -> Self {
        Self::Monotone(settings)
    }
}
