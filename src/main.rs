//! The `shelfgraph` command: reads the command line and wires the parts together.

mod cli;
mod commands;
mod process;
mod telemetry;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use shelfgraph_storage::Stage;

use self::cli::{Command, ServeOptions, WorkOptions};
use self::process::{Process, listen};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The parsers of CEL and GraphQL recurse. Only the part of a stack that is used costs memory.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    let command = Command::parse();
    #[expect(deprecated, reason = "the database drivers use ring, and a second provider would double the build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    match runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(run(command))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("shelfgraph: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command) -> Result<()> {
    match command {
        Command::Serve(options) => serve(options).await,
        Command::Work(options) => work(options).await,
        Command::Demo(options) => commands::demo::run(options).await,
        Command::Import(options) => commands::import::run(options).await,
        Command::Export(options) => commands::export::run(options).await,
        Command::Gateway(options) => commands::gateway::run(options).await,
        Command::Render(options) => commands::render::run(options).await,

        Command::Schema => {
            print!("{}", shelfgraph_api::schema_text());
            Ok(())
        }
    }
}

async fn serve(options: ServeOptions) -> Result<()> {
    let (backend, chosen_key) = (options.data.backend(options.no_workers.then_some("--no-workers"))?, cli::key()?);
    let mut process = Process::start(&backend, "info").await?;
    // The port is taken first, so that a key is never shown by a start that then fails.
    let listener = listen(&options.listen).await?;
    match (process.storage.found(chosen_key.as_deref()).await?, chosen_key) {
        (Some(made), None) => println!("The operator's key, shown only this once: {made}"),
        (None, Some(chosen)) if process.storage.authenticate(&chosen).await?.is_none() => {
            tracing::warn!("SHELFGRAPH_KEY opens nothing here: it sets the operator's key only at the first start");
        }
        _ => {}
    }
    process.serve(listener, shelfgraph_api::routes)?;
    if !options.no_workers {
        process.work(Stage::ALL.to_vec());
    }
    process.run(std::future::pending()).await
}

async fn work(options: WorkOptions) -> Result<()> {
    let mut process = Process::start(&options.data.backend(Some("work"))?, "info").await?;
    if let Some(address) = &options.listen {
        process.serve(listen(address).await?, shelfgraph_api::operator_routes)?;
    }
    process
        .work(Stage::ALL.into_iter().filter(|stage| options.only.is_empty() || options.only.contains(stage)).collect());
    process.run(std::future::pending()).await
}
