//! ESL types, and the ECC models that are assigned to them.

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::esl_type::{EslType, EslTypePatch};
use shelfgraph_domain::esls::pricer;
use shelfgraph_domain::id::{EccModelId, EslTypeId};
use shelfgraph_domain::legacy::ecc::EccModel;
use shelfgraph_domain::refusal::{Checked, Refusal};

use super::numbering::Versioned;
use super::parts::Kind;
use super::write::LibraryWrite;
use crate::database::statements;
use crate::{Result, Storage, StoreKey, TenantKey, TenantScope, refuse};

statements! {
    fn first_esl_of_type(store: StoreKey, esl_type: &EslTypeId) -> Barcode = format!(
        "SELECT barcode FROM esl WHERE store = {store} AND esl_type = {esl_type} AND removed = FALSE
         ORDER BY esl LIMIT 1"
    );
}

impl LibraryWrite<'_> {
    async fn set_esl_type(mut self, patch: EslTypePatch) -> Result<Checked<EslType>> {
        let before = self.before.clone();
        let present = before.esl_types.get(&patch.id);
        let esl_type = refuse!(patch.apply(present));
        if Some(&esl_type) != present {
            self.put(Kind::EslType, esl_type.id.as_str(), &esl_type).await?;
            self.delete(Kind::WithdrawnType, esl_type.id.as_str()).await?;
            self.touch(before.esl_type(&esl_type.id).ok().map(|known| &known.id));
            self.commit().await?;
        }
        Ok(Ok(esl_type))
    }
}

impl Storage {
    /// Adds an ESL type. If the type already exists, it is returned unchanged.
    pub(crate) async fn add_esl_type(&self, tenant: TenantKey, patch: EslTypePatch) -> Result<Checked<EslType>> {
        let write = LibraryWrite::begin(self, tenant).await?;
        match write.before.esl_types.get(&patch.id) {
            Some(present) => Ok(Ok(present.clone())),
            None => write.set_esl_type(patch).await,
        }
    }
}

impl TenantScope {
    pub async fn set_esl_type(&self, patch: EslTypePatch) -> Result<Checked<EslType>> {
        self.write_library().await?.set_esl_type(patch).await
    }

    /// If the type overrides a built-in type, the built-in one applies again.
    pub async fn delete_esl_type(&self, id: &EslTypeId) -> Result<Checked<()>> {
        let is_built_in = pricer::built_in_types().any(|esl_type| esl_type.id == *id);
        let esl = if is_built_in { None } else { self.describe_esl(|store| first_esl_of_type(store, id)).await? };
        let mut write = self.write_library().await?;
        let esl_type = match write.before.offered_type(id) {
            Ok(esl_type) => Some(esl_type.clone()),
            Err(_) if write.before.unreadable.esl_types.contains(id) => None,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let drawing = write.before.drawing_that(|_, esl_types| esl_types.contains(id)).filter(|_| !is_built_in);
        if let Some(user) = esl.or(drawing) {
            return Ok(Err(Refusal::in_use(id, format!("{user} has it"))));
        } else if !write.delete(Kind::EslType, id.as_str()).await? {
            return Ok(Err(match is_built_in {
                true => Refusal::invalid(format!("{id} is built in; it can only be overridden")),
                false => Refusal::not_found("ESL type", id),
            }));
        }
        match is_built_in {
            true => write.touch([id]),
            // A damaged type is stored as null. That is unreadable too, so its retired ESLs keep the stand-in.
            false => write.put(Kind::WithdrawnType, id.as_str(), esl_type).await?,
        }
        write.commit().await.map(Ok)
    }

    /// `change` is given the present model, if there is one. The version is set here.
    pub async fn set_ecc_model(
        &self,
        id: &EccModelId,
        change: impl FnOnce(Option<&EccModel>) -> Checked<EccModel>,
    ) -> Result<Checked<()>> {
        let mut write = self.write_library().await?;
        let present = write.before.ecc_models.get(id).cloned();
        let version = write.last_version(Versioned::EccModel(id)).await?;
        let model = EccModel { version, ..refuse!(change(present.as_deref())) };
        refuse!(model.check(&write.before));
        if present.as_deref() != Some(&model) {
            write.touch(present.iter().flat_map(|present| &present.esl_types).chain(&model.esl_types));
            if write.before.unreadable.ecc_models.contains(id) {
                write.touch_all();
            }
            write.put(Kind::EccModel, id.as_str(), EccModel { version: version + 1, ..model }).await?;
            write.commit().await?;
        }
        Ok(Ok(()))
    }

    pub async fn delete_ecc_model(&self, id: &EccModelId) -> Result<Checked<()>> {
        let mut write = self.write_library().await?;
        if write.before.unreadable.ecc_models.contains(id) {
            write.touch_all();
        } else {
            let model = refuse!(write.before.ecc_models.get(id).ok_or_else(|| Refusal::not_found("ECC model", id)));
            if let Some(esl_type) = model.esl_types.first() {
                return Ok(Err(Refusal::in_use(id, format!("it is assigned to the type {esl_type}"))));
            }
        }
        write.put(Kind::DeletedModel, id.as_str(), write.last_version(Versioned::EccModel(id)).await?).await?;
        write.delete(Kind::EccModel, id.as_str()).await?;
        write.commit().await.map(Ok)
    }
}
