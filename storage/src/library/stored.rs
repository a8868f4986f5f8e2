//! Reads a library's rows, and compiles them. What an earlier version already has is not read or compiled again.
//!
//! A record that cannot be read is left out and noted, so that it affects only the ESLs that use it.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::{EntityTrait, QueryOrder, QuerySelect};
use shelfgraph_domain::designs::upload::{File, Font, Picture, Uploads};
use shelfgraph_domain::esls::esl_type::EslType;
use shelfgraph_domain::id::{DesignId, EccModelId, EslTypeId, FontId, PictureId};
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::legacy::ecc::EccModel;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::library::settings::Settings;
use shelfgraph_domain::library::unreadable::UnreadableRecords;
use shelfgraph_domain::limits;
use shelfgraph_domain::links::auto_unlink::{
    Rule, RuleSource, {self},
};
use shelfgraph_domain::scenarios::pack::{Pack, PackVersion};

use super::parts::{Kind, Parts, StoredRecord, parse_all};
use crate::access::entities::tenant;
use crate::database::unreadable::{IfReadable, if_readable};
use crate::database::{Connection, statements};
use crate::designs::entities::pack;
use crate::designs::versions::packs_of;
use crate::{Error, Result, TenantKey};

statements! {
    fn present_designs(tenant: TenantKey) -> StoredRecord = format!(
        "SELECT id, record FROM design d WHERE tenant = {tenant} AND record IS NOT NULL
         AND version = (SELECT MAX(version) FROM design WHERE tenant = {tenant} AND id = d.id)"
    );
}

pub(crate) struct StoredLibrary {
    version: i64,
    parts: Parts,
    designs: Vec<StoredRecord>,
    pack: Option<IfReadable<String>>,
    settings: Settings,
    uploads: Uploads,
    unreadable: UnreadableRecords,
    earlier: Option<Compiled>,
}

#[derive(Clone)]
pub(crate) struct Compiled {
    pub library: Arc<Library>,
    /// The digest identifies the pack. Its version cannot, because after a restore another pack can get that number.
    pack_digest: Option<Hash>,
}

impl StoredLibrary {
    /// `sql` must see the library as it is at `version`.
    pub async fn read(sql: &Connection, tenant: TenantKey, version: i64, earlier: Option<Compiled>) -> Result<Self> {
        let parts = Parts::read(sql, tenant).await?;
        let designs = sql.fetch_all(present_designs(tenant)).await?;
        let pack = sql.selected(packs_of(tenant).order_by_desc(pack::Column::Version).limit(1)).await?.pop();
        let known = earlier.as_ref().map(|it| it.library.uploads.clone()).unwrap_or_default();
        let mut unreadable = UnreadableRecords::default();
        let uploads = read_uploads(sql, tenant, &parts, &known, &mut unreadable).await?;
        let settings = read_settings(sql, tenant, &parts, &mut unreadable).await?;
        Ok(Self { version, parts, designs, pack, settings, uploads, unreadable, earlier })
    }

    /// This keeps a core busy, so it must not run on the async runtime.
    pub fn compile(self) -> Result<Compiled> {
        let Self { version, parts, designs, pack, settings, uploads, unreadable, earlier } = self;
        let has_pack = pack.is_some();
        let pack_record = pack.and_then(|record| record.0);
        let pack_digest = pack_record.as_ref().map(|record| Hash::of(record.as_bytes()));
        let pack = match earlier.filter(|earlier| earlier.pack_digest == pack_digest) {
            Some(earlier) => earlier.library.pack.clone(),
            None => if_readable(pack_record.as_deref().map(compile_pack).transpose())?.flatten(),
        };
        let unlink_rules = compile_unlink_rules(&parts)?;
        let (designs, unreadable_designs) = parse_all(&designs, DesignId::known)?;
        let (esl_types, unreadable_types) = parse_all(parts.of(Kind::EslType), EslTypeId::known)?;
        let (withdrawn, unreadable_withdrawn) =
            parse_all::<EslType, _>(parts.of(Kind::WithdrawnType), EslTypeId::known)?;
        let (ecc_models, unreadable_models) = parse_all::<EccModel, _>(parts.of(Kind::EccModel), EccModelId::known)?;
        // A bridge's record holds nothing that its id does not, so only the id is read.
        let is_on = |bridge: &Bridge| parts.of(Kind::Bridge).iter().any(|part| part.id == bridge.to_string());
        let unreadable = UnreadableRecords {
            designs: unreadable_designs,
            pack: has_pack && pack.is_none(),
            esl_types: &unreadable_types | &unreadable_withdrawn,
            ecc_models: unreadable_models,
            unlink_rules: unlink_rules.is_none(),
            ..unreadable
        };
        let library = Library {
            pack,
            uploads: uploads.into(),
            withdrawn_types: withdrawn.into_iter().map(|it| (it.id.clone(), it)).collect(),
            ecc_models: ecc_models.into_iter().map(|it| (it.id.clone(), Arc::new(it))).collect(),
            settings,
            unlink_rules: unlink_rules.unwrap_or_default().into(),
            bridges: Bridge::ALL.into_iter().filter(is_on).collect(),
            ..Library::new(version, esl_types, designs, None)
        };
        Ok(Compiled { library: library.with_unreadable(unreadable).into(), pack_digest })
    }
}

