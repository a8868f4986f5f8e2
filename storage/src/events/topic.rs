//! The topics that a subscriber can follow. Each is a table whose rows are about ESLs, and have a stamp.

use std::sync::Arc;

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::labels::notice::{Provenance, Subject};
use shelfgraph_domain::links::history::LinkChange;
use shelfgraph_domain::time::Moment;

use super::cursor::Position;
use crate::database::{Json, rows, statements};
use crate::esls::{join_by_esl, record_columns};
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
    /// The ESL as it is now, and not as it was at the time of the event.
    pub esl: Arc<EslRecord>,
    /// The link change. Only events of the links topic have one.
    pub change: Option<ChangeRecord>,
    pub provenance: Provenance,
}

rows! {
    struct EslEvent { esl: Arc<EslRecord>, stamp: i64, place: i64 }
    struct LinkEvent { event: EslEvent, record: Json<LinkChange> }
    struct NoticeEvent { event: EslEvent, record: Json<Provenance> }
}

// `stamp > 0` is always true. It is the condition of the partial indexes of stamps.
statements! {
    fn esl_events(store: StoreKey, stamp: i64, place: i64, barcode: Option<&Barcode>, limit: usize, now: Moment)
        -> EslEvent = |db| format!(
            "SELECT {columns}, s.stamp, s.esl AS place FROM esl_status s {esl}
             WHERE s.stamp > 0 AND s.store = {store} AND (s.stamp, s.esl) > ({stamp}, {place})
             AND ({barcode} IS NULL OR e.barcode = {barcode}) ORDER BY s.stamp, s.esl LIMIT {limit}",
            columns = record_columns(&now),
            esl = join_by_esl(db, "esl", "e", "s"),
        );

    fn link_events(store: StoreKey, stamp: i64, place: i64, barcode: Option<&Barcode>, limit: usize, now: Moment)
        -> LinkEvent = |db| format!(
            "SELECT {columns}, c.stamp, c.place, c.record FROM link_change c {esl} {status}
             WHERE c.store = {store} AND (c.stamp, c.place) > ({stamp}, {place})
             AND ({barcode} IS NULL OR e.barcode = {barcode}) ORDER BY c.stamp, c.place LIMIT {limit}",
            columns = record_columns(&now),
            esl = join_by_esl(db, "esl", "e", "c"),
            status = join_by_esl(db, "esl_status", "s", "c"),
        );

    fn notice_events(
        store: StoreKey,
        subject: Subject,
        stamp: i64,
        place: i64,
        barcode: Option<&Barcode>,
        limit: usize,
        now: Moment,
    ) -> NoticeEvent = |db| format!(
        "SELECT {columns}, n.stamp, n.esl AS place, n.record FROM notice n {esl} {status}
         WHERE n.stamp > 0 AND n.subject = {subject} AND n.store = {store} AND (n.stamp, n.esl) > ({stamp}, {place})
         AND ({barcode} IS NULL OR e.barcode = {barcode}) ORDER BY n.stamp, n.esl LIMIT {limit}",
        columns = record_columns(&now),
        esl = join_by_esl(db, "esl", "e", "n"),
        status = join_by_esl(db, "esl_status", "s", "n"),
    );
}

impl From<EslEvent> for Row {
    fn from(EslEvent { esl, stamp, place }: EslEvent) -> Self {
        Self { position: Position { stamp, place }, esl, change: None, provenance: Provenance::default() }
    }
}

impl From<LinkEvent> for Row {
    fn from(LinkEvent { event, record: Json(change) }: LinkEvent) -> Self {
        let row = Self::from(event);
        let Provenance { origin, sla } = change.cause.provenance.clone();
        let provenance = Provenance { origin, sla: sla.or(Some(change.at)) };
        let link = LinkKey(change.link().map_or(0, |&(key, _)| key));
        let change = ChangeRecord { position: row.position, esl: row.esl.key, link, change: Arc::new(change) };
        Self { change: Some(change), provenance, ..row }
    }
}

impl From<NoticeEvent> for Row {
    fn from(NoticeEvent { event, record: Json(provenance) }: NoticeEvent) -> Self {
        Self { provenance, ..event.into() }
    }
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
        let Position { stamp, place } = after;
        let now = storage.now();
        let read = storage.database.read();
        match self {
            Self::Esls => read.fetch_all(esl_events(store, stamp, place, barcode, most, now)).await.map(into_rows),
            Self::Links => read.fetch_all(link_events(store, stamp, place, barcode, most, now)).await.map(into_rows),
            Self::Notices(subject) => {
                read.fetch_all(notice_events(store, subject, stamp, place, barcode, most, now)).await.map(into_rows)
            }
        }
    }
}

fn into_rows(events: Vec<impl Into<Row>>) -> Vec<Row> {
    events.into_iter().map(Into::into).collect()
}
