//! A store's assets.

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::asset;
use shelfgraph_domain::esls::asset::AssetPatch;
use shelfgraph_domain::id::AssetId;
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::refusal::{At, Checked};
use shelfgraph_storage::{EslFilter, StoreScope};

use super::esl_lists::EslConnection;
use super::paging::page;
use super::payloads::{BatchPayload, batch, rows};
use super::scalars::{Json, patch, properties};
use super::stores::Store;
use crate::edges::{AssetById, ChildrenOfAsset};
use crate::fault::{Result, nullable};
use crate::session::Session;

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
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "assets", &self.id)
    }

    async fn asset_id(&self) -> ID {
        self.id.as_str().into()
    }

    async fn store(&self) -> Store {
        Store(self.store.clone())
    }

    /// What kind of part this is. It can be any word, such as `aisle` or `shelf`.
    async fn kind(&self) -> &str {
        &self.asset.kind
    }

    /// Orders this asset among the assets that have the same parent.
    async fn position(&self) -> i32 {
        self.asset.position
    }

    /// The asset's own named values, without those that it inherits from the assets above it.
    async fn properties(&self) -> Json<Properties> {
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

/// A new asset, or a change to one.
#[derive(InputObject)]
struct AssetInput {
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
    fn parse(self) -> Checked<AssetPatch> {
        Ok(AssetPatch {
            id: AssetId::parse(self.asset_id).at("assetId")?,
            kind: self.kind,
            parent: patch(self.parent_id.map_value(AssetId::parse)).at("parentId")?,
            position: self.position,
            properties: patch(self.properties.map_value(properties)).at("properties")?,
        })
    }
}

#[derive(Default)]
pub struct AssetMutations;

#[Object]
impl AssetMutations {
    /// Creates or changes assets. If an asset gets another parent, its ESLs move with it.
    async fn assets_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each asset.")] assets: Vec<AssetInput>,
    ) -> Result<BatchPayload> {
        let set = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            Ok(store.assets().set(rows("assets", assets, AssetInput::parse)?).await?)
        };
        batch("assets", set).await
    }

    /// Deletes assets. An asset that has an ESL on it, or another asset under it, is refused with IN_USE.
    async fn assets_delete(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The assets to delete.")] asset_ids: Vec<ID>,
    ) -> Result<BatchPayload> {
        let delete = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            Ok(store.assets().delete(rows("assetIds", asset_ids, AssetId::parse)?).await?)
        };
        batch("assetIds", delete).await
    }
}
