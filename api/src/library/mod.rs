//! The fonts, pictures and settings that all stores of a tenant share.

mod inputs;
pub mod mutations;
pub mod queries;
mod types;
