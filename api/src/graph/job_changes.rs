//! Starting, cancelling, retrying and rolling back bulk jobs.

use std::collections::HashSet;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::{DesignId, ItemId, RequestId, StoreId};
use shelfgraph_domain::jobs::{ItemRow, JobKind, JobPlan, JobRow, LinkRow, Operation};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Refusal, at_most, each};
use shelfgraph_domain::stores::StoreSettings;

use super::item_changes::ItemInput;
use super::jobs::Job;
use super::link_changes::LinkInput;
use super::payloads::{UserError, attempt};
use crate::fault::Result;
use crate::session::Session;

/// The options that all jobs share. The job covers every store that `storeIds`, `storeGroups` or `allStores` selects.
#[derive(InputObject)]
struct JobInput {
    /// Selects the stores with these ids.
    #[graphql(default)]
    store_ids: Vec<ID>,
    /// Selects the stores that are in any of these groups when the job is created.
    #[graphql(default)]
    store_groups: Vec<String>,
    /// Selects every store that the tenant has when the job is created.
    #[graphql(default)]
    all_stores: bool,
    request_id: Option<ID>,
    #[graphql(default)]
    dry_run: bool,
}

/// A change to every ESL that shows one of some items, in many stores.
#[derive(InputObject)]
struct BulkLinkInput {
    #[graphql(flatten)]
    job: JobInput,
    /// The items whose ESLs the job changes.
    item_ids: Vec<ID>,
    /// What the job does to each of those ESLs.
    operation: BulkOperation,
    /// The design to force. Required for the operation LINK, and not allowed for the others.
    design_id: Option<ID>,
}

/// What a job does to the ESLs that show an item.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum BulkOperation {
    /// Forces the design on each ESL that shows one of the items.
    Link,
    /// Clears the forced design of each ESL that shows one of the items, so that the scenarios choose again.
    Release,
    /// Removes the items from their links, and deletes each link that has no item left.
    Unlink,
}

/// The same changes to items in many stores.
#[derive(InputObject)]
struct BulkItemsInput {
    #[graphql(flatten)]
    job: JobInput,
    /// The changes, with one row for each item. The job skips a row in a store that does not have the item.
    items: Vec<ItemInput>,
    /// Accepts a price of zero, or one that changes by a factor of 50 or more. Otherwise such a row fails with
    /// PRICE_SUSPECT.
    #[graphql(default)]
    force: bool,
}

/// Many links, and the ESLs' places on assets, for one store.
#[derive(InputObject)]
struct BulkLinksInput {
    store_id: ID,
    /// One row for each ESL, as in `linksSet`. A row must not use `move`.
    links: Vec<LinkInput>,
    request_id: Option<ID>,
    #[graphql(default)]
    dry_run: bool,
}

/// The result of starting or cancelling a job.
#[derive(SimpleObject)]
struct JobPayload {
    /// The job that was started or cancelled. Null if the request was refused.
    job: Option<Job>,
    user_errors: Vec<UserError>,
}

async fn payload(job: impl Future<Output = Result<Job>>) -> Result<JobPayload> {
    attempt(job).await.map(|(job, user_errors)| JobPayload { job, user_errors })
}

fn list<Input, Row>(argument: &str, inputs: Vec<Input>, parse: impl FnMut(Input) -> Checked<Row>) -> Checked<Vec<Row>> {
    at_most(inputs.len(), limits::MUTATION_ROWS.get(), "rows in one list")
        .and_then(|()| each(inputs, parse))
        .at(argument)
        .at("input")
}

fn without_repeats<T: Clone + Eq + std::hash::Hash>(mut list: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    list.retain(|entry| seen.insert(entry.clone()));
    list
}

