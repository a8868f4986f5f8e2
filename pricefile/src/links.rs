//! A file of links: a row for each item on an ESL.

use std::io;

use csv::StringRecord;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use shelfgraph_domain::refusal::quoted;

use crate::header::Wanted;
use crate::import::{Destination, fraction_doubt};
use crate::sorted::{Group, Sorted};
use crate::table::{Fractions, Shape, Table};
use crate::{Doubt, Options, Progress, Remark, Role, Source, Summary, Unreadable, cell};

const ITEM: Role = Role::Field("itemId");
const FACINGS: Role = Role::Field("facings");

pub const EXPORTED: [&str; 11] = [
    "eslBarcode",
    "eslTypeId",
    "itemId",
    "facings",
    "location",
    "department",
    "assetId",
    "position",
    "forcedDesignId",
    "active",
    "system",
];

/// "Barcode" alone is not among the names, as it could be the ESL's or the item's.
const WANTED: &[Wanted] = &[
    Wanted { role: Role::Id, flag: "esl", is_needed: true, usual: "esl eslid eslbarcode label labelid tag tagid mac" },
    Wanted { role: ITEM, flag: "id", is_needed: false, usual: "itemid item sku itemnumber articlenumber productid" },
    Wanted::optional(Role::Gtin, "gtin ean upc itembarcode"),
    Wanted::optional(FACINGS, "facings"),
    Wanted::optional(Role::Field("eslTypeId"), "esltypeid esltype"),
    Wanted::optional(Role::Field("location"), "location"),
    Wanted::optional(Role::Field("department"), "department"),
    Wanted::optional(Role::Field("assetId"), "assetid asset"),
    Wanted::optional(Role::Field("position"), "position"),
    Wanted::optional(Role::Field("forcedDesignId"), "forceddesignid forceddesign"),
    Wanted::optional(Role::Field("active"), "active"),
    Wanted::optional(Role::Field("system"), "system"),
];

pub struct LinkFile {
    shape: Shape,
    sorted: Sorted,
    item_fractions: Fractions,
}

/// One ESL of a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct LinkEntry {
    /// The number of the ESL's first row.
    pub row: u64,
    pub rows: usize,
    /// The link, as the JSON of a `LinkInput`.
    pub link: Value,
}

impl LinkFile {
    /// The role of the column that has the item's id.
    pub const ITEM: Role = ITEM;

    pub fn read(source: impl Source, options: &Options, progress: Progress) -> Result<Self, Unreadable> {
        let mut table = Table::find(source, WANTED, &["eslBarcode", "eslTypeId", "forcedDesignId"], options)?;
        if table.shape.heading.at(ITEM).or(table.shape.heading.at(Role::Gtin)).is_none() {
            let doubt = Doubt::about(ITEM, "name the item's column with --id or --gtin".into());
            return Err(Unreadable::Columns { doubts: vec![doubt], heading: table.shape.heading.into() });
        }
        let at = table.shape.heading.at(ITEM);
        let mut item_fractions = Fractions::default();
        table.survey(progress, |row| {
            item_fractions.note(cell::trimmed(at.and_then(|at| row.get(at)).unwrap_or_default()))
        })?;
        let (shape, sorted) = table.sort(progress)?;
        Ok(Self { shape, sorted, item_fractions })
    }

    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// Returns a message if the file's item ids may be misread for this store. That is so if ids such as 10.0 are read
    /// as 10, and the store has an id with such a fraction.
    pub async fn doubt<D: Destination>(&self, store: &D) -> Result<Option<String>, D::Error> {
        let mut after = self.item_fractions.are_dropped(&self.shape).then(String::new);
        while let Some(last) = after {
            let mut page = store.tags(&last).await?;
            if let Some((id, _)) = page.iter().find(|(id, _)| cell::without_zero_fraction(id).is_some()) {
                return Ok(Some(fraction_doubt(id)));
            }
            after = page.pop().map(|(id, _)| id);
        }
        Ok(None)
    }

