//! What an outside renderer must draw.

use async_graphql::{Context, SimpleObject};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::outside_renderer::{Brief, present_briefs};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links;
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{EslWithSnapshot, StoreScope};

use crate::esls::types::Color;
use crate::fault::Result;
use crate::loaders::SnapshotOfEsl;
use crate::schema::scalars::Json;
use crate::session::Session;

/// What an outside renderer must draw for one ESL.
#[derive(SimpleObject)]
pub struct RenderRequest {
    /// Identifies exactly these inputs. Submit it together with the image.
    revision: String,
    /// The data to draw: the variables that a design can read, with amounts as strings. `design` holds the id and
    /// version of the design or ECC model.
    inputs: Json,
    width: u16,
    height: u16,
    /// The only colours that the image may contain.
    colors: Vec<Color>,
    /// How many pages the ESL has. The server waits only for the image of the first page.
    pages: u8,
    /// True if the renderer has already submitted or deleted the first page for this revision.
    is_answered: bool,
}

/// Returns what the renderer must draw, and the number of the ESL's pages.
pub fn brief_of(
    (record, esl_snapshot): &EslWithSnapshot,
    track: links::RenderSystem,
    store: &Store,
    library: &Library,
    now: Moment,
) -> Option<(Brief, u8)> {
    let inputs = esl_snapshot.inputs(store, library, &record.label, now).ok()?;
    Some((present_briefs(&inputs, library).into_iter().find(|brief| brief.track == track)?, inputs.esl_type.pages))
}

impl RenderRequest {
    pub async fn find(
        ctx: &Context<'_>,
        store: &StoreScope,
        barcode: &Barcode,
        track: links::RenderSystem,
    ) -> Result<Option<Self>> {
        let session = Session::of(ctx);
        let Some(loaded) = session.edges.follow(store, SnapshotOfEsl {}, barcode.clone()).await? else {
            return Ok(None);
        };
        let found = brief_of(&loaded, track, &store.store, &*session.edges.library().await?, session.now());
        Ok(found.map(|(brief, pages)| Self {
            is_answered: brief.answer(0, &loaded.1.submissions).is_some(),
            revision: brief.revision.to_string(),
            inputs: brief.inputs.into(),
            width: brief.panel.width,
            height: brief.panel.height,
            colors: brief.panel.colors.into_iter().map(Into::into).collect(),
            pages,
        }))
    }
}
