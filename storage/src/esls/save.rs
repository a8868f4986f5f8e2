//! Writes what a registry has changed: only the rows that differ, the link changes, and the due marks.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esls::{Esl, EslDetails};
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::links::history::{Cause, LinkChange, Reason, Setting};
use shelfgraph_domain::links::{Link, LinkStatus};

use super::list::{position_of, searchable};
use super::registry::{Entry, Registry};
use crate::database::unreadable::if_readable;
use crate::database::{Json, Param, params};
use crate::labels::status::{LabelColumns, Status};
use crate::stores::transaction::StoreWrite;
use crate::{EslKey, Result, StoreKey};

struct Change {
    before: Option<Entry>,
    after: Entry,
    cause: Arc<Cause>,
}

impl Registry {
    /// The transaction is left open.
    pub async fn save(self, lane: Lane) -> Result<StoreWrite> {
        let Self { mut write, mut found, changed, mut due, cause, .. } = self;
        let change = |(barcode, (after, cause))| Change { before: found.remove(&barcode), after, cause };
        let mut changes: Vec<_> = changed.into_iter().map(change).collect();
        changes.sort_by_key(|change| change.after.key);
        let mut arrivals = Vec::new();
        let mut heard_of = Vec::new();
        for Change { before, after, cause } in &mut changes {
            let carried = match before.take_if(|before| before.store != after.store) {
                Some(elsewhere) => Some(move_out(&mut write, elsewhere, cause).await?),
                None => before.is_none().then(|| {
                    let mut delivery = Delivery::default();
                    delivery.skip_to_sequence(write.storage.floors().sequence);
                    (Label::default(), delivery)
                }),
            };
            let has_pages = carried.as_ref().is_some_and(|(label, _)| !label.pages.is_empty());
            arrivals.extend(carried.map(|(label, delivery)| Status {
                store: after.store,
                esl: after.key,
                pass: 0,
                label: LabelColumns::of(&label),
                delivery,
            }));
            let was = before.as_ref();
            let is_relinked = was.and_then(|it| it.link.as_ref()) != after.link.as_ref();
            let is_placed = was.is_some_and(|was| Setting::of(&was.esl, None) != Setting::of(&after.esl, None));
            let is_retired = was.is_some_and(|was| was.esl.details.retired != after.esl.details.retired);
            let is_due = has_pages
                || is_relinked
                || is_retired
                || (is_placed && after.link.is_some())
                || was.is_some_and(|was| was.esl.details.is_unreadable);
            due.extend(is_due.then_some(after.key));
            // In the bulk lane, the pass that follows tells of both.
            let is_told = was.is_none() || (is_due && lane == Lane::Bulk && !is_retired);
            heard_of.extend(((is_due || is_placed) && !is_told).then_some(after.key));
        }
        save_esls(&write, &changes, false).await?;
        save_links(&mut write, &changes).await?;
        write.save_statuses(arrivals).await?;
        save_gateways(&write, &changes).await?;
        write.stamp(&heard_of).await?;
        write.mark_due(due, lane, cause.provenance.sla.unwrap_or(write.now).min(write.now)).await?;
        Ok(write)
    }
}

/// Leaves a tombstone, and returns what the ESL takes with it: its revisions and its sequence number.
async fn move_out(write: &mut StoreWrite, entry: Entry, cause: &Cause) -> Result<(Label, Delivery)> {
    let store = entry.store;
    let esl = entry.key;
    write.clock_of(store)?;
    let sql = "SELECT pass, label, delivery FROM esl_status WHERE store = $1 AND esl = $2";
    let (pass, label, delivery): (i64, Label, Option<Delivery>) = write
        .sql
        .one(sql, params![store, esl], |row| Ok((row.get()?, row.label()?, if_readable(row.packed())?)))
        .await?;
    let mut delivery = delivery.unwrap_or_else(|| write.new_delivery());
    let carried = delivery.moved(write.now);
    delivery.leave(write.now);
    write
        .save_statuses(vec![Status {
            store,
            esl,
            pass: pass + 1,
            label: LabelColumns::of(&Label::default()),
            delivery,
        }])
        .await?;
    for table in ["due", "image", "submission"] {
        write.sql.run(&format!("DELETE FROM {table} WHERE store = $1 AND esl = $2"), params![store, esl]).await?;
    }
    let sql = "UPDATE notice SET stamp = $3, record = '{}' WHERE store = $1 AND esl = $2";
    write.sql.run(sql, params![store, esl, write.clock_of(store)?]).await?;
    let gone = Entry { link: None, esl: Esl { details: EslDetails::default(), ..entry.esl.clone() }, ..entry };
    let change =
        [Change { after: gone, before: Some(entry), cause: Cause { reason: Reason::Move, ..cause.clone() }.into() }];
    save_esls(write, &change, true).await?;
    save_links(write, &change).await?;
    let pages = label.pages.iter().map(|page| page.followed_by(None, None)).collect();
    Ok((Label { pages, ..Label::default() }, carried))
}

