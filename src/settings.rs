//! The options that `serve` and `work` share.

use anyhow::{Result, bail};
use clap::Args;
use shelfgraph_domain::limits;
use shelfgraph_domain::limits::Limit;
use shelfgraph_storage::Backend;

use crate::cli::DatabaseOption;
use crate::telemetry;

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    database: DatabaseOption,
    /// redis://… or rediss://…, which a postgres:// database needs
    #[arg(long, env = "SHELFGRAPH_REDIS", hide_env_values = true, value_name = "URL")]
    redis: Option<String>,
    /// Sets a limit. Give every process the same
    #[arg(long, env = "SHELFGRAPH_LIMIT", value_name = "NAME=NUMBER", value_delimiter = ',', value_parser = limit, long_help = limits_help())]
    limit: Vec<(&'static Limit, usize)>,
    #[command(flatten)]
    pub telemetry: telemetry::Options,
}

impl Settings {
    /// Sets the limits. `partial` names what makes this process only a part of the system.
    pub fn apply(&self, partial: Option<&str>) -> Result<Backend> {
        self.limit.iter().rev().for_each(|(limit, value)| limit.set(*value));
        let backend = Backend::of(&self.database.database, self.redis.as_deref())?;
        if let (Some(partial), Backend::OneProcess { .. }) = (partial, &backend) {
            bail!("{partial} needs --database postgres://… and --redis: on SQLite one process does everything");
        }
        Ok(backend)
    }
}

fn name_of(limit: &Limit) -> String {
    limit.name.to_lowercase().replace('_', "-")
}

fn limit(text: &str) -> Result<(&'static Limit, usize), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=NUMBER")?;
    let limit = limits::ALL
        .iter()
        .find(|limit| name_of(limit) == name.trim())
        .ok_or("no limit has this name; --help lists them")?;
    let value = value
        .trim()
        .parse::<u32>()
        .ok()
        .filter(|&value| value > 0)
        .ok_or("a limit is a whole number from 1 to 4294967295")?;
    Ok((limit, value as usize))
}

fn limits_help() -> String {
    let line = |limit: &&Limit| format!("\n  {:36} {}", format!("{}={}", name_of(limit), limit.default), limit.meaning);
    format!(
        "Sets a limit. Give every process the same. The defaults are:\n{}",
        String::from_iter(limits::ALL.iter().map(line))
    )
}
