//! Designs, which say what a label looks like.

mod import;
pub mod inputs;
pub mod mutations;
pub mod queries;
pub mod types;
