//! Links, as they are read.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::links;
use shelfgraph_storage::{EslRecord, LinkKey, LinkRecord, StoreScope};

use super::designs::Design;
use super::ecc::EccLink;
use super::esls::Esl;
use super::items::Item;
use super::link_history::{LinkChange, Place};
use super::paging::{Connection, Pair, page};
use super::scalars::{DateTime, Json};
use super::scenarios::Scenario;
use super::unlink::PendingUnlink;
use crate::edges::{EslByKey, HistoryOfLink, LinkByKey};
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct Link {
    store: StoreScope,
    record: Arc<LinkRecord>,
    /// If it was reached from there.
    esl: Option<Arc<EslRecord>>,
}

/// Whether a link is shown.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "links::LinkStatus")]
pub enum LinkStatus {
    /// Its ESL shows it.
    Active,
    /// Its ESL is blank.
    Inactive,
    /// It can still be read by its id.
    Deleted,
}

/// One of the two tracks on which a label is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "links::RenderSystem")]
pub enum RenderSystem {
    /// Designs, chosen by scenarios.
    Studio,
    /// The legacy system: one model for each ESL type.
    Ecc,
}

/// What the evaluator chose for a link.
#[derive(SimpleObject)]
struct StudioLink {
    /// In its present version.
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

/// Which items an ESL shows.
#[Object]
impl Link {
    /// t/{tenant}/s/{store}/links/{linkId}
    async fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "links", self.record.key)
    }

    async fn esl(&self, ctx: &Context<'_>) -> Result<Esl> {
        Ok(Esl::new(&self.store, self.esl_record(ctx).await?))
    }

    /// In the order in which designs see them.
    async fn items(&self) -> Vec<LinkedItem> {
        LinkedItem::all(&self.store, &self.record.link)
    }

    /// Whether it is shown.
    async fn status(&self) -> LinkStatus {
        self.record.link.status.into()
    }

    /// The track that it is drawn on. A Studio link also gets an ECC image, if its type has a model.
    async fn system(&self) -> RenderSystem {
        self.record.link.system.into()
    }

    /// Free text.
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
            let Some((design, _)) = esl.label.design.as_ref().filter(|_| is_present) else { return Ok(None) };
            let library = Session::of(ctx).edges.library().await?;
            let scenario = esl.label.scenario.as_ref().and_then(|id| Scenario::find(&library, id));
            Ok(Design::find(&library, design).map(|design| StudioLink { design, scenario }))
        })
        .await
    }

    /// Null unless it is active and its ESL's type has an ECC model.
    async fn ecc(&self, ctx: &Context<'_>) -> Option<Result<EccLink>> {
        nullable(async {
            let esl = self.esl_record(ctx).await?;
            let library = Session::of(ctx).edges.library().await?;
            Ok(EccLink::project(&self.store, &self.record.link, &esl.esl, &library))
        })
        .await
    }

    /// Its own, without those of an ECC model.
    async fn parameters(&self) -> Json<Properties> {
        self.record.link.parameters.clone().into()
    }

    /// For whatever draws it.
    async fn hints(&self) -> Json<Properties> {
        self.record.link.hints.clone().into()
    }

    /// False if auto-unlink rules leave it alone.
    async fn auto_unlink(&self) -> bool {
        !self.record.link.spared
    }

    /// What auto-unlink will take off it, unless the rules stop holding first.
    async fn pending_unlinks(&self, ctx: &Context<'_>) -> Result<Vec<PendingUnlink>> {
        let esl = self.esl_record(ctx).await?;
        let is_present = esl.link.as_ref().is_some_and(|present| present.key == self.record.key);
        Ok(esl.label.unlinks.iter().filter(|_| is_present).map(Into::into).collect())
    }

    /// Who changed what and when, newest first.
    async fn history(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<LinkChange>> {
        let (first, before) = page::<Place>(first, after)?;
        let edge = HistoryOfLink { before: before.map(|it| it.0), first };
        Ok(LinkChange::page(
            &self.store,
            Session::of(ctx).edges.follow(&self.store, edge, self.record.key).await?.unwrap_or_default(),
        ))
    }
}

pub struct LinkedItem {
    store: StoreScope,
    linked: links::LinkedItem,
}

impl LinkedItem {
    pub fn all(store: &StoreScope, link: &links::Link) -> Vec<Self> {
        link.items.iter().map(|linked| Self { store: store.clone(), linked: linked.clone() }).collect()
    }
}

/// One of a link's items.
#[Object]
impl LinkedItem {
    async fn item_id(&self) -> ID {
        self.linked.item_id.as_str().into()
    }

    /// Null while the item is deleted.
    async fn item(&self, ctx: &Context<'_>) -> Option<Result<Item>> {
        nullable(Item::find(ctx, &self.store, self.linked.item_id.clone())).await
    }

    /// How many of the item stand side by side.
    async fn facings(&self) -> u16 {
        self.linked.facings
    }
}

#[derive(Default)]
pub struct LinkQueries;

#[Object]
impl LinkQueries {
    /// An item's links in all the stores that the key covers, store by store. It is linked if there is one.
    async fn item_links(
        &self,
        ctx: &Context<'_>,
        item_id: ID,
        first: Option<i32>,
        after: Option<String>,
    ) -> Result<Connection<Link>> {
        let session = Session::of(ctx);
        let (first, after) = page(first, after)?;
        let tenant = session.tenant(Action::Read)?;
        let item = ItemId::parse(item_id)?;
        let among = session.caller.grant.stores.as_deref();
        let after = after.map(|Pair(store, esl)| (store, esl));
        let links = tenant.links_in_chain(&item, among, after, first).await?;
        Ok(Connection::of(
            links,
            |(store, link)| Pair(store.key, link.esl),
            |(store, link)| Link::new(&store, link, None),
        ))
    }

    /// Deleted ones too.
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
