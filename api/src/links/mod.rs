//! Links, which say which items an ESL shows.

pub mod inputs;
pub mod mutations;
pub mod queries;
pub mod subscriptions;
pub mod types;
