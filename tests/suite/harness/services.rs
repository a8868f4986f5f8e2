//! A PostgreSQL and a Redis that belong to one test, which may do anything to them.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::{Link, PATIENCE, Place, Process, Shop, Site, until};

pub struct Services {
    pub postgres: Process,
    pub redis: Process,
    pub to_postgres: Link,
    pub to_redis: Link,
    /// The Redis from before a failover.
    old_redis: Option<Process>,
    pgbouncer: Option<(Process, Link)>,
    folder: TempDir,
}

impl Services {
    pub async fn start(parent: &Path) -> Self {
        let folder = TempDir::new_in(parent).unwrap();
        let path = folder.path();
        // PostgreSQL will not run as root.
        if path.metadata().unwrap().uid() == 0 {
            assert!(Command::new("chown").arg("postgres:").arg(path).status().unwrap().success());
        }
        let tool = |name: &str| {
            let mut command = as_owner_of(path, Path::new(&std::env::var("PG_BIN").unwrap_or_default()).join(name));
            command.args(["-D", "pg"]);
            command
        };
        let initdb = tool("initdb")
            .args(["-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync", "--wal-segsize=1"])
            .stdout(Stdio::null())
            .status();
        assert!(initdb.unwrap().success());
        let mut postgres = tool("postgres");
        postgres.args(["-h", "", "-p", "5432", "-c", "max_wal_size=32MB", "-c", "lc_messages=C", "-k"]).arg(path);
        let mut services = Self {
            postgres: Process::start(postgres),
            redis: start_redis(path),
            to_postgres: Link::to(path.join(".s.PGSQL.5432")).await,
            to_redis: Link::to(path.join("redis")).await,
            old_redis: None,
            pgbouncer: None,
            folder,
        };
        services.revive().await;
        services
    }

    /// With one worker, a simulated store, and the ESL `e1` showing milk.
    pub async fn with_milk() -> (Self, Site, Shop) {
        let services = Self::start(&std::env::temp_dir()).await;
        let site = Site::start_at(services.place(), 1).await;
        let shop = Shop::open(&site, "chain", "SIMULATOR").await;
        shop.stock_milk().await;
        shop.delivered().await;
        (services, site, shop)
    }

    pub fn place(&self) -> Place {
        self.place_through(&self.to_postgres)
    }

    fn place_through(&self, to_database: &Link) -> Place {
        let database = format!("postgres://postgres@127.0.0.1:{}/postgres?sslmode=disable", to_database.port);
        Place::shared(database, format!("redis://127.0.0.1:{}", self.to_redis.port))
    }

    /// PgBouncer has its defaults but for `settings`, which are lines of its file.
    pub async fn behind_pgbouncer(&mut self, settings: &str) -> Place {
        self.pgbouncer = None;
        let path = self.folder.path();
        let folder = path.display();
        let file = format!(
            "[databases]\npostgres = host={folder} port=5432 user=postgres\n\
             [pgbouncer]\nunix_socket_dir = {folder}\nlisten_port = 6432\nauth_type = any\n{settings}\n"
        );
        std::fs::write(path.join("pgbouncer.ini"), file).unwrap();
        let mut command = as_owner_of(path, "pgbouncer");
        // Debian keeps it in a folder that only root has on its path.
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap())).arg("pgbouncer.ini");
        let mut pgbouncer = Process::start(command);
        pgbouncer.says("process up").await;
        let link = Link::to(path.join(".s.PGSQL.6432")).await;
        let place = self.place_through(&link);
        self.pgbouncer = Some((pgbouncer, link));
        place
    }

    /// The old Redis keeps its connections, and refuses to write.
    pub async fn fail_over_redis_to_replica(&mut self) {
        self.replace_redis().await;
        let new_redis = self.to_redis.port.to_string();
        self.tell_redis_at::<()>("old-redis", &["REPLICAOF", "127.0.0.1", &new_redis]).await.unwrap();
    }

    /// The connections to the old Redis stay open, and nothing more comes through them.
    pub async fn fail_over_redis_silently(&mut self) {
        self.replace_redis().await;
        self.to_redis.fail_over();
    }

    /// New connections reach a new Redis. As a replica would, it lacks the last moments of the old one.
    async fn replace_redis(&mut self) {
        let path = self.folder.path();
        self.tell_redis::<()>(&["SAVE"]).await.unwrap();
        std::fs::rename(path.join("redis"), path.join("old-redis")).unwrap();
        self.old_redis = Some(std::mem::replace(&mut self.redis, start_redis(path)));
        self.revive().await;
    }

    /// A session keeps what it began with. So all are ended when writing stops, and none when it may go on.
    pub async fn set_postgres_read_only(&self, is_read_only: bool) {
        let alter = format!("ALTER DATABASE postgres SET default_transaction_read_only = {is_read_only}");
        let end_sessions = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'shelfgraph' AND {is_read_only}"
        );
        self.tell_postgres(&["SET default_transaction_read_only = off", &alter, &end_sessions]).await;
    }

    /// All in one session.
    pub async fn tell_postgres(&self, statements: &[&str]) {
        let mut session = self.place().postgres().await;
        for statement in statements {
            sqlx::raw_sql(AssertSqlSafe(*statement)).execute(&mut session).await.unwrap();
        }
        session.close().await.unwrap();
    }

    /// Starts whichever has ended, and waits until both answer.
    pub async fn revive(&mut self) {
        let place = self.place();
        until("the services", async || {
            [&mut self.postgres, &mut self.redis]
                .into_iter()
                .for_each(|service| _ = service.has_ended().then(|| service.start_again()));
            let connecting =
                tokio::time::timeout(std::time::Duration::from_millis(500), PgConnection::connect(&place.database));
            connecting.await.ok()?.ok()?.close().await.ok()?;
            self.tell_redis::<()>(&["PING"]).await.ok()
        })
        .await;
    }

    pub async fn tell_redis<T: redis::FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        self.tell_redis_at("redis", words).await
    }

    async fn tell_redis_at<T: redis::FromRedisValue>(&self, socket: &str, words: &[&str]) -> redis::RedisResult<T> {
        let client = redis::Client::open(format!("unix://{}/{socket}", self.folder.path().display()))?;
        let patient = redis::AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let mut connection = client.get_multiplexed_async_connection_with_config(&patient).await?;
        redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await
    }
}

fn as_owner_of(folder: &Path, program: impl AsRef<OsStr>) -> Command {
    let owner = folder.metadata().unwrap();
    let mut command = Command::new(program);
    command.uid(owner.uid()).gid(owner.gid()).current_dir(folder);
    command
}

fn start_redis(folder: &Path) -> Process {
    let mut redis = Command::new("redis-server");
    redis.args(["--port", "0", "--save", "", "--unixsocket"]).arg(folder.join("redis")).current_dir(folder);
    Process::start(redis)
}

impl Drop for Services {
    fn drop(&mut self) {
        // A killed PostgreSQL would leave its shared memory behind.
        self.postgres.signal("QUIT");
        while !self.postgres.has_ended() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}
