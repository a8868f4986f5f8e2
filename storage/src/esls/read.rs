//! Reads ESLs, each with its link, its label and the state that follows from them, in one statement.

use std::collections::HashMap;
use std::sync::Arc;

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::{Esl, EslState};
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::links::Link;
use shelfgraph_domain::time::Moment;

use crate::database::{Columns, Connection, Param, params};
use crate::stores::subjects::StoreEsls;
use crate::{EslKey, LinkKey, Result};

pub(crate) const ESLS: &str = "esl e LEFT JOIN esl_status s ON (s.store = e.store AND s.esl = e.esl)";

/// What [`read_record`] reads, but for the state.
pub(crate) const COLUMNS: &str = "e.esl, e.barcode, e.esl_type, e.record, e.link,
    (SELECT l.record FROM link l WHERE l.store = e.store AND l.link = e.link), s.label, s.delivery, e.removed";

pub(crate) const UNDER_A_FAN_OUT: &str =
    "EXISTS (SELECT 1 FROM wide_change w WHERE w.tenant = e.tenant AND w.esl_type IN ('', e.esl_type)
             AND e.store <= w.last_store AND (e.store, e.esl) > (w.at_store, w.at_esl))";

/// `$1` is the present moment, and 3 is `Updating`.
pub(crate) fn state() -> String {
    format!(
        "CASE WHEN s.refresh_at <= $1 OR (SELECT d.esl FROM due d WHERE d.store = e.store AND d.esl = e.esl) IS NOT NULL
         OR {UNDER_A_FAN_OUT} THEN 3 ELSE s.state END"
    )
}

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
    now: Moment,
    mut params: Vec<Param>,
) -> Result<Vec<Arc<EslRecord>>> {
    params.insert(0, now.into());
    sql.all(&format!("SELECT {COLUMNS}, {} FROM {from} WHERE {condition}", state()), params, read_record).await
}

pub(crate) fn read_record(row: &mut Columns) -> Result<Arc<EslRecord>> {
    let key = row.get()?;
    let esl = read_esl(row)?;
    let link = read_link(row)?.map(|(link_key, link)| Arc::new(LinkRecord { key: link_key, esl: key, link }));
    Ok(Arc::new(EslRecord {
        key,
        esl,
        link,
        label: row.label()?,
        delivery: row.delivery()?,
        removed: row.get()?,
        state: row.get()?,
    }))
}

pub(crate) fn read_esl(row: &mut Columns) -> Result<Esl> {
    Ok(Esl { barcode: row.get()?, esl_type: row.get()?, details: row.esl_details()? })
}

pub(crate) fn read_link(row: &mut Columns) -> Result<Option<(LinkKey, Link)>> {
    Ok(row.optional()?.zip(row.optional_link()?))
}

pub(crate) fn read_link_record(row: &mut Columns) -> Result<Arc<LinkRecord>> {
    Ok(Arc::new(LinkRecord { key: row.get()?, esl: row.get()?, link: row.link()? }))
}

impl StoreEsls<'_> {
    /// Those that have left the store too.
    pub async fn get(&self, keys: &[EslKey]) -> Result<Vec<Arc<EslRecord>>> {
        let params = params![self.key, Param::from_iter(keys.iter().copied())];
        select_esls(
            &self.storage.database.read(),
            ESLS,
            "e.store = $2 AND e.esl = EACH($3)",
            self.storage.now(),
            params,
        )
        .await
    }

    pub async fn by_barcode(&self, barcodes: &[Barcode]) -> Result<Vec<Arc<EslRecord>>> {
        self.by_barcode_in(&self.storage.database.read(), barcodes).await
    }

    pub(crate) async fn by_barcode_in(&self, sql: &Connection, barcodes: &[Barcode]) -> Result<Vec<Arc<EslRecord>>> {
        let condition = "e.tenant = $2 AND e.barcode = EACH($3) AND NOT moved AND NOT removed AND e.store + 0 = $4";
        select_esls(
            sql,
            ESLS,
            condition,
            self.storage.now(),
            params![self.key.tenant(), Param::from_iter(barcodes), self.key],
        )
        .await
    }

    /// Puts the barcode of an ESL in the place of each alias that is no ESL's barcode.
    pub async fn resolve_aliases(&self, names: Vec<&mut Barcode>) -> Result<()> {
        let sql = "SELECT alias, barcode FROM esl_alias a WHERE store = $1 AND alias = EACH($2)
               AND (SELECT esl FROM esl WHERE tenant = $3 AND barcode = a.alias AND NOT moved AND NOT removed) IS NULL";
        let params = params![self.key, Param::from_iter(names.iter().map(|name| &**name)), self.key.tenant()];
        let known: HashMap<Barcode, Barcode> =
            self.storage.database.read().all(sql, params, |row| Ok((row.get()?, row.get()?))).await?;
        for name in names {
            if let Some(barcode) = known.get(name) {
                name.clone_from(barcode);
            }
        }
        Ok(())
    }
}
