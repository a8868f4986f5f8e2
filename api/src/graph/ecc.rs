//! ECC models, and the links that the projector makes for them.

use std::sync::Arc;

use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::esls::Esl;
use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::id::{EccModelId, EslTypeId};
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::legacy::ecc;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::{Link, LinkStatus};
use shelfgraph_domain::properties;
use shelfgraph_domain::refusal::{At, each};
use shelfgraph_storage::StoreScope;

use super::esl_types::EslType;
use super::links::LinkedItem;
use super::payloads::{BatchPayload, UserError, attempt, deletion};
use super::scalars;
use super::scalars::{Json, patch};
use crate::fault::{Result, in_input, nullable};
use crate::session::Session;

pub struct EccModel(Arc<Library>, Arc<ecc::EccModel>);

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

/// A new ECC model, or a change to one.
#[derive(InputObject)]
struct EccModelInput {
    /// The id of the model, which you choose. Use an existing id to change that model.
    id: ID,
    /// The ESL types that this model draws. A type can have only one model.
    esl_type_ids: Vec<ID>,
    /// The layout, in the design format. It reads parameters as `params.KEY`, and may use uploaded fonts and pictures.
    document: Json,
    /// Default values for `params.KEY`. They replace all the model's current parameters.
    parameters: MaybeUndefined<Json>,
    /// The rotation of the model's images, in degrees clockwise: 0, 90, 180 or 270.
    #[graphql(default)]
    rotation: i32,
}

/// The result of creating or changing an ECC model.
#[derive(SimpleObject)]
struct EccModelPayload {
    /// The model after the change. Null if the request was refused.
    ecc_model: Option<EccModel>,
    user_errors: Vec<UserError>,
}

impl EccModel {
    pub fn all(library: &Arc<Library>) -> impl Iterator<Item = Self> {
        library.ecc_models.values().map(|model| Self(library.clone(), model.clone()))
    }

    fn find(library: &Arc<Library>, id: &EccModelId) -> Option<Self> {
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
    async fn id(&self) -> ID {
        self.1.id.as_str().into()
    }

    /// The number of the model's current version. The first is 1.
    async fn version(&self) -> i64 {
        self.1.version
    }

    /// The ESL types that this model draws.
    async fn esl_types(&self) -> Vec<EslType> {
        self.1.esl_types.iter().filter_map(|id| EslType::find(&self.0, id)).collect()
    }

    async fn document(&self) -> Json {
        self.1.document.value().into()
    }

    /// Default values for `params.KEY`. A link's own parameters override them.
    async fn parameters(&self) -> Json<Properties> {
        self.1.parameters.clone().into()
    }

    /// The rotation of the model's images, in degrees clockwise.
    async fn rotation(&self) -> i32 {
        self.1.rotation.degrees()
    }
}

#[derive(Default)]
pub struct EccQueries;

#[Object]
impl EccQueries {
    /// Finds an ECC model by its id. Null if there is none.
    async fn ecc_model(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ECC model.")] id: ID,
    ) -> Option<Result<EccModel>> {
        nullable(async { Ok(EccModel::find(&Session::of(ctx).library().await?, &EccModelId::known(id))) }).await
    }

    /// All ECC models, in the order of their ids.
    async fn ecc_models(&self, ctx: &Context<'_>) -> Result<Vec<EccModel>> {
        Ok(EccModel::all(&Session::of(ctx).library().await?).collect())
    }
}

#[derive(Default)]
pub struct EccMutations;

#[Object]
impl EccMutations {
    /// Creates or changes an ECC model, and assigns it to exactly the given ESL types.
    async fn ecc_model_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The model to create or change.")] input: EccModelInput,
    ) -> Result<EccModelPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let set = in_input(async {
            let id = EccModelId::parse(input.id).at("id")?;
            let rotation = Rotation::from_degrees(input.rotation).at("rotation")?;
            let esl_types = each(input.esl_type_ids, EslTypeId::parse).at("eslTypeIds")?;
            let given = patch(input.parameters.map_value(scalars::properties)).at("parameters")?;
            let document =
                Session::of(ctx).compute(|| shelfgraph_render::accept(input.document.0)).await?.at("document")?;
            let change = |present: Option<&ecc::EccModel>| {
                let mut parameters =
                    present.filter(|_| given.is_none()).map(|it| it.parameters.clone()).unwrap_or_default();
                properties::merge(&mut parameters, &given).at("parameters")?;
                Ok(ecc::EccModel { id: id.clone(), version: 0, document, esl_types, parameters, rotation })
            };
            tenant.set_ecc_model(&id, change).await??;
            Ok(EccModel::find(&tenant.library().await?, &id))
        });
        attempt(set).await.map(|(model, user_errors)| EccModelPayload { ecc_model: model.flatten(), user_errors })
    }

    /// Deletes an ECC model. A model that is assigned to an ESL type is refused with IN_USE.
    async fn ecc_model_delete(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the ECC model to delete.")] id: ID,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EccModelId::parse, async |id| tenant.delete_ecc_model(&id).await).await
    }
}
