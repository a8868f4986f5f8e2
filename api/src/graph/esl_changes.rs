//! Replacing and retiring ESLs.

use async_graphql::{Context, ID, InputObject, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::refusal::{At, Checked};
use shelfgraph_storage::Replacement;

use super::link_changes::LinksPayload;
use super::payloads::{BatchPayload, batch, rows};
use crate::fault::Result;
use crate::session::Session;

/// An ESL, and the one that takes its place.
#[derive(InputObject)]
struct ReplacementInput {
    /// Of the one that is linked now.
    barcode: String,
    /// Of one that has no link.
    new_barcode: String,
    /// The new one's, if it is not known yet and its barcode does not tell.
    esl_type_id: Option<ID>,
    /// Takes the new one from another store.
    #[graphql(name = "move", default)]
    take_from_other_store: bool,
}

impl ReplacementInput {
    fn parse(self) -> Checked<Replacement> {
        Ok(Replacement {
            old: Barcode::parse(&self.barcode).at("barcode")?,
            new: Barcode::parse(&self.new_barcode).at("newBarcode")?,
            esl_type: self.esl_type_id.map(EslTypeId::parse).transpose().at("eslTypeId")?,
            take_from_other_store: self.take_from_other_store,
        })
    }
}

#[derive(Default)]
pub struct EslMutations;

#[Object]
impl EslMutations {
    /// Hands each link, with its id, and its place on the shelf to another ESL. The old one is blanked.
    async fn esls_replace(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "One row for each ESL.")] replacements: Vec<ReplacementInput>,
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

    /// Unlinks the ESLs and takes them out of the store. Each is blanked if it can still be reached.
    async fn esls_retire(&self, ctx: &Context<'_>, store_id: ID, barcodes: Vec<String>) -> Result<BatchPayload> {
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
}
