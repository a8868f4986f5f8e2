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

/// An uploaded font. A design can name it, and any text can use it for characters that its own font does not have.
#[Object]
impl Font {
    /// The id that the font was uploaded with. It is unique within the tenant.
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    /// The name of the font family, as read from the file.
    async fn family(&self) -> &str {
        &self.0.family
    }

    /// True if the file says that the font is bold.
    async fn bold(&self) -> bool {
        self.0.bold
    }

    /// The server searches the fonts for a character from the highest priority down. Fonts with equal priority are
    /// searched in the order of their ids.
    async fn priority(&self) -> i32 {
        self.0.priority
    }

    /// The size of the font's file.
    async fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

/// An uploaded picture, such as a logo, which designs can show.
#[Object]
impl Picture {
    /// The id that the picture was uploaded with. It is unique within the tenant.
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    async fn width(&self) -> u32 {
        self.0.width
    }

    async fn height(&self) -> u32 {
        self.0.height
    }

    /// The size of the picture's file.
    async fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

/// The result of uploading a font.
#[derive(SimpleObject)]
struct FontPayload {
    /// The stored font. Null if the request was refused.
    font: Option<Font>,
    user_errors: Vec<UserError>,
}

/// The result of uploading a picture.
#[derive(SimpleObject)]
struct PicturePayload {
    /// The stored picture. Null if the request was refused.
    picture: Option<Picture>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct FileQueries;

#[Object]
impl FileQueries {
    /// The uploaded fonts, in the order in which the server searches them for a character.
    async fn fonts(&self, ctx: &Context<'_>) -> Result<Vec<Font>> {
        Ok(Session::of(ctx).library().await?.uploads.fonts.iter().cloned().map(Font).collect())
    }

    /// The uploaded pictures, in the order of their ids.
    async fn pictures(&self, ctx: &Context<'_>) -> Result<Vec<Picture>> {
        Ok(Session::of(ctx).library().await?.uploads.pictures.values().cloned().map(Picture).collect())
    }
}

#[derive(Default)]
pub struct FileMutations;

#[Object]
impl FileMutations {
    /// Uploads a font, or replaces one. The server draws every label again, and sends those whose pixels change.
    async fn font_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the font, which you choose. Use an existing id to replace that font.")] id: ID,
        #[graphql(desc = "A TrueType or OpenType file.")] file: Upload,
        #[graphql(default, desc = "The server searches the fonts for a character from the highest priority down.")]
        priority: i32,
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

    /// Deletes a font. A font that a design or an ECC model names is refused with IN_USE.
    async fn font_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the font to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, FontId::parse, async |id| tenant.delete_font(&id).await).await
    }

    /// Uploads a picture, or replaces one on every label that shows it.
    async fn picture_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the picture, which you choose. Use an existing id to replace that picture.")]
        id: ID,
        #[graphql(desc = "A PNG or JPEG file.")] file: Upload,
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

    /// Deletes a picture. A picture that a design or an ECC model names directly is refused with IN_USE.
    async fn picture_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the picture to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, PictureId::parse, async |id| tenant.delete_picture(&id).await).await
    }
}