fn compile_pack(record: &str) -> Result<Arc<Pack>> {
    metrics::counter!("shelfgraph_packs_compiled_total").increment(1);
    let source: PackVersion = serde_json::from_str(record).map_err(Error::unreadable)?;
    limits::lifted(|| Pack::compile(source.version, &source.scenarios)).map(Arc::new).map_err(Error::unreadable)
}

/// Returns `None` if the rules are damaged.
fn compile_unlink_rules(parts: &Parts) -> Result<Option<Vec<Rule>>> {
    let (mut records, unreadable) = parse_all::<Vec<RuleSource>, _>(parts.of(Kind::UnlinkRules), String::from)?;
    if !unreadable.is_empty() {
        return Ok(None);
    }
    let sources = records.pop().unwrap_or_default();
    if_readable(limits::lifted(|| auto_unlink::compile(&sources)).map_err(Error::unreadable))
}

async fn read_settings(
    sql: &Connection,
    tenant: TenantKey,
    parts: &Parts,
    unreadable: &mut UnreadableRecords,
) -> Result<Settings> {
    let (mut records, unreadable_ids) = parse_all::<Settings, _>(parts.of(Kind::Settings), String::from)?;
    if unreadable_ids.is_empty() {
        return Ok(records.pop().unwrap_or_default());
    }
    unreadable.settings = true;
    // The default retention could delete history that the tenant wants. The tenant's row has a copy of the real one.
    let row = sql.model(tenant::Entity::find_by_id(tenant.0)).await?.ok_or(Error::Gone)?;
    Ok(Settings { history_days: row.history_days.try_into().map_err(Error::unreadable)?, ..Settings::default() })
}

async fn read_uploads(
    sql: &Connection,
    tenant: TenantKey,
    parts: &Parts,
    known: &Uploads,
    unreadable: &mut UnreadableRecords,
) -> Result<Uploads> {
    let known: HashMap<_, _> = known.files().map(|file| (file.digest, &file.bytes)).collect();
    let (mut fonts, mut unreadable_fonts) = parse_all::<Font, _>(parts.of(Kind::Font), FontId::known)?;
    let (mut pictures, mut unreadable_pictures) = parse_all::<Picture, _>(parts.of(Kind::Picture), PictureId::known)?;
    for font in &mut fonts {
        if !load_file(sql, tenant, Kind::Font, font.id.as_str(), &mut font.file, &known).await? {
            unreadable_fonts.insert(font.id.clone());
        }
    }
    for picture in &mut pictures {
        if !load_file(sql, tenant, Kind::Picture, picture.id.as_str(), &mut picture.file, &known).await? {
            unreadable_pictures.insert(picture.id.clone());
        }
    }
    fonts.retain(|font| !unreadable_fonts.contains(&font.id));
    pictures.retain(|picture| !unreadable_pictures.contains(&picture.id));
    unreadable.fonts = unreadable_fonts;
    unreadable.pictures = unreadable_pictures;
    Ok(Uploads { tenant: tenant.into(), ..Uploads::new(fonts, pictures) })
}

/// Loads the bytes into `file`. Returns false if they cannot be read.
async fn load_file(
    sql: &Connection,
    tenant: TenantKey,
    kind: Kind,
    id: &str,
    file: &mut File,
    known: &HashMap<Hash, &Arc<Vec<u8>>>,
) -> Result<bool> {
    let bytes = match known.get(&file.digest) {
        Some(&bytes) => Some(bytes.clone()),
        None => if_readable(kind.file(sql, tenant, id).await)?.map(Arc::new),
    };
    let Some(bytes) = bytes else { return Ok(false) };
    file.bytes = bytes;
    Ok(true)
}
