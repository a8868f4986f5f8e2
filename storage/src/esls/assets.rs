//! Reads and writes a store's assets. Nothing else writes them.

use std::collections::{BTreeMap, HashMap, HashSet};

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};
use shelfgraph_domain::esls::asset::{Asset, AssetPatch, AssetTree, unknown};
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::AssetId;
use shelfgraph_domain::labels::pass::{EslSnapshot, Lane};
use shelfgraph_domain::refusal::{Checked, Refusal};

use super::entities::asset;
use crate::database::lists::{CHUNK, grouped};
use crate::database::{Connection, List, rows, statements, to_json};
use crate::stores::subjects::StoreAssets;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, Result, Slice, StoreKey};

rows! {
    /// This row is read instead of the entity's model, so that a damaged record gets a stand-in.
    struct AssetRow { asset: AssetId, record: Asset }
    struct ChildRow { parent: AssetId, asset: AssetId, record: Asset }
    struct AssetUsers { child: Option<AssetId>, barcode: Option<Barcode> }
}

// The `IS NOT NULL` conditions let the database use its partial indexes.
statements! {
    fn assets_by_id(store: StoreKey, ids: List<AssetId>) -> AssetRow = |db| {
        db.for_each(&ids, |each| format!("SELECT asset, record FROM asset WHERE store = {store} AND asset {each}"))
    };

    fn assets_by_parent(store: StoreKey, ids: List<AssetId>) -> ChildRow = |db| db.for_each(&ids, |each| format!(
        "SELECT parent, asset, record FROM asset
         WHERE store = {store} AND parent {each} AND parent IS NOT NULL ORDER BY parent"
    ));

    fn esls_on_assets(store: StoreKey, assets: List<AssetId>) -> EslKey = |db| db.for_each(&assets, |each| format!(
        "SELECT esl FROM esl WHERE store = {store} AND asset {each} AND asset IS NOT NULL ORDER BY asset, position"
    ));

    fn first_users_of_asset(store: StoreKey, id: &AssetId) -> AssetUsers = format!(
        "SELECT (SELECT asset FROM asset WHERE store = {store} AND parent = {id} ORDER BY parent LIMIT 1) AS child,
                (SELECT barcode FROM esl WHERE store = {store} AND asset = {id} ORDER BY position LIMIT 1) AS barcode"
    );
}

pub(crate) async fn load(sql: &Connection, store: StoreKey, ids: Vec<&AssetId>) -> Result<HashMap<AssetId, Asset>> {
    if ids.is_empty() {
        return Ok(HashMap::new());
    }
    let rows = sql.fetch_all(assets_by_id(store, ids.into_iter().collect())).await?;
    Ok(rows.into_iter().map(|row| (row.asset, row.record)).collect())
}

/// Loads these assets and all their ancestors.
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
    let ids = esl_snapshots.iter().filter_map(|esl_snapshot| esl_snapshot.details.asset.as_ref()).collect();
    let tree = load_tree(sql, store, ids).await?;
    for esl_snapshot in esl_snapshots {
        let mut lineage = esl_snapshot.details.asset.iter().flat_map(|id| tree.lineage(id));
        esl_snapshot.unreadable_asset = lineage.find(|(_, asset)| asset.is_unreadable).map(|(id, _)| id.clone());
        esl_snapshot.asset = esl_snapshot.details.asset.as_ref().and_then(|id| tree.facts(id));
    }
    Ok(())
}

/// Finds the ESLs on these assets and on all their descendants.
async fn esls_under(write: &StoreWrite, mut level: Vec<AssetId>) -> Result<Vec<EslKey>> {
    let mut visited = HashSet::new();
    while !level.is_empty() {
        let children = write.sql.fetch_all(assets_by_parent(write.store, level.iter().collect())).await?;
        visited.extend(level);
        level = children.into_iter().map(|child| child.asset).filter(|id| !visited.contains(id)).collect();
    }
    write.sql.fetch_all(esls_on_assets(write.store, visited.iter().collect())).await
}

impl StoreAssets<'_> {
    pub async fn get(&self, ids: &[AssetId]) -> Result<HashMap<AssetId, Asset>> {
        load(&self.storage.database.read(), self.key, ids.iter().collect()).await
    }

    /// Each asset's children are in the order of their positions.
    pub async fn children(&self, ids: &[AssetId]) -> Result<HashMap<AssetId, Vec<(AssetId, Asset)>>> {
        let mut rows = self.storage.database.read().fetch_all(assets_by_parent(self.key, ids.iter().collect())).await?;
        rows.sort_by(|a, b| (a.record.position, &a.asset).cmp(&(b.record.position, &b.asset)));
        Ok(grouped(rows.into_iter().map(|row| (row.parent, (row.asset, row.record))).collect()))
    }

    pub async fn list(&self, after: &str, first: usize) -> Result<Slice<(AssetId, Asset)>> {
        let select = asset::Entity::find()
            .select_only()
            .columns([asset::Column::Asset, asset::Column::Record])
            .filter(asset::Column::Store.eq(self.key.0))
            .filter(asset::Column::Asset.gt(after))
            .order_by_asc(asset::Column::Asset)
            .limit(first as u64 + 1);
        let rows: Vec<AssetRow> = self.storage.database.read().selected(select).await?;
        Ok(Slice::cut(rows.into_iter().map(|row| (row.asset, row.record)).collect(), first))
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
                if outcome == Ok(true)
                    && let Some(asset) = tree.0.get(&patch.id)
                {
                    changed.insert(patch.id.clone(), asset.clone());
                }
                applied.note(*index, outcome.map(|changed| ((), changed)));
            }
            save(&write, &changed).await?;
            let esls = esls_under(&write, changed.into_keys().collect()).await?;
            let lane = Lane::for_size(esls.len());
            write.mark_due(esls, lane, write.now).await?;
            write.commit().await?;
        }
        Ok(applied)
    }

    /// An asset that is in use is refused, so children must come in earlier rows than their parent.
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

async fn save(write: &StoreWrite, assets: &BTreeMap<AssetId, Asset>) -> Result<()> {
    if assets.is_empty() {
        return Ok(());
    }
    let models = Vec::from_iter(assets.iter().map(|(id, record)| {
        let parent = record.parent.as_ref().map(AssetId::to_string);
        asset::Model { store: write.store.0, asset: id.to_string(), parent, record: to_json(&record) }
            .into_active_model()
    }));
    let replace = OnConflict::columns([asset::Column::Store, asset::Column::Asset])
        .update_columns([asset::Column::Parent, asset::Column::Record])
        .to_owned();
    write.sql.change(asset::Entity::insert_many(models).on_conflict(replace)).await.map(drop)
}

async fn delete(write: &StoreWrite, id: &AssetId) -> Result<Checked<()>> {
    let users = write.sql.fetch_one(first_users_of_asset(write.store, id)).await?;
    if let Some(child) = users.child {
        return Ok(Err(Refusal::in_use(id, format!("the asset {child} is under it"))));
    }
    if let Some(barcode) = users.barcode {
        return Ok(Err(Refusal::in_use(id, format!("the ESL {barcode} is on it"))));
    }
    let deleted = write.sql.change(asset::Entity::delete_by_id((write.store.0, id.to_string()))).await?;
    Ok(if deleted == 1 { Ok(()) } else { Err(unknown(id)) })
}