fn check_one_currency(all: &[StoreSettings], chosen: &[StoreId]) -> Checked<()> {
    let chosen: HashSet<_> = chosen.iter().collect();
    let mut stores = all.iter().filter(|store| chosen.contains(&store.id));
    let Some(first) = stores.next() else { return Ok(()) };
    stores.find(|store| store.currency != first.currency).map_or(Ok(()), |other| {
        Err(Refusal::invalid(format!(
            "the store {} has prices in {}, and the store {} in {}; start a job for each currency",
            first.id, first.currency, other.id, other.currency
        )))
    })
}

impl JobInput {
    fn of_store(store_id: ID, request_id: Option<ID>, dry_run: bool) -> Self {
        Self { store_ids: vec![store_id], store_groups: Vec::new(), all_stores: false, request_id, dry_run }
    }

    async fn start(self, session: &Session, kind: JobKind, action: Action, rows: Vec<JobRow>) -> Result<Job> {
        let tenant = session.tenant(action)?;
        let by = session.caller.grant.clone();
        let mut stores = list("storeIds", self.store_ids, StoreId::parse)?;
        let digest = JobPlan::digest_of(kind, &(&stores, &self.store_groups, self.all_stores), &rows);
        if self.all_stores || !self.store_groups.is_empty() {
            let all = tenant.store_settings().await?;
            let group = |group: String| {
                let members = Vec::from_iter(
                    all.iter().filter(|store| store.groups.contains(&group)).map(|store| store.id.clone()),
                );
                if members.is_empty() {
                    Err(Refusal::invalid(format!("no store is in the group {group:?}")))
                } else {
                    Ok(members)
                }
            };
            stores.extend(list("storeGroups", self.store_groups, group)?.concat());
            stores.extend(all.into_iter().filter(|_| self.all_stores).map(|store| store.id));
        } else if stores.is_empty() {
            Err(Refusal::invalid("choose stores with storeIds, storeGroups or allStores").at("storeIds").at("input"))?;
        }
        session.check_covers_all(&stores)?;
        if rows.iter().any(|row| matches!(row, JobRow::Item(ItemRow::Set { patch, .. }) if patch.has_amounts())) {
            check_one_currency(&tenant.store_settings().await?, &stores).at("input")?;
        }
        let request_id = self.request_id.map(RequestId::parse).transpose().at("requestId").at("input")?;
        let stores = without_repeats(stores);
        let as_of = session.now();
        let plan = JobPlan { kind, stores, action, by, dry_run: self.dry_run, as_of, digest };
        Job::covered(
            session,
            tenant.start_job(plan, rows, request_id.as_ref().map(RequestId::as_str)).await?.at("input")?,
        )
    }
}

async fn follow(session: &Session, id: &ID, kind: JobKind, request_id: Option<ID>) -> Result<Job> {
    session.tenant(Action::Link)?;
    let Job(earlier) = Job::named(session, id).await?;
    let request_id = request_id.map(RequestId::parse).transpose().at("requestId")?;
    let started = session.tenant(earlier.plan.action)?.follow_job(
        &earlier,
        kind,
        &session.caller.grant,
        request_id.as_ref().map(RequestId::as_str),
    );
    Job::covered(session, started.await?.at("id")?)
}

#[derive(Default)]
pub struct JobMutations;

#[Object]
impl JobMutations {
    /// Starts a job that forces a design, clears forced designs or unlinks items. It changes every ESL that shows one
    /// of the items in one of the stores.
    async fn bulk_link_start(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stores, the items and the operation.")] input: BulkLinkInput,
    ) -> Result<JobPayload> {
        let session = Session::of(ctx);
        session.tenant(Action::Link)?;
        payload(async {
            let (kind, operation) = match (input.operation, input.design_id) {
                (BulkOperation::Link, Some(id)) => {
                    let design =
                        session.library().await?.design(&DesignId::known(id)).at("designId").at("input")?.id.clone();
                    (JobKind::Link, Operation::Force(design))
                }
                (BulkOperation::Release, None) => (JobKind::Release, Operation::Release),
                (BulkOperation::Unlink, None) => (JobKind::Unlink, Operation::Unlink),
                _ => Err(Refusal::invalid("LINK needs a designId, and the other operations take none")
                    .at("designId")
                    .at("input"))?,
            };
            let items = without_repeats(list("itemIds", input.item_ids, ItemId::parse)?);
            let rows = items.into_iter().map(|item| JobRow::Links(LinkRow::Showing(item, operation.clone())));
            input.job.start(session, kind, Action::Link, rows.collect()).await
        })
        .await
    }

