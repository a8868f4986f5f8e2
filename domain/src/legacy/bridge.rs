//! The migration bridges: the old system's flat records, translated to and from links.

use serde::{Deserialize, Serialize};

use crate::esls::barcode::Barcode;
use crate::id::{DesignId, ItemId};
use crate::library::Library;
use crate::links::{ItemReference, Link, LinkPatch, LinkStatus};
use crate::refusal::{Checked, Code, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Bridge {
    LinkV1,
    DesignerLink,
    RenderedImage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinkV1 {
    /// This is `None` for a sign, which has no items.
    pub item_id: Option<ItemId>,
    pub design: Option<DesignId>,
    pub status: LinkStatus,
}

impl Bridge {
    pub const ALL: [Self; 3] = [Self::LinkV1, Self::DesignerLink, Self::RenderedImage];

    pub fn check_on(self, library: &Library) -> Checked<()> {
        let off = || Refusal::new(Code::BridgeOff, format!("the bridge {self} is off; switch it on with bridgeSet"));
        library.bridges.contains(&self).then_some(()).ok_or_else(off)
    }
}

impl LinkV1 {
    pub fn of(link: &Link) -> Self {
        Self { item_id: link.item_ids().next().cloned(), design: link.forced_design.clone(), status: link.status }
    }

    /// Returns the patch for the link, or `None` if the link must be deleted. The item becomes the link's first item. A
    /// new item takes the facings of the item that it replaces, and an item that is already on the link keeps its own.
    pub fn patch(&self, barcode: &Barcode, present: Option<&Link>) -> Option<LinkPatch> {
        let mut items = Vec::from_iter(present.iter().flat_map(|link| &link.items).map(|it| (&it.item_id, it.facings)));
        let is_first = items.first().is_none_or(|&(first, _)| self.item_id.as_ref().is_none_or(|id| id == first));
        let references = |items: Vec<(&ItemId, _)>| {
            Some(items.into_iter().map(|(id, facings)| (ItemReference::Id(id.clone()), facings)).collect())
        };
        if self.status == LinkStatus::Deleted {
            // The flat link stands for the first item only. A late deletion of an earlier item must not blank the ESL.
            items.retain(|&(id, _)| Some(id) != self.item_id.as_ref());
            return (!is_first).then(|| LinkPatch { items: references(items), ..LinkPatch::new(barcode.clone()) });
        } else if let Some(id) = &self.item_id {
            match (items.iter().position(|&(held, _)| held == id), items.first_mut()) {
                (Some(place), _) => items[..=place].rotate_right(1),
                (None, Some((first, _))) => *first = id,
                (None, None) => items.push((id, 1)),
            }
        }
        Some(LinkPatch {
            items: references(items),
            forced_design: Some(self.design.clone()),
            active: Some(self.status == LinkStatus::Active),
            ..LinkPatch::new(barcode.clone())
        })
    }
}

/// Returns the patch for a designer link, which names the design that an ESL shows. If it names the design that the
/// scenarios have already chosen, no design is forced.
pub fn designer_patch(
    barcode: &Barcode,
    link: &Link,
    shown: Option<&DesignId>,
    canvas: Option<&DesignId>,
) -> LinkPatch {
    let is_echo = link.forced_design.is_none() && canvas == shown;
    LinkPatch { forced_design: (!is_echo).then(|| canvas.cloned()), ..LinkPatch::new(barcode.clone()) }
}
