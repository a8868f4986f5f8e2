//! The few parts of a statement that SQLite and PostgreSQL spell differently.
//!
//! Our tables fill and drain faster than PostgreSQL's statistics follow. A plan that it made for an empty table reads a
//! whole store for each row. So its look-ups are spelled as lateral subqueries, which leave the planner no choice, and
//! `OFFSET 0` keeps it from merging them back into joins.

use shelfgraph_migrations::Dialect;

#[derive(Clone, Copy)]
pub(crate) struct Spelling(pub Dialect);

impl Spelling {
    /// Makes one index look-up for each value of a list. `select` is given what to write after the column's name.
    ///
    /// PostgreSQL runs the whole of `select` once for each value, so an `ORDER BY` or a `LIMIT` in it counts for each.
    pub fn for_each(self, list: &str, select: impl FnOnce(&str) -> String) -> String {
        match self.0 {
            Dialect::Sqlite => select(&self.is_in(list)),
            Dialect::Postgres => format!(
                "SELECT found.* FROM unnest({list}) AS each (wanted), LATERAL ({} OFFSET 0) AS found",
                select("= each.wanted")
            ),
        }
    }

    /// The condition of an `UPDATE` or a `DELETE` that finds its rows as [`Self::for_each`] does.
    ///
    /// The transaction must hold the store, since only that keeps the rows where PostgreSQL has found them.
    pub fn where_each(self, table: &str, list: &str, condition: impl FnOnce(&str) -> String) -> String {
        match self.0 {
            Dialect::Sqlite => format!("WHERE {}", condition(&self.is_in(list))),
            Dialect::Postgres => {
                let rows = self.for_each(list, |each| format!("SELECT ctid FROM {table} WHERE {}", condition(each)));
                format!("WHERE ctid = ANY(ARRAY({rows}))")
            }
        }
    }

    /// Returns the SQL that follows a value to test that the list contains it. Use it only to filter rows, not to look
    /// them up.
    pub fn is_in(self, list: &str) -> String {
        match self.0 {
            Dialect::Sqlite => format!("IN (SELECT value FROM json_each({list}))"),
            Dialect::Postgres => format!("= ANY({list})"),
        }
    }

    /// A left join that looks each row up by `key`.
    pub fn look_up(self, table: &str, name: &str, key: &str) -> String {
        match self.0 {
            Dialect::Sqlite => format!("LEFT JOIN {table} {name} ON ({key})"),
            Dialect::Postgres => {
                format!("LEFT JOIN LATERAL (SELECT * FROM {table} {name} WHERE {key} OFFSET 0) AS {name} ON TRUE")
            }
        }
    }

    /// SQLite runs the statement once for each row. PostgreSQL takes an array for each column; after `FROM`, `unnest`
    /// would first copy each into a table.
    pub fn rows(self, columns: &[&str]) -> String {
        let each = |spell: fn(usize) -> String| Vec::from_iter((1..=columns.len()).map(spell)).join(", ");
        let values = match self.0 {
            Dialect::Sqlite => format!("VALUES ({})", each(|number| format!("${number}"))),
            Dialect::Postgres => format!("SELECT {}", each(|number| format!("unnest(${number})"))),
        };
        format!("({}) {values}", columns.join(", "))
    }
}
