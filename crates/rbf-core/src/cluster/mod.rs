//! k-means and fuzzy c-means.
//!
//! Both start from greedy k-means++, take sample weights, and never return more centres than
//! there are distinct rows.

mod fuzzy;
mod kmeans;
mod nearest;
mod points;

pub use fuzzy::{FuzzyCMeans, FuzzyClusters};
pub use kmeans::{Clusters, KMeans};
