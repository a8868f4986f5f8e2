//! Hand-written SQL, declared with the names and types of its parameters and of its rows.
//!
//! Each declaration registers itself with a test, which prepares it on both databases.

use std::marker::PhantomData;
use std::sync::OnceLock;

use super::parameter::{Param, Parameter};
use super::spelling::Spelling;

/// Declares statements. Each becomes a function that binds the parameters, for [`super::Connection`] to run.
///
/// In the SQL, `{store}` stands for the parameter `store`. The optional `|db|` is a [`Spelling`].
///
/// ```text
/// statements! {
///     fn item_record(store: StoreKey, id: &ItemId) -> Item =
///         format!("SELECT record FROM item WHERE store = {store} AND item_id = {id}");
/// }
/// ```
macro_rules! statements {
    () => {};
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident($($parameter:ident: $type:ty),* $(,)?) $(-> $row:ty)? =
        |$db:ident| $sql:expr; $($rest:tt)*) => {
        $(#[$attribute])*
        #[allow(clippy::too_many_arguments, unused_parens)]
        $visibility fn $name($($parameter: $type),*) -> $crate::database::Statement<($($row)?)> {
            static TEXT: $crate::database::Text = $crate::database::Text::new(|$db| {
                let [$($parameter),*] = $crate::database::placeholders();
                $sql.into()
            });
            #[cfg(test)]
            inventory::submit! {
                $crate::database::Declared {
                    name: concat!(module_path!(), "::", stringify!($name)),
                    text: &TEXT,
                    parameters: &[$(<$type as $crate::database::Parameter>::KIND),*],
                    takes_many_rows: false,
                    columns: $crate::database::columns_of::<($($row)?)>,
                }
            }
            $crate::database::Statement::declared(&TEXT, vec![$($crate::database::Parameter::bound($parameter)),*])
        }
        $crate::database::statements! { $($rest)* }
    };
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident($($parameters:tt)*) $(-> $row:ty)? =
        $sql:expr; $($rest:tt)*) => {
        $crate::database::statements! {
            $(#[$attribute])* $visibility fn $name($($parameters)*) $(-> $row)? = |_db| $sql; $($rest)*
        }
    };
}
pub(crate) use statements;

/// Declares a row that is inserted many at a time. Its fields are the columns, and `|rows|` names them with their
/// values.
///
/// ```text
/// insertion! {
///     struct NewAlias<'a> { store: StoreKey, alias: &'a Barcode } = |rows| format!("INSERT INTO esl_alias {rows}");
/// }
/// ```
macro_rules! insertion {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident $(<$lifetime:lifetime>)?
        { $($(#[$doc:meta])* $column:ident: $type:ty),* $(,)? } = |$rows:ident| $sql:expr;) => {
        $(#[$attribute])*
        $visibility struct $name $(<$lifetime>)? { $($(#[$doc])* pub $column: $type),* }

        const _: () = {
            static TEXT: $crate::database::Text = $crate::database::Text::new(|db| {
                let $rows = db.rows(&[$(stringify!($column)),*]);
                $sql
            });

            impl $(<$lifetime>)? $crate::database::Insertion for $name $(<$lifetime>)? {
                #[cfg(test)]
                const COLUMNS: &'static [$crate::database::Kind] =
                    &[$(<$type as $crate::database::Parameter>::KIND),*];

                fn text() -> &'static $crate::database::Text {
                    &TEXT
                }

                fn values(self) -> Vec<$crate::database::Param> {
                    vec![$($crate::database::Parameter::bound(self.$column)),*]
                }
            }

            #[cfg(test)]
            inventory::submit! {
                $crate::database::Declared {
                    name: concat!(module_path!(), "::", stringify!($name)),
                    text: &TEXT,
                    parameters: <$name as $crate::database::Insertion>::COLUMNS,
                    takes_many_rows: true,
                    columns: $crate::database::columns_of::<()>,
                }
            }
        };
    };
}
pub(crate) use insertion;

pub(crate) trait Insertion {
    #[cfg(test)]
    const COLUMNS: &'static [super::parameter::Kind];

    fn text() -> &'static Text;

    fn values(self) -> Vec<Param>;
}

/// A statement's SQL. The text for each database is built when that database first needs it.
pub(crate) struct Text {
    spell: fn(Spelling) -> String,
    spelled: [OnceLock<String>; 2],
}

impl Text {
    pub const fn new(spell: fn(Spelling) -> String) -> Self {
        Self { spell, spelled: [OnceLock::new(), OnceLock::new()] }
    }

    pub fn spelled(&self, db: Spelling) -> &str {
        self.spelled[db.0 as usize].get_or_init(|| (self.spell)(db))
    }
}

pub(crate) fn placeholders<const COUNT: usize>() -> [String; COUNT] {
    std::array::from_fn(|index| format!("${}", index + 1))
}

/// A statement with its parameters, which gives rows of the type `Row`.
#[must_use]
pub(crate) struct Statement<Row> {
    pub(super) source: Source,
    pub(super) params: Vec<Param>,
    row: PhantomData<fn() -> Row>,
}

pub(super) enum Source {
    Declared(&'static Text),
    Built(String),
}

impl<Row> Statement<Row> {
    pub fn declared(text: &'static Text, params: Vec<Param>) -> Self {
        Self { source: Source::Declared(text), params, row: PhantomData }
    }
}

impl Source {
    pub fn sql(&self, db: Spelling) -> &str {
        match self {
            Self::Declared(text) => text.spelled(db),
            Self::Built(sql) => sql,
        }
    }
}

/// Collects the parameters of a statement whose conditions depend on a caller's filter.
#[derive(Clone, Default)]
pub(crate) struct StatementBuilder(Vec<Param>);

impl StatementBuilder {
    /// Adds a parameter, and returns its placeholder.
    pub fn bind(&mut self, value: impl Parameter) -> String {
        self.0.push(value.bound());
        format!("${}", self.0.len())
    }

    /// Returns an SQL condition that is true if `column` contains `text`.
    pub fn contains(&mut self, column: &str, text: &str) -> String {
        let pattern = format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        format!("{column} LIKE {} ESCAPE '!'", self.bind(pattern))
    }

    pub fn finish<Row>(self, sql: String) -> Statement<Row> {
        Statement { source: Source::Built(sql), params: self.0, row: PhantomData }
    }
}