    /// Returns the next ESL's link. Refused rows are skipped and added to `summary`.
    pub fn next_entry(&mut self, summary: &mut Summary) -> io::Result<Option<LinkEntry>> {
        while let Some(group) = self.sorted.next_group()? {
            match self.link(&group) {
                Ok(link) => return Ok(Some(LinkEntry { row: group.rows[0].number, rows: group.count, link })),
                Err(remark) => summary.refuse(group.count, remark),
            }
        }
        Ok(None)
    }

    /// Makes one link from the rows of one ESL. The fields that are not about an item come from the first row.
    fn link(&self, group: &Group) -> Result<Value, Remark> {
        let mut link = Map::new();
        let mut items = Vec::new();
        for row in &group.rows {
            let cells = row.cells();
            let refusal = |message| Remark { row: row.number, message };
            let no_esl = || group.id.is_empty().then(|| "it names no ESL".into());
            if let Some(cause) = self.shape.fault(&cells).map(Into::into).or_else(no_esl).or(self.shape.damage(
                &cells,
                Role::Id,
                &group.id,
            )) {
                return Err(refusal(cause));
            } else if link.is_empty() {
                link = self.fields(&cells).map_err(refusal)?;
                link.insert("barcode".into(), group.id.as_str().into());
            }
            items.extend(self.item(&cells).map_err(refusal)?);
        }
        let has = |field| link.get(field).is_some_and(|value| !value.is_null());
        if items.is_empty() && !has("forcedDesignId") {
            if !has("assetId") {
                return Err(Remark { row: group.rows[0].number, message: "it names no item".into() });
            }
            // The row only places the ESL on an asset, so the fields of a link are removed.
            link.retain(|field, _| !["location", "forcedDesignId", "active", "system"].contains(&field.as_str()));
        } else {
            link.insert("items".into(), items.into());
        }
        Ok(link.into())
    }

    fn fields(&self, row: &StringRecord) -> Result<Map<String, Value>, String> {
        let mut fields = Map::new();
        for &role in self.shape.heading.roles.keys().filter(|&&role| role != ITEM && role != FACINGS) {
            let Role::Field(field) = role else { continue };
            let value = match (field, self.shape.text(row, role)) {
                ("eslTypeId" | "active" | "system", None) => continue,
                (_, None) => Value::Null,
                ("position", Some(text)) => whole(field, &text)?.into(),
                ("active", Some(text)) => match text.to_lowercase().as_str() {
                    "true" | "yes" | "1" => true.into(),
                    "false" | "no" | "0" => false.into(),
                    _ => return Err(format!("active is {}; write true or false", quoted(&text))),
                },
                ("system", Some(text)) => match text.to_uppercase().as_str() {
                    system @ ("STUDIO" | "ECC") => system.into(),
                    _ => return Err(format!("the system is {}; write STUDIO or ECC", quoted(&text))),
                },
                (_, Some(text)) => text.into(),
            };
            fields.insert(field.into(), value);
        }
        Ok(fields)
    }

    fn item(&self, row: &StringRecord) -> Result<Option<Value>, String> {
        let facings = self.shape.text(row, FACINGS).map_or(Ok(1), |text| whole("facings", &text))?;
        let named = [("itemId", ITEM), ("code", Role::Gtin)].map(|(key, role)| {
            (key, role, self.shape.identifier(row, role, role == ITEM && self.item_fractions.are_meant))
        });
        let Some((key, role, name)) = named.into_iter().find(|(.., name)| !name.is_empty()) else { return Ok(None) };
        self.shape.damage(row, role, &name).map_or_else(|| Ok(Some(json!({ key: name, "facings": facings }))), Err)
    }
}

fn whole(field: &str, text: &str) -> Result<i32, String> {
    let digits = cell::without_zero_fraction(text).unwrap_or(text);
    digits.parse().map_err(|_| format!("{field} is {}; write a whole number", quoted(text)))
}
