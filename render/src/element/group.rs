//! The `group` and `repeat` elements, which place other elements and draw nothing themselves.

use std::num::NonZeroU8;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_domain::refusal::{At, Checked};
use shelfgraph_domain::scenarios::expression::Scope;

use super::keys::Cel;
use super::{Element, ElementKeys, Fault};
use crate::area::Area;
use crate::document::mistake;

/// Elements that move together, and share a `when`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// Placed from the corner of the group's box, and inside it.
    pub elements: Vec<ElementKeys>,
}

/// A grid with a cell for each linked item, filled row by row.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    /// How many cells there are downwards.
    #[serde(default = "one")]
    rows: NonZeroU8,
    /// How many cells there are across.
    #[serde(default = "one")]
    columns: NonZeroU8,
    /// Pixels between cells.
    #[serde(default)]
    gap: u8,
    /// The index of the item in the first cell.
    #[serde(default)]
    first: u16,
    /// Items past the last cell are shown elsewhere, and are no problem.
    #[serde(default)]
    partial: bool,
    /// One cell's, placed from its corner. In them `item` is the cell's item.
    pub elements: Vec<ElementKeys>,
}

#[derive(Clone)]
pub struct Condition {
    pub when: Arc<Cel>,
    pub item: Option<usize>,
}

/// This element takes the place of a repeat, and reports a problem if a linked item has no cell.
pub struct Capacity(usize);

fn one() -> NonZeroU8 {
    NonZeroU8::MIN
}

impl Repeat {
    pub fn cells(&self) -> usize {
        usize::from(self.rows.get()) * usize::from(self.columns.get())
    }

    pub fn capacity(&self) -> Option<Capacity> {
        (!self.partial).then(|| Capacity(usize::from(self.first) + self.cells()))
    }

    /// Returns the box of the first cell.
    pub fn cell(&self, area: Area) -> Checked<Area> {
        let side =
            |whole, count: NonZeroU8| (whole + i32::from(self.gap)) / i32::from(count.get()) - i32::from(self.gap);
        Some(Area { width: side(area.width, self.columns), height: side(area.height, self.rows), ..area })
            .filter(|cell| !cell.is_empty())
            .ok_or_else(|| mistake("its cells have no room; enlarge its box, or have fewer of them"))
    }

    pub fn spread(&self, elements: &[Element], cell: Area) -> Checked<Vec<Element>> {
        if elements.iter().any(|element| element.item.is_some()) {
            return Err(mistake("a repeat cannot hold another; give it rows and columns").at("elements"));
        }
        let grid = Area::new(0, 0, self.columns.get().into(), self.rows.get().into());
        let gap = i32::from(self.gap);
        let cells =
            grid.points().map(|(column, row)| cell.moved(column * (cell.width + gap), row * (cell.height + gap)));
        let copies = cells.zip(self.first.into()..).flat_map(|(cell, item)| {
            elements.iter().map(move |element| {
                let mut copy = Element { item: Some(item), ..element.clone().moved(cell) };
                copy.conditions.iter_mut().for_each(|condition| condition.item = Some(item));
                copy
            })
        });
        Ok(copies.collect())
    }
}

impl Capacity {
    pub fn check(&self, scope: &Scope) -> Result<(), Fault> {
        let room = self.0;
        let items = scope.facts().items.len();
        if items <= room {
            return Ok(());
        }
        let message = format!("it has room for {room} items, and {items} are linked; add cells, or link fewer");
        Err(Fault::losing_price(ProblemCode::DoesNotFit, message))
    }
}

impl Element {
    pub(super) fn moved(self, into: Area) -> Self {
        Self { area: self.area.moved(into.x, into.y), ..self }
    }
}
