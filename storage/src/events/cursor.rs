//! A cursor says how far a subscriber has read. Each store has its own clock, so a cursor has a position for each.

use std::collections::BTreeMap;
use std::fmt;

use crate::{StoreKey, TenantKey};

/// A store's clock at a commit, and a place among that commit's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub stamp: i64,
    pub place: i64,
}

impl Position {
    const LAST: i64 = i64::MAX;

    /// Returns the position after everything that was stamped with `clock`.
    pub(super) fn after(clock: i64) -> Self {
        Self { stamp: clock, place: Self::LAST }
    }
}

/// A cursor's text is the tenant, then `_number.stamp` or `_number.stamp.place` for each store, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    tenant: TenantKey,
    positions: BTreeMap<StoreKey, Position>,
}

impl Cursor {
    pub(super) fn at_clocks(tenant: TenantKey, clocks: &[(StoreKey, i64)]) -> Self {
        Self { tenant, positions: clocks.iter().map(|&(store, clock)| (store, Position::after(clock))).collect() }
    }

    /// A store that the cursor does not name is read from the start.
    pub(super) fn position(&self, store: StoreKey) -> Position {
        self.positions.get(&store).copied().unwrap_or(Position::after(0))
    }

    #[must_use]
    pub(super) fn moved(mut self, store: StoreKey, position: Position) -> Self {
        self.positions.insert(store, position);
        self
    }

    /// A cursor that is ahead of a store's clock was given out before a backup was restored.
    pub(super) fn could_come_from(&self, tenant: TenantKey, clocks: &[(StoreKey, i64)]) -> bool {
        self.tenant == tenant && clocks.iter().all(|&(store, clock)| self.position(store).stamp <= clock)
    }

    /// Whether the cursor names this store, and has not read all of its rows up to `stamp`.
    pub(super) fn is_before(&self, store: StoreKey, stamp: i64) -> bool {
        self.positions.get(&store).is_some_and(|position| *position < Position::after(stamp))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str| i64::from_str_radix(digits, 16).ok().filter(|number| (0..1 << 48).contains(number));
        let mut parts = text.split('_');
        let tenant = TenantKey(number(parts.next()?).filter(|&key| key < 1 << 32)?);
        let position = |part: &str| {
            let mut numbers = part.split('.');
            let store = StoreKey(tenant.stores().start().0 + number(numbers.next()?)?);
            let stamp = number(numbers.next()?)?;
            let place = numbers.next().map_or(Some(Position::LAST), number)?;
            Some((store, Position { stamp, place }))
        };
        Some(Self { tenant, positions: parts.map(position).collect::<Option<_>>()? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.tenant.0)?;
        for (store, position) in &self.positions {
            write!(f, "_{:x}.{:x}", store.0 - self.tenant.stores().start().0, position.stamp)?;
            if position.place != Position::LAST {
                write!(f, ".{:x}", position.place)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const NEARLY_A_CURSOR: &str = r"[-+]?[0-9a-f]{0,9}(_[-+é]?[0-9a-f]{0,14}(\.[0-9a-f]{0,14}){0,3}){0,3}";

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_text_is_refused_or_written_back(text in NEARLY_A_CURSOR) {
            if let Some(cursor) = Cursor::parse(&text) {
                prop_assert_eq!(Cursor::parse(&cursor.to_string()), Some(cursor));
            }
        }
    }
}
