//! The ways to fit a model. A new method is a variant here, and a module that adapts its crate.

use rbf_core::{FitOptions, Observer};
use rbf_data::{Dataset, Roles, Table};

use crate::{Model, Monotone, Result};

/// A way to fit a model, with its settings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// A network that never falls, or never rises, in the columns named.
    Monotone(Monotone),
}

impl Method {
    /// Learns a schema from `table` that suits this method, and turns the table into numbers.
    pub fn prepare<'a>(&self, table: Table<'a>, roles: &Roles) -> Result<Dataset<'a>> {
        let mut roles = roles.clone();
        match self {
            Self::Monotone(settings) => roles.ordered.extend(settings.constrained().cloned()),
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
        };
        Ok(Model { schema: data.schema().clone(), fitted })
    }

    pub(crate) fn seed(&self) -> u64 {
        match self {
            Self::Monotone(settings) => settings.seed,
        }
    }
}

impl From<Monotone> for Method {
    fn from(settings: Monotone) -> Self {
        Self::Monotone(settings)
    }
}
