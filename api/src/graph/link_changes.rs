//! Linking and unlinking.

use async_graphql::{ComplexObject, Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId, ItemId};
use shelfgraph_domain::items::scan;
use shelfgraph_domain::links::{ItemReference, LinkPatch};
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, within};
use shelfgraph_storage::{Applied, LinkKey, LinkWrite, StoreScope};

use super::links::{Link, RenderSystem};
use super::payloads::{BatchPayload, attempt_rows, batch, rows};
use super::scalars::{Json, list_patch, patch, properties};
use crate::fault::Result;
use crate::session::Session;

/// A new link, or a change to one.
#[derive(InputObject)]
pub struct LinkInput {
    barcode: String,
    /// A new ESL needs it, unless its barcode tells its type.
    esl_type_id: Option<ID>,
    /// Replacing all of a link's items also clears its forced design and makes it active, unless those are given.
    items: MaybeUndefined<Vec<LinkedItemInput>>,
    /// A new link has its store's, or else the tenant's, unless it says.
    system: Option<RenderSystem>,
    /// Free text, which rules read as link.location.
    location: MaybeUndefined<String>,
    /// Free text, which rules read as link.department.
    department: MaybeUndefined<String>,
    /// A row that gives this and nothing of a link places the ESL without linking it.
    asset_id: MaybeUndefined<ID>,
    /// Orders it among the ESLs on its asset. It is cleared when the asset changes, unless given.
    position: MaybeUndefined<i32>,
    /// A link that has one may have no items.
    forced_design_id: MaybeUndefined<ID>,
    /// False blanks the ESL, and keeps the link.
    active: Option<bool>,
    /// Merged key by key. Designs read them as params.KEY, over those of an ECC model.
    parameters: MaybeUndefined<Json>,
    /// Merged key by key, and read as link.hints.KEY. `rotation` stands in for that of the ECC model.
    hints: MaybeUndefined<Json>,
    /// False keeps auto-unlink rules off this link.
    auto_unlink: Option<bool>,
    /// Takes the ESL from another store. Without it, that is refused as ESL_IN_OTHER_STORE.
    #[graphql(name = "move", default)]
    take_from_other_store: bool,
}

/// Give either `itemId` or `code`.
#[derive(InputObject)]
struct LinkedItemInput {
    item_id: Option<ID>,
    /// A GTIN or other code, as a scanner typed it. One that several items have is refused as AMBIGUOUS_CODE.
    code: Option<String>,
    /// How many of the item stand side by side.
    #[graphql(default = 1)]
    facings: i32,
}

impl LinkInput {
    pub fn parse(self) -> Checked<LinkPatch> {
        Ok(LinkPatch {
            barcode: Barcode::parse(&self.barcode).at("barcode")?,
            esl_type: self.esl_type_id.map(EslTypeId::parse).transpose().at("eslTypeId")?,
            items: list_patch(self.items).map(|items| each(items, LinkedItemInput::parse)).transpose().at("items")?,
            system: self.system.map(Into::into),
            location: self.location.into(),
            department: self.department.into(),
            asset: patch(self.asset_id.map_value(AssetId::parse)).at("assetId")?,
            position: self.position.into(),
            forced_design: patch(self.forced_design_id.map_value(DesignId::parse)).at("forcedDesignId")?,
            active: self.active,
            parameters: patch(self.parameters.map_value(properties)).at("parameters")?,
            hints: patch(self.hints.map_value(properties)).at("hints")?,
            auto_unlink: self.auto_unlink,
            origin: None,
            take_from_other_store: self.take_from_other_store,
        })
    }
}

impl LinkedItemInput {
    fn parse(self) -> Checked<(ItemReference, u16)> {
        let reference = match (self.item_id, self.code) {
            (Some(id), None) => ItemReference::Id(ItemId::parse(id).at("itemId")?),
            (None, Some(code)) => ItemReference::Code(scan::comparable(&code)),
            _ => return Err(Refusal::invalid("give either an itemId or a code")),
        };
        Ok((reference, within(self.facings, 1..=u16::MAX).at("facings")?))
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
pub struct LinksPayload {
    #[graphql(flatten)]
    batch: BatchPayload,
    #[graphql(skip)]
    accepted: Option<(StoreScope, Vec<Option<LinkKey>>)>,
}

impl LinksPayload {
    /// For a mutation of the rows in the list `argument`.
    pub async fn of<F: Future<Output = Result<Applied<Option<LinkKey>>>>>(
        session: &Session,
        store_id: &ID,
        argument: &str,
        mutation: impl FnOnce(StoreScope) -> F,
    ) -> Result<Self> {
        let mut found = None;
        let apply = async { mutation(found.insert(session.store(Action::Link, store_id).await?).clone()).await };
        let (keys, batch) = attempt_rows(argument, apply).await?;
        Ok(Self { batch, accepted: found.map(|store| (store, keys)) })
    }
}

#[ComplexObject]
impl LinksPayload {
    /// Those of the rows that were accepted, in the order of the rows.
    async fn links(&self, ctx: &Context<'_>) -> Result<Vec<Link>> {
        let Some((store, keys)) = &self.accepted else { return Ok(Vec::new()) };
        Ok(try_join_all(keys.iter().flatten().map(|&key| Link::find(ctx, store, key)))
            .await?
            .into_iter()
            .flatten()
            .collect())
    }
}

#[derive(Default)]
pub struct LinkMutations;

#[Object]
impl LinkMutations {
    /// Registers and links each ESL in one step, or patches the link that it has. Its items must exist.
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

    /// The ESLs stay in the store, and are blanked.
    async fn links_delete(&self, ctx: &Context<'_>, store_id: ID, barcodes: Vec<String>) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let parse = |barcode: String| Barcode::parse(&barcode).map(LinkWrite::Delete);
        let delete = async {
            let store = session.store(Action::Link, &store_id).await?;
            Ok(store.links().write(rows("barcodes", barcodes, parse)?, &session.caller.grant, None).await?)
        };
        batch("barcodes", delete).await
    }
}
