//! Uploads and deletes fonts and pictures, and changes the tenant's settings.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::designs::upload;
use shelfgraph_domain::designs::upload::File;
use shelfgraph_domain::id::{FontId, PictureId};
use shelfgraph_domain::library::settings::SettingsPatch;
use shelfgraph_domain::refusal::At;
use shelfgraph_render::{accept_font, accept_picture};

use super::inputs::SettingsInput;
use super::types::{Font, Picture, Settings};
use crate::fault::{Result, in_input};
use crate::schema::payloads::{BatchPayload, UserError, attempt, deletion};
use crate::schema::upload::Upload;
use crate::session::Session;

#[derive(Default)]
pub struct LibraryMutations;

#[Object]
impl LibraryMutations {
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

    /// Changes the tenant's settings.
    async fn settings_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The settings to change. Those that are left out keep their values.")] input: SettingsInput,
    ) -> Result<SettingsPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let SettingsInput { system, merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds } = input;
        let patch = SettingsPatch {
            system: system.map(Into::into),
            merger_waits,
            history_days,
            esl_quiet_seconds,
            gateway_quiet_seconds,
        };
        let set = in_input(async { Ok(tenant.set_settings(patch).await??.into()) });
        attempt(set).await.map(|(settings, user_errors)| SettingsPayload { settings, user_errors })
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

/// The result of changing the tenant's settings.
#[derive(SimpleObject)]
struct SettingsPayload {
    /// The settings after the change. Null if the request was refused.
    settings: Option<Settings>,
    user_errors: Vec<UserError>,
}
