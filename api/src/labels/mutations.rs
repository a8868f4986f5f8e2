//! Receives images from outside renderers.

use async_graphql::{Context, ID, InputObject, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::Provenance;
use shelfgraph_domain::refusal::At;

use super::submission::{ImageRow, submit};
use crate::fault::Result;
use crate::links::types::RenderSystem;
use crate::schema::payloads::{BatchPayload, batch, rows};
use crate::session::Session;

#[derive(Default)]
pub struct LabelMutations;

#[Object]
impl LabelMutations {
    /// Stores the images that a store's outside renderer has drawn. Send all pages of an ESL in one call, so that they
    /// count as one change.
    async fn images_submit(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The track that the outside renderer draws.")] track: RenderSystem,
        #[graphql(desc = "One row for each page.")] images: Vec<ImageInput>,
    ) -> Result<BatchPayload> {
        let session = Session::of(ctx);
        let parse = |ImageInput { barcode, page, revision, png }| {
            Ok(ImageRow { barcode: Barcode::parse(&barcode).at("barcode")?, page, revision, png })
        };
        let submit = async {
            let store = session.store(Action::EditItems, &store_id).await?;
            submit(session, &store, track.into(), rows("images", images, parse)?, Provenance::default()).await
        };
        batch("images", submit).await
    }
}

/// One page that an outside renderer has drawn, or has no image for.
#[derive(InputObject)]
struct ImageInput {
    barcode: String,
    #[graphql(default)]
    page: i32,
    /// The `revision` of the request from which the image was drawn. An outdated revision is refused with STALE.
    revision: String,
    /// A PNG in base64, with the request's size and colours. Null deletes the page's image, and the server then
    /// continues without it.
    png: Option<String>,
}
