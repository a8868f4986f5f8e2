//! Exact amounts, and how a store writes them.

use fixed_decimal::Decimal as Digits;
use icu_decimal::DecimalFormatter;
use icu_experimental::dimension::currency::CurrencyType;
use icu_experimental::dimension::currency::formatter::CurrencyFormatter;
use icu_locale_core::Locale;
use icu_locale_core::extensions::unicode::{key, value};
use icu_provider::DataError;
pub use rust_decimal::Decimal;

use crate::refusal::{At, Checked, Refusal, quoted};

/// A double can hold any decimal with this many digits, so a JSON number up to this length is read exactly as written.
const EXACT_DIGITS: u32 = 15;

pub fn parse_decimal(text: &str) -> Checked<Decimal> {
    let plain = text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+'));
    Decimal::from_str_exact(text)
        .ok()
        .filter(|_| plain)
        .ok_or_else(|| Refusal::invalid(format!("{} is not a decimal such as \"12.49\"", quoted(text))))
}

pub fn decimal_of_number(number: &serde_json::Number) -> Checked<Decimal> {
    number
        .as_f64()
        .and_then(|double| Decimal::from_str_exact(&double.to_string()).ok())
        .filter(|decimal| decimal.mantissa().abs() < 10_i128.pow(EXACT_DIGITS))
        .ok_or_else(|| Refusal::invalid(format!("{number} has over {EXACT_DIGITS} digits; send it as a string")))
}

pub fn is_currency_code(text: &str) -> bool {
    iso_currency::Currency::from_code(text).is_some()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// The locale's own digits and currency sign.
    Local,
    /// Latin digits and the ISO code, which any font has.
    Plain,
}

/// Where the currency sign is placed. This overrides the locale's own placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignPlace {
    Before,
    After,
    Nowhere,
}

/// Writes amounts for one locale and currency.
#[derive(Debug)]
pub struct MoneyFormat {
    local: (CurrencyFormatter<DecimalFormatter>, DecimalFormatter),
    plain: (CurrencyFormatter<DecimalFormatter>, DecimalFormatter),
    decimals: u32,
}

impl MoneyFormat {
    pub fn new(locale: &str, currency: &str) -> Checked<Self> {
        let not_a_locale =
            || Refusal::invalid(format!("{} is not a BCP 47 locale such as de-DE", quoted(locale))).at("locale");
        let local = Locale::try_from_str(locale).map_err(|_| not_a_locale())?;
        let mut latin = local.clone();
        latin.extensions.unicode.keywords.set(key!("nu"), value!("latn"));
        let currency = iso_currency::Currency::from_code(currency)
            .and_then(|known| CurrencyType::try_from_str(&known.code().to_lowercase()).ok())
            .ok_or_else(|| Refusal::invalid(format!("{} is not an ISO 4217 code such as EUR", quoted(currency))))
            .at("currency")?;
        let with_numbers = |money: Result<_, DataError>, locale: &Locale| {
            let numbers = DecimalFormatter::try_new(locale.into(), Default::default());
            money.ok().zip(numbers.ok()).ok_or_else(not_a_locale)
        };
        let local =
            with_numbers(CurrencyFormatter::try_new_symbol((&local).into(), currency, Default::default()), &local)?;
        let plain =
            with_numbers(CurrencyFormatter::try_new_code((&latin).into(), currency, Default::default()), &latin)?;
        let zero = plain.0.format_fixed_decimal(&Digits::from(0)).to_string();
        Ok(Self { local, plain, decimals: zero.matches('0').skip(1).count() as u32 })
    }

    /// Returns the currency's number of decimals, for example 2 for EUR, 0 for JPY and 3 for KWD.
    pub fn decimals(&self) -> u32 {
        self.decimals
    }

    /// Writes an amount without rounding it. ICU would round, so it gets only the currency's usual decimals, and the
    /// remaining decimals are inserted afterwards.
    pub fn write(&self, amount: Decimal, spelling: Spelling) -> String {
        let (money, numbers) = self.formatters(spelling);
        let amount = amount.normalize();
        let usual = digits(amount).trunced(-(self.decimals as i16));
        let mut text = money.format_fixed_decimal(&usual).to_string();
        if amount.scale() > self.decimals {
            let fraction = numbers.format(&digits(amount.fract().abs())).to_string();
            let written = if self.decimals == 0 { 1 } else { 2 + self.decimals as usize };
            let end = text.trim_end_matches(|c: char| !c.is_numeric()).len();
            text.insert_str(end, &fraction.chars().skip(written).collect::<String>());
        }
        text
    }

