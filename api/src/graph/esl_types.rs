//! ESL types.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::esl_type;
use shelfgraph_domain::esls::esl_type::EslTypePatch;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::refusal::{At, Checked};

use super::designs::Design;
use super::ecc::EccModel;
use super::payloads::{BatchPayload, UserError, attempt, deletion};
use crate::fault::{Result, nullable};
use crate::session::Session;

pub struct EslType(pub esl_type::EslType);

/// A colour that an ESL's screen can show.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "esl_type::Color")]
pub enum Color {
    /// White, which is #ffffff in an image.
    White,
    /// Black, which is #000000 in an image.
    Black,
    /// Red, which is #ff0000 in an image.
    Red,
    /// Yellow, which is #ffff00 in an image.
    Yellow,
    /// Orange, which is #ff8000 in an image.
    Orange,
    /// Green, which is #00ff00 in an image.
    Green,
    /// Blue, which is #0000ff in an image.
    Blue,
}

impl EslType {
    pub fn find(library: &Arc<Library>, id: &EslTypeId) -> Option<Self> {
        library.esl_types.get(id).cloned().map(Self)
    }
}

/// A kind of ESL. It gives the screen's size and colours, its rotation and the number of pages.
#[Object]
impl EslType {
    /// The id of the type. A built-in type has an id of the form `pricer-CODE`.
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    async fn width(&self) -> u16 {
        self.0.panel.width
    }

    async fn height(&self) -> u16 {
        self.0.panel.height
    }

    /// The colours that the screen can show.
    async fn colors(&self) -> Vec<Color> {
        self.0.panel.colors.iter().map(|&color| color.into()).collect()
    }

    /// How far the server rotates an image before sending it to this type of ESL, in degrees clockwise.
    async fn display_rotation(&self) -> i32 {
        self.0.display_rotation.degrees()
    }

    /// How many images an ESL of this type can keep.
    async fn pages(&self) -> u8 {
        self.0.pages
    }

    /// The ECC model that draws this type. Null if none is assigned.
    async fn ecc_model(&self, ctx: &Context<'_>) -> Result<Option<EccModel>> {
        let library = Session::of(ctx).edges.library().await?;
        Ok(EccModel::all(&library).find(|model| model.is_for(&self.0.id)))
    }

    /// The designs that are published for this type.
    async fn designs(&self, ctx: &Context<'_>) -> Result<Vec<Design>> {
        let library = Session::of(ctx).edges.library().await?;
        let designs = library.designs.values().filter(|design| design.esl_types.contains(&self.0.id));
        Ok(designs.filter_map(|design| Design::find(&library, &design.id)).collect())
    }
}

#[derive(Default)]
pub struct EslTypeQueries;

#[Object]
impl EslTypeQueries {
    /// Finds an ESL type by its id. Null if there is none.
    async fn esl_type(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ESL type.")] id: ID,
    ) -> Option<Result<EslType>> {
        nullable(async { Ok(EslType::find(&Session::of(ctx).library().await?, &EslTypeId::known(id))) }).await
    }

    /// The tenant's own ESL types and the built-in types. A built-in type has an id of the form `pricer-CODE`.
    async fn esl_types(&self, ctx: &Context<'_>) -> Result<Vec<EslType>> {
        Ok(Session::of(ctx).library().await?.esl_types.values().cloned().map(EslType).collect())
    }
}

/// A new ESL type, or a change to one.
#[derive(InputObject)]
pub struct EslTypeInput {
    /// The id of the type, which you choose.
    id: ID,
    /// The screen's width in pixels, as a shopper sees it.
    width: Option<i32>,
    /// The screen's height in pixels, as a shopper sees it.
    height: Option<i32>,
    /// The colours that the screen can show. The list must include WHITE and BLACK.
    colors: Option<Vec<Color>>,
    /// How far the server rotates an image before sending it, in degrees clockwise: 0, 90, 180 or 270. The default for
    /// a new type is 0.
    display_rotation: Option<i32>,
    /// How many images an ESL of this type can keep. The default for a new type is 1.
    pages: Option<i32>,
}

impl EslTypeInput {
    pub fn parse(self) -> Checked<EslTypePatch> {
        let Self { id, width, height, colors, display_rotation, pages } = self;
        let colors = colors.map(|colors| colors.into_iter().map(Into::into).collect());
        Ok(EslTypePatch { id: EslTypeId::parse(id).at("id")?, width, height, colors, display_rotation, pages })
    }
}

/// The result of creating or changing an ESL type.
#[derive(SimpleObject)]
struct EslTypePayload {
    /// The type after the change. Null if the request was refused.
    esl_type: Option<EslType>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct EslTypeMutations;

#[Object]
impl EslTypeMutations {
    /// Creates or changes an ESL type. With the id of a built-in type, it overrides that type for this tenant.
    async fn esl_type_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The type to create or change.")] input: EslTypeInput,
    ) -> Result<EslTypePayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = async { Ok(EslType(tenant.set_esl_type(input.parse().at("input")?).await?.at("input")?)) };
        attempt(set).await.map(|(esl_type, user_errors)| EslTypePayload { esl_type, user_errors })
    }

    /// Deletes an ESL type. A type that an ESL, a design or an ECC model uses is refused with IN_USE. Deleting an
    /// override restores the built-in type.
    async fn esl_type_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ESL type to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EslTypeId::parse, async |id| tenant.delete_esl_type(&id).await).await
    }
}
