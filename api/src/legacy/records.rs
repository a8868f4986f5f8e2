//! The old system's records, as they are read from the present ones.

use std::sync::Arc;

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::ImageSource;
use shelfgraph_domain::legacy::bridge;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::links::Link;
use shelfgraph_storage::{EslRecord, StoreScope};

use super::cross;
use crate::edges::EslByBarcode;
use crate::fault::{Result, nullable};
use crate::graph::{DateTime, EslImage, LinkStatus};
use crate::session::Session;

/// The flat link.
#[derive(SimpleObject)]
pub struct LinkV1 {
    /// As `Link.id`.
    link_id: ID,
    esl_id: String,
    /// The link's first item. Null if it has none.
    item_id: Option<ID>,
    /// The forced design.
    design_id: Option<ID>,
    /// DELETED comes only in events.
    status: LinkStatus,
}

/// The design that the evaluator has chosen for a link.
#[derive(SimpleObject)]
pub struct DesignerLink {
    /// As `Link.id`.
    link_id: ID,
    /// The design's id.
    canvas_id: ID,
    /// The version that the ESL's image is drawn from.
    design_version: i64,
    author: Option<String>,
    /// When the link was made.
    creation_timestamp: DateTime,
}

/// One page's Studio image.
#[derive(SimpleObject)]
pub struct RenderedImage {
    page: usize,
    /// A signed URL, as `EslImage.url`.
    file_path: String,
    /// Degrees clockwise.
    rotation: i32,
}

impl LinkV1 {
    pub fn of(link_id: ID, barcode: &Barcode, link: &Link) -> Self {
        let bridge::LinkV1 { item_id, design, status } = bridge::LinkV1::of(link);
        Self {
            link_id,
            esl_id: barcode.to_string(),
            item_id: item_id.map(Into::into),
            design_id: design.map(Into::into),
            status: status.into(),
        }
    }
}

impl DesignerLink {
    pub fn of(session: &Session, store: &StoreScope, esl: &EslRecord) -> Option<Self> {
        let (link, (design, version)) = esl.link.as_ref().zip(esl.label.design.as_ref())?;
        Some(Self {
            link_id: session.id(store, "links", link.key),
            canvas_id: design.into(),
            design_version: *version,
            author: Some(link.link.author.to_string()),
            creation_timestamp: link.link.created_at.into(),
        })
    }
}

impl RenderedImage {
    pub async fn of(ctx: &Context<'_>, store: &StoreScope, esl: &Arc<EslRecord>, page: usize) -> Result<Option<Self>> {
        let image = EslImage::find(ctx, store, esl, page, Some(ImageSource::Studio)).await?;
        Ok(image.map(|it| Self { page, file_path: it.signed_url(ctx), rotation: it.image.rotation.degrees() }))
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

/// The old system's records. A bridge that is off answers BRIDGE_OFF.
#[Object]
impl LegacyQuery {
    /// Null if the ESL has no link.
    async fn link(&self, ctx: &Context<'_>, store_id: ID, esl_id: String) -> Option<Result<LinkV1>> {
        let session = Session::of(ctx);
        nullable(async {
            let Some((store, esl)) = read(session, Bridge::LinkV1, &store_id, &esl_id).await? else { return Ok(None) };
            Ok(esl.link.as_ref().map(|it| LinkV1::of(session.id(&store, "links", it.key), &esl.esl.barcode, &it.link)))
        })
        .await
    }

    /// Null if no design is chosen for the ESL.
    async fn designer_link(&self, ctx: &Context<'_>, store_id: ID, esl_id: String) -> Option<Result<DesignerLink>> {
        let session = Session::of(ctx);
        let found = read(session, Bridge::DesignerLink, &store_id, &esl_id);
        nullable(async { Ok(found.await?.and_then(|(store, esl)| DesignerLink::of(session, &store, &esl))) }).await
    }

    /// Null if the page has no Studio image.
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
