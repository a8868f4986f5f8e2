//! The inputs for links and their items.

use async_graphql::{ID, InputObject, MaybeUndefined};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId, ItemId};
use shelfgraph_domain::items::scan;
use shelfgraph_domain::links::{ItemReference, LinkPatch};
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, within};

use super::types::RenderSystem;
use crate::schema::scalars::{Json, list_patch, patch, properties};

/// A new link, or a change to one.
#[derive(InputObject)]
pub struct LinkInput {
    barcode: String,
    /// The ESL's type. Required for a new ESL, unless the server can read the type from the barcode.
    esl_type_id: Option<ID>,
    /// The items that the ESL shows. If you replace all the link's items, the server also clears its forced design and
    /// makes it active, unless this row sets those fields.
    items: MaybeUndefined<Vec<LinkedItemInput>>,
    /// The track that draws the label. The default for a new link is the store's `system`, or else the tenant's.
    system: Option<RenderSystem>,
    /// Where the ESL is, as free text. Conditions and designs read it as `link.location`.
    location: MaybeUndefined<String>,
    /// The ESL's department, as free text. Conditions and designs read it as `link.department`.
    department: MaybeUndefined<String>,
    /// The shelf or other asset on which the ESL is placed. A row that gives this and no field of a link places the ESL
    /// without linking it.
    asset_id: MaybeUndefined<ID>,
    /// Orders the ESL among the ESLs on its asset. It is cleared when the asset changes, unless this row gives it.
    position: MaybeUndefined<i32>,
    /// A design to show instead of the one that the scenarios choose. A link with a forced design does not need items.
    forced_design_id: MaybeUndefined<ID>,
    /// False blanks the ESL but keeps the link. True shows the link again.
    active: Option<bool>,
    /// Named values, which are merged key by key. Designs read them as `params.KEY`. They override the parameters of an
    /// ECC model.
    parameters: MaybeUndefined<Json>,
    /// Named values for whatever draws the label, which are merged key by key and read as `link.hints.KEY`. The hint
    /// `rotation` replaces the rotation of the ECC model.
    hints: MaybeUndefined<Json>,
    /// False protects this link from the auto-unlink rules.
    auto_unlink: Option<bool>,
    /// Allows the ESL to be taken from another store. Without it, such a row is refused with ESL_IN_OTHER_STORE.
    #[graphql(name = "move", default)]
    take_from_other_store: bool,
}

/// An item to show on an ESL. Give either `itemId` or `code`.
#[derive(InputObject)]
struct LinkedItemInput {
    item_id: Option<ID>,
    /// The item's GTIN or one of its other codes, as a scanner typed it. A code that several items have is refused with
    /// AMBIGUOUS_CODE.
    code: Option<String>,
    /// How many packages of the item stand side by side on the shelf.
    #[graphql(default = 1)]
    facings: i32,
}

impl LinkInput {
    pub fn parse(self) -> Checked<LinkPatch> {
        Ok(LinkPatch {
            barcode: Barcode::parse(&self.barcode).at("barcode")?,
            esl_type: self.esl_type_id.map(EslTypeId::parse).transpose().at("eslTypeId")?,
            items: list_patch(self.items).map(|items| each(items, LinkedItemInput::parse)).transpose().at("items")?,
            system: self.system.map(Into::into),
            location: self.location.into(),
            department: self.department.into(),
            asset: patch(self.asset_id.map_value(AssetId::parse)).at("assetId")?,
            position: self.position.into(),
            forced_design: patch(self.forced_design_id.map_value(DesignId::parse)).at("forcedDesignId")?,
            active: self.active,
            parameters: patch(self.parameters.map_value(properties)).at("parameters")?,
            hints: patch(self.hints.map_value(properties)).at("hints")?,
            auto_unlink: self.auto_unlink,
            origin: None,
            take_from_other_store: self.take_from_other_store,
        })
    }
}

impl LinkedItemInput {
    fn parse(self) -> Checked<(ItemReference, u16)> {
        let reference = match (self.item_id, self.code) {
            (Some(id), None) => ItemReference::Id(ItemId::parse(id).at("itemId")?),
            (None, Some(code)) => ItemReference::Code(scan::comparable(&code)),
            _ => return Err(Refusal::invalid("give either an itemId or a code")),
        };
        Ok((reference, within(self.facings, 1..=u16::MAX).at("facings")?))
    }
}
