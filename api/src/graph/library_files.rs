//! The fonts and pictures that designs and ECC models use.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::designs::upload;
use shelfgraph_domain::designs::upload::File;
use shelfgraph_domain::id::{FontId, PictureId};
use shelfgraph_domain::refusal::At;
use shelfgraph_render::{accept_font, accept_picture};

use super::payloads::{BatchPayload, UserError, attempt, deletion};
use super::upload::Upload;
use crate::fault::Result;
use crate::session::Session;

struct Font(upload::Font);
struct Picture(upload::Picture);

/// An uploaded font. Any text may fall back on it, and a design may name it.
#[Object]
impl Font {
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    /// As the file names it.
    async fn family(&self) -> &str {
        &self.0.family
    }

    /// As the file says.
    async fn bold(&self) -> bool {
        self.0.bold
    }

    /// Fonts are asked for a character from the highest down, and then in the order of their ids.
    async fn priority(&self) -> i32 {
        self.0.priority
    }

    /// The size of its file.
    async fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

/// An uploaded picture.
#[Object]
impl Picture {
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    async fn width(&self) -> u32 {
        self.0.width
    }

    async fn height(&self) -> u32 {
        self.0.height
    }

    /// The size of its file.
    async fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

#[derive(SimpleObject)]
struct FontPayload {
    /// Null if it was refused.
    font: Option<Font>,
    user_errors: Vec<UserError>,
}

#[derive(SimpleObject)]
struct PicturePayload {
    /// Null if it was refused.
    picture: Option<Picture>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct FileQueries;

#[Object]
impl FileQueries {
    /// In the order in which they are asked for a character.
    async fn fonts(&self, ctx: &Context<'_>) -> Result<Vec<Font>> {
        Ok(Session::of(ctx).library().await?.uploads.fonts.iter().cloned().map(Font).collect())
    }

    /// In the order of their ids.
    async fn pictures(&self, ctx: &Context<'_>) -> Result<Vec<Picture>> {
        Ok(Session::of(ctx).library().await?.uploads.pictures.values().cloned().map(Picture).collect())
    }
}

#[derive(Default)]
pub struct FileMutations;

#[Object]
impl FileMutations {
    /// Adds a font, or replaces one. Every label is drawn again, and those whose pixels change are sent.
    async fn font_set(
        &self,
        ctx: &Context<'_>,
        id: ID,
        #[graphql(desc = "TrueType or OpenType.")] file: Upload,
        #[graphql(default, desc = "Fonts are asked for a character from the highest down.")] priority: i32,
    ) -> Result<FontPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = async {
            let id = FontId::parse(id).at("id")?;
            let bytes = file.bytes(ctx).at("file")?;
            let accept = move || {
                accept_font(&bytes).map(|(family, bold)| upload::Font {
                    id,
                    family,
                    bold,
                    priority,
                    file: File::new(bytes.into()),
                })
            };
            let font = Session::of(ctx).compute(accept).await?.at("file")?;
            Ok(tenant.set_font(&font).await?.at("file").map(|()| Font(font))?)
        };
        attempt(set).await.map(|(font, user_errors)| FontPayload { font, user_errors })
    }

    /// One that a design or an ECC model names is refused as IN_USE.
    async fn font_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, FontId::parse, async |id| tenant.delete_font(&id).await).await
    }

    /// Adds a picture, or replaces one on every label that has it.
    async fn picture_set(
        &self,
        ctx: &Context<'_>,
        id: ID,
        #[graphql(desc = "PNG or JPEG.")] file: Upload,
    ) -> Result<PicturePayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = async {
            let id = PictureId::parse(id).at("id")?;
            let bytes = file.bytes(ctx).at("file")?;
            let accept = move || {
                accept_picture(&bytes).map(|(width, height)| upload::Picture {
                    id,
                    width,
                    height,
                    file: File::new(bytes.into()),
                })
            };
            let picture = Session::of(ctx).compute(accept).await?.at("file")?;
            Ok(tenant.set_picture(&picture).await?.at("file").map(|()| Picture(picture))?)
        };
        attempt(set).await.map(|(picture, user_errors)| PicturePayload { picture, user_errors })
    }

    /// One that a design or an ECC model names outright is refused as IN_USE.
    async fn picture_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, PictureId::parse, async |id| tenant.delete_picture(&id).await).await
    }
}
