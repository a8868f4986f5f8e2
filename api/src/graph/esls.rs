//! ESLs, as they are read.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::health::silent_gateway;
use shelfgraph_domain::labels::problem;
use shelfgraph_domain::stores::GatewayKind;
use shelfgraph_storage::{EslRecord, StoreScope};

use super::assets::Asset;
use super::esl_images::EslImage;
use super::esl_types::EslType;
use super::explanation::Explanation;
use super::links::{Link, RenderSystem};
use super::outside::RenderRequest;
use super::scalars::DateTime;
use super::stores::Store;
use crate::edges::{BarcodeOfAlias, EslByBarcode, GatewaysOfStore};
use crate::fault::{Fault, Result, nullable};
use crate::session::Session;

pub struct Esl {
    store: StoreScope,
    pub record: Arc<EslRecord>,
}

/// How far an ESL's last change has got.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "esls::EslState")]
pub enum EslState {
    /// A change was accepted, and its images are still to be made.
    Updating,
    /// Its images are made, and it has not acknowledged them yet.
    Waiting,
    /// It has acknowledged its present images, or has never had any.
    Ok,
    /// The last attempt to send to it failed. It is tried again.
    Failed,
}

/// Something that a person must put right.
#[derive(SimpleObject)]
pub struct Problem {
    /// Stable, such as NO_DESIGN, PRICE_MISSING or DOES_NOT_FIT.
    code: &'static str,
    /// The cause, and what to do.
    message: String,
}

impl From<&problem::Problem> for Problem {
    fn from(problem: &problem::Problem) -> Self {
        Self { code: problem.code.into(), message: problem.message.clone() }
    }
}

impl Esl {
    pub fn new(store: &StoreScope, record: Arc<EslRecord>) -> Self {
        Self { store: store.clone(), record }
    }

    /// By its barcode or an alias.
    pub async fn find(ctx: &Context<'_>, store: &StoreScope, name: Barcode) -> Result<Option<Self>> {
        let edges = &Session::of(ctx).edges;
        let record = match edges.follow(store, EslByBarcode {}, name.clone()).await? {
            None => edges.follow(store, EslByBarcode {}, edges.get(store, BarcodeOfAlias {}, name).await?).await?,
            found => found,
        };
        Ok(record.map(|record| Self::new(store, record)))
    }
}

/// An electronic shelf label.
#[Object]
impl Esl {
    /// t/{tenant}/s/{store}/esls/{barcode}
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "esls", &self.record.esl.barcode)
    }

    async fn barcode(&self) -> &str {
        self.record.esl.barcode.as_str()
    }

    async fn store(&self) -> Store {
        Store(self.store.clone())
    }

    /// Its kind of panel.
    #[graphql(name = "type")]
    async fn esl_type(&self, ctx: &Context<'_>) -> Result<EslType> {
        let library = Session::of(ctx).edges.library().await?;
        library.esl_type(&self.record.esl.esl_type).cloned().map(EslType).map_err(Fault::internal)
    }

    /// As it was given with its link.
    async fn department(&self) -> Option<&str> {
        self.record.esl.details.department.as_deref()
    }

    /// What it hangs on.
    async fn asset(&self, ctx: &Context<'_>) -> Option<Result<Asset>> {
        nullable(Asset::find(ctx, &self.store, self.record.esl.details.asset.clone()?)).await
    }

    /// Its place among the ESLs on its asset.
    async fn position(&self) -> Option<i32> {
        self.record.esl.details.position
    }

    /// Null if it has none, and is blank.
    async fn link(&self) -> Option<Link> {
        Some(Link::new(&self.store, self.record.link.clone()?, Some(self.record.clone())))
    }

    /// The merged image that a page is to show. Null for a page that is to be blank.
    async fn image(&self, ctx: &Context<'_>, #[graphql(default)] page: i32) -> Option<Result<EslImage>> {
        nullable(EslImage::find(ctx, &self.store, &self.record, page.try_into().ok()?, None)).await
    }

    /// How far its last change has got.
    async fn state(&self) -> EslState {
        self.record.state.into()
    }

    /// When it last acknowledged a frame.
    async fn acknowledged_at(&self) -> Option<DateTime> {
        self.record.delivery.acknowledged_at.map(Into::into)
    }

    /// Why the last attempt to send failed, if that is known.
    async fn failure(&self) -> Option<&str> {
        self.record.delivery.failure_detail()
    }

    /// As its gateway last reported.
    async fn battery_low(&self) -> Option<bool> {
        self.record.esl.details.battery_low
    }

    /// As its gateway last reported.
    async fn last_seen_at(&self) -> Option<DateTime> {
        self.record.esl.details.last_seen_at.map(Into::into)
    }

    /// As its gateway last reported.
    async fn battery_millivolts(&self) -> Option<i32> {
        self.record.esl.details.battery_millivolts
    }

    /// As its gateway last reported.
    async fn signal_dbm(&self) -> Option<i32> {
        self.record.esl.details.signal_dbm
    }

    /// The gateway that saw it last, and that gets its frames. Null if any may.
    async fn gateway_id(&self) -> Option<ID> {
        self.record.esl.details.gateway.as_ref().map(Into::into)
    }

    /// Other numbers that are printed on it. Each will do wherever its barcode is asked for.
    async fn aliases(&self) -> Vec<&str> {
        self.record.esl.details.aliases.iter().map(Barcode::as_str).collect()
    }

    /// What a person must put right. Each goes away with its cause.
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
        Ok(problems)
    }

    /// Why it gets the design that it gets, worked out now. Null if it has no active link.
    async fn why(&self, ctx: &Context<'_>) -> Option<Result<Explanation>> {
        nullable(Explanation::of(ctx, &self.store, &self.record.esl.barcode)).await
    }

    /// What the store's outside renderer is to draw for it. Null if nothing.
    async fn render_request(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The renderer's.")] track: RenderSystem,
    ) -> Option<Result<RenderRequest>> {
        nullable(RenderRequest::find(ctx, &self.store, &self.record.esl.barcode, track.into())).await
    }
}
