//! What serves a chain that is moving from the older system.

pub(crate) mod bridges;
mod entities;
