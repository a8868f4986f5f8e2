//! Replaces, retires and reports ESLs, and changes ESL types and assets.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, EslTypeId};
use shelfgraph_domain::refusal::At;

use super::inputs::{AssetInput, EslReport, EslTypeInput, ReplacementInput};
use super::types::EslType;
use crate::delivery::presence::calling;
use crate::fault::Result;
use crate::links::mutations::LinksPayload;
use crate::schema::payloads::{BatchPayload, UserError, attempt, batch, deletion, rows};
use crate::session::Session;

#[derive(Default)]
pub struct EslMutations;

#[Object]
impl EslMutations {
    /// Replaces ESLs with other devices. The new ESL gets the old one's link, with the same id, and its place on the
    /// shelf. The old ESL is blanked.
    async fn esls_replace(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL that is replaced.")] replacements: Vec<ReplacementInput>,
    ) -> Result<LinksPayload> {
        let session = Session::of(ctx);
        LinksPayload::of(session, &store_id, "replacements", async |store| {
            Ok(store
                .esls()
                .replace(rows("replacements", replacements, ReplacementInput::parse)?, &session.caller.grant)
                .await?)
        })
        .await
    }

    /// Unlinks ESLs and removes them from the store. Each ESL is blanked if it can still be reached.
    async fn esls_retire(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The ESLs to remove.")] barcodes: Vec<String>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let retire = async {
            let store = session.store(Action::Link, &store_id).await?;
            Ok(store
                .esls()
                .retire(rows("barcodes", barcodes, |barcode| Barcode::parse(&barcode))?, &session.caller.grant)
                .await?)
        };
        batch("barcodes", retire).await
    }

    /// Lets a gateway report the ESLs that it hears by radio. The server registers new ESLs, and sends them nothing
    /// until they are linked.
    async fn esls_report(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] esls: Vec<EslReport>,
        #[graphql(
            desc = "The gateway's own id, for a store with several gateways. With it, this gateway gets the frames \
                    of the ESLs that it heard last."
        )]
        gateway_id: Option<ID>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let report = async {
            let (store, gateway) = calling(session, &store_id, gateway_id).await?;
            Ok(store
                .esls()
                .report(rows("esls", esls, EslReport::parse)?, &session.caller.grant, gateway.as_ref())
                .await?)
        };
        batch("esls", report).await
    }

    /// Creates or changes an ESL type. With the id of a built-in type, it overrides that type for this tenant.
    async fn esl_type_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The type to create or change.")] input: EslTypeInput,
    ) -> Result<EslTypePayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = async { Ok(EslType(tenant.set_esl_type(input.parse().at("input")?).await?.at("input")?)) };
        attempt(set).await.map(|(esl_type, user_errors)| EslTypePayload { esl_type, user_errors })
    }

    /// Deletes an ESL type. A type that an ESL, a design or an ECC model uses is refused with IN_USE. Deleting an
    /// override restores the built-in type.
    async fn esl_type_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ESL type to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EslTypeId::parse, async |id| tenant.delete_esl_type(&id).await).await
    }

    /// Creates or changes assets. If an asset gets another parent, its ESLs move with it.
    async fn assets_set(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each asset.")] assets: Vec<AssetInput>,
    ) -> Result<BatchPayload> {
        let set = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            Ok(store.assets().set(rows("assets", assets, AssetInput::parse)?).await?)
        };
        batch("assets", set).await
    }

    /// Deletes assets. An asset that has an ESL on it, or another asset under it, is refused with IN_USE.
    async fn assets_delete(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The assets to delete.")] asset_ids: Vec<ID>,
    ) -> Result<BatchPayload> {
        let delete = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            Ok(store.assets().delete(rows("assetIds", asset_ids, AssetId::parse)?).await?)
        };
        batch("assetIds", delete).await
    }
}

/// The result of creating or changing an ESL type.
#[derive(SimpleObject)]
struct EslTypePayload {
    /// The type after the change. Null if the request was refused.
    esl_type: Option<EslType>,
    user_errors: Vec<UserError>,
}
