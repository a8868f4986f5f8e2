//! A store's assets, and their one writer.

use std::collections::{BTreeMap, HashMap, HashSet};

use shelfgraph_domain::esls::asset;
use shelfgraph_domain::esls::asset::{Asset, AssetPatch, AssetTree};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::AssetId;
use shelfgraph_domain::labels::pass::{EslSnapshot, Lane};
use shelfgraph_domain::refusal::{Checked, Refusal};

use crate::database::lists::{CHUNK, grouped};
use crate::database::{Connection, Json, Param, params};
use crate::stores::subjects::StoreAssets;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, Result, Slice, StoreKey};

pub(crate) async fn load(sql: &Connection, store: StoreKey, ids: Vec<&AssetId>) -> Result<HashMap<AssetId, Asset>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let select = "SELECT asset, record FROM asset WHERE store = $1 AND asset = EACH($2)";
    sql.all(select, params![store, Param::from_iter(ids)], |row| Ok((row.get()?, row.asset()?))).await
}

/// These assets, and all that are above them.
async fn load_tree(sql: &Connection, store: StoreKey, ids: Vec<&AssetId>) -> Result<AssetTree> {
    let mut tree = AssetTree::default();
    let mut level = load(sql, store, ids).await?;
    while !level.is_empty() {
        let parents: Vec<_> = level.values().filter_map(|asset| asset.parent.clone()).collect();
        tree.0.extend(level);
        level = load(sql, store, parents.iter().filter(|id| !tree.0.contains_key(id)).collect()).await?;
    }
    Ok(tree)
}

pub(crate) async fn add_to_snapshots(
    sql: &Connection,
    store: StoreKey,
    esl_snapshots: Vec<&mut EslSnapshot>,
) -> Result<()> {
    let tree = load_tree(
        sql,
        store,
        esl_snapshots.iter().filter_map(|esl_snapshot| esl_snapshot.details.asset.as_ref()).collect(),
    )
    .await?;
    for esl_snapshot in esl_snapshots {
        let mut lineage = esl_snapshot.details.asset.iter().flat_map(|id| tree.lineage(id));
        esl_snapshot.unreadable_asset = lineage.find(|(_, asset)| asset.is_unreadable).map(|(id, _)| id.clone());
        esl_snapshot.asset = esl_snapshot.details.asset.as_ref().and_then(|id| tree.facts(id));
    }
    Ok(())
}

async fn children(sql: &Connection, store: StoreKey, parents: Param) -> Result<Vec<(AssetId, (AssetId, Asset))>> {
    let select = "SELECT parent, asset, record FROM asset
                  WHERE store = $1 AND parent = EACH($2) AND parent IS NOT NULL ORDER BY parent";
    sql.all(select, params![store, parents], |row| Ok((row.get()?, (row.get()?, row.asset()?)))).await
}

/// The ESLs on these assets, and on all that are under them.
async fn esls_under(write: &StoreWrite, mut level: Vec<AssetId>) -> Result<Vec<EslKey>> {
    let mut under = HashSet::new();
    while !level.is_empty() {
        let next = children(&write.sql, write.store, level.iter().collect()).await?;
        under.extend(level);
        level = next.into_iter().map(|(_, (id, _))| id).filter(|id| !under.contains(id)).collect();
    }
    let select =
        "SELECT esl FROM esl WHERE store = $1 AND asset = EACH($2) AND asset IS NOT NULL ORDER BY asset, position";
    write.sql.all(select, params![write.store, Param::from_iter(&under)], |row| row.get()).await
}

impl StoreAssets<'_> {
    pub async fn get(&self, ids: &[AssetId]) -> Result<HashMap<AssetId, Asset>> {
        load(&self.storage.database.read(), self.key, ids.iter().collect()).await
    }

    /// In the order of their positions.
    pub async fn children(&self, ids: &[AssetId]) -> Result<HashMap<AssetId, Vec<(AssetId, Asset)>>> {
        let mut found = children(&self.storage.database.read(), self.key, ids.iter().collect()).await?;
        found.sort_by(|(_, a), (_, b)| (a.1.position, &a.0).cmp(&(b.1.position, &b.0)));
        Ok(grouped(found))
    }

    pub async fn list(&self, after: &str, first: usize) -> Result<Slice<(AssetId, Asset)>> {
        let sql = "SELECT asset, record FROM asset WHERE store = $1 AND asset > $2 ORDER BY asset LIMIT $3";
        let read = self.storage.database.read();
        Ok(Slice::cut(
            read.all(sql, params![self.key, after, first + 1], |row| Ok((row.get()?, row.asset()?))).await?,
            first,
        ))
    }

    /// A parent must exist, or come in an earlier row.
    pub async fn set(&self, rows: Vec<Checked<AssetPatch>>) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        for chunk in rows.chunks(CHUNK) {
            let mut write = self.storage.write(self.key, Lane::for_size(rows.len())).await?;
            let named =
                chunk.iter().flat_map(|(_, patch)| [&patch.id].into_iter().chain(patch.parent.iter().flatten()));
            let mut tree = load_tree(&write.sql, self.key, named.collect()).await?;
            let mut changed = BTreeMap::new();
            for (index, patch) in chunk {
                let outcome = tree.set(patch.clone());
                changed.extend(
                    tree.0
                        .get(&patch.id)
                        .filter(|_| outcome == Ok(true))
                        .map(|asset| (patch.id.clone(), asset.clone())),
                );
                applied.note(*index, outcome.map(|changed| ((), changed)));
            }
            let sql = "INSERT INTO asset (store, asset, parent, record) {rows}
                       ON CONFLICT (store, asset) DO UPDATE SET parent = excluded.parent, record = excluded.record";
            let row = |(id, asset): (&AssetId, &Asset)| {
                params![self.key, id, asset.parent.as_ref().map(AssetId::to_string), Json(asset)]
            };
            write.sql.insert(sql, changed.iter().map(row)).await?;
            let esls = esls_under(&write, changed.into_keys().collect()).await?;
            let lane = Lane::for_size(esls.len());
            write.mark_due(esls, lane, write.now).await?;
            write.commit().await?;
        }
        Ok(applied)
    }

    /// One that is in use is refused, so children must come in earlier rows than their parent.
    pub async fn delete(&self, ids: Vec<Checked<AssetId>>) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let rows = applied.admit(ids);
        for chunk in rows.chunks(CHUNK) {
            let write = self.storage.write(self.key, Lane::for_size(rows.len())).await?;
            for (index, id) in chunk {
                applied.note(*index, delete(&write, id).await?.map(|()| ((), true)));
            }
            write.commit().await?;
        }
        Ok(applied)
    }
}

async fn delete(write: &StoreWrite, id: &AssetId) -> Result<Checked<()>> {
    let sql = "SELECT (SELECT asset FROM asset WHERE store = $1 AND parent = $2 ORDER BY parent LIMIT 1),
                      (SELECT barcode FROM esl WHERE store = $1 AND asset = $2 ORDER BY position LIMIT 1)";
    let user = match write
        .sql
        .one(sql, params![write.store, id], |row| Ok((row.optional::<AssetId>()?, row.optional::<Barcode>()?)))
        .await?
    {
        (Some(child), _) => format!("the asset {child} is under it"),
        (_, Some(barcode)) => format!("the ESL {barcode} is on it"),
        (None, None) => {
            let deleted =
                write.sql.run("DELETE FROM asset WHERE store = $1 AND asset = $2", params![write.store, id]).await?;
            return Ok(if deleted == 1 { Ok(()) } else { Err(asset::unknown(id)) });
        }
    };
    Ok(Err(Refusal::in_use(id, user)))
}
