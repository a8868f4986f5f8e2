//! One installation of Shelfgraph: a database of its own, and the processes on it.

use std::path::Path;
use std::process::Command;

use shelfgraph_storage::{Backend, Clock, Storage};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::{Api, Process, shelfgraph};

pub const KEY: &str = "the-operators-test-key";

pub fn is_shared() -> bool {
    std::env::var("SHELFGRAPH_TEST_POSTGRES").is_ok()
}

/// An empty database, and the Redis that goes with it.
pub struct Place {
    pub database: String,
    pub redis: Option<String>,
    _folder: Option<TempDir>,
}

impl Place {
    pub async fn new() -> Self {
        let Ok(server) = std::env::var("SHELFGRAPH_TEST_POSTGRES") else {
            return Self::sqlite_in(&std::env::temp_dir());
        };
        let folder = tempfile::Builder::new().prefix("test_").tempdir().unwrap();
        let name = folder.path().file_name().unwrap().display().to_string();
        Self::shared(server.clone(), String::new()).execute(&format!("CREATE DATABASE \"{name}\"")).await;
        let mut database = reqwest::Url::parse(&server).unwrap();
        database.set_path(&name);
        Self::shared(database.into(), std::env::var("SHELFGRAPH_TEST_REDIS").unwrap())
    }

    pub fn sqlite_in(parent: &Path) -> Self {
        let folder = TempDir::new_in(parent).unwrap();
        Self { database: format!("sqlite://{}/test.db", folder.path().display()), redis: None, _folder: Some(folder) }
    }

    pub fn shared(database: String, redis: String) -> Self {
        Self { database, redis: Some(redis), _folder: None }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = shelfgraph(args);
        command.args(["--database", &self.database]).args(self.redis.iter().flat_map(|redis| ["--redis", redis]));
        command.env("SHELFGRAPH_KEY", KEY);
        command
    }

    pub fn serve(&self) -> Command {
        let mut command = self.command(&["serve", "--listen", "127.0.0.1:0"]);
        command.args(self.redis.as_ref().map(|_| "--no-workers"));
        command
    }

    /// Runs statements behind the program's back.
    pub async fn execute(&self, sql: &str) {
        match self.sqlite() {
            Some(file) => file.execute_batch(sql).unwrap(),
            None => _ = sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.postgres().await).await.unwrap(),
        }
    }

    /// The first value that `sql` selects.
    pub async fn value<T>(&self, sql: &str) -> T
    where
        T: rusqlite::types::FromSql
            + for<'row> sqlx::Decode<'row, sqlx::Postgres>
            + sqlx::Type<sqlx::Postgres>
            + Send
            + Unpin,
    {
        match self.sqlite() {
            Some(file) => file.query_row(sql, [], |row| row.get(0)).unwrap(),
            None => sqlx::query_scalar(AssertSqlSafe(sql)).fetch_one(&mut self.postgres().await).await.unwrap(),
        }
    }

    pub async fn number(&self, sql: &str) -> i64 {
        self.value(sql).await
    }

    pub async fn postgres(&self) -> PgConnection {
        PgConnection::connect(&self.database).await.unwrap()
    }

    fn sqlite(&self) -> Option<rusqlite::Connection> {
        self.database.strip_prefix("sqlite://").map(|path| rusqlite::Connection::open(path).unwrap())
    }

    /// For what no request can bring about.
    pub async fn storage(&self, clock: Clock) -> Storage {
        Storage::open(&Backend::of(&self.database, self.redis.as_deref()).unwrap(), clock).await.unwrap()
    }
}

pub struct Site {
    /// `serve` first, and on PostgreSQL its workers after it.
    pub processes: Vec<Process>,
    pub operator: Api,
    pub place: Place,
}

impl Site {
    pub async fn start() -> Self {
        Self::start_at(Place::new().await, 1).await
    }

    pub async fn start_at(place: Place, workers: usize) -> Self {
        Self::start_with(place, workers, &[]).await
    }

    /// Every process gets these variables.
    pub async fn start_with(place: Place, workers: usize, variables: &[(&str, &str)]) -> Self {
        let start = |mut command: Command| {
            command.envs(variables.iter().copied());
            Process::start(command)
        };
        let workers = (0..workers).filter(|_| place.redis.is_some()).map(|_| place.command(&["work"]));
        let mut processes = Vec::from_iter(std::iter::once(place.serve()).chain(workers).map(start));
        let operator = Api::new(processes[0].says("listening on").await, KEY);
        for worker in &mut processes[1..] {
            worker.says("working").await;
        }
        Self { processes, operator, place }
    }

    pub fn has_workers(&self) -> bool {
        self.place.redis.is_none() || self.processes.len() > 1
    }

    pub async fn stop(&mut self, signal: &str) {
        for process in &mut self.processes {
            process.stop(signal).await;
        }
    }

    pub async fn start_again(&mut self, index: usize) {
        self.processes[index].start_again();
        if index == 0 {
            self.operator.moves_to(self.processes[0].says("listening on").await);
        } else {
            self.processes[index].says("working").await;
        }
    }

    pub async fn start_all_again(&mut self) {
        for index in 0..self.processes.len() {
            self.start_again(index).await;
        }
    }
}
