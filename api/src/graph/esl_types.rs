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

/// An ink of a panel.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "esl_type::Color")]
pub enum Color {
    /// #ffffff in an image.
    White,
    /// #000000 in an image.
    Black,
    /// #ff0000 in an image.
    Red,
    /// #ffff00 in an image.
    Yellow,
    /// #ff8000 in an image.
    Orange,
    /// #00ff00 in an image.
    Green,
    /// #0000ff in an image.
    Blue,
}

impl EslType {
    pub fn find(library: &Arc<Library>, id: &EslTypeId) -> Option<Self> {
        library.esl_types.get(id).cloned().map(Self)
    }
}

/// A kind of panel.
#[Object]
impl EslType {
    async fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    async fn width(&self) -> u16 {
        self.0.panel.width
    }

    async fn height(&self) -> u16 {
        self.0.panel.height
    }

    /// Its inks.
    async fn colors(&self) -> Vec<Color> {
        self.0.panel.colors.iter().map(|&color| color.into()).collect()
    }

    /// How far frames are turned clockwise for the panel, in degrees.
    async fn display_rotation(&self) -> i32 {
        self.0.display_rotation.degrees()
    }

    /// How many images it can hold.
    async fn pages(&self) -> u8 {
        self.0.pages
    }

    /// Null if none is assigned to it.
    async fn ecc_model(&self, ctx: &Context<'_>) -> Result<Option<EccModel>> {
        let library = Session::of(ctx).edges.library().await?;
        Ok(EccModel::all(&library).find(|model| model.is_for(&self.0.id)))
    }

    /// Those that are published for it.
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
    /// Null if there is none with this id.
    async fn esl_type(&self, ctx: &Context<'_>, id: ID) -> Option<Result<EslType>> {
        nullable(async { Ok(EslType::find(&Session::of(ctx).library().await?, &EslTypeId::known(id))) }).await
    }

    /// The tenant's own, and the built-in ones, whose ids are pricer-CODE.
    async fn esl_types(&self, ctx: &Context<'_>) -> Result<Vec<EslType>> {
        Ok(Session::of(ctx).library().await?.esl_types.values().cloned().map(EslType).collect())
    }
}

/// A new ESL type, or a change to one.
#[derive(InputObject)]
pub struct EslTypeInput {
    id: ID,
    /// In pixels, the way up that a shopper sees it.
    width: Option<i32>,
    height: Option<i32>,
    /// Must include WHITE and BLACK.
    colors: Option<Vec<Color>>,
    /// How far frames are turned clockwise for the panel: 0, 90, 180 or 270. A new type has 0.
    display_rotation: Option<i32>,
    /// A new type has 1.
    pages: Option<i32>,
}

impl EslTypeInput {
    pub fn parse(self) -> Checked<EslTypePatch> {
        let Self { id, width, height, colors, display_rotation, pages } = self;
        let colors = colors.map(|colors| colors.into_iter().map(Into::into).collect());
        Ok(EslTypePatch { id: EslTypeId::parse(id).at("id")?, width, height, colors, display_rotation, pages })
    }
}

#[derive(SimpleObject)]
struct EslTypePayload {
    /// Null if it was refused.
    esl_type: Option<EslType>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct EslTypeMutations;

#[Object]
impl EslTypeMutations {
    /// Creates a type, changes one, or overrides a built-in one for this tenant.
    async fn esl_type_set(&self, ctx: &Context<'_>, input: EslTypeInput) -> Result<EslTypePayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = async { Ok(EslType(tenant.set_esl_type(input.parse().at("input")?).await?.at("input")?)) };
        attempt(set).await.map(|(esl_type, user_errors)| EslTypePayload { esl_type, user_errors })
    }

    /// One that an ESL, a design or an ECC model has is refused as IN_USE. An override gives way to the built-in type.
    async fn esl_type_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EslTypeId::parse, async |id| tenant.delete_esl_type(&id).await).await
    }
}
