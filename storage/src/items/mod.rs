//! A store's items.

mod catalogue;
mod read;
mod write;

use std::collections::HashMap;

use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::item::Item;

pub(crate) use self::catalogue::Catalogue;
use crate::Result;
use crate::StoreKey;
use crate::database::Connection;
use crate::database::Param;
use crate::database::params;
use crate::rows::grouped;

/// Deleted ones too.
pub(crate) async fn load<T: From<Item>>(sql: &Connection, store: StoreKey, ids: Param) -> Result<HashMap<ItemId, T>> {
    let select = "SELECT item_id, record FROM item WHERE store = $1 AND item_id = EACH($2)";
    sql.all(select, params![store, ids], |row| Ok((row.get()?, row.item()?.into()))).await
}

/// The items that have each code.
pub(crate) async fn by_codes(sql: &Connection, store: StoreKey, codes: Param) -> Result<HashMap<String, Vec<ItemId>>> {
    let select = "SELECT code, item_id FROM item_code WHERE store = $1 AND code = EACH($2) ORDER BY code, item_id";
    sql.all(select, params![store, codes], |row| Ok((row.get()?, row.get()?))).await.map(grouped)
}
