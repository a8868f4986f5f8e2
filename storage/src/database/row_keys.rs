//! The integers that rows are stored under.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const STORE_BITS: u32 = 24;

macro_rules! keys {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(crate) i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

keys! {
    TenantKey,
    /// The tenant's key in the high bits, and the store's number in the low ones.
    StoreKey,
    /// Counts from 1 in each store.
    EslKey,
    /// Counts from 1 in each store.
    LinkKey,
    /// Counts from 1 in each tenant.
    JobKey,
}

impl TenantKey {
    /// No store has the first of these.
    pub(crate) fn stores(self) -> RangeInclusive<StoreKey> {
        StoreKey(self.0 << STORE_BITS)..=StoreKey(((self.0 + 1) << STORE_BITS) - 1)
    }
}

impl From<TenantKey> for i64 {
    fn from(key: TenantKey) -> Self {
        key.0
    }
}

impl StoreKey {
    pub fn tenant(self) -> TenantKey {
        TenantKey(self.0 >> STORE_BITS)
    }
}
