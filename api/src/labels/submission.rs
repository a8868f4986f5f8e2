//! Checks and stores the images of an outside renderer.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::Provenance;
use shelfgraph_domain::labels::outside_renderer::{Brief, Submission};
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal, within};
use shelfgraph_domain::{esls, links};
use shelfgraph_storage::{Applied, EslKey, EslWithSnapshot, StoreScope};

use super::types::brief_of;
use crate::fault::Result;
use crate::session::Session;

pub struct ImageRow {
    pub barcode: Barcode,
    pub page: i32,
    pub revision: String,
    pub png: Option<String>,
}

impl ImageRow {
    /// The last value says whether the image differs from the one that the renderer sent before.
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
