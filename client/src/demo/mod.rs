//! The demo: a simulated store with an ESL for each item of a price file.

mod library;
mod offers;
mod stock;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;
pub use shelfgraph_pricefile::ColumnNames;
use shelfgraph_pricefile::{DecimalMark, Item, PriceFile, RefusedRow};

use crate::Client;

const STORE: &str = "demo";
const SAMPLE: &[u8] = include_bytes!("sample.csv");
const REFUSALS_SHOWN: usize = 10;

pub struct Demo {
    file: PriceFile,
    settings: Settings,
}

pub struct Settings {
    pub locale: Option<String>,
    pub currency: String,
    pub time_zone: String,
}

impl Demo {
    /// Reads the file, or the built-in sample.
    pub fn prepare(path: Option<&Path>, columns: &ColumnNames, settings: Settings) -> Result<Self> {
        let read = |bytes: &[u8]| {
            shelfgraph_pricefile::read(bytes, columns, settings.locale.as_deref().and_then(DecimalMark::of_locale))
        };
        let file = match path {
            Some(path) => std::fs::read(path)
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(read(&bytes)?))
                .with_context(|| format!("cannot read {}", path.display()))?,
            None => read(SAMPLE).context("cannot read the built-in sample")?,
        };
        if file.items.is_empty() {
            report(&file.refused);
        }
        ensure!(!file.items.is_empty(), "the file has no item that can be shown");
        Ok(Self { file, settings })
    }

    /// Fits out the store, and then keeps a few prices changing for as long as it is polled.
    pub async fn run(self, client: &Client) -> Result<()> {
        let (start, Self { mut file, settings: Settings { locale, currency, time_zone } }) = (Instant::now(), self);
        let locale = locale.as_deref().unwrap_or("en-IE");
        let store = json!({ "id": STORE, "name": "Demo store", "gateway": "SIMULATOR", "locale": locale,
            "currency": currency, "timeZone": time_zone });
        client
            .change(
                "mutation($store: StoreInput!) { storeSet(input: $store) { userErrors { message } } }",
                json!({ "store": store }),
            )
            .await?;
        library::publish(client).await?;
        stock::set_items(client, &mut file).await?;
        report(&file.refused);
        let first = file.items.first().context("the server refused every item")?;
        let mut promotions = offers::Promotions::start(client, &file.items).await?;
        stock::link(client, &file.items).await?;
        stock::await_receipts(client, file.items.len()).await?;
        println!(
            "{} ESLs are linked and OK, after {:.1?}.\n\n{}",
            file.items.len(),
            start.elapsed(),
            what_to_try(client, first)
        );
        promotions.keep_changing(client).await
    }
}

fn report(refused: &[RefusedRow]) {
    refused.iter().take(REFUSALS_SHOWN).for_each(|refusal| eprintln!("{refusal}"));
    if !refused.is_empty() {
        eprintln!("{} of the file's rows left out.", refused.len());
    }
}

fn what_to_try(Client { url, key, .. }: &Client, item: &Item) -> String {
    let (id, price) = (json!(item.id.as_str()), item.price + shelfgraph_domain::money::Decimal::ONE);
    let mutation = format!(
        r#"mutation {{ itemsSet(storeId: "{STORE}", items: [{{itemId: {id}, price: "{price}"}}]) {{ changed }} }}"#
    );
    let in_shell = |text: String| format!("'{}'", text.replace('\'', r"'\''"));
    let (header, body) =
        (in_shell(format!("Authorization: Bearer {key}")), in_shell(json!({ "query": mutation }).to_string()));
    let in_url: String = key
        .bytes()
        .map(|byte| {
            if byte.is_ascii_alphanumeric() || b"-_".contains(&byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect();
    format!(
        "  Key       {key}
  Labels    {url}/#key={in_url}
  GraphiQL  {url}/graphiql  with the header {}

Change the price on the first label, and watch it follow:

  curl {url}/graphql -H {header} -H 'Content-Type: application/json' \\
    -d {body}

Or hear of every change, in GraphiQL:

  subscription {{ eslUpdated(storeId: \"{STORE}\") {{ barcode esl {{ state image {{ url }} }} }} }}

Ctrl-C stops the demo and deletes its database.",
        json!({ "Authorization": format!("Bearer {key}") })
    )
}
