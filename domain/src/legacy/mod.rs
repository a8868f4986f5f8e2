//! Support for a chain that is migrating from the older system.

pub mod bridge;
pub mod ecc;
