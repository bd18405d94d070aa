//! The plain network of `rbf-core`, on inputs with gaps and categories.

use rbf_core::{Classes, Classifier, FitOptions, Matrix, MatrixView, Network, Probabilities, Rbf};
use rbf_data::{Dataset, Outcomes, Schema};

use crate::Result;
use crate::encoding::Encoded;
use crate::model::Fitted;

pub(crate) fn fit(settings: &Rbf, data: &Dataset<'_>, options: FitOptions<'_>) -> Result<Fitted> {
    let schema = data.schema();
    let fitted = data.inputs().with_view(|x| {
        let y = match data.outcomes() {
            Outcomes::Numbers(y) => MatrixView::from_row_major(y, 1)?,
            Outcomes::Vectors(y) => y.into(),
            Outcomes::Classes(labels) => {
                let y = Classes::with_count(labels, schema.target.classes.len())?;
                return Encoded::fit(x, schema, options.weights, |x| {
                    settings.fit_with(x, y, options)
                })
                .map(Fitted::NetworkClassifier);
            }
        };
        Encoded::fit(x, schema, options.weights, |x| settings.fit_with(x, y, options))
            .map(Fitted::NetworkRegressor)
    });
    Ok(fitted.map_err(|error| data.locate(error))?)
}

impl Encoded<Network> {
    pub(crate) fn outcomes(&self, x: MatrixView<'_>) -> rbf_core::Result<Outcomes> {
        let values = self.predict(x, |model, x| model.predict(x).map(Matrix::into_row_major))?;
        match self.model.outputs() {
            1 => Ok(Outcomes::Numbers(values)),
            targets => Matrix::from_row_major(values, targets).map(Outcomes::Vectors),
        }
    }

    pub(crate) fn matches(&self, schema: &Schema) -> bool {
        self.suits(schema, self.model.layer().scaling.columns())
            && schema.target.classes.is_empty()
            && schema.target.names().count() == self.model.outputs()
    }
}

impl Encoded<Classifier> {
    pub(crate) fn outcomes(&self, x: MatrixView<'_>) -> rbf_core::Result<Outcomes> {
        self.predict(x, |model, x| model.predict(x)).map(Outcomes::Classes)
    }

    pub(crate) fn probabilities(&self, x: MatrixView<'_>) -> rbf_core::Result<Probabilities> {
        let values = self.predict(x, |model, x| Ok(model.probabilities(x)?.into_row_major()))?;
        Probabilities::from_row_major(values, self.model.classes())
    }

    pub(crate) fn matches(&self, schema: &Schema) -> bool {
        self.suits(schema, self.model.network().layer().scaling.columns())
            && schema.target.classes.len() == self.model.classes()
    }
}
