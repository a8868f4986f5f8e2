//! Prepares every declared statement on a real database, and checks that it gives the columns of its row type.

use shelfgraph_migrations::Dialect;
use sqlx::postgres::PgTypeInfo;
use sqlx::{AssertSqlSafe, Column as _, Connection as _, Executor, PgConnection, SqlSafeStr, Statement as _};

use super::parameter::Kind;
use super::spelling::Spelling;
use super::statement::Text;
use super::{Database, row};

pub(crate) struct Declared {
    pub name: &'static str,
    pub text: &'static Text,
    pub parameters: &'static [Kind],
    pub columns: fn() -> Vec<Option<&'static str>>,
}

inventory::collect!(Declared);

impl Declared {
    fn check_columns(&self, given: &[&str]) {
        row::positions(&(self.columns)(), given).unwrap_or_else(|error| panic!("{}: {error}", self.name));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_statement_is_valid_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db").display().to_string();
    let _migrated = Database::open_sqlite(&path, false).await.unwrap();
    let connection = rusqlite::Connection::open(&path).unwrap();
    assert!(inventory::iter::<Declared>.into_iter().next().is_some());
    for declared in inventory::iter::<Declared> {
        let prepared = connection.prepare(declared.text.spelled(Spelling(Dialect::Sqlite)));
        let prepared = prepared.unwrap_or_else(|error| panic!("{}: {error}", declared.name));
        assert_eq!(prepared.parameter_count(), declared.parameters.len(), "{}", declared.name);
        declared.check_columns(&Vec::from_iter(prepared.column_names()));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_statement_is_valid_on_postgres() {
    let mut connection = PgConnection::connect(&std::env::var("SHELFGRAPH_TEST_POSTGRES").unwrap()).await.unwrap();
    // The tables go with the transaction, which is never committed.
    connection.execute("BEGIN; CREATE SCHEMA declared; SET LOCAL search_path = declared").await.unwrap();
    for migration in shelfgraph_migrations::ALL {
        connection.execute(AssertSqlSafe(migration.sql(Dialect::Postgres))).await.unwrap();
    }
    for declared in inventory::iter::<Declared> {
        let sql = AssertSqlSafe(declared.text.spelled(Spelling(Dialect::Postgres))).into_sql_str();
        let types = Vec::from_iter(declared.parameters.iter().map(postgres_type));
        let prepared = connection.prepare_with(sql, &types).await;
        let prepared = prepared.unwrap_or_else(|error| panic!("{}: {error}", declared.name));
        declared.check_columns(&Vec::from_iter(prepared.columns().iter().map(|column| column.name())));
    }
}

fn postgres_type(kind: &Kind) -> PgTypeInfo {
    fn of<T: sqlx::Type<sqlx::Postgres>>() -> PgTypeInfo {
        T::type_info()
    }
    match kind {
        Kind::Integer => of::<i64>(),
        Kind::Boolean => of::<bool>(),
        Kind::Text => of::<String>(),
        Kind::Bytes => of::<Vec<u8>>(),
        Kind::Integers => of::<Vec<i64>>(),
        Kind::Booleans => of::<Vec<bool>>(),
        Kind::Texts => of::<Vec<String>>(),
        Kind::ListOfBytes => of::<Vec<Vec<u8>>>(),
    }
}
