//! The command line. Every option has a `SHELFGRAPH_…` variable.

use anyhow::{Context, Result, ensure};
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use shelfgraph_client::Client;
use shelfgraph_storage::{Backend, Stage};

use crate::commands;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

/// Runs a retail chain's electronic shelf labels behind one GraphQL API.
#[derive(Parser)]
#[command(name = "shelfgraph", version)]
pub enum Command {
    /// Run a simulated store, from a price file or a built-in sample, in a database of its own
    Demo(commands::demo::Options),
    /// Run the API and the workers
    ///
    /// The first start creates the tenant `default` and the operator's key: SHELFGRAPH_KEY if that is set, or else
    /// a new one that is shown once.
    Serve(ServeOptions),
    /// Run workers only, beside `serve`, on the same PostgreSQL and Redis
    Work(WorkOptions),
    /// Send a price file, or a file of links, to a store
    Import(commands::import::Options),
    /// Write a store's items or links as a file that imports back
    Export(commands::export::Options),
    /// Run in a store, between the server and an OpenEPaperLink access point
    Gateway(commands::gateway::Options),
    /// Draw a design file to a PNG, with no server
    Render(commands::render::Options),
    /// Print the GraphQL schema
    Schema,
}

#[derive(Args)]
pub struct ServeOptions {
    /// Where to serve
    #[arg(long, env = "SHELFGRAPH_LISTEN", value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    pub listen: String,
    #[command(flatten)]
    pub data: DataOptions,
    /// Leave drawing and transmitting to `work` processes
    #[arg(long, env = "SHELFGRAPH_NO_WORKERS", value_parser = BoolishValueParser::new())]
    pub no_workers: bool,
}

#[derive(Args)]
pub struct WorkOptions {
    #[command(flatten)]
    pub data: DataOptions,
    /// Do only these kinds of work
    #[arg(long, env = "SHELFGRAPH_ONLY", value_name = "STAGES", value_delimiter = ',', num_args = 1..)]
    #[arg(value_parser = PossibleValuesParser::new(Stage::NAMES).try_map(|name| name.parse::<Stage>()))]
    pub only: Vec<Stage>,
    /// Where to serve /healthz, /readyz and /metrics (nowhere if left out)
    #[arg(long, env = "SHELFGRAPH_LISTEN", value_name = "ADDRESS")]
    pub listen: Option<String>,
}

#[derive(Args)]
pub struct DataOptions {
    /// sqlite://PATH, made if it is absent, or postgres://…
    #[arg(
        long,
        env = "SHELFGRAPH_DATABASE",
        hide_env_values = true,
        value_name = "URL",
        default_value = "sqlite://shelfgraph.db"
    )]
    database: String,
    /// redis://… or rediss://…, which a postgres:// database needs
    #[arg(long, env = "SHELFGRAPH_REDIS", hide_env_values = true, value_name = "URL")]
    redis: Option<String>,
}

impl DataOptions {
    /// `partial` names what makes this process only a part of the system.
    pub fn backend(&self, partial: Option<&str>) -> Result<Backend> {
        let backend = Backend::of(&self.database, self.redis.as_deref())?;
        if let (Some(partial), Backend::OneProcess { .. }) = (partial, &backend) {
            anyhow::bail!("{partial} needs --database postgres://… and --redis: on SQLite one process does everything");
        }
        Ok(backend)
    }
}

#[derive(Args)]
pub struct ServerOptions {
    /// The server, which is sent the key in SHELFGRAPH_KEY
    #[arg(long, env = "SHELFGRAPH_URL", default_value = "http://127.0.0.1:8080")]
    pub url: String,
}

impl ServerOptions {
    pub fn client(&self) -> Result<Client> {
        Client::new(self.url.trim_end_matches('/').to_owned(), key()?.context("set SHELFGRAPH_KEY to an API key")?)
    }
}

/// Only a variable, since an option would show in the list of processes.
pub fn key() -> Result<Option<String>> {
    let key = std::env::var("SHELFGRAPH_KEY").ok().filter(|key| !key.is_empty());
    ensure!(
        key.iter().flat_map(|key| key.bytes()).all(|byte| byte.is_ascii_graphic()),
        "SHELFGRAPH_KEY must be ASCII without spaces, to fit in a header"
    );
    Ok(key)
}
