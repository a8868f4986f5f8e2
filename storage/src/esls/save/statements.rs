//! The statements that save ESLs and their links.

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esls::EslDetails;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId, GatewayId, ItemId};
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::links::history::LinkChange;
use shelfgraph_domain::time::Moment;

use crate::database::unreadable::IfReadable;
use crate::database::{Json, List, Packed, insertion, rows, statements};
use crate::{EslKey, LinkKey, StoreKey, TenantKey};

/// The record of a notice that has no origin and no SLA timestamp.
const EMPTY_PROVENANCE: &str = "'{}'";

rows! {
    pub struct StoredStatus { pass: i64, label: Label, delivery: IfReadable<Packed<Delivery>> }
}

statements! {
    pub fn stored_status(store: StoreKey, esl: EslKey) -> StoredStatus =
        format!("SELECT pass, label, delivery FROM esl_status WHERE store = {store} AND esl = {esl}");

    pub fn delete_due_mark(store: StoreKey, esl: EslKey) =
        format!("DELETE FROM due WHERE store = {store} AND esl = {esl}");

    pub fn delete_images(store: StoreKey, esl: EslKey) =
        format!("DELETE FROM image WHERE store = {store} AND esl = {esl}");

    pub fn delete_submissions(store: StoreKey, esl: EslKey) =
        format!("DELETE FROM submission WHERE store = {store} AND esl = {esl}");

    pub fn reset_notices(store: StoreKey, esl: EslKey, stamp: i64) =
        format!("UPDATE notice SET stamp = {stamp}, record = {EMPTY_PROVENANCE} WHERE store = {store} AND esl = {esl}");

    pub fn add_to_esl_count(store: StoreKey, growth: i64) =
        format!("UPDATE store SET esls = esls + {growth} WHERE store = {store}");

    pub fn delete_aliases(store: StoreKey, aliases: List<Barcode>) = |db| format!(
        "DELETE FROM esl_alias {}",
        db.where_each("esl_alias", &aliases, |each| format!("store = {store} AND alias {each}"))
    );

    pub fn set_gateway(store: StoreKey, esls: List<EslKey>, gateway: Option<&GatewayId>) = |db| format!(
        "UPDATE esl_status SET gateway = {gateway} {}",
        db.where_each("esl_status", &esls, |each| format!("store = {store} AND esl {each}"))
    );

    /// This statement searches the whole store, so use it only for a damaged link, whose items are not known.
    pub fn delete_all_link_items(store: StoreKey, esl: EslKey) =
        format!("DELETE FROM link_item WHERE store = {store} AND esl = {esl}");

    /// `+ 0` keeps the list of ESLs out of the index look-up, which would try every pair of an item and an ESL.
    pub fn delete_link_items(store: StoreKey, items: List<ItemId>, esls: List<EslKey>) = |db| format!(
        "DELETE FROM link_item {}",
        db.where_each("link_item", &items, |each| {
            format!("store = {store} AND item_id {each} AND esl + 0 {}", db.is_in(&esls))
        })
    );
}

insertion! {
    pub struct SavedEsl<'a> {
        store: StoreKey,
        esl: EslKey,
        tenant: TenantKey,
        barcode: &'a Barcode,
        esl_type: &'a EslTypeId,
        record: Json<&'a EslDetails>,
        link: Option<LinkKey>,
        asset: Option<&'a AssetId>,
        position: i64,
        department: Option<String>,
        removed: bool,
        moved: bool,
    } = |rows| format!(
        "INSERT INTO esl {rows} ON CONFLICT (store, esl) DO UPDATE
         SET esl_type = excluded.esl_type, record = excluded.record, link = excluded.link, asset = excluded.asset,
             position = excluded.position, department = excluded.department, removed = excluded.removed,
             moved = excluded.moved"
    );
}

insertion! {
    pub struct NewAlias<'a> { store: StoreKey, alias: &'a Barcode, barcode: &'a Barcode } =
        |rows| format!("INSERT INTO esl_alias {rows}");
}

insertion! {
    pub struct SavedLink<'a> {
        store: StoreKey,
        link: LinkKey,
        esl: EslKey,
        forced_design: Option<&'a DesignId>,
        record: String,
    } = |rows| format!(
        "INSERT INTO link {rows} ON CONFLICT (store, link) DO UPDATE
         SET esl = excluded.esl, forced_design = excluded.forced_design, record = excluded.record"
    );
}

insertion! {
    pub struct NewLinkItem<'a> { store: StoreKey, item_id: &'a ItemId, esl: EslKey, link: Option<LinkKey> } =
        |rows| format!("INSERT INTO link_item {rows}");
}

insertion! {
    pub struct PastLinkItem<'a> { store: StoreKey, item_id: &'a ItemId, esl: EslKey } =
        |rows| format!("INSERT INTO past_link_item {rows} ON CONFLICT DO NOTHING");
}

insertion! {
    pub struct NewLinkChange<'a> {
        store: StoreKey,
        stamp: i64,
        place: usize,
        link: Option<i64>,
        esl: EslKey,
        changed_at: Moment,
        by_rule: bool,
        record: Json<&'a LinkChange>,
    } = |rows| format!("INSERT INTO link_change {rows}");
}
