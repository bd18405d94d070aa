//! One module per subcommand: its options, and a `run`.

pub mod cv;
pub mod fit;
pub mod predict;
pub mod qp;
pub mod score;
