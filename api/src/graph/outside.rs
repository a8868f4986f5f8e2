//! What outside renderers read and write.

use std::collections::HashMap;

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::Provenance;
use shelfgraph_domain::labels::outside_renderer::{Brief, Submission, present_briefs};
use shelfgraph_domain::library::Library;
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal, within};
use shelfgraph_domain::stores::Store;
use shelfgraph_domain::time::Moment;
use shelfgraph_domain::{esls, links};
use shelfgraph_storage::{Applied, EslKey, EslWithSnapshot, StoreScope};

use super::esl_types::Color;
use super::links::RenderSystem;
use super::payloads::{BatchPayload, batch, rows};
use super::scalars::Json;
use crate::edges::SnapshotOfEsl;
use crate::fault::Result;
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

pub struct ImageRow {
    pub barcode: Barcode,
    pub page: i32,
    pub revision: String,
    pub png: Option<String>,
}

/// With the number of the ESL's pages.
fn brief_of(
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

impl ImageRow {
    /// With whether it differs from what the renderer has sent before.
    fn accept(
        self,
        loaded: &EslWithSnapshot,
        (brief, pages): (Brief, u8),
        origin: Option<String>,
    ) -> Checked<(EslKey, Submission, bool)> {
        let page = within(self.page, 0..=pages - 1).at("page")?;
        if self.revision != brief.revision.to_string() {
            let message =
                format!("it was drawn from other inputs than the present ones, whose revision is {}", brief.revision);
            return Err(Refusal::new(Code::Stale, message).at("revision"));
        }
        let read = |text: String| {
            let png = STANDARD.decode(text).map_err(|_| Refusal::new(Code::InvalidImage, "this is not base64"))?;
            shelfgraph_render::accept_image(&png, &brief.panel)
        };
        let (hash, png) = self.png.map(read).transpose().at("png")?.unzip();
        let differs = brief.answer(page.into(), &loaded.1.submissions).is_none_or(|earlier| earlier.hash != hash);
        let Brief { track, revision, .. } = brief;
        Ok((loaded.0.key, Submission { track, page, revision, hash, origin, png: png.unwrap_or_default() }, differs))
    }
}

pub async fn submit(
    session: &Session,
    store: &StoreScope,
    track: links::RenderSystem,
    mut rows: Vec<Checked<ImageRow>>,
    Provenance { origin, sla }: Provenance,
) -> Result<Applied<()>> {
    if !store.store.settings.rendering.outside_renderers.contains(&track) {
        let message = format!("this store has no outside {track} renderer; name it in the store's outsideRenderers");
        Err(Refusal::new(Code::NoOutsideRenderer, message).at("storeId"))?;
    }
    store.esls().resolve_aliases(rows.iter_mut().flatten().map(|row| &mut row.barcode).collect()).await?;
    let loaded =
        store.labels().snapshots(&Vec::from_iter(rows.iter().flatten().map(|row| row.barcode.clone()))).await?;
    let loaded: HashMap<_, _> = loaded.into_iter().map(|it| (it.0.esl.barcode.clone(), it)).collect();
    let library = session.edges.library().await?;
    let settings = store.store.clone();
    let now = session.now();
    let accept = move |row: Checked<ImageRow>| {
        let row = row?;
        let loaded = loaded.get(&row.barcode).ok_or_else(|| esls::unknown(&row.barcode))?;
        let nothing =
            || Refusal::new(Code::Stale, format!("the ESL {} has nothing to draw on this track now", row.barcode));
        let brief = brief_of(loaded, track, &settings, &library, now).ok_or_else(nothing)?;
        row.accept(loaded, brief, origin.clone())
    };
    Ok(store
        .labels()
        .submit_images(session.compute(move || rows.into_iter().map(accept).collect()).await?, sla)
        .await?)
}

#[derive(Default)]
pub struct ImageMutations;

#[Object]
impl ImageMutations {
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