/// Here and below, all the changes are in one store.
async fn save_esls(write: &StoreWrite, changes: &[Change], moved: bool) -> Result<()> {
    let Some(store) = changes.first().map(|change| change.after.store) else { return Ok(()) };
    let mut rows = Vec::new();
    let mut old_aliases = Vec::new();
    let mut aliases = Vec::new();
    let mut growth = 0;
    for Change { before, after: Entry { key, esl, link, .. }, .. } in changes {
        let Esl { barcode, esl_type, details } = esl;
        let link = link.as_ref().map(|&(key, _)| key);
        let removed = moved || details.retired;
        growth += i64::from(!removed) - i64::from(before.as_ref().is_some_and(|it| !it.esl.details.retired));
        if moved || before.as_ref().is_none_or(|it| it.esl != *esl || it.link.as_ref().map(|&(key, _)| key) != link) {
            let asset = details.asset.as_ref();
            let department = details.department.as_deref().map(searchable);
            let mut row = params![store, *key, store.tenant(), barcode, esl_type, Json(details), link];
            row.extend(params![asset, position_of(esl), department, removed, moved]);
            rows.push(row);
        }
        let old = before.as_ref().map_or(&[][..], |before| &before.esl.details.aliases);
        old_aliases.extend(old.iter().filter(|alias| !details.aliases.contains(alias)));
        aliases.extend(
            details.aliases.iter().filter(|alias| !old.contains(alias)).map(|alias| params![store, alias, barcode]),
        );
    }
    let upsert = "INSERT INTO esl (store, esl, tenant, barcode, esl_type, record, link, asset, position, department, removed, moved)
                  {rows} ON CONFLICT (store, esl) DO UPDATE
                  SET esl_type = excluded.esl_type, record = excluded.record, link = excluded.link, asset = excluded.asset,
                      position = excluded.position, department = excluded.department, removed = excluded.removed,
                      moved = excluded.moved";
    write.sql.insert(upsert, rows).await?;
    if growth != 0 {
        write.sql.run("UPDATE store SET esls = esls + $2 WHERE store = $1", params![store, growth]).await?;
    }
    if !old_aliases.is_empty() {
        let delete = "DELETE FROM esl_alias WHERE store = $1 AND alias = EACH($2)";
        write.sql.run(delete, params![store, Param::from_iter(old_aliases)]).await?;
    }
    write.sql.insert("INSERT INTO esl_alias (store, alias, barcode) {rows}", aliases).await
}

async fn save_gateways(write: &StoreWrite, changes: &[Change]) -> Result<()> {
    let mut handed_over = HashMap::<Option<&GatewayId>, Vec<EslKey>>::new();
    for Change { before, after, .. } in changes {
        let gateway = after.esl.details.gateway.as_ref();
        if gateway != before.as_ref().and_then(|before| before.esl.details.gateway.as_ref()) {
            handed_over.entry(gateway).or_default().push(after.key);
        }
    }
    for (gateway, esls) in handed_over {
        let sql = "UPDATE esl_status SET gateway = $3 WHERE store = $1 AND esl = EACH($2)";
        write.sql.run(sql, params![write.store, Param::from_iter(esls), gateway]).await?;
    }
    Ok(())
}

