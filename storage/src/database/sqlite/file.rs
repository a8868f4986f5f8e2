//! The database file. Only one process uses it, and a new file gets its final name only when it is complete.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::OpenFlags;

use super::Session;
use crate::database::Connection;
use crate::database::migrate::migrate;
use crate::{Error, OpenError, Result};

const PAGE_BYTES: u32 = 8192;
/// The size of the smallest SQLite page. A valid database file is never shorter than this.
const SMALLEST_PAGE_BYTES: u64 = 512;

/// Keeps a second process out, because it would not be told of the first one's work. The lock is on a separate file,
/// because SQLite's own locks are on the database file.
pub(super) fn lock(path: &str) -> Result<File, OpenError> {
    let file = private().open(format!("{path}.lock")).map_err(cannot_open(path))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(OpenError::InUse(path.to_owned())),
        Err(TryLockError::Error(error)) => Err(cannot_open(path)(error)),
    }
}

/// Creates the database under a temporary name, so that a crash cannot leave an empty file. After a crash, the next
/// start reuses the temporary file.
pub(super) async fn create_if_absent(path: &str) -> Result<(), OpenError> {
    if std::fs::exists(path).map_err(cannot_open(path))? {
        return Ok(());
    }
    let folder = Path::new(path).parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // If the path is a symbolic link, the file is created at the link's target.
    let target = std::fs::read_link(path).map_or_else(|_| PathBuf::from(path), |target| folder.join(target));
    let beside = |suffix: &str| format!("{}-{suffix}", target.display());
    if std::fs::metadata(beside("wal")).is_ok_and(|log| log.len() > 0) {
        return Err(damaged(path, "it is missing, but its -wal file is still there"));
    }
    let draft = beside("draft");
    private().open(&draft).map_err(cannot_open(path))?;
    bring_up_to_date(&draft).await?;
    std::fs::rename(&draft, &target).map_err(cannot_open(path))?;
    // Not every system can sync a folder. SQLite ignores that too.
    _ = File::open(target.parent().map_or(folder.to_owned(), |own| own.join("."))).and_then(|own| own.sync_all());
    Ok(())
}

/// Checks the file. This must happen before anything is written, because SQLite treats an empty file as a new database
/// and deletes its log.
pub(super) fn check(path: &str) -> Result<(), OpenError> {
    if std::fs::metadata(path).map_err(cannot_open(path))?.len() < SMALLEST_PAGE_BYTES {
        return Err(damaged(path, "it is empty, or has been cut short"));
    }
    let has_tables = |connection: rusqlite::Connection| Ok(connection.table_exists(None, "deployment")?);
    match connect(path).and_then(has_tables) {
        Ok(true) => Ok(()),
        Ok(false) => Err(damaged(path, "it has none of Shelfgraph's tables")),
        Err(Error::Damaged(cause)) => Err(damaged(path, cause)),
        Err(other) => Err(other.into()),
    }
}

pub(super) fn connect(path: &str) -> Result<rusqlite::Connection> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI - OpenFlags::SQLITE_OPEN_CREATE;
    Ok(rusqlite::Connection::open_with_flags(path, flags)?)
}

pub(super) async fn bring_up_to_date(path: &str) -> Result<(), OpenError> {
    let connection = connect(path)?;
    connection.pragma_update(None, "page_size", PAGE_BYTES).map_err(Error::from)?;
    migrate(Connection::Sqlite(Session::alone(connection).await?)).await
}

/// Returns options for a file that only its owner can access. SQLite's other files get the database file's permissions.
fn private() -> OpenOptions {
    let mut options = File::options();
    options.append(true).create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn cannot_open(path: &str) -> impl Fn(io::Error) -> OpenError {
    |error| OpenError::File(path.to_owned(), error)
}

fn damaged(path: &str, cause: impl ToString) -> OpenError {
    OpenError::Damaged { path: path.to_owned(), cause: cause.to_string() }
}
