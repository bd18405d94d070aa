//! What a fit may be given besides its inputs and targets.

use std::ops::ControlFlow;

use crate::{Error, Result, Weights};

/// Hears how far a fit has come, and may stop it. Any closure of the right shape is one.
pub trait Observer: Sync {
    /// Called, from any thread, with an estimate of the share done that rises from 0 to 1.
    /// `Break` ends the fit with [`Error::Cancelled`].
    fn progress(&self, share_done: f64) -> ControlFlow<()>;
}

impl<F: Fn(f64) -> ControlFlow<()> + Sync> Observer for F {
    fn progress(&self, share_done: f64) -> ControlFlow<()> {
        self(share_done)
    }
}

/// The optional arguments of every `fit_with`.
#[derive(Clone, Copy, Default)]
pub struct FitOptions<'a> {
    /// How much each row counts.
    pub weights: Weights<'a>,
    /// Who hears of progress.
    pub observer: Option<&'a dyn Observer>,
}

impl FitOptions<'_> {
    /// Tells the observer, if there is one, and turns its wish to stop into an error.
    pub fn report(&self, share_done: f64) -> Result<()> {
        match self.observer.map(|observer| observer.progress(share_done)) {
            Some(ControlFlow::Break(())) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// An observer for a part of the fit that runs from one share of the whole to another.
    pub fn stage(&self, from: f64, to: f64) -> impl Observer {
        move |done: f64| match self.observer {
            Some(observer) => observer.progress(from * (1.0 - done) + to * done),
            None => ControlFlow::Continue(()),
        }
    }
}

impl<'a> From<Weights<'a>> for FitOptions<'a> {
    fn from(weights: Weights<'a>) -> Self {
        Self { weights, observer: None }
    }
}
