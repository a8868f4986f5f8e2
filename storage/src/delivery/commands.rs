//! Commands that wait for a gateway. Each is handed out once, or not at all if it expires first.

use std::collections::{BTreeSet, HashMap};

use shelfgraph_domain::delivery::command::{Command, CommandKind};
use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::time::Moment;

use super::{Claim, Deliveries};
use crate::database::lists::{CHUNK, grouped};
use crate::database::{Connection, Json, Param, params};
use crate::stores::subjects::StoreDelivery;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, Result, StoreKey};

pub(super) async fn waiting(
    sql: &Connection,
    store: StoreKey,
    claim: &Claim,
    now: Moment,
) -> Result<Vec<(EslKey, Barcode, Command)>> {
    if claim.commands.is_empty() {
        return Ok(Vec::new());
    }
    let select = "SELECT c.esl, e.barcode, c.record FROM command c
                  LEFT JOIN esl e ON (e.store = c.store AND e.esl = c.esl)
                  LEFT JOIN esl_status s ON (s.store = c.store AND s.esl = c.esl)
                  WHERE c.store = $1 AND c.kind + 0 = ANY($2) AND c.expires_at > $3
                  AND ($4 IS NULL OR s.gateway IS NULL OR s.gateway = $4) ORDER BY c.kind, c.esl LIMIT $5";
    let kinds = Param::Integers(claim.commands.iter().map(|&kind| kind as i64).collect());
    let params = params![store, kinds, now, claim.gateway.as_ref(), claim.most];
    sql.all(select, params, |row| Ok((row.get()?, row.get()?, row.json()?))).await
}

pub(super) async fn take(write: &StoreWrite, claim: &Claim) -> Result<Vec<(Barcode, Command)>> {
    let commands = waiting(&write.sql, write.store, claim, write.now).await?;
    for (kind, esls) in grouped(commands.iter().map(|(esl, _, command)| (command.kind as i64, *esl)).collect()) {
        let sql = "DELETE FROM command WHERE store = $1 AND kind = $2 AND esl = EACH($3)";
        write.sql.run(sql, params![write.store, kind, Param::from_iter(esls)]).await?;
    }
    Ok(commands.into_iter().map(|(_, barcode, command)| (barcode, command)).collect())
}

impl StoreDelivery<'_> {
    /// To the named ESLs, and to all that show one of the items. It counts ESLs.
    pub async fn send_command(
        &self,
        command: Command,
        barcodes: Vec<Checked<Barcode>>,
        items: &[ItemId],
    ) -> Result<Applied<()>> {
        let mut applied = Applied::default();
        let library = self.storage.library(self.key.tenant()).await?;
        let mut named = applied.admit(barcodes);
        self.esls().resolve_aliases(named.iter_mut().map(|(_, barcode)| barcode).collect()).await?;
        let read = self.storage.database.read();
        let barcodes = Param::from_iter(named.iter().map(|(_, barcode)| barcode));
        let sql = "SELECT barcode, esl, esl_type FROM esl
                   WHERE tenant = $1 AND barcode = EACH($2) AND NOT moved AND NOT removed AND store + 0 = $3";
        let params = params![self.key.tenant(), barcodes, self.key];
        let found: HashMap<Barcode, (EslKey, _)> =
            read.all(sql, params, |row| Ok((row.get()?, (row.get()?, row.get()?)))).await?;
        let has_page =
            |esl_type| command.page.is_none_or(|page| library.esl_type(esl_type).is_ok_and(|it| page < it.pages));
        let sql = "SELECT esl, (SELECT esl_type FROM esl e WHERE e.store = k.store AND e.esl = k.esl) FROM link_item k
                   WHERE store = $1 AND item_id = EACH($2)";
        let showing: Vec<(EslKey, _)> =
            read.all(sql, params![self.key, Param::from_iter(items)], |row| Ok((row.get()?, row.get()?))).await?;
        let mut esls: BTreeSet<_> =
            showing.iter().filter(|(_, esl_type)| has_page(esl_type)).map(|&(esl, _)| esl).collect();
        for (index, barcode) in named {
            match found.get(&barcode) {
                Some((esl, esl_type)) if has_page(esl_type) => _ = esls.insert(*esl),
                Some((_, esl_type)) => {
                    applied.refuse(index, Refusal::invalid(format!("the type {esl_type} has no such page")))
                }
                None => applied.refuse(index, esls::unknown(&barcode)),
            }
        }
        applied.changed = esls.len();
        for chunk in Vec::from_iter(esls).chunks(CHUNK) {
            let mut write = self.storage.write(self.key, Lane::for_size(applied.changed)).await?;
            write
                .sql
                .run("DELETE FROM command WHERE store = $1 AND expires_at <= $2", params![self.key, write.now])
                .await?;
            let sql = "INSERT INTO command (store, kind, esl, expires_at, record) {rows}
                       ON CONFLICT (store, kind, esl) DO UPDATE SET expires_at = excluded.expires_at, record = excluded.record";
            let row = |&esl: &EslKey| params![self.key, command.kind as i64, esl, command.expires_at, Json(command)];
            write.sql.insert(sql, chunk.iter().map(row)).await?;
            write.then_wake_listeners();
            let mut deliveries = Deliveries::within(write);
            if command.kind == CommandKind::SendAgain {
                deliveries.lose_images(chunk).await?;
            }
            deliveries.commit().await?;
        }
        Ok(applied)
    }
}
