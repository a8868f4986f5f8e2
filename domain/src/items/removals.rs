//! An item remembers when each property and offer was removed, so that a late message cannot bring one back. The number
//! of these entries is limited. Otherwise, every campaign would leave its keys in the record for ever.

use std::cmp::Reverse;
use std::time::Duration;

use super::Item;
use super::merge::ONE_OFFER;
use crate::scenarios::facts::is_item_field;
use crate::time::Moment;

const REMEMBERED_FOR: Duration = Duration::from_hours(90 * 24);
const REMEMBERED_BYTES: usize = 4_096;
/// The number of bytes that the time of one key takes in the stored record.
const BYTES_BESIDE_A_KEY: usize = 20;

impl Item {
    pub(super) fn forget_old_removals(&mut self, now: Moment) {
        let is_removed = |key: &str| match key.strip_prefix(ONE_OFFER) {
            Some(id) => self.fields.offers.iter().all(|offer| offer.id.as_str() != id),
            None => !is_item_field(key) && !self.fields.properties.contains_key(key),
        };
        let mut removals = Vec::from_iter(self.set_at.iter().filter(|(key, _)| is_removed(key)));
        removals.sort_by_key(|&(_, &at)| Reverse(at));
        let mut bytes = 0;
        let forgotten = removals.into_iter().skip_while(|&(key, &at)| {
            bytes += key.len() + BYTES_BESIDE_A_KEY;
            bytes <= REMEMBERED_BYTES && at > now - REMEMBERED_FOR
        });
        for key in Vec::from_iter(forgotten.map(|(key, _)| key.clone())) {
            self.forgotten_until = self.forgotten_until.max(self.set_at.remove(&key));
        }
    }
}
