//! Sets and deletes links, undoes their changes, and sets auto-unlink rules.

use async_graphql::{ComplexObject, Context, ID, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::links::auto_unlink;
use shelfgraph_domain::refusal::{At, Refusal, each};
use shelfgraph_storage::{Applied, LinkKey, LinkWrite, StoreScope};

use super::inputs::LinkInput;
use super::types::{Link, Place, UnlinkRule};
use crate::fault::Result;
use crate::schema::payloads::{BatchPayload, attempt_rows, batch, rows, single};
use crate::session::Session;

#[derive(Default)]
pub struct LinkMutations;

#[Object]
impl LinkMutations {
    /// Links ESLs to items, or changes their existing links. An unknown ESL is registered in the same step. The items
    /// must exist.
    async fn links_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] links: Vec<LinkInput>,
    ) -> Result<LinksPayload> {
        let session = Session::of(ctx);
        let parse = |link: LinkInput| Ok(LinkWrite::Patch(link.parse()?.into()));
        LinksPayload::of(session, &store_id, "links", async |store| {
            Ok(store.links().write(rows("links", links, parse)?, &session.caller.grant, None).await?)
        })
        .await
    }

    /// Deletes the links of some ESLs. The ESLs stay in the store, and are blanked.
    async fn links_delete(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The ESLs whose links are deleted.")] barcodes: Vec<String>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let parse = |barcode: String| Barcode::parse(&barcode).map(LinkWrite::Delete);
        let delete = async {
            let store = session.store(Action::Link, &store_id).await?;
            Ok(store.links().write(rows("barcodes", barcodes, parse)?, &session.caller.grant, None).await?)
        };
        batch("barcodes", delete).await
    }

    /// Undoes entries of the link history. An entry is refused with CHANGED_SINCE if its ESL has changed again. A link
    /// that an auto-unlink rule had removed gets `autoUnlink: false`.
    async fn link_changes_undo(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The ids of the `LinkChange` entries to undo. For the same ESL, give the newest first.")]
        ids: Vec<ID>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let undo = async {
            let store = session.store(Action::Link, &store_id).await?;
            let prefix = session.id(&store, "linkChanges", "");
            let parse = |id: ID| {
                let place = id.strip_prefix(prefix.as_str()).and_then(|place| place.parse::<Place>().ok());
                place.map(|place| place.0).ok_or_else(|| Refusal::not_found("link change", id.as_str()))
            };
            Ok(store.links().undo_changes(rows("ids", ids, parse)?, &session.caller.grant).await?)
        };
        batch("ids", undo).await
    }

    /// Replaces all the tenant's auto-unlink rules. An empty list switches auto-unlink off.
    async fn unlink_rules_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The complete new list of rules.")] rules: Vec<UnlinkRule>,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let compile = || each(rules, UnlinkRule::parse).and_then(|rules| auto_unlink::compile(&rules).map(|_| rules));
        single(async {
            Ok(tenant.set_unlink_rules(&Session::of(ctx).compute(compile).await?.at("rules")?).await.map(|()| true)?)
        })
        .await
    }
}

/// The result of a mutation that creates, changes or moves links.
#[derive(SimpleObject)]
#[graphql(complex)]
pub struct LinksPayload {
    #[graphql(flatten)]
    batch: BatchPayload,
    #[graphql(skip)]
    accepted: Option<(StoreScope, Vec<Option<LinkKey>>)>,
}

impl LinksPayload {
    /// Runs a mutation whose rows are in the list argument named `argument`.
    pub async fn of<F: Future<Output = Result<Applied<Option<LinkKey>>>> + Send>(
        session: &Session,
        store_id: &ID,
        argument: &str,
        mutation: impl FnOnce(StoreScope) -> F + Send,
    ) -> Result<Self> {
        let mut found = None;
        let apply = async { mutation(found.insert(session.store(Action::Link, store_id).await?).clone()).await };
        let (keys, batch) = attempt_rows(argument, apply).await?;
        Ok(Self { batch, accepted: found.map(|store| (store, keys)) })
    }
}

#[ComplexObject]
impl LinksPayload {
    /// The links of the accepted rows, in the order of the rows.
    async fn links(&self, ctx: &Context<'_>) -> Result<Vec<Link>> {
        let Some((store, keys)) = &self.accepted else { return Ok(Vec::new()) };
        Ok(try_join_all(keys.iter().flatten().map(|&key| Link::find(ctx, store, key)))
            .await?
            .into_iter()
            .flatten()
            .collect())
    }
}
