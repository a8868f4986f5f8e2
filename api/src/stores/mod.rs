//! Stores and their settings. Most reads start at a store.

mod inputs;
pub mod mutations;
pub mod queries;
pub mod types;