async fn save_links(write: &mut StoreWrite, changes: &[Change]) -> Result<()> {
    let Some(store) = changes.first().map(|change| change.after.store) else { return Ok(()) };
    // By key: a link that has gone on to another ESL is not a deleted one.
    let mut links = BTreeMap::new();
    let mut shown = Vec::new();
    let mut past = Vec::new();
    let mut relinked = Vec::new();
    let mut old_items = Vec::new();
    for Change { before, after: Entry { key, link, .. }, .. } in changes {
        let old_link = before.as_ref().and_then(|before| before.link.as_ref());
        let [old_key, link_key] = [old_link, link.as_ref()].map(|link| link.map(|&(key, _)| key));
        if let Some((old_key, old)) = old_link.filter(|_| old_key != link_key) {
            let deleted = Link { status: LinkStatus::Deleted, ..old.clone() };
            links.entry(*old_key).or_insert(params![store, *old_key, *key, None::<String>, Json(deleted)]);
        }
        if let Some((link_key, link)) = link.as_ref().filter(|&link| Some(link) != old_link) {
            links.insert(*link_key, params![store, *link_key, *key, link.forced_design.as_ref(), Json(link)]);
        }
        if old_link.is_some_and(|(_, old)| old.is_unreadable) && link.as_ref() != old_link {
            write.sql.run("DELETE FROM link_item WHERE store = $1 AND esl = $2", params![store, *key]).await?;
        }
        let [before, after] = [old_link, link.as_ref()]
            .map(|link| Vec::from_iter(link.into_iter().flat_map(|(_, link)| link.item_ids())));
        if old_key != link_key || before != after {
            relinked.extend(old_key.map(|_| *key));
            past.extend(before.iter().filter(|item| !after.contains(item)).map(|&item| params![store, item, *key]));
            old_items.extend(before);
            shown.extend(after.into_iter().map(|item| params![store, item, *key, link_key]));
        }
    }
    let upsert = "INSERT INTO link (store, link, esl, forced_design, record) {rows} ON CONFLICT (store, link)
                  DO UPDATE SET esl = excluded.esl, forced_design = excluded.forced_design, record = excluded.record";
    write.sql.insert(upsert, links.into_values()).await?;
    if !relinked.is_empty() {
        // The addition keeps the second list out of the index look-up, which would try every pair.
        let delete = "DELETE FROM link_item WHERE store = $1 AND item_id = EACH($2) AND esl + 0 = ANY($3)";
        write.sql.run(delete, params![store, Param::from_iter(old_items), Param::from_iter(relinked)]).await?;
    }
    write.sql.insert("INSERT INTO link_item (store, item_id, esl, link) {rows}", shown).await?;
    write.sql.insert("INSERT INTO past_link_item (store, item_id, esl) {rows} ON CONFLICT DO NOTHING", past).await?;
    log(write, store, changes).await
}

async fn log(write: &mut StoreWrite, store: StoreKey, changes: &[Change]) -> Result<()> {
    let mut entries = Vec::new();
    for Change { before, after, cause } in changes {
        let setting = after.setting();
        let before = before.as_ref().map_or_else(|| setting.unplaced(), Entry::setting);
        entries.extend(LinkChange::between(before, setting, cause, write.now).into_iter().map(|it| (after.key, it)));
    }
    // A link leaves one ESL before it comes to the next.
    entries.sort_by_key(|(_, change)| change.after.link.is_some());
    let stamp = write.clock_of(store)?;
    let row = |(place, (esl, change)): (usize, &(EslKey, LinkChange))| {
        let link = change.link().map(|&(key, _)| key);
        let by_rule = matches!(change.cause.reason, Reason::Rule(_));
        params![store, stamp, place, link, *esl, change.at, by_rule, Json(change)]
    };
    let sql = "INSERT INTO link_change (store, stamp, place, link, esl, changed_at, by_rule, record) {rows}";
    write.sql.insert(sql, (write.logged + 1..).zip(&entries).map(row)).await?;
    write.logged += entries.len();
    if !entries.is_empty() {
        write.then_wake_listeners();
    }
    Ok(())
}
