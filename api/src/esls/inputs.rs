//! The inputs for replacing and reporting ESLs, and for ESL types and assets.

use std::collections::BTreeSet;

use async_graphql::{ID, InputObject, MaybeUndefined};
use shelfgraph_domain::esls::asset::AssetPatch;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::esl_type::EslTypePatch;
use shelfgraph_domain::esls::health;
use shelfgraph_domain::id::{AssetId, EslTypeId};
use shelfgraph_domain::refusal::{At, Checked, at_most, each};
use shelfgraph_storage::Replacement;

use super::types::Color;
use crate::schema::scalars::{DateTime, Json, optional, patch, properties};

/// An ESL that is being replaced, and the ESL that takes its place.
#[derive(InputObject)]
pub struct ReplacementInput {
    /// The barcode of the old ESL, which has the link now.
    barcode: String,
    /// The barcode of the new ESL. It must not have a link.
    new_barcode: String,
    /// The type of the new ESL. Required if the server does not know that ESL yet, and cannot read the type from its
    /// barcode.
    esl_type_id: Option<ID>,
    /// Allows the new ESL to be taken from another store.
    #[graphql(name = "move", default)]
    take_from_other_store: bool,
}

impl ReplacementInput {
    pub fn parse(self) -> Checked<Replacement> {
        Ok(Replacement {
            old: Barcode::parse(&self.barcode).at("barcode")?,
            new: Barcode::parse(&self.new_barcode).at("newBarcode")?,
            esl_type: self.esl_type_id.map(EslTypeId::parse).transpose().at("eslTypeId")?,
            take_from_other_store: self.take_from_other_store,
        })
    }
}

const ALIASES: usize = 8;

/// What a gateway knows about one ESL from its radio.
#[derive(InputObject)]
pub struct EslReport {
    barcode: String,
    /// The type of an ESL that is new to the server. The server creates the type if its id is unknown, and never
    /// changes an existing type.
    #[graphql(name = "type")]
    esl_type: Option<EslTypeInput>,
    /// Replaces the other numbers that are printed on the ESL. There may be at most 8, and none may belong to another
    /// ESL.
    aliases: Option<Vec<String>>,
    /// True if the ESL has restarted or shows something else. The server then sends all its pages again.
    image_lost: Option<bool>,
    /// True if the battery is low. The ESL then has the problem BATTERY_LOW.
    battery_low: Option<bool>,
    /// The voltage of the ESL's battery.
    battery_millivolts: Option<i32>,
    /// The strength of the ESL's radio signal at the gateway.
    signal_dbm: Option<i32>,
    /// When the gateway last heard the ESL. If this is earlier than in the last report, the server uses only
    /// `imageLost` and `aliases`.
    last_seen_at: Option<DateTime>,
}

impl EslReport {
    pub fn parse(self) -> Checked<health::EslReport> {
        let aliases = |names: Vec<String>| {
            at_most(names.len(), ALIASES, "aliases")?;
            Ok(Vec::from_iter(BTreeSet::from_iter(each(names, |name| Barcode::parse(&name))?)))
        };
        Ok(health::EslReport {
            barcode: Barcode::parse(&self.barcode).at("barcode")?,
            esl_type: self.esl_type.map(EslTypeInput::parse).transpose().at("type")?,
            aliases: self.aliases.map(aliases).transpose().at("aliases")?,
            image_lost: self.image_lost.unwrap_or(false),
            battery_low: self.battery_low,
            battery_millivolts: self.battery_millivolts,
            signal_dbm: self.signal_dbm,
            last_seen_at: optional(self.last_seen_at).at("lastSeenAt")?,
        })
    }
}

/// A new ESL type, or a change to one.
#[derive(InputObject)]
pub struct EslTypeInput {
    /// The id of the type, which you choose.
    id: ID,
    /// The screen's width in pixels, as a shopper sees it.
    width: Option<i32>,
    /// The screen's height in pixels, as a shopper sees it.
    height: Option<i32>,
    /// The colours that the screen can show. The list must include WHITE and BLACK.
    colors: Option<Vec<Color>>,
    /// How far the server rotates an image before sending it, in degrees clockwise: 0, 90, 180 or 270. The default for
    /// a new type is 0.
    display_rotation: Option<i32>,
    /// How many images an ESL of this type can keep. The default for a new type is 1.
    pages: Option<i32>,
}

impl EslTypeInput {
    pub fn parse(self) -> Checked<EslTypePatch> {
        let Self { id, width, height, colors, display_rotation, pages } = self;
        let colors = colors.map(|colors| colors.into_iter().map(Into::into).collect());
        Ok(EslTypePatch { id: EslTypeId::parse(id).at("id")?, width, height, colors, display_rotation, pages })
    }
}

/// A new asset, or a change to one.
#[derive(InputObject)]
pub struct AssetInput {
    asset_id: ID,
    /// What kind of part this is. It can be any word, such as `aisle` or `shelf`. Required for a new asset.
    kind: Option<String>,
    /// The asset that contains this one. It must exist already, or be created by an earlier row.
    parent_id: MaybeUndefined<ID>,
    /// Orders this asset among the assets that have the same parent. The default for a new asset is 0.
    position: Option<i32>,
    /// Named values, which are merged key by key. A null value removes its key. Conditions and designs read them as
    /// `link.asset.KEY`, also for the assets under this one.
    properties: MaybeUndefined<Json>,
}

impl AssetInput {
    pub fn parse(self) -> Checked<AssetPatch> {
        Ok(AssetPatch {
            id: AssetId::parse(self.asset_id).at("assetId")?,
            kind: self.kind,
            parent: patch(self.parent_id.map_value(AssetId::parse)).at("parentId")?,
            position: self.position,
            properties: patch(self.properties.map_value(properties)).at("properties")?,
        })
    }
}
