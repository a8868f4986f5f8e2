//! ESLs and their images.

use std::sync::Arc;

use async_graphql::{ComplexObject, Context, Enum, ID, Object, SimpleObject};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::label::{Image, Page};
use shelfgraph_domain::{esl, problem};
use shelfgraph_storage::{EslFilter, EslKey, EslRecord, StoreKey, StoreScope};

use super::assets::Asset;
use super::esl_types::EslType;
use super::links::Link;
use super::paging::{Connection, PageInfo, Pair};
use super::scalars::DateTime;
use super::stores::Store;
use crate::edges::{EslCount, EslsOfStore, ImageOfEsl};
use crate::fault::{Fault, Result, nullable};
use crate::http::signed_url;
use crate::session::Session;

pub struct Esl {
    store: StoreScope,
    record: Arc<EslRecord>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "esl::EslState")]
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

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::label::ImageSource")]
enum ImageSource {
    /// A published design.
    Studio,
    Ecc,
    /// The built-in layout.
    Fallback,
}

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
}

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

    #[graphql(name = "type")]
    async fn esl_type(&self, ctx: &Context<'_>) -> Result<EslType> {
        EslType::find(&Session::of(ctx).edges.library().await?, &self.record.esl.esl_type).ok_or(Fault::Internal)
    }

    async fn department(&self) -> Option<&str> {
        self.record.esl.details.department.as_deref()
    }

    async fn asset(&self, ctx: &Context<'_>) -> Option<Result<Asset>> {
        nullable(Asset::find(ctx, &self.store, self.record.esl.details.asset.clone()?)).await
    }

    /// Its place among the ESLs on its asset.
    async fn position(&self) -> Option<i32> {
        self.record.esl.details.position
    }

    async fn link(&self) -> Option<Link> {
        Some(Link::new(&self.store, self.record.link.clone()?, Some(self.record.clone())))
    }

    /// What a page is to show, counting from 0. Null for a page that is to be blank.
    async fn image(&self, ctx: &Context<'_>, #[graphql(default)] page: i32) -> Option<Result<EslImage>> {
        let (number, esl) = (usize::try_from(page).ok()?, self.record.key);
        let image = |page: &Page, png| {
            Some(EslImage {
                store: self.store.key,
                esl,
                number,
                revision: page.revision,
                image: page.image.clone()?,
                png,
            })
        };
        if !ctx.look_ahead().field("png").exists() {
            return image(self.record.label.pages.get(number)?, Arc::default()).map(Ok);
        }
        // The pixels may have changed since the ESL was read, so the hash and revision are read again with them.
        let stored = Session::of(ctx).edges.follow(&self.store, ImageOfEsl { page: number }, esl);
        nullable(async { Ok(stored.await?.and_then(|stored| image(&stored.page, stored.png))) }).await
    }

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

    /// What keeps it from showing its design. Each goes away with its cause.
    async fn problems(&self) -> Vec<Problem> {
        self.record.label.problems.iter().map(Into::into).collect()
    }
}

struct EslImage {
    store: StoreKey,
    esl: EslKey,
    number: usize,
    revision: u32,
    image: Image,
    png: Arc<[u8]>,
}

#[Object]
impl EslImage {
    async fn page(&self) -> usize {
        self.number
    }

    async fn width(&self) -> u16 {
        self.image.width
    }

    async fn height(&self) -> u16 {
        self.image.height
    }

    /// Degrees clockwise, which are added to the type's `displayRotation`.
    async fn rotation(&self) -> i32 {
        self.image.rotation.degrees()
    }

    async fn source(&self) -> ImageSource {
        self.image.source.into()
    }

    /// Two images with the same hash have the same pixels.
    async fn hash(&self) -> String {
        self.image.hash.to_string()
    }

    /// Relative to the server, and signed, so that it needs no key. It answers until the page gets other pixels.
    async fn url(&self, ctx: &Context<'_>) -> String {
        signed_url(&Session::of(ctx).server, self.store, self.esl, self.number, self.image.hash)
    }

    /// In base64.
    async fn png(&self) -> String {
        STANDARD.encode(&self.png)
    }

    /// Starts at 1, and rises by one whenever the page's pixels or rotation change.
    async fn revision(&self) -> u32 {
        self.revision
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
pub struct EslConnection {
    nodes: Vec<Esl>,
    page_info: PageInfo,
    #[graphql(skip)]
    of: (StoreScope, EslFilter),
}

impl EslConnection {
    pub async fn load(
        ctx: &Context<'_>,
        store: &StoreScope,
        filter: EslFilter,
        (first, after): (usize, Option<Pair<i64, EslKey>>),
    ) -> Result<Self> {
        let records = Session::of(ctx)
            .edges
            .get(
                store,
                EslsOfStore { filter: filter.clone(), after: after.map(|Pair(position, esl)| (position, esl)), first },
                (),
            )
            .await?;
        let Connection { nodes, page_info } =
            Connection::of(records, |record| Pair(record.place().0, record.key), |record| Esl::new(store, record));
        Ok(Self { nodes, page_info, of: (store.clone(), filter) })
    }
}

#[ComplexObject]
impl EslConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<usize> {
        Session::of(ctx).edges.get(&self.of.0, EslCount { filter: self.of.1.clone() }, ()).await
    }

    /// Give it to `eslUpdated` as `after`, to hear of everything in this store since this read.
    async fn event_cursor(&self) -> String {
        self.of.0.event_cursor().to_string()
    }
}
