//! The things that can be followed. Each is a table of rows with a stamp, about ESLs.

use std::sync::Arc;

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::{Provenance, Subject};
use shelfgraph_domain::links::history::LinkChange;

use super::cursor::Position;
use crate::database::params;
use crate::esls::{COLUMNS, read_record, state};
use crate::{ChangeRecord, EslRecord, LinkKey, Result, Storage, StoreKey};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Topic {
    #[default]
    Esls,
    Links,
    Notices(Subject),
}

#[derive(Clone)]
pub struct Row {
    pub(super) position: Position,
    /// As it is now.
    pub esl: Arc<EslRecord>,
    /// For the topic of links.
    pub change: Option<ChangeRecord>,
    pub provenance: Provenance,
}

impl Topic {
    pub(super) async fn read(
        self,
        storage: &Storage,
        store: StoreKey,
        after: Position,
        barcode: Option<&Barcode>,
        most: usize,
    ) -> Result<Vec<Row>> {
        let esl = "LEFT JOIN esl e ON (e.store = n.store AND e.esl = n.esl)";
        let status = "LEFT JOIN esl_status s ON (s.store = n.store AND s.esl = n.esl)";
        let (n, place, record, from) = match self {
            Self::Esls => (
                "s",
                "esl",
                "''",
                "esl_status s LEFT JOIN esl e ON (e.store = s.store AND e.esl = s.esl) WHERE stamp > 0".to_owned(),
            ),
            Self::Links => ("n", "place", "n.record", format!("link_change n {esl} {status} WHERE TRUE")),
            Self::Notices(subject) => (
                "n",
                "esl",
                "n.record",
                format!("notice n {esl} {status} WHERE n.stamp > 0 AND subject = {}", subject as i64),
            ),
        };
        let select = format!(
            "SELECT {COLUMNS}, {}, {n}.stamp, {n}.{place}, {record} FROM {from}
             AND {n}.store = $2 AND ({n}.stamp, {n}.{place}) > ($3, $4) AND ($5 IS NULL OR e.barcode = $5)
             ORDER BY {n}.stamp, {n}.{place} LIMIT $6",
            state()
        );
        let read = storage.database.read();
        let rows = read.all(&select, params![storage.now(), store, after.stamp, after.place, barcode, most], |row| {
            let esl = read_record(row)?;
            let position = Position { stamp: row.get()?, place: row.get()? };
            let (change, provenance) = match self {
                Self::Esls => (None, Provenance::default()),
                Self::Notices(_) => (None, row.json()?),
                Self::Links => {
                    let change: Arc<LinkChange> = Arc::new(row.json()?);
                    let Provenance { origin, sla } = change.cause.provenance.clone();
                    let link = LinkKey(change.link().map_or(0, |&(key, _)| key));
                    let sla = sla.or(Some(change.at));
                    (Some(ChangeRecord { position, esl: esl.key, link, change }), Provenance { origin, sla })
                }
            };
            Ok(Row { position, esl, change, provenance })
        });
        rows.await
    }
}
