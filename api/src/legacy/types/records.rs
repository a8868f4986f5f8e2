//! The older system's records, which are computed from the current ones.

use std::sync::Arc;

use async_graphql::{Context, ID, SimpleObject};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::ImageSource;
use shelfgraph_domain::legacy::bridge;
use shelfgraph_domain::links::Link;
use shelfgraph_storage::{EslRecord, StoreScope};

use crate::fault::Result;
use crate::labels::types::EslImage;
use crate::links::types::LinkStatus;
use crate::schema::scalars::DateTime;
use crate::session::Session;

/// The older system's flat link, which joins an ESL to only one item.
#[derive(SimpleObject)]
pub struct LinkV1 {
    /// The link's global id, as in `Link.id`.
    link_id: ID,
    esl_id: String,
    /// The link's first item. Null if it has none.
    item_id: Option<ID>,
    /// The design that is forced on the link. Null if the scenarios choose.
    design_id: Option<ID>,
    /// Whether the ESL shows the link. DELETED appears only in events.
    status: LinkStatus,
}

/// The older system's record of the design that is chosen for a link.
#[derive(SimpleObject)]
pub struct DesignerLink {
    /// The link's global id, as in `Link.id`.
    link_id: ID,
    /// The id of the design. The older system calls a design a canvas.
    canvas_id: ID,
    /// The version of the design from which the ESL's image is drawn.
    design_version: i64,
    /// The name of the key that created the link.
    author: Option<String>,
    /// When the link was created.
    creation_timestamp: DateTime,
}

/// The older system's record of one page's Studio image.
#[derive(SimpleObject)]
pub struct RenderedImage {
    page: usize,
    /// The signed address of the PNG, as in `EslImage.url`.
    file_path: String,
    /// The image's rotation, in degrees clockwise.
    rotation: i32,
}

impl LinkV1 {
    pub fn of(link_id: ID, barcode: &Barcode, link: &Link) -> Self {
        let bridge::LinkV1 { item_id, design, status } = bridge::LinkV1::of(link);
        Self {
            link_id,
            esl_id: barcode.to_string(),
            item_id: item_id.map(Into::into),
            design_id: design.map(Into::into),
            status: status.into(),
        }
    }
}

impl DesignerLink {
    pub fn of(session: &Session, store: &StoreScope, esl: &EslRecord) -> Option<Self> {
        let (link, (design, version)) = esl.link.as_ref().zip(esl.label.design.as_ref())?;
        Some(Self {
            link_id: session.id(store, "links", link.key),
            canvas_id: design.into(),
            design_version: *version,
            author: Some(link.link.author.to_string()),
            creation_timestamp: link.link.created_at.into(),
        })
    }
}

impl RenderedImage {
    pub async fn of(ctx: &Context<'_>, store: &StoreScope, esl: &Arc<EslRecord>, page: usize) -> Result<Option<Self>> {
        let image = EslImage::find(ctx, store, esl, page, Some(ImageSource::Studio)).await?;
        Ok(image.map(|it| Self { page, file_path: it.signed_url(ctx), rotation: it.image.rotation.degrees() }))
    }
}
