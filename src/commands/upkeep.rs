//! The commands that work on a database itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{Storage, back_up, copy_to_postgres, mark_restored};

use super::review_keys;
use crate::cli::DatabaseOption;

const AFTER_A_RESTORE: &str = "\
The backup is restored. It does not know what has happened since, so its keys and its prices are held.

1. Run `shelfgraph review-keys`, with the same --database. No key works until it has been reviewed.
2. Start the server.
3. Make again the links that have changed since the backup, and then send each store its present prices.
   An ESL keeps what it shows until the prices of its items have come.
4. Run `shelfgraph status`. It names the stores that are still held, and says how to release them.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a consistent copy of a SQLite database, also while it is in use
    Backup {
        /// The file to write, which must not exist
        file: PathBuf,
        #[command(flatten)]
        from: DatabaseOption,
    },
    /// Bring a backup back. Its keys are held until they are reviewed, and its prices until they are sent again
    Restore {
        /// The backup, for SQLite. For PostgreSQL, leave it out and run this after pg_restore
        file: Option<PathBuf>,
        #[command(flatten)]
        to: DatabaseOption,
    },
    /// Copy a SQLite database, whose server must be stopped, into a new PostgreSQL one
    Copy {
        #[command(flatten)]
        from: DatabaseOption,
        /// postgres://…
        #[arg(long, env = "SHELFGRAPH_TO", hide_env_values = true, value_name = "URL")]
        to: String,
    },
    /// List the keys that a restore has put on hold, and keep or revoke them
    ReviewKeys(review_keys::Options),
    /// Revoke the operator's key, and print a new one
    OperatorKey(DatabaseOption),
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Backup { file, from } => write_copy(&from.database, &file, Some(Moment::now())).await?,
        Command::Restore { file, to } => {
            restore(file.as_deref(), &to.database).await?;
            println!("{AFTER_A_RESTORE}");
        }
        Command::ReviewKeys(options) => review_keys::run(options).await?,
        Command::Copy { from, to } => println!("Copied {} rows.", copy_to_postgres(&from.database, &to).await?),
        Command::OperatorKey(DatabaseOption { database }) => {
            println!("{}", Storage::open_beside(&database).await?.replace_operator_key().await?);
        }
    }
    Ok(())
}

async fn restore(file: Option<&Path>, database: &str) -> Result<()> {
    match (file, database.strip_prefix("sqlite://")) {
        (Some(backup), Some(path)) => {
            write_copy(&format!("sqlite://{}", backup.display()), Path::new(path), None).await
        }
        (None, None) => Ok(mark_restored(database, None).await?),
        (None, Some(_)) => bail!("name the backup file to restore"),
        (Some(_), None) => bail!("a backup file is restored to a sqlite:// database; copy takes it on from there"),
    }
}

/// Writes a copy of the database. The file appears only when it is complete, and never replaces another file.
async fn write_copy(database: &str, file: &Path, as_of: Option<Moment>) -> Result<()> {
    // SQLite would apply a log that an earlier database of this name has left.
    for taken in [file.to_owned(), format!("{}-wal", file.display()).into()] {
        ensure!(!taken.exists(), "{} exists; move it away first", taken.display());
    }
    let failure = || format!("cannot write {}", file.display());
    let draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new("."))).with_context(failure)?;
    back_up(database, &draft.path().to_string_lossy(), as_of).await?;
    draft.persist_noclobber(file).with_context(failure).map(drop)
}
