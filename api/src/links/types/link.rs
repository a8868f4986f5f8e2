//! A link and its items.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::links;
use shelfgraph_storage::{EslRecord, LinkKey, LinkRecord, StoreScope};

use super::auto_unlink::PendingUnlink;
use super::history::{LinkChange, Place};
use crate::designs::types::Design;
use crate::esls::types::Esl;
use crate::fault::{Result, nullable};
use crate::items::types::Item;
use crate::legacy::types::EccLink;
use crate::loaders::{EslByKey, HistoryOfLink, LinkByKey};
use crate::request::PlainPage;
use crate::scenarios::types::Scenario;
use crate::schema::paging::{Connection, page};
use crate::schema::scalars::{DateTime, Json};
use crate::session::Session;

pub struct Link {
    store: StoreScope,
    record: Arc<LinkRecord>,
    /// This holds the link's ESL if the query came from that ESL, which saves a read.
    esl: Option<Arc<EslRecord>>,
}

/// Whether a link is shown on its ESL.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "links::LinkStatus")]
pub enum LinkStatus {
    /// The ESL shows the link's items.
    Active,
    /// The link is kept, but its ESL is blank.
    Inactive,
    /// The link was deleted. You can still read it by its id.
    Deleted,
}

/// A track: one of the two ways in which a label is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "links::RenderSystem")]
pub enum RenderSystem {
    /// The newer system, in which scenarios choose between designs.
    Studio,
    /// The older system, which draws each ESL type with one ECC model.
    Ecc,
}

/// The design that is chosen for a link, and the scenario that chose it.
#[derive(SimpleObject)]
struct StudioLink {
    /// The chosen design, in its current version.
    design: Design,
    /// The scenario that chose the design. Null if the design is forced on the link.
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

/// The record that says which items an ESL shows. An ESL has at most one link.
#[Object]
impl Link {
    /// The global id, in the form `t/{tenant}/s/{store}/links/{linkId}`.
    fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.store, "links", self.record.key)
    }

    async fn esl(&self, ctx: &Context<'_>) -> Result<Esl> {
        Ok(Esl::new(&self.store, self.esl_record(ctx).await?))
    }

    /// The linked items, in the order in which a design receives them.
    async fn items(&self, ctx: &Context<'_>) -> Result<Vec<LinkedItem>> {
        PlainPage::count_entries(ctx, LinkedItem::all(&self.store, &self.record.link))
    }

    /// Whether the ESL shows this link.
    fn status(&self) -> LinkStatus {
        self.record.link.status.into()
    }

    /// The track that draws the label. A Studio link also gets an ECC image, if the ESL's type has an ECC model.
    fn system(&self) -> RenderSystem {
        self.record.link.system.into()
    }

    /// Where the ESL is, as free text. Conditions and designs read it as `link.location`.
    fn location(&self) -> Option<&str> {
        self.record.link.location.as_deref()
    }

    /// The name of the key that created the link.
    fn author(&self) -> &str {
        &self.record.link.author
    }

    /// When the link was created.
    fn created_at(&self) -> DateTime {
        self.record.link.created_at.into()
    }

    /// A design that is shown instead of the one that the scenarios would choose. Null if none is forced.
    async fn forced_design(&self, ctx: &Context<'_>) -> Option<Result<Design>> {
        let id = self.record.link.forced_design.as_ref()?;
        nullable(async { Ok(Design::find(&Session::of(ctx).edges.library().await?, id)) }).await
    }

    /// The design that is chosen for this link, and its scenario. Null while no design is chosen.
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

    /// This link in the form that ECC uses. Null unless the link is active and its ESL's type has an ECC model.
    async fn ecc(&self, ctx: &Context<'_>) -> Option<Result<EccLink>> {
        nullable(async {
            let esl = self.esl_record(ctx).await?;
            let library = Session::of(ctx).edges.library().await?;
            Ok(EccLink::project(&self.store, &self.record.link, &esl.esl, &library))
        })
        .await
    }

    /// The link's own named values, which designs read as `params.KEY`. Those of an ECC model are not included.
    fn parameters(&self) -> Json<Properties> {
        self.record.link.parameters.clone().into()
    }

    /// Named values for whatever draws the label, such as `rotation`.
    fn hints(&self) -> Json<Properties> {
        self.record.link.hints.clone().into()
    }

    /// False if this link is protected from the auto-unlink rules.
    fn auto_unlink(&self) -> bool {
        !self.record.link.spared
    }

    /// The removals that auto-unlink rules will make, unless their conditions stop being true first.
    async fn pending_unlinks(&self, ctx: &Context<'_>) -> Result<Vec<PendingUnlink>> {
        let esl = self.esl_record(ctx).await?;
        let is_present = esl.link.as_ref().is_some_and(|present| present.key == self.record.key);
        Ok(esl.label.unlinks.iter().filter(|_| is_present).map(Into::into).collect())
    }

    /// The changes to this link, newest first. Each says who changed what, and when.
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
    fn item_id(&self) -> ID {
        self.linked.item_id.as_str().into()
    }

    /// The item's current data. Null while the item is deleted.
    async fn item(&self, ctx: &Context<'_>) -> Option<Result<Item>> {
        nullable(Item::find(ctx, &self.store, self.linked.item_id.clone())).await
    }

    /// How many packages of the item stand side by side on the shelf.
    fn facings(&self) -> u16 {
        self.linked.facings
    }
}
