//! What serves a chain that is moving from the older system.

pub mod bridge;
pub mod ecc;
