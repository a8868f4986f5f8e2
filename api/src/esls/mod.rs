//! ESLs, their types, and the assets on which they are placed.

mod inputs;
pub mod mutations;
pub mod queries;
pub mod subscriptions;
pub mod types;
