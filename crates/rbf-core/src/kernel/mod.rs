//! The arithmetic between rows and centres: distances, radial bases and their gradients.

mod basis;
pub(crate) mod centres;
mod units;
pub(crate) mod vector;

pub use basis::Basis;
pub use centres::squared_distances;
pub use units::Units;
pub use vector::vectorised;
