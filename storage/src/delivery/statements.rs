//! The statements of [`super::Deliveries`].

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{EslTypeId, GatewayId};
use shelfgraph_domain::labels::Layer;
use shelfgraph_domain::stores::StoreSettings;
use shelfgraph_domain::time::Moment;

use crate::database::unreadable::IfReadable;
use crate::database::{Json, List, Packed, rows, statements};
use crate::{EslKey, StoreKey};

const SELECT_DELIVERIES: &str = "SELECT esl, stamp, delivery FROM esl_status";
const SLOTS_PER_PAGE: usize = Layer::ALL.len();
const MERGED_LAYER: usize = Layer::Merged as usize;

rows! {
    pub struct DeliveryRow { esl: EslKey, stamp: i64, delivery: IfReadable<Packed<Delivery>> }
    pub struct RadioRow { record: Json<StoreSettings>, air_free_at: Option<Moment> }
    pub struct AddressRow { esl: EslKey, barcode: Barcode, esl_type: EslTypeId }
    pub struct ImageRow { esl: EslKey, slot: usize, png: Vec<u8> }
}

statements! {
    pub fn deliveries_of(store: StoreKey, esls: List<EslKey>) -> DeliveryRow =
        |db| db.for_each(&esls, |each| format!("{SELECT_DELIVERIES} WHERE store = {store} AND esl {each}"));

    pub fn expired_deliveries(store: StoreKey, now: Moment, limit: usize) -> DeliveryRow =
        format!("{SELECT_DELIVERIES} WHERE store = {store} AND tick_at <= {now} ORDER BY tick_at LIMIT {limit}");

    /// The column `turn` holds the send order.
    pub fn ready_deliveries(store: StoreKey, below_send_order: i64, gateway: Option<&GatewayId>, limit: usize)
        -> DeliveryRow = format!(
            "{SELECT_DELIVERIES} WHERE store = {store} AND turn < {below_send_order}
             AND ({gateway} IS NULL OR gateway IS NULL OR gateway = {gateway}) ORDER BY turn, esl LIMIT {limit}"
        );

    pub fn radio(store: StoreKey) -> RadioRow = format!("SELECT record, air_free_at FROM store WHERE store = {store}");

    pub fn book_air(store: StoreKey, until: Moment) =
        format!("UPDATE store SET air_free_at = {until} WHERE store = {store}");

    pub fn addresses(store: StoreKey, esls: List<EslKey>) -> AddressRow = |db| db.for_each(&esls, |each| {
        format!("SELECT esl, barcode, esl_type FROM esl WHERE store = {store} AND esl {each}")
    });

    pub fn merged_images(store: StoreKey, esls: List<EslKey>) -> ImageRow = |db| db.for_each(&esls, |each| format!(
        "SELECT esl, slot, png FROM image
         WHERE store = {store} AND esl {each} AND slot % {SLOTS_PER_PAGE} = {MERGED_LAYER}"
    ));
}
