//! Reads ESLs, each with its link, its label and the state that follows from them, in one statement.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esl::{Esl, EslState};
use shelfgraph_domain::id::{AssetId, ItemId};
use shelfgraph_domain::label::Label;
use shelfgraph_domain::link::Link;
use shelfgraph_domain::time::Moment;

use crate::database::{Columns, Connection, Param, params};
use crate::rows::grouped;
use crate::{EslKey, LinkKey, Result, Slice, StoreScope};

const ESLS: &str = "esl e LEFT JOIN esl_status s ON (s.store = e.store AND s.esl = e.esl)";

/// `$1` is the present moment, and 3 is `Updating`.
const STATE: &str = "CASE WHEN s.refresh_at <= $1
        OR (SELECT d.esl FROM due d WHERE d.store = e.store AND d.esl = e.esl) IS NOT NULL
        OR EXISTS (SELECT 1 FROM wide_change w WHERE w.tenant = e.tenant AND w.esl_type IN ('', e.esl_type)
                   AND e.store <= w.last_store AND (e.store, e.esl) > (w.at_store, w.at_esl))
    THEN 3 ELSE s.state END";

#[derive(Debug)]
pub struct EslRecord {
    pub key: EslKey,
    pub esl: Esl,
    pub link: Option<Arc<LinkRecord>>,
    pub label: Label,
    pub delivery: Delivery,
    pub state: EslState,
    /// It has left the store.
    pub removed: bool,
    pub(crate) stamp: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EslFilter {
    pub state: Option<EslState>,
    pub asset: Option<AssetId>,
}

/// Where an ESL stands in a list: its position on its asset, and its key.
pub type EslPlace = (i64, EslKey);

impl EslRecord {
    pub fn place(&self) -> EslPlace {
        (position_of(&self.esl), self.key)
    }
}

/// One without a position comes after those that have one.
pub(super) fn position_of(esl: &Esl) -> i64 {
    esl.details.position.map_or(i64::from(u32::MAX), i64::from)
}

impl EslFilter {
    /// With the parameters `$2` to `$4`.
    fn condition(&self, store: &StoreScope) -> (String, Vec<Param>) {
        let state = if self.state.is_some() { format!("{STATE} = $3") } else { "$3 IS NULL".to_owned() };
        let asset = if self.asset.is_some() { "e.asset = $4" } else { "$4 IS NULL" };
        let params = params![store.key, self.state, self.asset.as_ref().map(AssetId::to_string)];
        (format!("e.store = $2 AND removed = FALSE AND {state} AND {asset}"), params)
    }
}

#[derive(Debug)]
pub struct LinkRecord {
    pub key: LinkKey,
    pub esl: EslKey,
    pub link: Link,
}

/// `from` joins `esl e` and `esl_status s`. The parameters of `condition` count from `$2`.
pub(crate) async fn select_esls(
    sql: &Connection,
    from: &str,
    condition: &str,
    mut params: Vec<Param>,
) -> Result<Vec<Arc<EslRecord>>> {
    let select = format!(
        "SELECT e.esl, e.barcode, e.esl_type, e.record, e.link,
                (SELECT l.record FROM link l WHERE l.store = e.store AND l.link = e.link),
                s.label, s.delivery, {STATE}, e.removed, s.stamp
         FROM {from} WHERE {condition}"
    );
    params.insert(0, Moment::now().into());
    sql.all(&select, params, |row| {
        let (key, esl) = (row.get()?, read_esl(row)?);
        let link = read_link(row)?.map(|(link_key, link)| Arc::new(LinkRecord { key: link_key, esl: key, link }));
        let (label, delivery) = (row.json()?, row.json()?);
        Ok(Arc::new(EslRecord {
            key,
            esl,
            link,
            label,
            delivery,
            state: row.get()?,
            removed: row.get()?,
            stamp: row.get()?,
        }))
    })
    .await
}

pub(super) fn read_esl(row: &mut Columns) -> Result<Esl> {
    Ok(Esl { barcode: row.get()?, esl_type: row.get()?, details: row.json()? })
}

pub(super) fn read_link(row: &mut Columns) -> Result<Option<(LinkKey, Link)>> {
    Ok(row.optional()?.zip(row.optional_json()?))
}

fn read_link_record(row: &mut Columns) -> Result<Arc<LinkRecord>> {
    Ok(Arc::new(LinkRecord { key: row.get()?, esl: row.get()?, link: row.json()? }))
}

impl StoreScope {
    /// Those that have left the store too.
    pub async fn esls(&self, keys: &[EslKey]) -> Result<Vec<Arc<EslRecord>>> {
        let params = params![self.key, Param::from_iter(keys.iter().copied())];
        select_esls(&self.storage.database.read(), ESLS, "e.store = $2 AND e.esl = EACH($3)", params).await
    }

