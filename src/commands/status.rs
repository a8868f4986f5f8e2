//! `shelfgraph status`

use anyhow::Result;

use crate::cli::ServerOptions;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    server: ServerOptions,
}

pub async fn run(Options { server }: Options) -> Result<()> {
    shelfgraph_client::status::write(&server.client()?, &mut std::io::stdout()).await
}
