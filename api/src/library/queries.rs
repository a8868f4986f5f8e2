//! Reads fonts, pictures and the tenant's settings.

use async_graphql::{Context, Object};

use super::types::{Font, Picture, Settings};
use crate::fault::Result;
use crate::session::Session;

#[derive(Default)]
pub struct LibraryQueries;

#[Object]
impl LibraryQueries {
    /// The uploaded fonts, in the order in which the server searches them for a character.
    async fn fonts(&self, ctx: &Context<'_>) -> Result<Vec<Font>> {
        Ok(Session::of(ctx).library().await?.uploads.fonts.iter().cloned().map(Font).collect())
    }

    /// The uploaded pictures, in the order of their ids.
    async fn pictures(&self, ctx: &Context<'_>) -> Result<Vec<Picture>> {
        Ok(Session::of(ctx).library().await?.uploads.pictures.values().cloned().map(Picture).collect())
    }

    /// The settings that apply to all the tenant's stores.
    async fn settings(&self, ctx: &Context<'_>) -> Result<Settings> {
        Ok(Session::of(ctx).library().await?.settings.clone().into())
    }
}
