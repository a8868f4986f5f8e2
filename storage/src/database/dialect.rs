//! Spells a statement for one database. Statements are standard SQL but for their lists:
//!
//! - `key = EACH($n)` is one index look-up for each value of a list. The rest of the statement sees one at a time.
//! - `value = ANY($n)` only filters.
//!
//! Our tables fill and drain faster than PostgreSQL's statistics follow, and a plan that it made for an empty one
//! reads a whole store for each row. So there `EACH`, and a `LEFT JOIN table name ON (key)`, leave it no choice.

pub(super) fn for_sqlite(sql: &str) -> String {
    let mut sql = sql.replace('$', "?");
    while let Some((before, list, after)) = around(&sql, "= EACH(", ")").or_else(|| around(&sql, "= ANY(", ")")) {
        sql = format!("{before}IN (SELECT value FROM json_each({list})){after}");
    }
    sql
}

pub(super) fn for_postgres(sql: &str) -> String {
    let sql = with_pinned_joins(sql);
    let Some((before, list, after)) = around(&sql, "= EACH(", ")") else { return sql };
    let for_each = |select: &str| {
        format!("SELECT found.* FROM unnest({list}) AS each (wanted), LATERAL ({select} OFFSET 0) AS found")
    };
    let for_one = format!("{before}= each.wanted{after}");
    let table = around(&for_one, "DELETE FROM ", " ").or_else(|| around(&for_one, "UPDATE ", " "));
    match table.zip(for_one.split_once(" WHERE ")) {
        // The store's lock keeps the rows where they were found.
        Some(((_, table, _), (change, condition))) => {
            format!(
                "{change} WHERE ctid = ANY(ARRAY({}))",
                for_each(&format!("SELECT ctid FROM {table} WHERE {condition}"))
            )
        }
        None => for_each(&for_one),
    }
}

/// It is run once for each row.
pub(super) fn rows_for_sqlite(sql: &str, width: usize) -> String {
    sql.replace("{rows}", &format!("VALUES ({})", vec!["?"; width].join(", ")))
}

/// It takes an array for each column. After `FROM`, `unnest` would first copy each into a table.
pub(super) fn rows_for_postgres(sql: &str, width: usize) -> String {
    let columns = Vec::from_iter((1..=width).map(|column| format!("unnest(${column})")));
    sql.replace("{rows}", &format!("SELECT {}", columns.join(", ")))
}

/// `OFFSET 0` keeps the planner from merging the look-up back into a join.
fn with_pinned_joins(sql: &str) -> String {
    let join = around(sql, "LEFT JOIN ", ")")
        .and_then(|(before, join, after)| Some((before, join.split_once(" ON (")?, after)));
    let Some((before, (table, key), after)) = join else { return sql.to_owned() };
    let name = table.rsplit(' ').next().unwrap_or(table);
    format!(
        "{before}LEFT JOIN LATERAL (SELECT * FROM {table} WHERE {key} OFFSET 0) AS {name} ON TRUE{}",
        with_pinned_joins(after)
    )
}

/// What is before `open`, between it and `close`, and after that.
fn around<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let (before, rest) = text.split_once(open)?;
    rest.split_once(close).map(|(between, after)| (before, between, after))
}
