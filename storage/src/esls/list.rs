//! Lists and counts those of a store's ESLs that pass a filter.

use std::sync::Arc;

use shelfgraph_domain::esls::{Esl, EslState};
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId};
use shelfgraph_domain::items::scan;
use shelfgraph_domain::time::Moment;

use super::read::{COLUMNS, ESLS, read_record, state};
use crate::database::{Bindings, params};
use crate::items::search::item_matches;
use crate::stores::subjects::StoreEsls;
use crate::{EslKey, EslRecord, Result, Slice, StoreKey};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EslFilter {
    pub state: Option<EslState>,
    pub has_problems: Option<bool>,
    pub problem: Option<String>,
    pub esl_type: Option<EslTypeId>,
    pub design: Option<DesignId>,
    pub asset: Option<AssetId>,
    pub department: Option<String>,
    pub linked: Option<bool>,
    pub search: Option<String>,
}

/// Where an ESL stands in a list: its position on its asset, and its key.
pub type EslPlace = (i64, EslKey);

impl EslRecord {
    pub fn place(&self) -> EslPlace {
        (position_of(&self.esl), self.key)
    }
}

/// One without a position comes after those that have one.
pub(crate) fn position_of(esl: &Esl) -> i64 {
    esl.details.position.map_or(i64::from(u32::MAX), i64::from)
}

/// A statement's `FROM` and `WHERE`. `$1` is the present moment, and `$2` the store.
struct Selection {
    from: String,
    condition: String,
    /// The column of keys that it is read in the order of.
    key: &'static str,
    bindings: Bindings,
}

impl EslFilter {
    fn select(&self, store: StoreKey, now: Moment) -> Selection {
        let mut bindings = Bindings(params![now, store]);
        let null = |is_set: bool| if is_set { "NOT NULL" } else { "NULL" };
        let conditions = [
            Some("e.store = $2 AND e.removed = FALSE".to_owned()),
            self.esl_type.as_ref().map(|id| format!("e.esl_type = {}", bindings.bind(id))),
            self.asset.as_ref().map(|id| format!("e.asset = {}", bindings.bind(id))),
            self.department.as_deref().map(|name| format!("e.department = {}", bindings.bind(searchable(name)))),
            self.linked.map(|linked| format!("e.link IS {}", null(linked))),
            self.design.as_ref().map(|id| format!("s.design = {}", bindings.bind(id))),
            self.has_problems.map(|has| format!("s.problems IS {}", null(has))),
            self.problem
                .as_ref()
                .map(|code| bindings.holds("' ' || s.problems || ' '", &format!(" {} ", searchable(code)))),
            self.state.map(|wanted| format!("{} = {}", state(), bindings.bind(wanted))),
        ];
        let mut conditions = Vec::from_iter(conditions.into_iter().flatten());
        let mut few = self.few(store, &mut bindings);
        // The order on an asset is that of its own index.
        if self.asset.is_some() {
            conditions.extend(few.take().map(|few| format!("e.esl + 0 IN ({few})")));
        }
        let condition = conditions.join(" AND ");
        let Some(few) = few else { return Selection { from: ESLS.into(), condition, key: "e.esl", bindings } };
        let from = format!(
            "({few} ORDER BY 1 LIMIT {}) AS few LEFT JOIN esl e ON (e.store = $2 AND e.esl = few.esl)
             LEFT JOIN esl_status s ON (s.store = $2 AND s.esl = few.esl)",
            i64::MAX
        );
        Selection { from, condition, key: "few.esl", bindings }
    }

    /// Selects some keys among which all the matches are, if that is quicker than asking each ESL.
    fn few(&self, store: StoreKey, bindings: &mut Bindings) -> Option<String> {
        // The addition keeps the primary key from being preferred, for its order, to the small partial index.
        let statuses =
            |condition| format!("SELECT esl + 0 AS esl FROM esl_status WHERE store = $2 AND {condition} IS NOT NULL");
        if let Some(query) = &self.search {
            let barcode = bindings.holds("UPPER(barcode)", &searchable(scan::bare(query)).to_ascii_uppercase());
            let item = item_matches(query, store, bindings);
            Some(format!(
                "SELECT esl FROM esl WHERE store = $2 AND {barcode}
                 UNION SELECT k.esl FROM item i LEFT JOIN link_item k ON (k.store = i.store AND k.item_id = i.item_id)
                 WHERE i.store = $2 AND {item}"
            ))
        } else if self.problem.is_some() || self.has_problems == Some(true) {
            Some(statuses("problems"))
        } else {
            let is_unsent = matches!(self.state, Some(EslState::Waiting | EslState::Failed));
            let unsent = format!("{} UNION ALL {}", statuses("turn"), statuses("tick_at"));
            is_unsent.then(|| format!("SELECT DISTINCT esl FROM ({unsent}) AS unsent"))
        }
    }
}

/// PostgreSQL's text cannot hold NUL.
pub(crate) fn searchable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

impl StoreEsls<'_> {
    /// In the order in which they were registered, and on an asset by their positions first.
    pub async fn list(
        &self,
        filter: &EslFilter,
        after: Option<EslPlace>,
        first: usize,
    ) -> Result<Slice<Arc<EslRecord>>> {
        let Selection { from, condition, key, mut bindings } = filter.select(self.key, self.storage.now());
        let (position, esl) = after.unwrap_or((i64::MIN, EslKey(0)));
        let esl = bindings.bind(esl);
        let limit = bindings.bind(first + 1);
        let order = match filter.asset {
            Some(_) => format!("(e.position, e.esl) > ({}, {esl}) ORDER BY e.position, e.esl", bindings.bind(position)),
            None => format!("{key} > {esl} ORDER BY {key}"),
        };
        let sql = format!("SELECT {COLUMNS}, {} FROM {from} WHERE {condition} AND {order} LIMIT {limit}", state());
        Ok(Slice::cut(self.storage.database.read().all(&sql, bindings.0, read_record).await?, first))
    }

    pub async fn count(&self, filter: &EslFilter) -> Result<usize> {
        if *filter == (EslFilter { state: filter.state, ..EslFilter::default() }) {
            let counts = self.counts().await?;
            return Ok(filter.state.map_or(counts.total, |state| counts.of(state)));
        }
        let Selection { from, condition, bindings, .. } = filter.select(self.key, self.storage.now());
        let sql = format!("SELECT COUNT(*) FROM {from} WHERE {condition}");
        self.storage.database.read().one(&sql, bindings.0, |row| row.get()).await
    }
}
