//! Deletes a store that is empty, with its history.

use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::refusal::{Checked, Refusal};

use super::retention::ROWS;
use crate::database::params;
use crate::{Progress, Result, Storage, StoreKey, StoreScope, Task, library};

/// A store's tables that are as large as the store.
const TABLES: [&str; 15] = [
    "held_item",
    "store",
    "due",
    "esl_status",
    "esl",
    "esl_alias",
    "link",
    "past_link_item",
    "item",
    "item_code",
    "image",
    "submission",
    "notice",
    "gateway",
    "command",
];
/// Those that are as large as its past, each with the column that orders it.
const HISTORIES: [(&str, &str); 3] = [("showing", "until"), ("link_change", "stamp"), ("price_history", "since")];

impl StoreScope {
    /// With its history. It must have no ESL, item or asset.
    pub async fn delete(&self) -> Result<Checked<()>> {
        let write = self.storage.database.write(self.key.tenant(), Lane::Urgent).await?;
        library::lock(&write, self.key.tenant()).await?;
        write.run("UPDATE store SET clock = clock WHERE store = $1", params![self.key]).await?;
        for (kind, sql) in [
            ("ESL", "SELECT barcode FROM esl WHERE store = $1 AND removed = FALSE ORDER BY esl LIMIT 1"),
            ("item", "SELECT item_id FROM item WHERE store = $1 AND NOT deleted ORDER BY item_id LIMIT 1"),
            ("asset", "SELECT asset FROM asset WHERE store = $1 ORDER BY asset LIMIT 1"),
        ] {
            if let Some(user) = write.first(sql, params![self.key], |row| row.get::<String>()).await? {
                return Ok(Err(Refusal::in_use(&self.store.settings.id, format!("it has the {kind} {user}"))));
            }
        }
        for table in TABLES {
            write.run(&format!("DELETE FROM {table} WHERE store = $1"), params![self.key]).await?;
        }
        write.run("INSERT INTO deleted_store (store) VALUES ($1)", params![self.key]).await?;
        write.commit().await?;
        self.storage.offer(Task::Erase(self.key));
        Ok(Ok(()))
    }
}

impl Storage {
    /// Deletes a chunk of a deleted store's history.
    pub async fn erase_history(&self, store: StoreKey) -> Result<Progress> {
        let write = self.database.write(store.tenant(), Lane::Bulk).await?;
        let mut erased = 0;
        for (table, order) in HISTORIES {
            let sql = format!(
            "DELETE FROM {table} WHERE store = $1 AND {order} <=
             (SELECT MAX({order}) FROM (SELECT {order} FROM {table} WHERE store = $1 ORDER BY {order} LIMIT $2) AS oldest)"
        );
            erased += write.run(&sql, params![store, ROWS]).await?;
        }
        if erased == 0 {
            write.run("DELETE FROM deleted_store WHERE store = $1", params![store]).await?;
        }
        write.commit().await?;
        Ok(if erased == 0 { Progress::Done } else { Progress::More })
    }

    pub(crate) async fn erase_tasks(&self) -> Result<Vec<Task>> {
        self.database.read().all("SELECT store FROM deleted_store", params![], |row| row.get().map(Task::Erase)).await
    }
}
