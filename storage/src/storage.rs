//! The handle that a process holds, and the one for a single tenant.

use std::sync::{Arc, OnceLock};

use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;

use crate::access::keys::new_secret;
use crate::backup::Floors;
use crate::database::clock::Clock;
use crate::database::{Database, Purpose, Share, params};
use crate::events::Pace;
use crate::events::signals::Signals;
use crate::library::Libraries;
use crate::queue::{Consumer, Queue, Stream};
use crate::{OpenError, Result, TenantKey};

/// Where the data and the queue are.
#[derive(Clone)]
pub enum Backend {
    OneProcess { path: String },
    Shared { postgres: String, redis: String },
}

impl Backend {
    pub fn of(database: &str, redis: Option<&str>) -> Result<Self, OpenError> {
        match (database.split_once("://"), redis) {
            (Some(("sqlite", path)), None) if !path.is_empty() => Ok(Self::OneProcess { path: path.to_owned() }),
            (Some(("sqlite", _)), Some(_)) => Err(OpenError::RedisWithoutPostgres),
            (Some(("postgres" | "postgresql", _)), Some(redis)) => {
                Ok(Self::Shared { postgres: database.to_owned(), redis: redis.to_owned() })
            }
            (Some(("postgres" | "postgresql", _)), None) => Err(OpenError::PostgresWithoutRedis),
            _ => Err(OpenError::UnknownScheme),
        }
    }
}

#[derive(Clone)]
pub struct Storage(pub(crate) Arc<Parts>);

pub struct Parts {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) floors: OnceLock<Floors>,
    pub(crate) queue: Queue,
    pub(crate) signals: Arc<Signals>,
    pub(crate) pace: Pace,
    pub(crate) libraries: Libraries,
    secret: String,
}

impl std::ops::Deref for Storage {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Storage {
    /// Migrates the database, and makes it first if it is a file that is absent.
    pub async fn open(backend: &Backend, clock: Clock) -> Result<Self, OpenError> {
        let database = match backend {
            Backend::OneProcess { path } => Database::open_sqlite(path, false).await?,
            Backend::Shared { postgres, .. } => Database::open_postgres(postgres).await?,
        };
        let redis = if let Backend::Shared { redis, .. } = backend { Some(redis.as_str()) } else { None };
        let storage = Self::on(database, redis, clock).await?;
        if redis.is_some() {
            storage.follow_postgres_clock().await?;
        }
        storage.recover_from_restore().await?;
        Ok(storage)
    }

    pub(crate) async fn on(database: Database, redis: Option<&str>, clock: Clock) -> Result<Self, OpenError> {
        let (name, secret) = deployment(&database).await?;
        let signals = Arc::new(Signals::default());
        let queue = match redis {
            None => Queue::local(),
            Some(redis) => Queue::redis(redis, &name, signals.clone()).await.map_err(OpenError::Redis)?,
        };
        Ok(Self(Arc::new(Parts {
            database,
            clock,
            floors: OnceLock::new(),
            queue,
            signals,
            pace: Pace::default(),
            libraries: Libraries::default(),
            secret,
        })))
    }

    pub async fn close(&self) -> Result<()> {
        self.database.close().await
    }

    /// Whether the database can take changes now.
    pub async fn check_database(&self) -> Result<()> {
        self.database.check().await
    }

    /// Whether work can be handed out now.
    pub async fn check_queue(&self) -> Result<(), impl std::error::Error + use<>> {
        self.queue.check().await
    }

    /// The same in every process of one deployment, and known to no client.
    pub fn signing_secret(&self) -> &str {
        &self.secret
    }

    pub fn consumer(&self, stream: Stream) -> Consumer {
        self.queue.consumer(stream)
    }
}

/// The name keeps deployments apart that share a Redis.
async fn deployment(database: &Database) -> Result<(String, String)> {
    let write = database.write(TenantKey(0), Lane::Urgent).await?;
    let insert = "INSERT INTO deployment (one, name, secret) VALUES (1, $1, $2) ON CONFLICT DO NOTHING";
    write.run(insert, params![&new_secret()?[..12], new_secret()?]).await?;
    let found = write.one("SELECT name, secret FROM deployment", params![], |row| Ok((row.get()?, row.get()?))).await?;
    write.commit().await?;
    Ok(found)
}

/// Had only by presenting one of the tenant's keys.
#[derive(Clone)]
pub struct TenantScope {
    pub(crate) storage: Storage,
    pub key: TenantKey,
    pub id: TenantId,
}

impl TenantScope {
    pub fn key(&self) -> TenantKey {
        self.key
    }

    pub fn share(&self, purpose: Purpose) -> Share {
        self.storage.database.share(self.key, purpose)
    }
}
