//! The entries of the link history.

use std::fmt;
use std::str::FromStr;

use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::links::history::{Reason, Setting};
use shelfgraph_storage::{ChangeFilter, ChangeRecord, Position, Slice, StoreScope};

use super::auto_unlink::UnlinkRule;
use super::link::{Link, LinkStatus, LinkedItem, RenderSystem};
use crate::esls::types::Esl;
use crate::fault::Result;
use crate::loaders::{EslByKey, LinkByKey};
use crate::schema::paging::Connection;
use crate::schema::scalars::{DateTime, Json};
use crate::session::Session;

pub struct LinkChange(pub StoreScope, pub ChangeRecord);

/// The position of a change in the history, in the text form that its id and its cursor use.
pub struct Place(pub Position);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.stamp, self.0.place)
    }
}

impl FromStr for Place {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (stamp, place) = text.split_once('.').ok_or(())?;
        Ok(Self(Position { stamp: stamp.parse().map_err(drop)?, place: place.parse().map_err(drop)? }))
    }
}

/// What caused a change to a link.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum ChangeReason {
    /// A call of `linksSet` or `linksDelete`.
    Request,
    /// A bulk job.
    Job,
    /// An auto-unlink rule.
    Rule,
    /// A call of `linkChangesUndo`.
    Undo,
    /// A call of `eslsReplace`. The link has left the old ESL, or has come to the new one.
    Replacement,
    /// A call of `eslsRetire`.
    Retirement,
    /// The link's ESL was taken to another store.
    Move,
    /// A program of the older system wrote through a migration bridge.
    Bridge,
}

/// A link and its ESL's place, as they were before or after a change.
#[derive(SimpleObject)]
struct LinkSnapshot {
    /// The items that the link had.
    items: Vec<LinkedItem>,
    /// Whether the ESL showed the link.
    status: LinkStatus,
    /// The track that drew the label.
    system: RenderSystem,
    /// Where the ESL was, as free text.
    location: Option<String>,
    /// The design that was forced on the link. Null if the scenarios chose the design.
    forced_design_id: Option<ID>,
    /// The link's own parameters, without those of an ECC model.
    parameters: Json<Properties>,
    /// The link's named values for whatever drew the label.
    hints: Json<Properties>,
    /// False if the link was protected from the auto-unlink rules.
    auto_unlink: bool,
    esl_type_id: ID,
    /// The department that the ESL was in.
    department: Option<String>,
    /// The asset on which the ESL was placed. Null if it was not placed.
    asset_id: Option<ID>,
    /// The ESL's position among the ESLs on that asset.
    position: Option<i32>,
}

impl LinkChange {
    pub fn page(store: &StoreScope, changes: Slice<ChangeRecord>) -> Connection<Self> {
        Connection::of(changes, |change| Place(change.position), |change| Self(store.clone(), change))
    }

    pub async fn of_store(
        ctx: &Context<'_>,
        store: &StoreScope,
        barcode: Option<String>,
        by_rule: Option<bool>,
        (first, before): (usize, Option<Place>),
    ) -> Result<Connection<Self>> {
        let mut filter = ChangeFilter { esl: None, by_rule };
        if let Some(barcode) = barcode {
            let Some(esl) = Esl::find(ctx, store, Barcode::parse(&barcode)?).await? else {
                return Ok(Self::page(store, Slice::default()));
            };
            filter.esl = Some(esl.record.key);
        }
        Ok(Self::page(store, store.links().changes(&filter, before.map(|it| it.0), first).await?))
    }

    fn snapshot(&self, setting: &Setting) -> Option<LinkSnapshot> {
        let (_, link) = setting.link.as_ref()?;
        Some(LinkSnapshot {
            items: LinkedItem::all(&self.0, link),
            status: link.status.into(),
            system: link.system.into(),
            location: link.location.clone(),
            forced_design_id: link.forced_design.as_ref().map(Into::into),
            parameters: link.parameters.clone().into(),
            hints: link.hints.clone().into(),
            auto_unlink: !link.spared,
            esl_type_id: setting.esl_type.as_str().into(),
            department: setting.department.clone(),
            asset_id: setting.asset.as_ref().map(Into::into),
            position: setting.position,
        })
    }
}

/// An entry of the link history: one change to a link, on one ESL.
#[Object]
impl LinkChange {
    /// The global id, in the form `t/{tenant}/s/{store}/linkChanges/{number}`. `linkChangesUndo` takes it.
    fn id(&self, ctx: &Context<'_>) -> ID {
        Session::of(ctx).id(&self.0, "linkChanges", Place(self.1.position))
    }

    /// The link that was changed, as it is now.
    async fn link(&self, ctx: &Context<'_>) -> Result<Link> {
        Ok(Link::new(&self.0, Session::of(ctx).edges.get(&self.0, LinkByKey {}, self.1.link).await?, None))
    }

    async fn barcode(&self, ctx: &Context<'_>) -> Result<String> {
        Ok(Session::of(ctx).edges.get(&self.0, EslByKey {}, self.1.esl).await?.esl.barcode.to_string())
    }

    /// When the change was made.
    fn at(&self) -> DateTime {
        self.1.change.at.into()
    }

    /// Who made the change. For a request, this is the name of its key.
    fn author(&self) -> &str {
        &self.1.change.cause.by
    }

    /// What caused the change.
    fn reason(&self) -> ChangeReason {
        match self.1.change.cause.reason {
            Reason::Request => ChangeReason::Request,
            Reason::Job(_) => ChangeReason::Job,
            Reason::Rule(_) => ChangeReason::Rule,
            Reason::Undo => ChangeReason::Undo,
            Reason::Replacement => ChangeReason::Replacement,
            Reason::Retirement => ChangeReason::Retirement,
            Reason::Move => ChangeReason::Move,
            Reason::Bridge => ChangeReason::Bridge,
        }
    }

    /// The job that made the change. Null unless the reason is JOB.
    fn job_id(&self, ctx: &Context<'_>) -> Option<ID> {
        let Reason::Job(number) = self.1.change.cause.reason else { return None };
        Some(Session::of(ctx).job_id(number))
    }

    /// The auto-unlink rule that made the change, as it was at that time. Null unless the reason is RULE.
    async fn rule(&self) -> Option<UnlinkRule> {
        let Reason::Rule(rule) = &self.1.change.cause.reason else { return None };
        Some(rule.into())
    }

    /// The `origin` that the writer gave, for a change through a migration bridge.
    fn origin(&self) -> Option<&str> {
        self.1.change.cause.provenance.origin.as_deref()
    }

    /// The link before the change. Null if the ESL did not have the link then.
    async fn before(&self) -> Option<LinkSnapshot> {
        self.snapshot(&self.1.change.before)
    }

    /// The link after the change. Null if the ESL no longer had the link then.
    async fn after(&self) -> Option<LinkSnapshot> {
        self.snapshot(&self.1.change.after)
    }
}
