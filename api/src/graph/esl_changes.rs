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

/// An ESL that is being replaced, and the ESL that takes its place.
#[derive(InputObject)]
struct ReplacementInput {
    /// The barcode of the old ESL, which has the link now.
    barcode: String,
    /// The barcode of the new ESL. It must not have a link.
    new_barcode: String,
    /// The type of the new ESL. Required if the server does not know that ESL yet, and cannot read the type from its
    /// barcode.
    esl_type_id: Option<ID>,
    /// Allows the new ESL to be taken from another store.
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
}
