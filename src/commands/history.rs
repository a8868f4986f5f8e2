//! `shelfgraph history`

use anyhow::Result;
use serde_json::json;

use crate::cli::ServerOptions;

#[derive(clap::Args)]
pub struct Options {
    /// The store's id
    #[arg(long, env = "SHELFGRAPH_STORE")]
    store: String,
    /// Only this ESL's
    #[arg(long, env = "SHELFGRAPH_BARCODE")]
    barcode: Option<String>,
    /// Only this item's
    #[arg(long, env = "SHELFGRAPH_ITEM")]
    item: Option<String>,
    /// Only what was shown at this moment, such as 2027-01-31T08:00:00+01:00
    #[arg(long, env = "SHELFGRAPH_AT", value_name = "TIME", conflicts_with_all = ["from", "until"])]
    at: Option<String>,
    /// Only what was still shown then, or later
    #[arg(long, env = "SHELFGRAPH_FROM", value_name = "TIME")]
    from: Option<String>,
    /// Only what was shown by then
    #[arg(long, env = "SHELFGRAPH_UNTIL", value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn run(Options { store, barcode, item, at, from, until, server }: Options) -> Result<()> {
    let filter = json!({ "barcode": barcode, "itemId": item, "at": at, "from": from, "until": until });
    shelfgraph_client::history::write(&server.client()?, &store, &filter, &mut std::io::stdout()).await
}
