//! Commands that wait for a gateway. Each is handed out once, or not at all if it expires first.

use std::collections::{BTreeSet, HashMap};

use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
use shelfgraph_domain::delivery::command::{Command, CommandKind};
use shelfgraph_domain::esls;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{EslTypeId, GatewayId, ItemId};
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::time::Moment;

use super::entities::command;
use super::{Claim, Deliveries};
use crate::database::lists::{CHUNK, grouped};
use crate::database::{Connection, Json, List, rows, statements, to_json};
use crate::esls::join_by_esl;
use crate::stores::subjects::StoreDelivery;
use crate::stores::transaction::StoreWrite;
use crate::{Applied, EslKey, Result, StoreKey, TenantKey};

rows! {
    pub(super) struct WaitingCommand { esl: EslKey, barcode: Barcode, record: Json<Command> }
    struct Recipient { esl: EslKey, esl_type: EslTypeId }
    struct NamedRecipient { barcode: Barcode, recipient: Recipient }
}

statements! {
    fn waiting_commands(
        store: StoreKey,
        kinds: List<CommandKind>,
        gateway: Option<&GatewayId>,
        limit: usize,
        now: Moment,
    ) -> WaitingCommand = |db| format!(
        "SELECT c.esl, e.barcode, c.record FROM command c {esl} {status}
         WHERE c.store = {store} AND c.kind + 0 {is_wanted} AND c.expires_at > {now}
         AND ({gateway} IS NULL OR s.gateway IS NULL OR s.gateway = {gateway}) ORDER BY c.kind, c.esl LIMIT {limit}",
        esl = join_by_esl(db, "esl", "e", "c"),
        status = join_by_esl(db, "esl_status", "s", "c"),
        is_wanted = db.is_in(&kinds),
    );

    fn delete_commands(store: StoreKey, kind: i64, esls: List<EslKey>) = |db| format!(
        "DELETE FROM command {}",
        db.where_each("command", &esls, |each| format!("store = {store} AND kind = {kind} AND esl {each}"))
    );

    fn recipients_by_barcode(tenant: TenantKey, store: StoreKey, barcodes: List<Barcode>) -> NamedRecipient =
        |db| db.for_each(&barcodes, |each| format!(
            "SELECT barcode, esl, esl_type FROM esl
             WHERE tenant = {tenant} AND barcode {each} AND NOT moved AND NOT removed AND store + 0 = {store}"
        ));

    fn recipients_by_item(store: StoreKey, items: List<ItemId>) -> Recipient = |db| db.for_each(&items, |each| format!(
        "SELECT esl, (SELECT esl_type FROM esl e WHERE e.store = k.store AND e.esl = k.esl) AS esl_type
         FROM link_item k WHERE store = {store} AND item_id {each}"
    ));
}

pub(super) async fn waiting(
    sql: &Connection,
    store: StoreKey,
    claim: &Claim,
    now: Moment,
) -> Result<Vec<WaitingCommand>> {
    if claim.commands.is_empty() {
        return Ok(Vec::new());
    }
    let kinds = claim.commands.iter().collect();
    sql.fetch_all(waiting_commands(store, kinds, claim.gateway.as_ref(), claim.most, now)).await
}

pub(super) async fn take(write: &StoreWrite, claim: &Claim) -> Result<Vec<(Barcode, Command)>> {
    let commands = waiting(&write.sql, write.store, claim, write.now).await?;
    for (kind, esls) in grouped(commands.iter().map(|row| (row.record.0.kind as i64, row.esl)).collect()) {
        write.sql.execute(delete_commands(write.store, kind, esls.into_iter().collect())).await?;
    }
    Ok(commands.into_iter().map(|row| (row.barcode, row.record.0)).collect())
}

async fn delete_expired(write: &StoreWrite) -> Result<()> {
    let delete = command::Entity::delete_many()
        .filter(command::Column::Store.eq(write.store.0))
        .filter(command::Column::ExpiresAt.lte(write.now.0));
    write.sql.change(delete).await.map(drop)
}

/// `esls` must not be empty.
async fn save(write: &StoreWrite, command: Command, esls: &[EslKey]) -> Result<()> {
    let record = to_json(&command);
    let models = Vec::from_iter(esls.iter().map(|esl| {
        command::Model {
            store: write.store.0,
            kind: command.kind as i64,
            esl: esl.0,
            expires_at: command.expires_at.0,
            record: record.clone(),
        }
        .into_active_model()
    }));
    let replace = OnConflict::columns([command::Column::Store, command::Column::Kind, command::Column::Esl])
        .update_columns([command::Column::ExpiresAt, command::Column::Record])
        .to_owned();
    write.sql.change(command::Entity::insert_many(models).on_conflict(replace)).await.map(drop)
}

impl StoreDelivery<'_> {
    /// Sends the command to the named ESLs, and to all that show one of the items. The result counts ESLs, not rows.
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
        let barcodes = named.iter().map(|(_, barcode)| barcode).collect();
        let found = read.fetch_all(recipients_by_barcode(self.key.tenant(), self.key, barcodes)).await?;
        let found: HashMap<_, _> = found.into_iter().map(|row| (row.barcode, row.recipient)).collect();
        let has_page =
            |esl_type| command.page.is_none_or(|page| library.esl_type(esl_type).is_ok_and(|it| page < it.pages));
        let showing = read.fetch_all(recipients_by_item(self.key, items.iter().collect())).await?;
        let mut esls: BTreeSet<_> = showing.iter().filter(|row| has_page(&row.esl_type)).map(|row| row.esl).collect();
        for (index, barcode) in named {
            match found.get(&barcode) {
                Some(Recipient { esl, esl_type }) if has_page(esl_type) => _ = esls.insert(*esl),
                Some(Recipient { esl_type, .. }) => {
                    applied.refuse(index, Refusal::invalid(format!("the type {esl_type} has no such page")))
                }
                None => applied.refuse(index, esls::unknown(&barcode)),
            }
        }
        applied.changed = esls.len();
        for chunk in Vec::from_iter(esls).chunks(CHUNK) {
            let mut write = self.storage.write(self.key, Lane::for_size(applied.changed)).await?;
            delete_expired(&write).await?;
            save(&write, command, chunk).await?;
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
