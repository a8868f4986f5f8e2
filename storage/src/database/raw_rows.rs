//! Reads and writes the rows of any table, with the columns that SQLite's catalogue lists for it.

use rusqlite::types::ValueRef;

use super::parameter::Param;
use super::row::{Cell, FromCell, RawRow};
use super::{Connection, StatementBuilder, rows};
use crate::{Error, Result};

rows! {
    struct TableColumn { name: String, declared_type: String, is_key: bool }
}

pub(crate) struct Table {
    pub name: String,
    /// The columns of the primary key come first, in the key's order.
    columns: Vec<TableColumn>,
}

/// One value for each column of a [`Table`].
#[derive(Clone)]
pub(crate) struct TableRow(Vec<Param>);

impl Table {
    /// Lists all tables, except SQLite's own tables and the list of migrations.
    pub async fn all(sqlite: &Connection) -> Result<Vec<Self>> {
        let sql = "SELECT name FROM sqlite_schema
                   WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'seaql%'";
        let mut tables = Vec::new();
        for name in sqlite.fetch_all::<String>(StatementBuilder::default().finish(sql.to_owned())).await? {
            let mut builder = StatementBuilder::default();
            let sql = format!(
                "SELECT name, type AS declared_type, pk > 0 AS is_key FROM pragma_table_info({}) ORDER BY pk = 0, pk",
                builder.bind(name.as_str())
            );
            tables.push(Self { name, columns: sqlite.fetch_all(builder.finish(sql)).await? });
        }
        Ok(tables)
    }

    /// Reads up to `limit` rows in key order, starting after the row `after`.
    pub async fn read(&self, sqlite: &Connection, after: Option<&TableRow>, limit: usize) -> Result<Vec<TableRow>> {
        let names = self.column_names();
        let key_length = self.columns.iter().filter(|column| column.is_key).count();
        let key = names[..key_length].join(", ");
        let placeholders = Vec::from_iter((1..=key_length).map(|number| format!("${number}"))).join(", ");
        let condition = after.map(|_| format!("WHERE ({key}) > ({placeholders})")).unwrap_or_default();
        let sql = format!("SELECT {} FROM {} {condition} ORDER BY {key} LIMIT {limit}", names.join(", "), self.name);
        let mut statement = StatementBuilder::default().finish::<()>(sql);
        statement.params = after.map(|row| row.0[..key_length].to_vec()).unwrap_or_default();

        let wanted = Vec::from_iter(names.into_iter().map(Some));
        let rows = sqlite.read_rows(statement, &wanted, read_values).await?;
        let typed = |values: Vec<Option<Param>>| {
            let values = self.columns.iter().zip(values).map(|(column, value)| column.typed(value));
            values.collect::<Result<_>>().map(TableRow)
        };
        rows.into_iter().map(typed).collect()
    }

    pub async fn insert(&self, write: &Connection, rows: Vec<TableRow>) -> Result<()> {
        let sql = format!("INSERT INTO {} {}", self.name, write.spelling().rows(&self.column_names()));
        let rows = Vec::from_iter(rows.into_iter().map(|row| row.0));
        match write {
            Connection::Sqlite(session) => session.run(&sql, rows).await,
            Connection::Postgres(session) => session.run_on_columns(sql, rows).await,
        }
        .map(drop)
    }

    fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }
}

impl TableColumn {
    /// SQLite stores a boolean as an integer, and a NULL without a type. PostgreSQL needs the exact type of both.
    fn typed(&self, value: Option<Param>) -> Result<Param> {
        Ok(match (self.declared_type.as_str(), value) {
            ("BOOLEAN", Some(Param::Integer(number))) => Param::Boolean(number.map(|number| number != 0)),
            ("BIGINT", Some(value @ Param::Integer(_)))
            | ("BLOB", Some(value @ Param::Bytes(_)))
            | ("TEXT", Some(value @ Param::Text(_))) => value,
            ("BOOLEAN", None) => Param::Boolean(None),
            ("BIGINT", None) => Param::Integer(None),
            ("BLOB", None) => Param::Bytes(None),
            ("TEXT", None) => Param::Text(None),
            (declared_type, _) => {
                return Err(Error::unreadable(format!("a value in the column {} is no {declared_type}", self.name)));
            }
        })
    }
}

/// Reads each value as SQLite has stored it. `None` is NULL.
fn read_values(row: RawRow, positions: &[usize]) -> Result<Vec<Option<Param>>> {
    let RawRow::Sqlite(stored) = row else { return Err(Error::Failed("only SQLite's tables can be copied".into())) };
    let value = |&position: &usize| {
        let cell = Cell { row, position };
        Ok(match stored.get_ref(position)? {
            ValueRef::Null => None,
            ValueRef::Integer(_) | ValueRef::Real(_) => Some(Param::Integer(i64::from_cell(cell)?)),
            ValueRef::Text(_) => Some(Param::Text(String::from_cell(cell)?)),
            ValueRef::Blob(bytes) => Some(Param::Bytes(Some(bytes.to_vec()))),
        })
    };
    positions.iter().map(value).collect()
}
