//! Numbers as people write them. One that reads two ways is never guessed.

use shelfgraph_domain::money::{Decimal, MoneyFormat, Spelling, is_currency_code, parse_decimal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    pub fn of_locale(locale: &str) -> Option<Self> {
        let written = MoneyFormat::new(locale, "USD").ok()?.write(Decimal::ONE, Spelling::Plain);
        Some(if written.contains(',') { Self::Comma } else { Self::Point })
    }

    fn read(self, text: &str) -> Option<Decimal> {
        let (mark, grouping) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let groups: Vec<_> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
        let is_grouped_well = match groups.as_slice() {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && last.len() == 3
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            }
            _ => true,
        };
        let digits = groups.concat() + fraction;
        let is_number = is_grouped_well && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number
            .then(|| parse_decimal(format!("0{}.{fraction}", groups.concat()).trim_end_matches('.')).ok())
            .flatten()
    }
}

/// Reads the numbers of one column.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    mark: Option<DecimalMark>,
    /// The first that the column has.
    currency: &'a str,
}

impl<'a> Numbers<'a> {
    /// The cells that read only one way settle the others, if they agree with each other and with `expected`.
    pub fn of_column(cells: impl Iterator<Item = &'a str> + Clone, expected: Option<DecimalMark>) -> Self {
        let currency = cells.clone().map(|cell| split(cell).1).find(|sign| !sign.is_empty()).unwrap_or_default();
        let mut marks = expected.into_iter().chain(cells.filter_map(|cell| match readings(cell) {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        }));
        Self { mark: marks.next().filter(|&first| marks.all(|mark| mark == first)), currency }
    }

    pub fn read(self, cell: &str) -> Result<Decimal, String> {
        match (readings(cell), self.mark) {
            ([None, None], _) if cell.is_empty() => Err("is empty".into()),
            ([None, None], _) => Err("is not an amount such as 12.49".into()),
            _ if !["", self.currency].contains(&split(cell).1) => {
                Err(format!("is not in {}, as those above it are", self.currency))
            }
            ([Some(a), Some(b)], None) if a != b => {
                Err(format!("could be {a} or {b}; pass --locale, and write the whole column its way"))
            }
            ([Some(_), Some(number)], Some(DecimalMark::Comma)) | ([Some(number), _] | [None, Some(number)], _) => {
                Ok(number)
            }
        }
    }
}

/// The number, and the currency before or after it.
fn split(cell: &str) -> (&str, &str) {
    let is_currency =
        |sign: &str| ["€", "$", "£", "¥", "₹", "kr", "kr.", "zł", "Kč"].contains(&sign) || is_currency_code(sign);
    let (before, after) =
        (cell.find(|c: char| c.is_ascii_digit() || ".,".contains(c)), cell.rfind(|c: char| c.is_ascii_digit()));
    let (start, end) = (before.unwrap_or(0), after.map_or(cell.len(), |last| last + 1));
    match (cell[..start].trim(), cell[end..].trim()) {
        (sign, "") | ("", sign) if is_currency(sign) => (&cell[start..end], sign),
        ("", ",-" | ".-") => (&cell[start..end], ""),
        _ => (cell, ""),
    }
}

fn readings(cell: &str) -> [Option<Decimal>; 2] {
    [DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.read(split(cell).0))
}

/// Such as 7.31007E+12.
pub fn is_exponential(cell: &str) -> bool {
    cell.to_ascii_uppercase().contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok()
}
