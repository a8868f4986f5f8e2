//! The first schema.
//!
//! A record is a domain type as JSON, or as MessagePack where it is bytes. The columns beside it are keys, or are derived
//! from it for a query. Money lives in records as text, and times are microseconds since 1970. A store's key has its
//! tenant's in the high bits, so every key leads with the tenant.

use crate::Dialect;

const PARTS: [&str; 6] = [
    include_str!("tenants.sql"),
    include_str!("items.sql"),
    include_str!("esls.sql"),
    include_str!("labels.sql"),
    include_str!("glass.sql"),
    include_str!("jobs.sql"),
];

pub fn sql(_: Dialect) -> String {
    PARTS.concat()
}