    /// Starts a job that makes the same changes to items in many stores.
    async fn bulk_items_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The stores, and the changes to their items.")] input: BulkItemsInput,
    ) -> Result<JobPayload> {
        let session = Session::of(ctx);
        session.tenant(Action::EditItems)?;
        let row = |item: ItemInput| Ok(JobRow::Item(ItemRow::Set { patch: item.parse()?.into(), force: input.force }));
        payload(async {
            input.job.start(session, JobKind::SetItems, Action::EditItems, list("items", input.items, row)?).await
        })
        .await
    }

    /// Starts a job that links many ESLs and places them on assets, for example to set up a new store.
    async fn bulk_links_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The store and its links.")] input: BulkLinksInput,
    ) -> Result<JobPayload> {
        let session = Session::of(ctx);
        let BulkLinksInput { store_id, links, request_id, dry_run } = input;
        session.tenant(Action::Link)?;
        let job = JobInput::of_store(store_id.clone(), request_id, dry_run);
        let row = |link: LinkInput| match link.parse()? {
            patch if patch.take_from_other_store => {
                Err(Refusal::invalid("a job could not take a move back; use linksSet").at("move"))
            }
            patch => Ok(patch),
        };
        payload(async {
            let mut patches = list("links", links, row)?;
            if let Some(store) = session.find_store(Action::Link, &store_id).await? {
                store.esls().resolve_aliases(patches.iter_mut().map(|patch| &mut patch.barcode).collect()).await?;
            }
            let rows = patches.into_iter().map(|patch| JobRow::Links(LinkRow::Set(patch.into())));
            job.start(session, JobKind::SetLinks, Action::Link, rows.collect()).await
        })
        .await
    }

    /// Starts a job that changes a store's `system`, and all its ECC links, to STUDIO. A link fails if it would get no
    /// design.
    async fn bulk_studio_move(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        request_id: Option<ID>,
        #[graphql(default)] dry_run: bool,
    ) -> Result<JobPayload> {
        let session = Session::of(ctx);
        payload(async {
            let rows = session.store(Action::EditStore, &store_id).await?.jobs().rows_for_studio().await?;
            JobInput::of_store(store_id, request_id, dry_run)
                .start(session, JobKind::MoveToStudio, Action::EditStore, rows)
                .await
        })
        .await
    }

    /// Stops a job. The changes that it has made stay, unless you roll it back.
    async fn job_cancel(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job to stop.")] id: ID,
    ) -> Result<JobPayload> {
        let session = Session::of(ctx);
        session.tenant(Action::Link)?;
        payload(async {
            let Job(job) = Job::named(session, &id).await?;
            session.tenant(job.plan.action)?.cancel_job(&job).await?;
            Job::named(session, &id).await
        })
        .await
    }

    /// Starts a new job with the failed rows of a job that has ended.
    async fn job_retry(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job whose failed rows are tried again.")] id: ID,
        request_id: Option<ID>,
    ) -> Result<JobPayload> {
        payload(follow(Session::of(ctx), &id, JobKind::Retry, request_id)).await
    }

    /// Starts a new job that undoes a job that has ended. It skips any value that has been changed since.
    async fn job_rollback(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the job to undo.")] id: ID,
        request_id: Option<ID>,
    ) -> Result<JobPayload> {
        payload(follow(Session::of(ctx), &id, JobKind::Rollback, request_id)).await
    }
}
