//! ESL types and their colours.

use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object};
use shelfgraph_domain::esls::esl_type;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::library::Library;

use crate::designs::types::Design;
use crate::fault::Result;
use crate::legacy::types::EccModel;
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
    fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    fn width(&self) -> u16 {
        self.0.panel.width
    }

    fn height(&self) -> u16 {
        self.0.panel.height
    }

    /// The colours that the screen can show.
    fn colors(&self) -> Vec<Color> {
        self.0.panel.colors.iter().map(|&color| color.into()).collect()
    }

    /// How far the server rotates an image before sending it to this type of ESL, in degrees clockwise.
    fn display_rotation(&self) -> i32 {
        self.0.display_rotation.degrees()
    }

    /// How many images an ESL of this type can keep.
    fn pages(&self) -> u8 {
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
