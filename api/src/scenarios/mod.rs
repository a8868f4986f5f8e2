//! Scenarios, which choose the design of each link.

pub mod inputs;
pub mod mutations;
pub mod queries;
pub mod types;
