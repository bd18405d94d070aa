//! How one `fit` returns a regressor or a classifier, by the type of its targets.

use crate::{Classes, FitOptions, MatrixView, Result};

/// Settings that can learn both numbers and classes. Users call their `fit`, not this.
pub trait Method {
    /// The model of numbers.
    type Regressor;
    /// The model of classes.
    type Classifier;

    /// Fits one number for each row.
    fn fit_numbers(&self, x: MatrixView, y: &[f64], options: FitOptions)
    -> Result<Self::Regressor>;

    /// Fits one class for each row.
    fn fit_classes(
        &self,
        x: MatrixView,
        y: Classes,
        options: FitOptions,
    ) -> Result<Self::Classifier>;
}

/// What the given settings can learn, such as a slice of numbers or [`Classes`].
pub trait Target<Settings> {
    /// The model that learns it.
    type Model;

    #[doc(hidden)]
    fn fit(self, settings: &Settings, x: MatrixView, options: FitOptions) -> Result<Self::Model>;
}

impl<Settings: Method, Numbers: AsRef<[f64]> + ?Sized> Target<Settings> for &Numbers {
    type Model = Settings::Regressor;

    fn fit(self, settings: &Settings, x: MatrixView, options: FitOptions) -> Result<Self::Model> {
        settings.fit_numbers(x, self.as_ref(), options)
    }
}

impl<Settings: Method> Target<Settings> for Classes<'_> {
    type Model = Settings::Classifier;

    fn fit(self, settings: &Settings, x: MatrixView, options: FitOptions) -> Result<Self::Model> {
        settings.fit_classes(x, self, options)
    }
}
