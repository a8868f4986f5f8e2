//! An ESL and its state.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object};
use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::health::silent_gateway;
use shelfgraph_domain::labels::problem;
use shelfgraph_domain::stores::GatewayKind;
use shelfgraph_storage::{EslRecord, StoreScope};

use super::asset::Asset;
use super::esl_type::EslType;
use crate::fault::{Fault, Result, nullable};
use crate::labels::types::{EslImage, Problem, RenderRequest};
use crate::links::types::{Link, RenderSystem};
use crate::loaders::{BarcodeOfAlias, EslByBarcode, GatewaysOfStore};
use crate::request::PlainPage;
use crate::scenarios::types::Explanation;
use crate::schema::scalars::DateTime;
use crate::session::Session;
use crate::stores::types::Store;

pub struct Esl {
    store: StoreScope,
    pub record: Arc<EslRecord>,
}

/// How far the last change has progressed towards an ESL's screen.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "esls::EslState")]
pub enum EslState {
    /// A change was accepted, and the server has not drawn the new images yet.
    Updating,
    /// The images are drawn, and the ESL has not acknowledged them yet.
    Waiting,
    /// The ESL has acknowledged its current images, or has never had any.
    Ok,
    /// The last attempt to send an image to the ESL failed. The server will try again.
    Failed,
}

impl Esl {
    pub fn new(store: &StoreScope, record: Arc<EslRecord>) -> Self {
        Self { store: store.clone(), record }
    }

    /// Finds an ESL by its barcode or by an alias.
    pub async fn find(ctx: &Context<'_>, store: &StoreScope, name: Barcode) -> Result<Option<Self>> {
        let edges = &Session::of(ctx).edges;
        let record = match edges.follow(store, EslByBarcode {}, name.clone()).await? {
            None => edges.follow(store, EslByBarcode {}, edges.get(store, BarcodeOfAlias {}, name).await?).await?,
            found => found,
        };
        Ok(record.map(|record| Self::new(store, record)))
    }
}

/// An electronic shelf label: a small device with a screen, which shows a product's price on a shelf.
#[Object]
impl Esl {
    /// The global id, in the form `t/{tenant}/s/{store}/esls/{barcode}`.
    fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "esls", &self.record.esl.barcode)
    }

    fn barcode(&self) -> &str {
        self.record.esl.barcode.as_str()
    }

    async fn store(&self) -> Store {
        Store(self.store.clone())
    }

    /// The kind of device, which gives the screen's size and colours.
    #[graphql(name = "type")]
    async fn esl_type(&self, ctx: &Context<'_>) -> Result<EslType> {
        let library = Session::of(ctx).edges.library().await?;
        library.esl_type(&self.record.esl.esl_type).cloned().map(EslType).map_err(Fault::internal)
    }

    /// The department that was given when the ESL was linked. It is free text.
    fn department(&self) -> Option<&str> {
        self.record.esl.details.department.as_deref()
    }

    /// The shelf or other asset on which the ESL is placed. Null if it is not placed.
    async fn asset(&self, ctx: &Context<'_>) -> Option<Result<Asset>> {
        nullable(Asset::find(ctx, &self.store, self.record.esl.details.asset.clone()?)).await
    }

    /// Orders this ESL among the ESLs on the same asset.
    fn position(&self) -> Option<i32> {
        self.record.esl.details.position
    }

    /// The link that says which items this ESL shows. Null if it has no link, and is therefore blank.
    async fn link(&self) -> Option<Link> {
        Some(Link::new(&self.store, self.record.link.clone()?, Some(self.record.clone())))
    }

    /// The final image that a page must show. The screen may still show an older one: see `state`. Null if the page
    /// must be blank.
    async fn image(&self, ctx: &Context<'_>, #[graphql(default)] page: i32) -> Option<Result<EslImage>> {
        nullable(EslImage::find(ctx, &self.store, &self.record, page.try_into().ok()?, None)).await
    }

    /// How far the last change has progressed towards the screen.
    fn state(&self) -> EslState {
        self.record.state.into()
    }

    /// When the ESL last confirmed that it shows an image. Null if it never has.
    fn acknowledged_at(&self) -> Option<DateTime> {
        self.record.delivery.acknowledged_at.map(Into::into)
    }

    /// Why the last attempt to send an image failed, if that is known.
    fn failure(&self) -> Option<&str> {
        self.record.delivery.failure_detail()
    }

    /// Whether the battery is low, as a gateway last reported. Null if that was never reported.
    fn battery_low(&self) -> Option<bool> {
        self.record.esl.details.battery_low
    }

    /// When a gateway last heard this ESL by radio. Null if that was never reported.
    fn last_seen_at(&self) -> Option<DateTime> {
        self.record.esl.details.last_seen_at.map(Into::into)
    }

    /// The battery's voltage, as a gateway last reported. Null if that was never reported.
    fn battery_millivolts(&self) -> Option<i32> {
        self.record.esl.details.battery_millivolts
    }

    /// The strength of the radio signal, as a gateway last reported. Null if that was never reported.
    fn signal_dbm(&self) -> Option<i32> {
        self.record.esl.details.signal_dbm
    }

    /// The gateway that heard this ESL last, and that therefore gets its frames. Null if any gateway may claim them.
    fn gateway_id(&self) -> Option<ID> {
        self.record.esl.details.gateway.as_ref().map(Into::into)
    }

    /// Other numbers that are printed on the ESL. You can give one of them wherever the API asks for the barcode.
    fn aliases(&self) -> Vec<&str> {
        self.record.esl.details.aliases.iter().map(Barcode::as_str).collect()
    }

    /// What a person must correct for this ESL. A problem disappears when its cause ends.
    async fn problems(&self, ctx: &Context<'_>) -> Result<Vec<Problem>> {
        let edges = &Session::of(ctx).edges;
        let mut problems = Vec::from_iter(self.record.label.problems.iter().map(Into::into));
        if self.record.delivery.withheld && self.record.state != esls::EslState::Ok {
            problems.push(Problem::from(&problem::Problem::restore_hold()));
        }
        if self.store.store.settings.gateway == GatewayKind::Remote {
            let gateways = edges.get(&self.store, GatewaysOfStore {}, ()).await?;
            let library = edges.library().await?;
            let silent = silent_gateway(
                &gateways,
                self.record.esl.details.gateway.as_ref(),
                &library.settings,
                self.store.now(),
            );
            problems.extend(silent.map(|gateway| Problem::from(&gateway.problem())));
        }
        PlainPage::count_entries(ctx, problems)
    }

    /// Explains how the ESL's design is chosen, by evaluating the scenarios now. Null if the ESL has no active link.
    async fn why(&self, ctx: &Context<'_>) -> Option<Result<Explanation>> {
        nullable(Explanation::of(ctx, &self.store, &self.record.esl.barcode)).await
    }

    /// What the store's outside renderer must draw for this ESL. Null if there is nothing to draw.
    async fn render_request(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The track that the outside renderer draws.")] track: RenderSystem,
    ) -> Option<Result<RenderRequest>> {
        nullable(RenderRequest::find(ctx, &self.store, &self.record.esl.barcode, track.into())).await
    }
}
