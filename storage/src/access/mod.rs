//! Tenants, and the keys that open them.

pub(crate) mod entities;
pub(crate) mod held_keys;
pub(crate) mod keys;
pub(crate) mod tenants;
