//! The id that is printed on an ESL.

use std::fmt;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::pricer;
use crate::id::check_id;
use crate::items::scan;
use crate::refusal::{Checked, Code, Refusal};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Barcode(CompactString);

impl Barcode {
    /// Removes a scanner's prefix and line ending, and converts Pricer barcodes and MAC addresses to upper case.
    pub fn parse(text: &str) -> Checked<Self> {
        let text = scan::bare(text);
        check_id(text)?;
        let pricer = has_pricer_form(text);
        let text = if pricer || is_mac_address(text) { text.to_ascii_uppercase() } else { text.to_owned() };
        if pricer && !text.ends_with(pricer::check_digit(&text[..16])) {
            let message = format!("the Pricer barcode {text} has a wrong check digit; scan it again");
            return Err(Refusal::new(Code::InvalidBarcode, message));
        }
        Ok(Self(text.into()))
    }

    /// Wraps text without checking it. Use it only for text that `parse` has accepted before.
    pub fn known(text: String) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn pricer_type_code(&self) -> Option<u16> {
        has_pricer_form(&self.0).then(|| self.0[12..16].parse().ok()).flatten()
    }
}

impl fmt::Display for Barcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn has_pricer_form(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b'4', digits @ ..]
        if letter.is_ascii_alphabetic() && digits.len() == 15 && digits.iter().all(u8::is_ascii_digit))
}

fn is_mac_address(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_hexdigit).count();
    let plain = digits == text.len();
    let in_pairs = || text.split([':', '-']).all(|pair| pair.len() == 2) && text.len() == digits * 3 / 2 - 1;
    matches!(digits, 12 | 16) && (plain || in_pairs())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_pricer_barcode_tells_its_type() {
        for (text, code) in [("A4108261934813544", 1354), ("n4081315787313278\r\n", 1327), ("B4093233954716057", 1605)]
        {
            assert_eq!(Barcode::parse(text).unwrap().pricer_type_code(), Some(code));
        }
    }

    #[test]
    fn only_a_mac_address_loses_its_letter_case() {
        let read = |text| Barcode::parse(text).unwrap().to_string();
        assert_eq!(read("00000218c3a53b1a"), "00000218C3A53B1A");
        assert_eq!(read("02:18:c3:a5:3b:1a"), "02:18:C3:A5:3B:1A");
        assert_eq!(read("shelf-a1"), "shelf-a1");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_one_mistyped_digit_is_caught(body in "[A-Z]4[0-9]{14}", place in 2..17_usize, slip in 1..10_u8) {
            let mut text = format!("{body}{}", pricer::check_digit(&body)).into_bytes();
            prop_assert!(Barcode::parse(str::from_utf8(&text).unwrap()).is_ok());
            text[place] = b'0' + (text[place] - b'0' + slip) % 10;
            prop_assert_eq!(Barcode::parse(str::from_utf8(&text).unwrap()).unwrap_err().code, Code::InvalidBarcode);
        }
    }
}
