//! Records what the first reading of a file learns about each column.

use csv::StringRecord;
use shelfgraph_domain::time::StoreTime;

use super::columns::QUANTITY;
use crate::cell::is_digits;
use crate::number::{Marks, Reading};
use crate::table::Shape;
use crate::{Role, cell, number};

/// A whole number with more digits is a code.
const COUNTING_DIGITS: usize = 11;
/// A column that has had this many cells of text, and no amount, is not looked at again.
const TEXTS_THAT_DECIDE: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub marks: Marks,
    /// The first currency that appears in the column.
    pub currency: String,
    pub amounts: usize,
    pub texts: usize,
    pub booleans: usize,
    /// The number of cells that are exactly 0, and the number that are exactly 1.
    pub bits: [usize; 2],
    pub has_fractions: bool,
    pub reads_two_ways: bool,
    /// Some cell is a number with a leading zero, or a very long number.
    pub has_codes: bool,
    /// Some cell may be a date, however it is written.
    pub has_dates: bool,
    /// Some cell is not a date of the form 2027-03-01.
    pub has_more_than_days: bool,
    /// Some quantity has its unit in the same cell.
    pub has_units: bool,
    /// Some cell proves that this column writes amounts without cents as whole numbers.
    pub has_whole_amounts: bool,
    /// Some row proves that the next column holds numbers of its own.
    pub is_followed_by_numbers: bool,
}

pub struct Survey {
    pub columns: Vec<Profile>,
    quantity: Option<usize>,
    /// The columns whose numbers matter, each with whether it holds prices.
    loaded: Vec<(usize, bool)>,
}

impl Survey {
    pub fn of(shape: &Shape) -> Self {
        let heading = &shape.heading;
        let amounts = [Role::Price, Role::OfferPrice, Role::PriorPrice, Role::UnitPrice].map(|role| heading.at(role));
        let plain = [Role::Id, Role::Name, Role::Gtin].map(|role| heading.at(role));
        let loaded = (0..heading.headers.len()).filter(|&at| !plain.contains(&Some(at)));
        Self {
            columns: vec![Profile::default(); heading.headers.len()],
            quantity: heading.at(QUANTITY),
            loaded: loaded.map(|at| (at, amounts.contains(&Some(at)))).collect(),
        }
    }

    pub fn add(&mut self, row: &StringRecord) {
        for &(at, is_price) in &self.loaded {
            let profile = &mut self.columns[at];
            let mut written = row.get(at).unwrap_or_default();
            if self.quantity == Some(at) {
                let (amount, unit) = amount_and_unit(written);
                profile.has_units = profile.has_units || (!unit.is_empty() && number::amount(amount).is_some());
                written = if amount.is_empty() { written } else { amount };
            }
            if is_price || profile.amounts > 0 || profile.texts < TEXTS_THAT_DECIDE {
                profile.add(written);
            }
            let next = row.get(at + 1).unwrap_or_default();
            if is_price && !may_be_split(written, next) {
                profile.has_whole_amounts |= is_digits(written);
                profile.is_followed_by_numbers = profile.is_followed_by_numbers || number::amount(next).is_some();
            }
        }
    }
}

impl Profile {
    fn add(&mut self, written: &str) {
        let text = cell::trimmed(written);
        if text.is_empty() {
            return;
        }
        self.has_more_than_days = self.has_more_than_days || start_of_day(text).is_none();
        // A date may be written as 20270301, or as a spreadsheet's count of days.
        self.has_dates |=
            matches!(text.as_bytes(), [b'2', b'0', _, _, _, _, _, _] | [b'4', _, _, _, _]) && is_digits(text);
        let Some((reading, sign)) = number::amount(written) else {
            self.has_dates =
                self.has_dates || text.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).count() > 1;
            *if boolean(text).is_some() { &mut self.booleans } else { &mut self.texts } += 1;
            return;
        };
        self.amounts += 1;
        if self.currency.is_empty() && !sign.is_empty() {
            sign.clone_into(&mut self.currency);
        }
        match text.as_bytes() {
            [bit @ (b'0' | b'1')] => self.bits[usize::from(bit - b'0')] += 1,
            [b'0', b'0'..=b'9', ..] => self.has_codes = true,
            _ => self.has_codes |= text.len() > COUNTING_DIGITS && is_digits(text),
        }
        match reading {
            Reading::OneWay(number, mark) => {
                self.marks.add(mark);
                self.has_fractions = self.has_fractions || !number.is_integer();
                self.has_whole_amounts |= number.scale() == 1;
            }
            Reading::TwoWays { .. } => (self.reads_two_ways, self.has_fractions) = (true, true),
        }
    }

    /// Returns whether the column holds only flags, such as A, yes, or 0 and 1.
    pub fn holds_flags(&self) -> bool {
        let prices = self.amounts - self.bits[0] - self.bits[1];
        prices == 0 && self.texts + self.booleans + self.bits[1] > 0
    }
}

/// Returns whether two cells could be one number that was split at its comma, such as `2,49` or `,69`.
pub fn may_be_split(first: &str, next: &str) -> bool {
    let next = next.trim_end();
    next.len() <= 2 && is_digits(next) && first.trim_start().bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the start of a date such as 2027-03-01, in the store's time zone.
pub fn start_of_day(text: &str) -> Option<StoreTime> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    StoreTime::parse(&format!("{text}T00:00:00")).ok()
}

pub fn boolean(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&value| text.eq_ignore_ascii_case(if value { "true" } else { "false" }))
}

pub fn amount_and_unit(content: &str) -> (&str, &str) {
    let starts_unit =
        |&(at, c): &(usize, char)| c.is_alphabetic() && !content[at + c.len_utf8()..].starts_with(['+', '-']);
    let (amount, unit) = content.split_at(content.char_indices().find(starts_unit).map_or(content.len(), |(at, _)| at));
    (amount.trim_end(), cell::trimmed(unit))
}
