//! The database schema: one history for SQLite and PostgreSQL.

mod m0001_tables;

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![Box::new(m0001_tables::Migration)]
    }
}

/// Runs SQL in which a few words in braces stand for what the two databases spell differently.
async fn run(manager: &SchemaManager<'_>, sql: &str) -> Result<(), DbErr> {
    let words = [
        // Compared byte by byte, so that both sort alike.
        ("{id}", "TEXT", r#"TEXT COLLATE "C""#),
        ("{bytes}", "BLOB", "BYTEA"),
        // MessagePack's empty array.
        ("{no fields}", "x'90'", r"'\x90'"),
        ("{keyed}", "WITHOUT ROWID", ""),
        // A campaign rewrites all the rows of a page at once. With room for that, none has to move.
        ("{keyed, rewritten}", "WITHOUT ROWID", "WITH (fillfactor = 45)"),
        ("{large, rewritten}", "", "WITH (fillfactor = 50, toast_tuple_target = 8160)"),
        // Dead rows slow every probe of a table that is used as a queue.
        ("{queue}", "WITHOUT ROWID", "WITH ({eager vacuum})"),
        ("{queue, rewritten}", "WITHOUT ROWID", "WITH (fillfactor = 40, {eager vacuum})"),
        (
            "{eager vacuum}",
            "",
            "autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
             autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false",
        ),
    ];
    let is_sqlite = manager.get_database_backend() == DbBackend::Sqlite;
    let spell =
        |sql: String, (word, sqlite, postgres)| sql.replace::<&str>(word, if is_sqlite { sqlite } else { postgres });
    manager.get_connection().execute_unprepared(&words.into_iter().fold(sql.to_owned(), spell)).await?;
    Ok(())
}
