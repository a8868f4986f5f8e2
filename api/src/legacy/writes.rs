//! The old producers' writes, each translated onto the present records in the caller's own transaction.

use std::collections::HashMap;

use async_graphql::{Context, ID, InputObject, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{DesignId, ItemId};
use shelfgraph_domain::labels::notice::Provenance;
use shelfgraph_domain::legacy::bridge::{Bridge, LinkV1};
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::refusal::{At, Checked, Refusal, short_text};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{LinkWrite, StoreScope};

use super::cross;
use crate::fault::Result;
use crate::graph::{BatchPayload, DateTime, ImageRow, LinkStatus, batch, optional, rows, submit};
use crate::session::Session;

/// A link in the older system's flat format. A link with several items keeps its other items, and every link keeps its
/// facings.
#[derive(InputObject)]
#[graphql(name = "LinkV1Input")]
struct LinkV1Input {
    esl_id: String,
    /// The item that becomes the link's first item.
    item_id: ID,
    /// The design to force. Without one, the scenarios choose.
    design_id: Option<ID>,
    /// Whether the ESL shows the link. DELETED deletes the link.
    #[graphql(default_with = "LinkStatus::Active")]
    status: LinkStatus,
}

/// The design that a linked ESL must show, in the older system's format.
#[derive(InputObject)]
struct DesignerLinkInput {
    esl_id: String,
    /// The id of the design. The server forces it on the link, unless the scenarios have already chosen it. Null
    /// deletes the designer link, so that the scenarios choose again.
    canvas_id: Option<ID>,
}

/// A page that the older system's renderer has drawn. The store must have STUDIO in its `outsideRenderers`.
#[derive(InputObject)]
struct RenderedImageInput {
    esl_id: String,
    #[graphql(default)]
    page: i32,
    /// The `revision` of the `RenderRequest` from which the image was drawn.
    revision: String,
    /// The image, as a PNG in base64. Null deletes the page's image.
    png: Option<String>,
}

fn barcode(esl_id: &str) -> Checked<Barcode> {
    Barcode::parse(esl_id).at("eslId")
}

/// What every write to a bridge comes with.
struct Write {
    bridge: Bridge,
    action: Action,
    store_id: ID,
    origin: Option<String>,
    sla_timestamp: Option<DateTime>,
}

impl Write {
    async fn begin(self, session: &Session) -> Result<(StoreScope, Cause)> {
        let store = session.store(self.action, &self.store_id).await?;
        self.origin.as_deref().map_or(Ok(()), short_text).at("origin")?;
        let sla = optional(self.sla_timestamp).at("slaTimestamp")?;
        if sla.is_some_and(|sla| sla <= Moment(0)) {
            Err(Refusal::invalid("it is before 1970").at("slaTimestamp"))?;
        }
        cross(session, self.bridge, true, self.origin.as_deref()).await?;
        let provenance = Provenance { origin: self.origin, sla };
        Ok((store, Cause { provenance, ..Cause::new(&session.caller.grant.name, Reason::Bridge) }))
    }
}

#[derive(Default)]
pub struct Writes;

#[Object]
impl Writes {
    /// Creates, changes or deletes links in the older system's flat format. It needs the bridge LINK_V1.
    async fn legacy_links_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] links: Vec<LinkV1Input>,
        origin: Option<String>,
        sla_timestamp: Option<DateTime>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let write = Write { bridge: Bridge::LinkV1, action: Action::Link, store_id, origin, sla_timestamp };
        let parse = |link: LinkV1Input| {
            let item_id = Some(ItemId::parse(link.item_id).at("itemId")?);
            let design = link.design_id.map(DesignId::parse);
            let flat = LinkV1 { item_id, design: design.transpose().at("designId")?, status: link.status.into() };
            Ok(LinkWrite::V1(barcode(&link.esl_id)?, flat))
        };
        batch("links", async {
            let (store, cause) = write.begin(session).await?;
            Ok(store.links().write(rows("links", links, parse)?, &session.caller.grant, Some(cause)).await?)
        })
        .await
    }

    /// Sets the designs of linked ESLs in the older system's format. It needs the bridge DESIGNER_LINK.
    async fn legacy_designer_links_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] links: Vec<DesignerLinkInput>,
        origin: Option<String>,
        sla_timestamp: Option<DateTime>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let write = Write { bridge: Bridge::DesignerLink, action: Action::Link, store_id, origin, sla_timestamp };
        let parse = |link: DesignerLinkInput| {
            Ok((barcode(&link.esl_id)?, link.canvas_id.map(DesignId::parse).transpose().at("canvasId")?))
        };
        batch("links", async {
            let (store, cause) = write.begin(session).await?;
            let mut rows = rows("links", links, parse)?;
            store.esls().resolve_aliases(rows.iter_mut().flatten().map(|(barcode, _)| barcode).collect()).await?;
            let esls = store
                .esls()
                .by_barcode(&Vec::from_iter(rows.iter().flatten().map(|(barcode, _)| barcode.clone())))
                .await?;
            let by_scenario = esls.iter().filter(|esl| esl.label.scenario.is_some());
            let shown: HashMap<_, _> =
                by_scenario.filter_map(|esl| Some((&esl.esl.barcode, &esl.label.design.as_ref()?.0))).collect();
            let row = |(barcode, canvas): (Barcode, _)| {
                LinkWrite::Designer(barcode.clone(), shown.get(&barcode).copied().cloned(), canvas)
            };
            Ok(store
                .links()
                .write(rows.into_iter().map(|each| each.map(row)).collect(), &session.caller.grant, Some(cause))
                .await?)
        })
        .await
    }

    /// Stores Studio images that the older system's renderer has drawn. It needs the bridge RENDERED_IMAGE.
    async fn legacy_rendered_images_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each page.")] images: Vec<RenderedImageInput>,
        origin: Option<String>,
        sla_timestamp: Option<DateTime>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let write = Write { bridge: Bridge::RenderedImage, action: Action::EditItems, store_id, origin, sla_timestamp };
        let parse = |RenderedImageInput { esl_id, page, revision, png }| {
            Ok(ImageRow { barcode: barcode(&esl_id)?, page, revision, png })
        };
        batch("images", async {
            let (store, cause) = write.begin(session).await?;
            submit(session, &store, RenderSystem::Studio, rows("images", images, parse)?, cause.provenance).await
        })
        .await
    }
}
