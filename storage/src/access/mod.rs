//! Tenants, and the API keys that give access to them.

pub(crate) mod entities;
pub(crate) mod held_keys;
pub(crate) mod keys;
pub(crate) mod tenants;
