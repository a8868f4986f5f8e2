//! Numbers as people write them. One that reads two ways is never guessed.

use shelfgraph_domain::money::{Decimal, MoneyFormat, Spelling, parse_decimal};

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
pub struct Numbers(Option<DecimalMark>);

impl Numbers {
    /// The cells that read only one way settle the others, if they agree.
    pub fn of_column<'a>(cells: impl Iterator<Item = &'a str>, otherwise: Option<DecimalMark>) -> Self {
        let mut marks = cells.filter_map(|cell| match readings(cell) {
            [Some(_), None] => Some(DecimalMark::Point),
            [None, Some(_)] => Some(DecimalMark::Comma),
            _ => None,
        });
        Self(marks.next().filter(|&first| marks.all(|mark| mark == first)).or(otherwise))
    }

    pub fn read(self, cell: &str) -> Result<Decimal, String> {
        match (readings(cell), self.0) {
            ([None, None], _) if cell.is_empty() => Err("is empty".into()),
            ([None, None], _) => Err("is not an amount such as 12.49".into()),
            ([Some(a), Some(b)], None) if a != b => Err(format!("could be {a} or {b}; pass --locale")),
            ([Some(_), Some(number)], Some(DecimalMark::Comma)) | ([Some(number), _] | [None, Some(number)], _) => {
                Ok(number)
            }
        }
    }
}

fn readings(cell: &str) -> [Option<Decimal>; 2] {
    let is_code = |word: &str| {
        word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_uppercase()) || ["kr", "zł", "Kč"].contains(&word)
    };
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "€$£¥₹".contains(c));
    let bare = match bare.split_once(char::is_whitespace).zip(bare.rsplit_once(char::is_whitespace)) {
        Some(((code, rest), _)) if is_code(code) => rest,
        Some((_, (rest, code))) if is_code(code) => rest,
        _ => bare,
    };
    [DecimalMark::Point, DecimalMark::Comma].map(|mark| mark.read(bare.trim()))
}

/// Such as 7.31007E+12.
pub fn is_exponential(cell: &str) -> bool {
    cell.to_ascii_uppercase().contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok()
}