    pub fn write_placed(&self, amount: Decimal, spelling: Spelling, place: SignPlace) -> String {
        let (_, numbers) = self.formatters(spelling);
        let mut figures = digits(amount.normalize());
        figures.pad_end(-(self.decimals as i16));
        let figures = numbers.format(&figures);
        let zero = self.write(Decimal::ZERO, spelling);
        let is_sign = |c: char| !c.is_whitespace() && !matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}');
        let [before, after] = [zero.split(char::is_numeric).next(), zero.rsplit(char::is_numeric).next()];
        let sign: String = before.into_iter().chain(after).flat_map(str::chars).filter(|&c| is_sign(c)).collect();
        match place {
            SignPlace::Before if sign.ends_with(char::is_alphabetic) => format!("{sign}\u{a0}{figures}"),
            SignPlace::Before => format!("{sign}{figures}"),
            SignPlace::After => format!("{figures}\u{a0}{sign}"),
            SignPlace::Nowhere => figures.to_string(),
        }
    }

    fn formatters(&self, spelling: Spelling) -> &(CurrencyFormatter<DecimalFormatter>, DecimalFormatter) {
        match spelling {
            Spelling::Local => &self.local,
            Spelling::Plain => &self.plain,
        }
    }
}

fn digits(amount: Decimal) -> Digits {
    let mut digits = Digits::from(amount.mantissa());
    digits.multiply_pow10(-(amount.scale() as i16));
    digits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn written(locale: &str, currency: &str, amount: &str) -> String {
        let format = MoneyFormat::new(locale, currency).unwrap();
        format.write(parse_decimal(amount).unwrap(), Spelling::Local).replace('\u{a0}', " ")
    }

    #[test]
    fn amounts_follow_the_locale_and_keep_further_decimals() {
        assert_eq!(written("de-DE", "EUR", "1234.5"), "1.234,50 €");
        assert_eq!(written("de-DE", "EUR", "1.799"), "1,799 €");
        assert_eq!(written("en-US", "USD", "0.0050"), "$0.005");
        assert_eq!(written("en-US", "JPY", "1980"), "¥1,980");
        assert_eq!(written("en-US", "JPY", "19.5"), "¥19.5");
        assert_eq!(written("en-US", "KWD", "2"), "KWD 2.000");
    }

    #[test]
    fn the_sign_can_be_moved_or_left_out() {
        let placed = |locale, currency, place| {
            let format = MoneyFormat::new(locale, currency).unwrap();
            format.write_placed(Decimal::new(12345, 1), Spelling::Local, place).replace('\u{a0}', " ")
        };
        assert_eq!(placed("de-DE", "EUR", SignPlace::Before), "€1.234,50");
        assert_eq!(placed("de-DE", "CHF", SignPlace::Before), "CHF 1.234,50");
        assert_eq!(placed("en-US", "USD", SignPlace::After), "1,234.50 $");
        assert_eq!(placed("en-US", "JPY", SignPlace::Nowhere), "1,234.5");
    }

    #[test]
    fn a_number_that_a_double_may_have_rounded_is_refused() {
        let read = |text: &str| decimal_of_number(&text.parse().unwrap()).map(|amount| amount.to_string());
        assert_eq!(read("19.9").as_deref(), Ok("19.9"));
        assert!(read("0.30000000000000004").is_err());
        assert!(read("9007199254740993").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_digit_is_written(mantissa in 0..10_i64.pow(15), scale in 0..9_u32, currency in "EUR|JPY|KWD") {
            let amount = Decimal::new(mantissa, scale);
            let text = MoneyFormat::new("en-US", &currency).unwrap().write(amount, Spelling::Plain);
            let figures = text.replace(|c: char| !c.is_ascii_digit() && c != '.', "");
            prop_assert_eq!(parse_decimal(&figures), Ok(amount));
        }
    }
}
