//! Links, as they are read.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::link;
use shelfgraph_storage::{EslRecord, LinkKey, LinkRecord, StoreScope};

use super::designs::Design;
use super::esls::Esl;
use super::items::Item;
use super::scalars::DateTime;
use super::scenarios::Scenario;
use crate::edges::{EslByKey, LinkByKey};
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Link {
    store: StoreScope,
    record: Arc<LinkRecord>,
    /// If it was reached from there.
    esl: Option<Arc<EslRecord>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "link::LinkStatus")]
enum LinkStatus {
    Active,
    /// Its ESL is blank.
    Inactive,
    /// It can still be read by its id.
    Deleted,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "link::RenderSystem")]
pub enum RenderSystem {
    Studio,
    Ecc,
}

/// What the evaluator chose for a link.
#[derive(SimpleObject)]
struct StudioLink {
    design: Design,
    /// Null for a forced design.
    scenario: Option<Scenario>,
}

impl Link {
    pub fn new(store: &StoreScope, record: Arc<LinkRecord>, esl: Option<Arc<EslRecord>>) -> Self {
        Self { store: store.clone(), record, esl }
    }

    pub async fn find(ctx: &Context<'_>, store: &StoreScope, key: LinkKey) -> Result<Option<Self>> {
        Ok(Session::of(ctx).edges.follow(store, LinkByKey {}, key).await?.map(|record| Self::new(store, record, None)))
    }

    async fn esl_record(&self, ctx: &Context<'_>) -> Result<Arc<EslRecord>> {
        match &self.esl {
            Some(known) => Ok(known.clone()),
            None => Session::of(ctx).edges.get(&self.store, EslByKey {}, self.record.esl).await,
        }
    }
}

#[Object]
impl Link {
    /// t/{tenant}/s/{store}/links/{linkId}
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "links", self.record.key)
    }

    async fn esl(&self, ctx: &Context<'_>) -> Result<Esl> {
        Ok(Esl::new(&self.store, self.esl_record(ctx).await?))
    }

    async fn items(&self) -> Vec<LinkedItem<'_>> {
        self.record.link.items.iter().map(|linked| LinkedItem { store: &self.store, linked }).collect()
    }

    async fn status(&self) -> LinkStatus {
        self.record.link.status.into()
    }

    async fn system(&self) -> RenderSystem {
        self.record.link.system.into()
    }

    async fn location(&self) -> Option<&str> {
        self.record.link.location.as_deref()
    }

    /// The name of the key that created it.
    async fn author(&self) -> &str {
        &self.record.link.author
    }

    async fn created_at(&self) -> DateTime {
        self.record.link.created_at.into()
    }

    /// Shown whatever the scenarios say.
    async fn forced_design(&self, ctx: &Context<'_>) -> Option<Result<Design>> {
        let id = self.record.link.forced_design.as_ref()?;
        nullable(async { Ok(Design::find(&Session::of(ctx).edges.library().await?, id)) }).await
    }

    /// Null while no design is chosen.
    async fn studio(&self, ctx: &Context<'_>) -> Option<Result<StudioLink>> {
        nullable(async {
            let esl = self.esl_record(ctx).await?;
            let is_present = esl.link.as_ref().is_some_and(|present| present.key == self.record.key);
            let Some(design) = esl.label.design.as_ref().filter(|_| is_present) else { return Ok(None) };
            let library = Session::of(ctx).edges.library().await?;
            let scenario = esl.label.scenario.as_ref().and_then(|id| Scenario::find(&library, id));
            Ok(Design::find(&library, design).map(|design| StudioLink { design, scenario }))
        })
        .await
    }
}

struct LinkedItem<'a> {
    store: &'a StoreScope,
    linked: &'a link::LinkedItem,
}

#[Object]
impl LinkedItem<'_> {
    async fn item_id(&self) -> ID {
        self.linked.item_id.as_str().into()
    }

    /// Null while the item is deleted.
    async fn item(&self, ctx: &Context<'_>) -> Option<Result<Item>> {
        nullable(Item::find(ctx, self.store, self.linked.item_id.clone())).await
    }

    async fn facings(&self) -> u16 {
        self.linked.facings
    }
}

#[derive(Default)]
pub struct LinkQueries;

#[Object]
impl LinkQueries {
    async fn link(&self, ctx: &Context<'_>, id: ID) -> Option<Result<Link>> {
        let session = Session::of(ctx);
        nullable(async {
            let tenant = session.tenant(Action::Read)?;
            let ["t", owner, "s", store, "links", key] = Vec::from_iter(id.splitn(6, '/'))[..] else { return Ok(None) };
            let Some(key) = key.parse().ok().filter(|_| owner == tenant.id.as_str()) else { return Ok(None) };
            let Some(store) = session.find_store(Action::Read, store).await? else { return Ok(None) };
            Link::find(ctx, &store, key).await
        })
        .await
    }
}
