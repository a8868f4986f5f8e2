//! Changes ECC models, switches bridges, and translates the older system's writes into current records.

use std::collections::HashMap;

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::id::{DesignId, EccModelId, EslTypeId, ItemId};
use shelfgraph_domain::labels::notice::Provenance;
use shelfgraph_domain::legacy::bridge::{Bridge, LinkV1};
use shelfgraph_domain::legacy::ecc;
use shelfgraph_domain::links::RenderSystem;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::properties;
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, short_text};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{LinkWrite, StoreScope};

use super::bridge_use::cross;
use super::inputs::{DesignerLinkInput, EccModelInput, LinkV1Input, RenderedImageInput};
use super::types::EccModel;
use crate::fault::{Result, in_input};
use crate::labels::submission::{ImageRow, submit};
use crate::schema::payloads::{BatchPayload, UserError, attempt, batch, deletion, rows, single};
use crate::schema::scalars;
use crate::schema::scalars::{DateTime, optional, patch};
use crate::session::Session;

#[derive(Default)]
pub struct LegacyMutations;

#[Object]
impl LegacyMutations {
    /// Switches a migration bridge on or off for the tenant. A bridge that is off ends its subscriptions, and refuses
    /// requests with BRIDGE_OFF.
    async fn bridge_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The bridge to switch.")] bridge: super::types::Bridge,
        #[graphql(desc = "True switches the bridge on, and false switches it off.")] enabled: bool,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        single(async { Ok(tenant.set_bridge(bridge.into(), enabled).await?) }).await
    }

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

    /// Creates or changes an ECC model, and assigns it to exactly the given ESL types.
    async fn ecc_model_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The model to create or change.")] input: EccModelInput,
    ) -> Result<EccModelPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = in_input(async {
            let id = EccModelId::parse(input.id).at("id")?;
            let rotation = Rotation::from_degrees(input.rotation).at("rotation")?;
            let esl_types = each(input.esl_type_ids, EslTypeId::parse).at("eslTypeIds")?;
            let given = patch(input.parameters.map_value(scalars::properties)).at("parameters")?;
            let document =
                Session::of(ctx).compute(|| shelfgraph_render::accept(input.document.0)).await?.at("document")?;
            let change = |present: Option<&ecc::EccModel>| {
                let mut parameters =
                    present.filter(|_| given.is_none()).map(|it| it.parameters.clone()).unwrap_or_default();
                properties::merge(&mut parameters, &given).at("parameters")?;
                Ok(ecc::EccModel { id: id.clone(), version: 0, document, esl_types, parameters, rotation })
            };
            tenant.set_ecc_model(&id, change).await??;
            Ok(EccModel::find(&tenant.library().await?, &id))
        });
        attempt(set).await.map(|(model, user_errors)| EccModelPayload { ecc_model: model.flatten(), user_errors })
    }

    /// Deletes an ECC model. A model that is assigned to an ESL type is refused with IN_USE.
    async fn ecc_model_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ECC model to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EccModelId::parse, async |id| tenant.delete_ecc_model(&id).await).await
    }
}

/// The result of creating or changing an ECC model.
#[derive(SimpleObject)]
struct EccModelPayload {
    /// The model after the change. Null if the request was refused.
    ecc_model: Option<EccModel>,
    user_errors: Vec<UserError>,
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
