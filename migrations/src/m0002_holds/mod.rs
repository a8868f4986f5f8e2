//! The holds after a restore, the line in which jobs wait, skipped rows, and stores whose history is being deleted.

use std::time::SystemTime;

use crate::Dialect;

pub fn sql(dialect: Dialect) -> String {
    let stores_of_the_job = match dialect {
        Dialect::Sqlite => "json_each(plan, '$[0].stores')",
        // PostgreSQL refuses a document that holds a NUL, as the name of the job's author may.
        Dialect::Postgres => {
            r"json_array_elements_text(CAST(replace(plan, '\u0000', '\u0020') AS json) -> 0 -> 'stores')"
        }
    };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    let sql = include_str!("changes.sql").replace("{stores of the job}", stores_of_the_job);
    sql.replace("{now}", &now.to_string())
}
