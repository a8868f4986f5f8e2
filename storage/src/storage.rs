//! The storage handle of a process, and the handle for a single tenant.

use std::sync::{Arc, OnceLock};

use sea_orm::sea_query::OnConflict;
use sea_orm::{EntityTrait, Set};
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::labels::pass::Lane;

use crate::access::keys::new_secret;
use crate::backup::Floors;
use crate::database::clock::Clock;
use crate::database::entities::deployment;
use crate::database::{Connection, Database, Purpose, Share};
use crate::events::Pace;
use crate::events::signals::Signals;
use crate::library::Libraries;
use crate::queue::{Consumer, Queue, Stream};
use crate::{Error, OpenError, Result, TenantKey};

const DEPLOYMENT_NAME_LENGTH: usize = 12;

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
    /// Opens and migrates the database. A SQLite file that does not exist is created first.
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
        let deployment::Model { name, secret, .. } = find_or_create_deployment(&database).await?;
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

    /// This secret is the same in every process of one deployment, and no client knows it.
    pub fn signing_secret(&self) -> &str {
        &self.secret
    }

    pub fn consumer(&self, stream: Stream) -> Consumer {
        self.queue.consumer(stream)
    }
}

async fn find_or_create_deployment(database: &Database) -> Result<deployment::Model> {
    let write = database.write_deployment(Lane::Urgent).await?;
    let new = deployment::ActiveModel {
        one: Set(1),
        name: Set(new_secret()?[..DEPLOYMENT_NAME_LENGTH].to_owned()),
        secret: Set(new_secret()?),
        ..Default::default()
    };
    write.change(deployment::Entity::insert(new).on_conflict(OnConflict::new().do_nothing().to_owned())).await?;
    let found = read_deployment(&write).await?;
    write.commit().await?;
    Ok(found)
}

pub(crate) async fn read_deployment(sql: &Connection) -> Result<deployment::Model> {
    sql.model(deployment::Entity::find()).await?.ok_or_else(|| Error::unreadable("the deployment's row is missing"))
}

/// Gives access to one tenant's data. A request gets it only by presenting one of the tenant's keys.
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
