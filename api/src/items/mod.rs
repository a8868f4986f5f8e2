//! Items, with their prices and offers.

pub mod inputs;
pub mod mutations;
mod price_file;
pub mod queries;
pub mod types;
