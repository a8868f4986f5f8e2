//! Each kind of edge, and the one storage call that loads it for many.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::asset::Asset;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::health::Gateway;
use shelfgraph_domain::id::AssetId;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::item::Item;
use shelfgraph_domain::item::PriceChange;
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::Backlog;
use shelfgraph_storage::ChangeRecord;
use shelfgraph_storage::Counts;
use shelfgraph_storage::EslFilter;
use shelfgraph_storage::EslKey;
use shelfgraph_storage::EslPlace;
use shelfgraph_storage::EslRecord;
use shelfgraph_storage::ItemFilter;
use shelfgraph_storage::LinkKey;
use shelfgraph_storage::LinkRecord;
use shelfgraph_storage::Position;
use shelfgraph_storage::Result;
use shelfgraph_storage::Slice;
use shelfgraph_storage::StoreScope;
use shelfgraph_storage::StoredImage;
use shelfgraph_storage::Studied;

use super::Edge;

macro_rules! edges {
    ($($name:ident { $($argument:ident: $type:ty),* }: $from:ty => $to:ty =
        |$store:ident, $keys:pat_param| $load:expr;)*) => {$(
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub struct $name { $(pub $argument: $type),* }

        impl Edge for $name {
            type From = $from;
            type To = $to;

            async fn load(&self, $store: &StoreScope, $keys: &[$from]) -> Result<HashMap<$from, $to>> {
                let Self { $($argument),* } = self.clone();
                Ok(HashMap::from_iter($load))
            }
        }
    )*};
}

edges! {
    ItemById {}: ItemId => Arc<Item> = |store, ids| store.items(ids).await?;
    ItemsWithCode {}: String => Vec<ItemId> = |store, codes| store.items_with_codes(codes).await?;
    PriceHistory { from: Moment, first: usize }: ItemId => Slice<PriceChange> =
        |store, ids| store.price_histories(ids, from, first).await?;
    LinksOfItem { after: Option<EslKey>, first: usize }: ItemId => Slice<Arc<LinkRecord>> =
        |store, ids| store.links_of_items(ids, after, first).await?;
    LinkByKey {}: LinkKey => Arc<LinkRecord> =
        |store, keys| store.links(keys).await?.into_iter().map(|link| (link.key, link));
    EslByKey {}: EslKey => Arc<EslRecord> =
        |store, keys| store.esls(keys).await?.into_iter().map(|record| (record.key, record));
    EslByBarcode {}: Barcode => Arc<EslRecord> =
        |store, barcodes| store.esls_by_barcode(barcodes).await?.into_iter()
            .map(|record| (record.esl.barcode.clone(), record));
    ImageOfEsl { slot: usize }: EslKey => StoredImage =
        |store, keys| store.images(keys, slot).await?.into_iter().map(|image| (image.esl, image));
    AssetById {}: AssetId => Asset = |store, ids| store.assets(ids).await?;
    ChildrenOfAsset {}: AssetId => Vec<(AssetId, Asset)> = |store, ids| store.children_of_assets(ids).await?;

    AssetsOfStore { after: String, first: usize }: () => Slice<(AssetId, Asset)> =
        |store, _| [((), store.list_assets(&after, first).await?)];
    ItemsOfStore { filter: ItemFilter, after: String, first: usize }: () => Slice<(ItemId, Arc<Item>)> =
        |store, _| [((), store.find_items(&filter, &after, first).await?)];
    ItemCount { filter: ItemFilter }: () => usize = |store, _| [((), store.count_items(&filter).await?)];
    EslsOfStore { filter: EslFilter, after: Option<EslPlace>, first: usize }: () => Slice<Arc<EslRecord>> =
        |store, _| [((), store.list_esls(&filter, after, first).await?)];
    EslCount { filter: EslFilter }: () => usize = |store, _| [((), store.count_esls(&filter).await?)];
    CountsOfStore {}: () => Counts = |store, _| [((), store.counts().await?)];
    GatewaysOfStore {}: () => Vec<Gateway> = |store, _| [((), store.gateways().await?)];
    SpecimenOfEsl {}: Barcode => Studied =
        |store, barcodes| store.specimens(barcodes).await?.into_iter().map(|it| (it.0.esl.barcode.clone(), it));
    HistoryOfLink { before: Option<Position>, first: usize }: LinkKey => Slice<ChangeRecord> =
        |store, links| store.link_histories(links, before, first).await?;
    BarcodeOfAlias {}: Barcode => Barcode = |store, names| {
        let mut barcodes = names.to_vec();
        store.resolve_aliases(barcodes.iter_mut().collect()).await?;
        names.iter().cloned().zip(barcodes)
    };
    BacklogOfStore {}: () => Backlog = |store, _| [((), store.backlog().await?)];
}
