//! The assets of a store, such as aisles and shelves.

use async_graphql::{Context, ID, Object};
use shelfgraph_domain::esls::asset;
use shelfgraph_domain::id::AssetId;
use shelfgraph_domain::items::Properties;
use shelfgraph_storage::{EslFilter, StoreScope};

use super::list::EslConnection;
use crate::fault::{Result, nullable};
use crate::loaders::{AssetById, ChildrenOfAsset};
use crate::schema::paging::page;
use crate::schema::scalars::Json;
use crate::session::Session;
use crate::stores::types::Store;

pub struct Asset {
    store: StoreScope,
    id: AssetId,
    asset: asset::Asset,
}

impl Asset {
    pub fn new(store: &StoreScope, (id, asset): (AssetId, asset::Asset)) -> Self {
        Self { store: store.clone(), id, asset }
    }

    pub async fn find(ctx: &Context<'_>, store: &StoreScope, id: AssetId) -> Result<Option<Self>> {
        Ok(Session::of(ctx)
            .edges
            .follow(store, AssetById {}, id.clone())
            .await?
            .map(|asset| Self::new(store, (id, asset))))
    }
}

/// A part of a store, such as an aisle, a shelf or a display. The assets of a store form a tree, and an ESL can be
/// placed on one asset.
#[Object]
impl Asset {
    /// The global id, in the form `t/{tenant}/s/{store}/assets/{assetId}`.
    fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "assets", &self.id)
    }

    fn asset_id(&self) -> ID {
        self.id.as_str().into()
    }

    async fn store(&self) -> Store {
        Store(self.store.clone())
    }

    /// What kind of part this is. It can be any word, such as `aisle` or `shelf`.
    fn kind(&self) -> &str {
        &self.asset.kind
    }

    /// Orders this asset among the assets that have the same parent.
    fn position(&self) -> i32 {
        self.asset.position
    }

    /// The asset's own named values, without those that it inherits from the assets above it.
    fn properties(&self) -> Json<Properties> {
        self.asset.properties.clone().into()
    }

    /// The asset that contains this one. Null at the top of the tree.
    async fn parent(&self, ctx: &Context<'_>) -> Option<Result<Self>> {
        nullable(Self::find(ctx, &self.store, self.asset.parent.clone()?)).await
    }

    /// The assets directly under this one, in the order of their positions.
    async fn children(&self, ctx: &Context<'_>) -> Result<Vec<Self>> {
        let children = Session::of(ctx).edges.follow(&self.store, ChildrenOfAsset {}, self.id.clone()).await?;
        Ok(children.into_iter().flatten().map(|child| Self::new(&self.store, child)).collect())
    }

    /// The ESLs that are placed directly on this asset, in the order of their positions.
    async fn esls(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<EslConnection> {
        EslConnection::load(
            ctx,
            &self.store,
            EslFilter { asset: Some(self.id.clone()), ..EslFilter::default() },
            page(first, after)?,
        )
        .await
    }
}
