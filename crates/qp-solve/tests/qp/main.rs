//! The solver as its users see it, checked by arithmetic that shares no code with it.

mod bad_input;
mod bounded;
mod brute_force;
mod cases;
mod dense;
mod generate;
mod least_squares;
mod properties;
