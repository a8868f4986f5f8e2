//! ECC models, and the links that the projector makes for them.

use std::sync::Arc;

use async_graphql::{ID, Object, SimpleObject};
use shelfgraph_domain::esls::Esl;
use shelfgraph_domain::id::{EccModelId, EslTypeId};
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::legacy::ecc;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::{Link, LinkStatus};
use shelfgraph_storage::StoreScope;

use crate::esls::types::EslType;
use crate::links::types::LinkedItem;
use crate::schema::scalars::Json;

pub struct EccModel(pub Arc<Library>, Arc<ecc::EccModel>);

/// A link in the form that ECC, the older rendering system, uses. The server computes it from an active link whose ESL
/// type has an ECC model.
#[derive(SimpleObject)]
pub struct EccLink {
    /// The ECC model that is assigned to the ESL's type.
    model: EccModel,
    barcode: String,
    esl_type_id: ID,
    /// The link's items, with their facings.
    items: Vec<LinkedItem>,
    /// True if the link has more than one item.
    is_multi_item: bool,
    /// The link's `location`.
    location: Option<String>,
    /// The model's parameters together with the link's. For the same key, the link's value wins.
    parameters: Json<Properties>,
    /// The rotation of the ECC image, in degrees clockwise. It is the link's `rotation` hint or the model's rotation,
    /// if the image then fills the screen.
    rotation: i32,
}

impl EccModel {
    pub fn all(library: &Arc<Library>) -> impl Iterator<Item = Self> {
        library.ecc_models.values().map(|model| Self(library.clone(), model.clone()))
    }

    pub fn find(library: &Arc<Library>, id: &EccModelId) -> Option<Self> {
        Some(Self(library.clone(), library.ecc_models.get(id)?.clone()))
    }

    pub fn is_for(&self, esl_type: &EslTypeId) -> bool {
        self.1.esl_types.contains(esl_type)
    }
}

impl EccLink {
    pub fn project(store: &StoreScope, link: &Link, esl: &Esl, library: &Arc<Library>) -> Option<Self> {
        let esl_type = library.esl_type(&esl.esl_type).ok().filter(|_| link.status == LinkStatus::Active)?;
        let projection = ecc::project(link, esl_type, library)?;
        Some(Self {
            model: EccModel::find(library, &projection.model.id)?,
            barcode: esl.barcode.to_string(),
            esl_type_id: esl_type.id.as_str().into(),
            items: LinkedItem::all(store, link),
            is_multi_item: link.items.len() > 1,
            location: link.location.clone(),
            parameters: projection.parameters.into(),
            rotation: projection.rotation.degrees(),
        })
    }
}

/// A template of ECC, the older rendering system. ECC draws all ESLs of one type with the same model.
#[Object]
impl EccModel {
    /// The id that the model was created with. It is unique within the tenant.
    fn id(&self) -> ID {
        self.1.id.as_str().into()
    }

    /// The number of the model's current version. The first is 1.
    fn version(&self) -> i64 {
        self.1.version
    }

    /// The ESL types that this model draws.
    async fn esl_types(&self) -> Vec<EslType> {
        self.1.esl_types.iter().filter_map(|id| EslType::find(&self.0, id)).collect()
    }

    fn document(&self) -> Json {
        self.1.document.value().into()
    }

    /// Default values for `params.KEY`. A link's own parameters override them.
    fn parameters(&self) -> Json<Properties> {
        self.1.parameters.clone().into()
    }

    /// The rotation of the model's images, in degrees clockwise.
    fn rotation(&self) -> i32 {
        self.1.rotation.degrees()
    }
}
