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

/// What the projector makes of an active link on a type that has an ECC model.
#[derive(SimpleObject)]
pub struct EccLink {
    /// That of the ESL's type.
    model: EccModel,
    barcode: String,
    esl_type_id: ID,
    /// With their facings.
    items: Vec<LinkedItem>,
    /// It has more than one item.
    is_multi_item: bool,
    /// The link's.
    location: Option<String>,
    /// The link's over the model's.
    parameters: Json<Properties>,
    /// Of its image, in degrees clockwise: the link's hint or the model's, if the image then fills the panel.
    rotation: i32,
}

/// A new ECC model, or a change to one.
#[derive(InputObject)]
struct EccModelInput {
    id: ID,
    /// No other model may have one of them.
    esl_type_ids: Vec<ID>,
    /// In the design format. It reads its parameters as params.KEY, and may name uploaded fonts and pictures.
    document: Json,
    /// Replaces the model's.
    parameters: MaybeUndefined<Json>,
    /// Degrees clockwise: 0, 90, 180 or 270.
    #[graphql(default)]
    rotation: i32,
}

#[derive(SimpleObject)]
struct EccModelPayload {
    /// Null if it was refused.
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

/// The legacy system's template for some ESL types.
#[Object]
impl EccModel {
    async fn id(&self) -> ID {
        self.1.id.as_str().into()
    }

    async fn version(&self) -> i64 {
        self.1.version
    }

    async fn esl_types(&self) -> Vec<EslType> {
        self.1.esl_types.iter().filter_map(|id| EslType::find(&self.0, id)).collect()
    }

    async fn document(&self) -> Json {
        self.1.document.value().into()
    }

    /// A link's own lie over them.
    async fn parameters(&self) -> Json<Properties> {
        self.1.parameters.clone().into()
    }

    /// Degrees clockwise.
    async fn rotation(&self) -> i32 {
        self.1.rotation.degrees()
    }
}

#[derive(Default)]
pub struct EccQueries;

#[Object]
impl EccQueries {
    /// Null if there is none with this id.
    async fn ecc_model(&self, ctx: &Context<'_>, id: ID) -> Option<Result<EccModel>> {
        nullable(async { Ok(EccModel::find(&Session::of(ctx).library().await?, &EccModelId::known(id))) }).await
    }

    /// In the order of their ids.
    async fn ecc_models(&self, ctx: &Context<'_>) -> Result<Vec<EccModel>> {
        Ok(EccModel::all(&Session::of(ctx).library().await?).collect())
    }
}

#[derive(Default)]
pub struct EccMutations;

#[Object]
impl EccMutations {
    /// Creates a model or changes one, and assigns it to these types and no others.
    async fn ecc_model_set(&self, ctx: &Context<'_>, input: EccModelInput) -> Result<EccModelPayload> {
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

    /// One that is assigned to a type is refused as IN_USE.
    async fn ecc_model_delete(&self, ctx: &Context<'_>, id: ID) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        deletion(id, EccModelId::parse, async |id| tenant.delete_ecc_model(&id).await).await
    }
}
