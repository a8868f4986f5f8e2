//! Reads ECC models, the bridges' status, and records through the bridges.

use std::sync::Arc;

use async_graphql::{Context, ID, Object};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::EccModelId;
use shelfgraph_domain::legacy::bridge;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_storage::{EslRecord, StoreScope};

use super::bridge_use::cross;
use super::types::{BridgeStatus, BridgeUse, DesignerLink, EccModel, LinkV1, RenderedImage};
use crate::fault::{Result, nullable};
use crate::loaders::EslByBarcode;
use crate::session::Session;

#[derive(Default)]
pub struct LegacyQueries;

#[Object]
impl LegacyQueries {
    /// Reads records in the older system's format, through the migration bridges.
    async fn legacy(&self, ctx: &Context<'_>) -> Result<LegacyQuery> {
        Session::of(ctx).tenant(Action::Read).map(|_| LegacyQuery)
    }

    /// The status of all three migration bridges, with their last uses.
    async fn bridges(&self, ctx: &Context<'_>) -> Result<Vec<BridgeStatus>> {
        let session = Session::of(ctx);
        let library = session.library().await?;
        let status = async |bridge| {
            let uses = session.caller.tenant.bridge_uses(bridge).await?;
            let last = |is_write| {
                uses.iter()
                    .find(|it| it.is_write == is_write)
                    .map(|it| BridgeUse { at: it.at.into(), by: it.by.clone() })
            };
            Ok(BridgeStatus {
                bridge: bridge.into(),
                enabled: library.bridges.contains(&bridge),
                last_read: last(false),
                last_write: last(true),
            })
        };
        try_join_all(bridge::Bridge::ALL.map(status)).await
    }

    /// Finds an ECC model by its id. Null if there is none.
    async fn ecc_model(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ECC model.")] id: ID,
    ) -> Option<Result<EccModel>> {
        nullable(async { Ok(EccModel::find(&Session::of(ctx).library().await?, &EccModelId::known(id))) }).await
    }

    /// All ECC models, in the order of their ids.
    async fn ecc_models(&self, ctx: &Context<'_>) -> Result<Vec<EccModel>> {
        Ok(EccModel::all(&Session::of(ctx).library().await?).collect())
    }
}

async fn read(
    session: &Session,
    bridge: Bridge,
    store_id: &ID,
    barcode: &str,
) -> Result<Option<(StoreScope, Arc<EslRecord>)>> {
    let store = session.store(Action::Read, store_id).await?;
    cross(session, bridge, false, None).await?;
    let mut barcode = Barcode::parse(barcode)?;
    store.esls().resolve_aliases(vec![&mut barcode]).await?;
    Ok(session.edges.follow(&store, EslByBarcode {}, barcode).await?.map(|esl| (store, esl)))
}

pub struct LegacyQuery;

/// Reads records in the older system's format. A field whose bridge is off fails with BRIDGE_OFF.
#[Object]
impl LegacyQuery {
    /// An ESL's flat link, through the bridge LINK_V1. Null if the ESL has no link.
    async fn link(&self, ctx: &Context<'_>, store_id: ID, esl_id: String) -> Option<Result<LinkV1>> {
        let session = Session::of(ctx);
        nullable(async {
            let Some((store, esl)) = read(session, Bridge::LinkV1, &store_id, &esl_id).await? else { return Ok(None) };
            Ok(esl.link.as_ref().map(|it| LinkV1::of(session.id(&store, "links", it.key), &esl.esl.barcode, &it.link)))
        })
        .await
    }

    /// An ESL's chosen design, through the bridge DESIGNER_LINK. Null if no design is chosen.
    async fn designer_link(&self, ctx: &Context<'_>, store_id: ID, esl_id: String) -> Option<Result<DesignerLink>> {
        let session = Session::of(ctx);
        let found = read(session, Bridge::DesignerLink, &store_id, &esl_id);
        nullable(async { Ok(found.await?.and_then(|(store, esl)| DesignerLink::of(session, &store, &esl))) }).await
    }

    /// A page's Studio image, through the bridge RENDERED_IMAGE. Null if the page has none.
    async fn rendered_image(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        esl_id: String,
        #[graphql(default)] page: i32,
    ) -> Option<Result<RenderedImage>> {
        nullable(async {
            let found = read(Session::of(ctx), Bridge::RenderedImage, &store_id, &esl_id).await?;
            let Some(((store, esl), page)) = found.zip(page.try_into().ok()) else { return Ok(None) };
            RenderedImage::of(ctx, &store, &esl, page).await
        })
        .await
    }
}
