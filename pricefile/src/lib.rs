//! Reads the price files that retailers already have: text in rows, with any common separator and encoding.

mod columns;
mod number;
mod table;
#[cfg(test)]
mod tests;

use std::collections::hash_map::{Entry, HashMap};

use shelfgraph_domain::gtin;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::money::Decimal;

pub use self::columns::ColumnNames;
pub use self::number::DecimalMark;
use self::number::Numbers;
use self::table::{Row, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub row: u64,
    pub id: ItemId,
    pub name: String,
    pub price: Decimal,
    pub gtin: Option<String>,
    pub brand: Option<String>,
    /// The net content and its unit.
    pub content: Option<(Decimal, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("row {row}: {cause}")]
pub struct RefusedRow {
    pub row: u64,
    pub cause: String,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PriceFile {
    pub items: Vec<Item>,
    pub refused: Vec<RefusedRow>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("it is empty")]
    Empty,
    #[error("it is a workbook or an archive, not text; save it as CSV")]
    NotText,
    #[error("{wanted}; its columns are {}", .found.join(", "))]
    Columns { wanted: String, found: Vec<String> },
}

/// `mark` settles a number such as 1.299 where the rest of its column does not.
pub fn read(bytes: &[u8], names: &ColumnNames, mark: Option<DecimalMark>) -> Result<PriceFile, Unreadable> {
    let table = Table::read(bytes, names)?;
    let prices = Numbers::of_column(table.rows.iter().map(|row| row.price.as_str()), mark);
    let contents = Numbers::of_column(table.rows.iter().map(|row| amount_and_unit(&row.quantity).0), None);
    let (mut file, mut first_rows) = (PriceFile::default(), HashMap::new());
    let mut disputed = Vec::new();
    for row in &table.rows {
        match item(row, prices, contents) {
            Err(cause) => file.refused.push(RefusedRow { row: row.number, cause }),
            Ok(item) => match first_rows.entry(item.id.clone()) {
                Entry::Vacant(vacant) => {
                    vacant.insert((item.row, item.price));
                    file.items.push(item);
                }
                Entry::Occupied(first) if first.get().1 == item.price => {}
                Entry::Occupied(first) => {
                    let (id, (other_row, other_price)) = (item.id, first.get());
                    let cause = format!(
                        "the item {id} costs {} here and {other_price} in row {other_row}; both are left out",
                        item.price
                    );
                    file.refused.push(RefusedRow { row: row.number, cause });
                    disputed.push(id);
                }
            },
        }
    }
    disputed.sort();
    file.items.retain(|item| disputed.binary_search(&item.id).is_err());
    Ok(file)
}

fn item(row: &Row, prices: Numbers, contents: Numbers) -> Result<Item, String> {
    if let Some(fault) = row.fault {
        return Err(fault.to_owned());
    } else if number::is_exponential(&row.id) {
        return Err(format!("a spreadsheet has turned the id into {}; save that column as text", row.id));
    }
    let price = prices.read(&row.price).map_err(|cause| format!("the price {:?} {cause}", row.price))?;
    if row.name.is_empty() {
        return Err("it has no name, so it may be a total and not an item".into());
    }
    let (amount, unit) = amount_and_unit(&row.quantity);
    Ok(Item {
        row: row.number,
        id: ItemId::parse(row.id.as_str()).map_err(|refusal| refusal.message)?,
        name: row.name.clone(),
        price,
        gtin: Some(row.gtin.clone()).filter(|code| gtin::is_valid(code)),
        brand: Some(row.brand.clone()).filter(|brand| !brand.is_empty()),
        content: contents.read(amount).ok().filter(|_| !unit.is_empty()).map(|amount| (amount, unit.to_owned())),
    })
}

fn amount_and_unit(content: &str) -> (&str, &str) {
    let (amount, unit) = content.split_at(content.find(char::is_alphabetic).unwrap_or(content.len()));
    (amount.trim_end(), unit)
}
