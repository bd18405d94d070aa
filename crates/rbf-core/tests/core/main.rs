//! The public API against independent truth. It is one program, because each would link faer.

mod awkward;
mod clustering;
mod data;
mod interpolation;
mod kernels;
mod network;
mod ridge;
#[cfg(feature = "serde")]
mod saving;
