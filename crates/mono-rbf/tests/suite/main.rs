//! Tests of the public API, in one program so that they link once.

mod accuracy;
mod awkward_data;
mod bad_input;
mod data;
mod guarantee;
mod saved_models;
mod weights;
