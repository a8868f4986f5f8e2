//! `shelfgraph review-keys`

use anyhow::{Result, ensure};
use clap::builder::BoolishValueParser;
use shelfgraph_storage::{HeldKey, Storage};

use crate::cli::DatabaseOption;

#[derive(clap::Args)]
pub struct Options {
    /// Revoke the held keys with these ids
    #[arg(long, env = "SHELFGRAPH_REVOKE", value_name = "ID", value_delimiter = ',')]
    revoke: Vec<String>,
    /// Let the held keys with these ids work again
    #[arg(long, env = "SHELFGRAPH_KEEP", value_name = "ID", value_delimiter = ',')]
    keep: Vec<String>,
    /// Let all the other held keys work again
    #[arg(long, env = "SHELFGRAPH_KEEP_REST", value_parser = BoolishValueParser::new())]
    keep_rest: bool,
    #[command(flatten)]
    database: DatabaseOption,
}

pub async fn run(options: Options) -> Result<()> {
    let storage = Storage::open_beside(&options.database.database).await?;
    let held = storage.held_keys().await?;
    for id in options.revoke.iter().chain(&options.keep) {
        ensure!(held.iter().any(|held| held.key.id == *id), "no held key has the id {id:?}; nothing is changed");
        ensure!(!(options.revoke.contains(id) && options.keep.contains(id)), "{id} is both kept and revoked");
    }
    let verdicts = Vec::from_iter(held.iter().filter_map(|held| Some((held, options.keeps(&held.key.id)?))));
    storage.review_keys(&verdicts).await?;
    if !verdicts.is_empty() {
        let kept = verdicts.iter().filter(|&&(_, is_kept)| is_kept).count();
        println!("Keys kept: {kept}. Keys revoked: {}.", verdicts.len() - kept);
    }
    print_held(&storage.held_keys().await?);
    Ok(storage.close().await?)
}

impl Options {
    /// Returns whether the key is kept or revoked, or `None` if it stays held.
    fn keeps(&self, id: &String) -> Option<bool> {
        if self.revoke.contains(id) { Some(false) } else { (self.keep_rest || self.keep.contains(id)).then_some(true) }
    }
}

fn print_held(held: &[HeldKey]) {
    if held.is_empty() {
        return println!("No key is held.");
    }
    println!("{:19}{:16}{:10}{:12}name", "id", "tenant", "role", "made");
    for HeldKey { tenant_id, key, .. } in held {
        let role =
            if key.grant.operator { "OPERATOR".to_owned() } else { format!("{:?}", key.grant.role).to_uppercase() };
        let name = key.grant.name.replace(char::is_control, " ");
        println!("{:18} {:15} {role:9} {:11.10} {name}", key.id, tenant_id.as_str(), key.created_at.to_string());
    }
    println!("\nThese keys open nothing. Run this again with --revoke ID for each that was revoked after the backup,");
    println!("and with --keep ID or --keep-rest for the others.");
}
