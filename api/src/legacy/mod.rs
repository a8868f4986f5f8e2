//! What a chain needs while it migrates from the older system: ECC models and the three bridges.

mod bridge_use;
mod inputs;
pub mod mutations;
pub mod queries;
pub mod subscriptions;
pub mod types;
