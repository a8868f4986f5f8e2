//! Sends the file's items, links an ESL to each, and waits for the receipts.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use shelfgraph_domain::pricer;
use shelfgraph_pricefile::{Item, PriceFile, RefusedRow};

use super::STORE;
use crate::Client;

const ROWS: usize = 1_000;

/// Pricer types, in the order in which they go round the shelves.
const PANELS: [u16; 11] = [1328, 1328, 1327, 1328, 1339, 1315, 1328, 1327, 1328, 1339, 1336];

fn progress(what: &'static str, length: usize) -> Result<ProgressBar> {
    Ok(ProgressBar::new(length as u64)
        .with_style(ProgressStyle::with_template("{msg:10} {bar:40} {pos}/{len}")?)
        .with_message(what))
}

/// Moves what the server refuses to the file's refused rows.
pub async fn set_items(client: &Client, file: &mut PriceFile) -> Result<()> {
    let mutation = "mutation($store: ID!, $items: [ItemInput!]!) {
        itemsSet(storeId: $store, items: $items) { userErrors { message path } } }";
    let bar = progress("items", file.items.len())?;
    for items in file.items.chunks(ROWS) {
        let payload =
            client.ask(mutation, json!({ "store": STORE, "items": Vec::from_iter(items.iter().map(input)) })).await?;
        for error in payload["userErrors"].as_array().into_iter().flatten() {
            let item = error["path"][1].as_str().and_then(|index| items.get(index.parse::<usize>().ok()?));
            file.refused.extend(
                item.map(|item| RefusedRow {
                    row: item.row,
                    cause: error["message"].as_str().unwrap_or_default().into(),
                }),
            );
        }
        bar.inc(items.len() as u64);
    }
    bar.finish();
    file.refused.sort_by_key(|refusal| refusal.row);
    file.items.retain(|item| file.refused.binary_search_by_key(&item.row, |refusal| refusal.row).is_err());
    Ok(())
}

fn input(item: &Item) -> Value {
    let (quantity, unit) = item.content.clone().unzip();
    let properties = json!({ "brand": item.brand });
    json!({ "itemId": item.id, "name": item.name, "price": item.price, "gtin": item.gtin, "quantity": quantity,
        "unit": unit, "properties": properties })
}

pub async fn link(client: &Client, items: &[Item]) -> Result<()> {
    let mutation = "mutation($store: ID!, $links: [LinkInput!]!) {
        linksSet(storeId: $store, links: $links) { userErrors { message } } }";
    let link = |(number, item): (usize, &Item)| {
        let body = format!("N4{number:010}{}", PANELS[number % PANELS.len()]);
        json!({ "barcode": format!("{body}{}", pricer::check_digit(&body)), "items": [{ "itemId": item.id }] })
    };
    let (mut links, bar) = (items.iter().enumerate().map(link), progress("links", items.len())?);
    while links.len() > 0 {
        let chunk = Vec::from_iter(links.by_ref().take(ROWS));
        client.change(mutation, json!({ "store": STORE, "links": chunk })).await?;
        bar.inc(chunk.len() as u64);
    }
    bar.finish();
    Ok(())
}

pub async fn await_receipts(client: &Client, esls: usize) -> Result<()> {
    let query =
        "query($store: ID!) { store(id: $store) { backlog { delivered } esls(first: 0, state: OK) { totalCount } } }";
    let bar = progress("receipts", esls)?;
    loop {
        let store = client.ask(query, json!({ "store": STORE })).await?;
        bar.set_position(store["esls"]["totalCount"].as_u64().unwrap_or(0));
        if store["backlog"]["delivered"] == true {
            bar.finish();
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
