//! What talks to a Shelfgraph server. It speaks GraphQL, and cannot see the database.

mod client;
pub mod demo;
pub mod gateway;

pub use self::client::Client;