    pub async fn esls_by_barcode(&self, barcodes: &[Barcode]) -> Result<Vec<Arc<EslRecord>>> {
        self.esls_by_barcode_in(&self.storage.database.read(), barcodes).await
    }

    pub(crate) async fn esls_by_barcode_in(
        &self,
        sql: &Connection,
        barcodes: &[Barcode],
    ) -> Result<Vec<Arc<EslRecord>>> {
        let condition = "e.tenant = $2 AND e.barcode = EACH($3) AND NOT removed AND e.store + 0 = $4";
        select_esls(sql, ESLS, condition, params![self.key.tenant(), Param::from_iter(barcodes), self.key]).await
    }

    /// In the order in which they were registered, and on an asset by their positions first.
    pub async fn list_esls(
        &self,
        filter: &EslFilter,
        after: Option<EslPlace>,
        first: usize,
    ) -> Result<Slice<Arc<EslRecord>>> {
        let ((position, esl), (condition, mut params)) =
            (after.unwrap_or((i64::MIN, EslKey(0))), filter.condition(self));
        params.extend(params![first + 1, esl]);
        let order = if filter.asset.is_some() {
            params.push(position.into());
            "(e.position, e.esl) > ($7, $6) ORDER BY e.position, e.esl"
        } else {
            "e.esl > $6 ORDER BY e.esl"
        };
        let condition = format!("{condition} AND {order} LIMIT $5");
        Ok(Slice::cut(select_esls(&self.storage.database.read(), ESLS, &condition, params).await?, first))
    }

    pub async fn count_esls(&self, filter: &EslFilter) -> Result<usize> {
        let (condition, mut params) = filter.condition(self);
        params.insert(0, Moment::now().into());
        let from = if filter.state.is_some() { ESLS } else { "esl e" };
        self.storage
            .database
            .read()
            .one(&format!("SELECT COUNT(*) FROM {from} WHERE {condition}"), params, |row| row.get())
            .await
    }

    /// Deleted ones too.
    pub async fn links(&self, keys: &[LinkKey]) -> Result<Vec<Arc<LinkRecord>>> {
        let sql = "SELECT link, esl, record FROM link WHERE store = $1 AND link = EACH($2)";
        self.storage
            .database
            .read()
            .all(sql, params![self.key, Param::from_iter(keys.iter().copied())], read_link_record)
            .await
    }

    /// One page for each item that has any.
    pub async fn links_of_items(
        &self,
        ids: &[ItemId],
        after: Option<EslKey>,
        first: usize,
    ) -> Result<HashMap<ItemId, Slice<Arc<LinkRecord>>>> {
        let sql = "SELECT item_id, link, esl, (SELECT l.record FROM link l WHERE l.store = $1 AND l.link = shown.link)
                   FROM (SELECT item_id, link, esl, ROW_NUMBER() OVER (PARTITION BY item_id ORDER BY esl) AS place
                         FROM link_item WHERE store = $1 AND item_id = EACH($2) AND esl > $3) AS shown
                   WHERE place <= $4 ORDER BY esl";
        let params = params![self.key, Param::from_iter(ids), after.unwrap_or(EslKey(0)), first + 1];
        let rows: Vec<(ItemId, _)> =
            self.storage.database.read().all(sql, params, |row| Ok((row.get()?, read_link_record(row)?))).await?;
        Ok(grouped(rows).into_iter().map(|(id, links)| (id, Slice::cut(links, first))).collect())
    }
}
