//! The part of an item's price history that its prior price depends on.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::money::Decimal;
use crate::time::Moment;

/// The period from which the prior price is taken, as set by Article 6a of Directive 98/6/EC.
const PRIOR_PERIOD: Duration = Duration::from_hours(30 * 24);

/// One entry of the history: what the shopper paid from `since` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PriceChange {
    pub since: Moment,
    pub price: Option<Decimal>,
    /// When the entry before this one began.
    pub previous: Option<Moment>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PriceRecord {
    first: Option<Moment>,
    since: Option<Moment>,
    price: Option<Decimal>,
    checked_at: Moment,
    /// Earlier prices, each with the time at which it ended. A price is left out if a lower price ended later, so the
    /// list is in rising order.
    lows: Vec<(Decimal, Moment)>,
}

impl PriceRecord {
    pub fn record(&mut self, price: Option<Decimal>, now: Moment) -> Option<PriceChange> {
        self.checked_at = self.checked_at.max(now);
        if price == self.price {
            return None;
        }
        let previous = self.since;
        let since = previous.map_or(now, |previous| now.max(previous + Duration::from_micros(1)));
        if let Some(ended) = std::mem::replace(&mut self.price, price) {
            self.lows.retain(|&(low, _)| low < ended);
            self.lows.push((ended, since));
        }
        self.lows.retain(|&(_, until)| until > since - PRIOR_PERIOD);
        self.first.get_or_insert(since);
        self.since = Some(since);
        Some(PriceChange { since, price, previous })
    }

    pub fn prior_price(&self) -> Option<Decimal> {
        let long_enough = self.first? <= self.since? - PRIOR_PERIOD;
        self.lows.first().filter(|_| long_enough && self.price.is_some()).map(|&(low, _)| low)
    }

    /// Whether the 30 days that the prior price comes from began before `moment`.
    pub fn looks_back_past(&self, moment: Moment) -> bool {
        self.since.is_some_and(|since| since - PRIOR_PERIOD < moment)
    }

    pub fn since(&self) -> Option<Moment> {
        self.since
    }

    pub fn checked_at(&self) -> Moment {
        self.checked_at
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn day(number: u64) -> Moment {
        Moment(0) + Duration::from_hours(24 * number)
    }

    #[test]
    fn a_price_raised_just_before_a_sale_is_not_the_prior_price() {
        let mut record = PriceRecord::default();
        for (number, cents) in [(0, 169), (20, 129), (22, 169), (41, 129)] {
            record.record(Some(Decimal::new(cents, 2)), day(number));
        }
        assert_eq!(record.prior_price(), Some(Decimal::new(129, 2)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_prior_price_is_the_lowest_of_30_days(steps in prop::collection::vec((1..20_usize, 1..9_i64), 1..30)) {
            let mut record = PriceRecord::default();
            let mut daily: Vec<Decimal> = Vec::new();
            let mut expected = None;
            for (days, price) in steps {
                let price = Decimal::from(price);
                if daily.last() != Some(&price) {
                    expected = daily.len().checked_sub(30).and_then(|start| daily[start..].iter().min().copied());
                }
                record.record(Some(price), day(daily.len() as u64));
                prop_assert_eq!(record.prior_price(), expected);
                daily.extend(std::iter::repeat_n(price, days));
            }
        }
    }
}
