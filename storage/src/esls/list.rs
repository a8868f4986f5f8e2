//! Lists and counts those of a store's ESLs that match a filter.

use std::sync::Arc;

use shelfgraph_domain::esls::{Esl, EslState};
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId};
use shelfgraph_domain::items::scan;
use shelfgraph_domain::time::Moment;

use super::read::{esls_with_status, record_columns, state};
use crate::database::{Spelling, StatementBuilder};
use crate::items::search::item_matches;
use crate::stores::subjects::StoreEsls;
use crate::{EslKey, EslRecord, Result, Slice, StoreKey};

/// A subquery with a `LIMIT` keeps its own `ORDER BY`, even if the limit is never reached.
const NO_LIMIT: i64 = i64::MAX;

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

/// An ESL without a position comes after those that have one.
pub(crate) fn position_of(esl: &Esl) -> i64 {
    esl.details.position.map_or(i64::from(u32::MAX), i64::from)
}

/// A statement's `FROM` and `WHERE`, with their parameters.
struct Selection {
    from: String,
    condition: String,
    /// The column of ESL keys by which the rows can be ordered without sorting them.
    key_column: &'static str,
    /// The placeholder of the present moment.
    now: String,
    builder: StatementBuilder,
}

impl EslFilter {
    fn select(&self, db: Spelling, store_key: StoreKey, now: Moment) -> Selection {
        let mut builder = StatementBuilder::default();
        let now = builder.bind(now);
        let store = builder.bind(store_key);
        let null = |is_set: bool| if is_set { "NOT NULL" } else { "NULL" };
        let conditions = [
            Some(format!("e.store = {store} AND e.removed = FALSE")),
            self.esl_type.as_ref().map(|id| format!("e.esl_type = {}", builder.bind(id))),
            self.asset.as_ref().map(|id| format!("e.asset = {}", builder.bind(id))),
            self.department.as_deref().map(|name| format!("e.department = {}", builder.bind(searchable(name)))),
            self.linked.map(|linked| format!("e.link IS {}", null(linked))),
            self.design.as_ref().map(|id| format!("s.design = {}", builder.bind(id))),
            self.has_problems.map(|has| format!("s.problems IS {}", null(has))),
            self.problem
                .as_ref()
                .map(|code| builder.contains("' ' || s.problems || ' '", &format!(" {} ", searchable(code)))),
            self.state.map(|wanted| format!("{} = {}", state(&now), builder.bind(wanted))),
        ];
        let mut conditions = Vec::from_iter(conditions.into_iter().flatten());
        let mut candidates = self.candidates(db, store_key, &store, &mut builder);
        // The index of assets already gives the order on an asset, so the candidates are used only as a filter here.
        if self.asset.is_some() {
            conditions.extend(candidates.take().map(|candidates| format!("e.esl + 0 IN ({candidates})")));
        }
        let condition = conditions.join(" AND ");
        let Some(candidates) = candidates else {
            return Selection { from: esls_with_status(db), condition, key_column: "e.esl", now, builder };
        };
        let from = format!(
            "({candidates} ORDER BY 1 LIMIT {NO_LIMIT}) AS candidate {} {}",
            db.look_up("esl", "e", &format!("e.store = {store} AND e.esl = candidate.esl")),
            db.look_up("esl_status", "s", &format!("s.store = {store} AND s.esl = candidate.esl")),
        );
        Selection { from, condition, key_column: "candidate.esl", now, builder }
    }

    /// Selects a set of keys that contains every match, if that is quicker than testing each ESL of the store.
    fn candidates(
        &self,
        db: Spelling,
        store_key: StoreKey,
        store: &str,
        builder: &mut StatementBuilder,
    ) -> Option<String> {
        // Without `+ 0`, the database would prefer the primary key to the small partial index, because of its order.
        let statuses_with =
            |column| format!("SELECT esl + 0 AS esl FROM esl_status WHERE store = {store} AND {column} IS NOT NULL");
        if let Some(query) = &self.search {
            let barcode = builder.contains("UPPER(barcode)", &searchable(scan::bare(query)).to_ascii_uppercase());
            let item = item_matches(query, store_key, builder);
            let links = db.look_up("link_item", "k", "k.store = i.store AND k.item_id = i.item_id");
            Some(format!(
                "SELECT esl FROM esl WHERE store = {store} AND {barcode}
                 UNION SELECT k.esl FROM item i {links} WHERE i.store = {store} AND {item}"
            ))
        } else if self.problem.is_some() || self.has_problems == Some(true) {
            Some(statuses_with("problems"))
        } else if matches!(self.state, Some(EslState::Waiting | EslState::Failed)) {
            let unsent = format!("{} UNION ALL {}", statuses_with("turn"), statuses_with("tick_at"));
            Some(format!("SELECT DISTINCT esl FROM ({unsent}) AS unsent"))
        } else {
            None
        }
    }
}

/// Replaces NUL, which PostgreSQL's text cannot hold.
pub(crate) fn searchable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

impl StoreEsls<'_> {
    /// ESLs are listed in the order in which they were registered. On an asset, their positions count first.
    pub async fn list(
        &self,
        filter: &EslFilter,
        after: Option<EslPlace>,
        first: usize,
    ) -> Result<Slice<Arc<EslRecord>>> {
        let read = self.storage.database.read();
        let Selection { from, condition, key_column, now, mut builder } =
            filter.select(read.spelling(), self.key, self.storage.now());
        let (position, esl) = after.unwrap_or((i64::MIN, EslKey(0)));
        let esl = builder.bind(esl);
        let limit = builder.bind(first + 1);
        let order = match filter.asset {
            Some(_) => format!("(e.position, e.esl) > ({}, {esl}) ORDER BY e.position, e.esl", builder.bind(position)),
            None => format!("{key_column} > {esl} ORDER BY {key_column}"),
        };
        let sql = format!("SELECT {} FROM {from} WHERE {condition} AND {order} LIMIT {limit}", record_columns(&now));
        Ok(Slice::cut(read.fetch_all(builder.finish(sql)).await?, first))
    }

    pub async fn count(&self, filter: &EslFilter) -> Result<usize> {
        if *filter == (EslFilter { state: filter.state, ..EslFilter::default() }) {
            let counts = self.counts().await?;
            return Ok(filter.state.map_or(counts.total, |state| counts.of(state)));
        }
        let read = self.storage.database.read();
        let Selection { from, condition, builder, .. } = filter.select(read.spelling(), self.key, self.storage.now());
        read.fetch_one(builder.finish(format!("SELECT COUNT(*) FROM {from} WHERE {condition}"))).await
    }
}
