//! Prepares every declared statement on a real database, and checks that it gives the columns of its row type.

use shelfgraph_migrations::Dialect;
use sqlx::postgres::{PgHasArrayType, PgTypeInfo};
use sqlx::{AssertSqlSafe, Column as _, Connection as _, Executor, PgConnection, SqlSafeStr, Statement as _};

use super::parameter::Kind;
use super::spelling::Spelling;
use super::statement::Text;
use super::{Database, row};
use crate::Result;

pub(crate) struct Declared {
    pub name: &'static str,
    pub text: &'static Text,
    pub parameters: &'static [Kind],
    /// If this is set, PostgreSQL takes an array for each parameter.
    pub takes_many_rows: bool,
    pub columns: fn() -> Vec<Option<&'static str>>,
}

inventory::collect!(Declared);

/// `prepare` gives the names of a statement's columns. All faults are reported together.
async fn check_all(mut prepare: impl AsyncFnMut(&Declared) -> Result<Vec<String>>) {
    assert!(inventory::iter::<Declared>.into_iter().next().is_some());
    let mut faults = Vec::new();
    for declared in inventory::iter::<Declared> {
        let checked = prepare(declared)
            .await
            .and_then(|given| row::positions(&(declared.columns)(), &Vec::from_iter(given.iter().map(String::as_str))));
        faults.extend(checked.err().map(|error| format!("{}: {error}", declared.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn every_statement_is_valid_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db").display().to_string();
    let _migrated = Database::open_sqlite(&path, false).await.unwrap();
    let connection = rusqlite::Connection::open(&path).unwrap();
    check_all(async |declared| {
        let prepared = connection.prepare(declared.text.spelled(Spelling(Dialect::Sqlite)))?;
        assert_eq!(prepared.parameter_count(), declared.parameters.len(), "{}", declared.name);
        Ok(prepared.column_names().map(str::to_owned).collect())
    })
    .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_statement_is_valid_on_postgres() {
    let mut connection = PgConnection::connect(&std::env::var("SHELFGRAPH_TEST_POSTGRES").unwrap()).await.unwrap();
    // The transaction is never committed, so the tables disappear when it ends.
    connection.execute("BEGIN; CREATE SCHEMA declared; SET LOCAL search_path = declared").await.unwrap();
    for migration in shelfgraph_migrations::ALL {
        connection.execute(AssertSqlSafe(migration.sql(Dialect::Postgres))).await.unwrap();
    }
    connection.execute("SAVEPOINT migrated").await.unwrap();
    check_all(async |declared| {
        connection.execute("ROLLBACK TO migrated").await?;
        let sql = AssertSqlSafe(declared.text.spelled(Spelling(Dialect::Postgres))).into_sql_str();
        let types =
            Vec::from_iter(declared.parameters.iter().map(|&kind| postgres_type(kind, declared.takes_many_rows)));
        let prepared = connection.prepare_with(sql, &types).await?;
        Ok(prepared.columns().iter().map(|column| column.name().to_owned()).collect())
    })
    .await;
}

fn postgres_type(kind: Kind, as_array: bool) -> PgTypeInfo {
    fn of<T: sqlx::Type<sqlx::Postgres> + PgHasArrayType>(as_array: bool) -> PgTypeInfo {
        if as_array { T::array_type_info() } else { T::type_info() }
    }
    match kind {
        Kind::Integer => of::<i64>(as_array),
        Kind::Boolean => of::<bool>(as_array),
        Kind::Text => of::<String>(as_array),
        Kind::Bytes => of::<Vec<u8>>(as_array),
        Kind::Integers => of::<i64>(true),
        Kind::Texts => of::<String>(true),
    }
}
