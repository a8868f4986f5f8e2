//! Writes an ESL's status row: its label and its delivery, with the columns that are derived from them.

use std::collections::BTreeSet;

use shelfgraph_domain::delivery::{Delivery, Priority, SendOrder};
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;

use crate::backup::Floors;
use crate::database::{Packed, Param, params};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, StoreKey, Task};

const PRIORITY_SHIFT: u32 = 60;

/// Every urgent turn comes before this one.
pub(crate) const FIRST_BULK_SEND_ORDER: i64 = (Priority::ChangedPrice as i64) << PRIORITY_SHIFT;

/// No frame is handed out from this turn on.
pub(crate) const FIRST_WITHHELD_SEND_ORDER: i64 = (Priority::Withheld as i64) << PRIORITY_SHIFT;

pub(crate) struct Status {
    pub store: StoreKey,
    pub esl: EslKey,
    pub pass: i64,
    pub label: LabelColumns,
    pub delivery: Delivery,
}

pub(crate) struct LabelColumns {
    params: [Param; 3],
    next_change: Option<Moment>,
}

impl LabelColumns {
    pub fn of(label: &Label) -> Self {
        let codes: BTreeSet<&str> = label.problems.iter().map(|problem| problem.code.into()).collect();
        let codes = (!codes.is_empty()).then(|| Vec::from_iter(codes).join(" "));
        let design = label.design.as_ref().map(|(id, _)| id);
        Self { params: [Packed(label).into(), codes.into(), design.into()], next_change: label.next_change }
    }
}

impl StoreWrite {
    pub async fn save_statuses(&mut self, statuses: Vec<Status>) -> Result<()> {
        let sql = "INSERT INTO esl_status (store, esl, stamp, pass, label, problems, design, refresh_at, delivery,
                       state, turn, tick_at) {rows}
                   ON CONFLICT (store, esl) DO UPDATE SET stamp = excluded.stamp, pass = excluded.pass,
                       label = excluded.label, problems = excluded.problems, design = excluded.design,
                       refresh_at = excluded.refresh_at,
                       delivery = excluded.delivery, state = excluded.state, turn = excluded.turn, tick_at = excluded.tick_at";
        let mut rows = Vec::with_capacity(statuses.len());
        let mut showings = Vec::new();
        for Status {
            store,
            esl,
            pass,
            label: LabelColumns { params: [label, codes, design], next_change },
            delivery,
        } in statuses
        {
            showings.extend(ended(store, esl, &delivery));
            let [delivery, state, turn, tick_at] = self.delivery_columns(&delivery);
            self.then_set_alarm(next_change);
            rows.push(params![
                store,
                esl,
                self.clock_of(store)?,
                pass,
                label,
                codes,
                design,
                next_change,
                delivery,
                state,
                turn,
                tick_at
            ]);
        }
        self.sql.insert(sql, rows).await?;
        self.save_showings(showings).await
    }

    /// For passes that have changed nothing. Whoever has read their ESLs as `Updating` must still hear that they are not.
    pub async fn count_pass(&mut self, esls: Vec<EslKey>) -> Result<()> {
        self.touch("pass = pass + 1, stamp = $3", &esls).await
    }

    /// Each with its stamp.
    pub async fn save_deliveries(&mut self, deliveries: &[(EslKey, i64, &Delivery)]) -> Result<()> {
        let sql = "INSERT INTO esl_status (store, esl, stamp, delivery, state, turn, tick_at) {rows}
                   ON CONFLICT (store, esl) DO UPDATE SET stamp = excluded.stamp,
                       delivery = excluded.delivery, state = excluded.state, turn = excluded.turn, tick_at = excluded.tick_at";
        let mut rows = Vec::with_capacity(deliveries.len());
        for &(esl, stamp, delivery) in deliveries {
            let [delivery, state, turn, tick_at] = self.delivery_columns(delivery);
            rows.push(params![self.store, esl, stamp, delivery, state, turn, tick_at]);
        }
        self.sql.insert(sql, rows).await?;
        self.save_showings(deliveries.iter().flat_map(|&(esl, _, it)| ended(self.store, esl, it)).collect()).await
    }

    async fn save_showings(&self, rows: Vec<Vec<Param>>) -> Result<()> {
        self.sql
            .insert("INSERT INTO showing (store, until, esl, page, since, record) {rows} ON CONFLICT DO NOTHING", rows)
            .await
    }

    /// For ESLs whose deliveries were lost. Their next pass draws every image anew, and so sends it.
    pub async fn forget_labels(&mut self, esls: Vec<EslKey>) -> Result<()> {
        if !esls.is_empty() {
            let sql = "UPDATE esl_status SET label = $3, pass = pass + 1 WHERE store = $1 AND esl = EACH($2)";
            self.sql
                .run(sql, params![self.store, Param::from_iter(esls.iter().copied()), Packed(Label::unknown())])
                .await?;
        }
        self.mark_due(esls, Lane::Bulk, self.now).await
    }

    /// Takes the place of a delivery that cannot be read.
    pub fn new_delivery(&self) -> Delivery {
        let mut delivery = Delivery::default();
        delivery.skip_to_sequence(Floors::at(self.now).sequence);
        delivery
    }

    /// Tells subscribers of these ESLs, and changes nothing else.
    pub async fn stamp(&mut self, esls: &[EslKey]) -> Result<()> {
        self.touch("stamp = $3", esls).await
    }

    async fn touch(&mut self, change: &str, esls: &[EslKey]) -> Result<()> {
        if !esls.is_empty() {
            let sql = format!("UPDATE esl_status SET {change} WHERE store = $1 AND esl = EACH($2)");
            self.sql.run(&sql, params![self.store, Param::from_iter(esls.iter().copied()), self.clock()]).await?;
            self.then_wake_listeners();
        }
        Ok(())
    }

    fn delivery_columns(&mut self, delivery: &Delivery) -> [Param; 4] {
        let turn = delivery.send_order();
        let tick_at = delivery.next_tick();
        if let Some(turn) = turn.filter(|_| self.simulated && !delivery.withheld) {
            let lane = if turn.priority == Priority::Urgent { Lane::Urgent } else { Lane::Bulk };
            self.then_offer(Task::Transmit(self.store, lane));
        }
        self.then_set_alarm(tick_at);
        self.then_wake_listeners();
        let place = |SendOrder { priority, since }| (priority as i64) << PRIORITY_SHIFT | since.0;
        [Packed(delivery).into(), delivery.state().into(), turn.map(place).into(), tick_at.into()]
    }
}

fn ended(store: StoreKey, esl: EslKey, delivery: &Delivery) -> impl Iterator<Item = Vec<Param>> {
    delivery.ended().map(move |(page, showing, until)| params![store, until, esl, page, showing.since, Packed(showing)])
}
