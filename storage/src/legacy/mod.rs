//! Support for a chain that is migrating from the older system.

pub(crate) mod bridges;
mod entities;
