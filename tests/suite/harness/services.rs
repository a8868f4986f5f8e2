//! A PostgreSQL and a Redis that belong to one test, which may do anything to them.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Link, PATIENCE, Place, Process, until};

pub struct Services {
    pub postgres: Process,
    pub redis: Process,
    pub to_postgres: Link,
    to_redis: Link,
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
            let (mut command, owner) = (
                Command::new(Path::new(&std::env::var("PG_BIN").unwrap_or_default()).join(name)),
                path.metadata().unwrap(),
            );
            command.uid(owner.uid()).gid(owner.gid()).current_dir(path).args(["-D", "pg"]);
            command
        };
        let initdb = tool("initdb")
            .args(["-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync", "--wal-segsize=1"])
            .stdout(Stdio::null())
            .status();
        assert!(initdb.unwrap().success());
        let (mut postgres, mut redis) = (tool("postgres"), Command::new("redis-server"));
        postgres.args(["-h", "", "-p", "5432", "-c", "max_wal_size=32MB", "-c", "lc_messages=C", "-k"]).arg(path);
        redis.args(["--port", "0", "--save", "", "--unixsocket"]).arg(path.join("redis")).current_dir(path);
        let mut services = Self {
            postgres: Process::start(postgres),
            redis: Process::start(redis),
            to_postgres: Link::to(path.join(".s.PGSQL.5432")).await,
            to_redis: Link::to(path.join("redis")).await,
            folder,
        };
        services.revive().await;
        services
    }

    pub fn place(&self) -> Place {
        let database = format!("postgres://postgres@127.0.0.1:{}/postgres?sslmode=disable", self.to_postgres.port);
        Place::shared(database, format!("redis://127.0.0.1:{}", self.to_redis.port))
    }

    /// Starts whichever has ended, and waits until both answer.
    pub async fn revive(&mut self) {
        let place = self.place();
        until("the services", async || {
            [&mut self.postgres, &mut self.redis]
                .into_iter()
                .for_each(|service| _ = service.has_ended().then(|| service.start_again()));
            let mut once = sea_orm::ConnectOptions::new(&place.database);
            once.acquire_timeout(std::time::Duration::from_millis(500));
            sea_orm::Database::connect(once).await.ok()?.close().await.ok()?;
            self.tell_redis::<()>(&["PING"]).await.ok()
        })
        .await;
    }

    pub async fn tell_redis<T: redis::FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        let client = redis::Client::open(format!("unix://{}/redis", self.folder.path().display()))?;
        let patient = redis::AsyncConnectionConfig::new()
            .set_connection_timeout(Some(PATIENCE))
            .set_response_timeout(Some(PATIENCE));
        let mut connection = client.get_multiplexed_async_connection_with_config(&patient).await?;
        redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await
    }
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
