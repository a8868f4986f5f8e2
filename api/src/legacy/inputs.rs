//! The inputs for ECC models, and for writes through the bridges.

use async_graphql::{ID, InputObject, MaybeUndefined};

use crate::links::types::LinkStatus;
use crate::schema::scalars::Json;

/// A new ECC model, or a change to one.
#[derive(InputObject)]
pub struct EccModelInput {
    /// The id of the model, which you choose. Use an existing id to change that model.
    pub id: ID,
    /// The ESL types that this model draws. A type can have only one model.
    pub esl_type_ids: Vec<ID>,
    /// The layout, in the design format. It reads parameters as `params.KEY`, and may use uploaded fonts and pictures.
    pub document: Json,
    /// Default values for `params.KEY`. They replace all the model's current parameters.
    pub parameters: MaybeUndefined<Json>,
    /// The rotation of the model's images, in degrees clockwise: 0, 90, 180 or 270.
    #[graphql(default)]
    pub rotation: i32,
}

/// A link in the older system's flat format. A link with several items keeps its other items, and every link keeps its
/// facings.
#[derive(InputObject)]
#[graphql(name = "LinkV1Input")]
pub struct LinkV1Input {
    pub esl_id: String,
    /// The item that becomes the link's first item.
    pub item_id: ID,
    /// The design to force. Without one, the scenarios choose.
    pub design_id: Option<ID>,
    /// Whether the ESL shows the link. DELETED deletes the link.
    #[graphql(default_with = "LinkStatus::Active")]
    pub status: LinkStatus,
}

/// The design that a linked ESL must show, in the older system's format.
#[derive(InputObject)]
pub struct DesignerLinkInput {
    pub esl_id: String,
    /// The id of the design. The server forces it on the link, unless the scenarios have already chosen it. Null
    /// deletes the designer link, so that the scenarios choose again.
    pub canvas_id: Option<ID>,
}

/// A page that the older system's renderer has drawn. The store must have STUDIO in its `outsideRenderers`.
#[derive(InputObject)]
pub struct RenderedImageInput {
    pub esl_id: String,
    #[graphql(default)]
    pub page: i32,
    /// The `revision` of the `RenderRequest` from which the image was drawn.
    pub revision: String,
    /// The image, as a PNG in base64. Null deletes the page's image.
    pub png: Option<String>,
}
