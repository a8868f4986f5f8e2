//! Reads a library's rows, and compiles them. What an earlier version already has is not read or compiled again.

use std::collections::HashMap;
use std::sync::Arc;

use sea_orm::{QueryOrder, QuerySelect};
use shelfgraph_domain::designs::upload::{File, Font, Picture, Uploads};
use shelfgraph_domain::esls::esl_type::EslType;
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::legacy::ecc::EccModel;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::limits;
use shelfgraph_domain::links::auto_unlink;
use shelfgraph_domain::scenarios::pack::{Pack, PackVersion};

use super::parts::{Kind, Parts};
use crate::database::{Connection, statements};
use crate::designs::entities::pack;
use crate::designs::versions::packs_of;
use crate::{Error, Result, TenantKey};

statements! {
    fn present_designs(tenant: TenantKey) -> String = format!(
        "SELECT record FROM design d WHERE tenant = {tenant} AND record IS NOT NULL
         AND version = (SELECT MAX(version) FROM design WHERE tenant = {tenant} AND id = d.id)"
    );
}

pub(crate) struct StoredLibrary {
    version: i64,
    parts: Parts,
    designs: Vec<String>,
    pack: Option<String>,
    uploads: Uploads,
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
        let uploads = read_uploads(sql, tenant, &parts, &known).await?;
        Ok(Self { version, parts, designs, pack, uploads, earlier })
    }

    /// This keeps a core busy, so it must not run on the async runtime.
    pub fn compile(self) -> Result<Compiled> {
        let Self { version, parts, designs, pack, uploads, earlier } = self;
        let pack_digest = pack.as_ref().map(|record| Hash::of(record.as_bytes()));
        let pack = match earlier.filter(|earlier| earlier.pack_digest == pack_digest) {
            Some(earlier) => earlier.library.pack.clone(),
            None => pack.as_deref().map(compile_pack).transpose()?,
        };
        let designs = designs.iter().map(|record| serde_json::from_str(record).map_err(Error::unreadable));
        let rules: Vec<_> = parts.all(Kind::UnlinkRules)?.pop().unwrap_or_default();
        let withdrawn_types: Vec<EslType> = parts.all(Kind::WithdrawnType)?;
        let ecc_models: Vec<EccModel> = parts.all(Kind::EccModel)?;
        let library = Library {
            pack,
            uploads: uploads.into(),
            withdrawn_types: withdrawn_types.into_iter().map(|it| (it.id.clone(), it)).collect(),
            ecc_models: ecc_models.into_iter().map(|it| (it.id.clone(), Arc::new(it))).collect(),
            settings: parts.all(Kind::Settings)?.pop().unwrap_or_default(),
            unlink_rules: limits::lifted(|| auto_unlink::compile(&rules)).map_err(Error::unreadable)?.into(),
            bridges: parts.all(Kind::Bridge)?.into_iter().collect(),
            ..Library::new(version, parts.all(Kind::EslType)?, designs.collect::<Result<_>>()?, None)
        };
        Ok(Compiled { library: library.into(), pack_digest })
    }
}

fn compile_pack(record: &str) -> Result<Arc<Pack>> {
    metrics::counter!("shelfgraph_packs_compiled_total").increment(1);
    let source: PackVersion = serde_json::from_str(record).map_err(Error::unreadable)?;
    limits::lifted(|| Pack::compile(source.version, &source.scenarios)).map(Arc::new).map_err(Error::unreadable)
}

async fn read_uploads(sql: &Connection, tenant: TenantKey, parts: &Parts, known: &Uploads) -> Result<Uploads> {
    let known: HashMap<_, _> = known.files().map(|file| (file.digest, &file.bytes)).collect();
    let mut fonts: Vec<Font> = parts.all(Kind::Font)?;
    let mut pictures: Vec<Picture> = parts.all(Kind::Picture)?;
    let mut files: Vec<(_, _, &mut File)> =
        fonts.iter_mut().map(|it| (Kind::Font, it.id.as_str(), &mut it.file)).collect();
    files.extend(pictures.iter_mut().map(|it| (Kind::Picture, it.id.as_str(), &mut it.file)));
    for (kind, id, file) in files {
        file.bytes = match known.get(&file.digest) {
            Some(&bytes) => bytes.clone(),
            None => kind.file(sql, tenant, id).await?.into(),
        };
    }
    Ok(Uploads { tenant: tenant.into(), ..Uploads::new(fonts, pictures) })
}
