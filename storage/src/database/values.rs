//! Domain values as parameters of a statement, and as columns of its rows.

use serde::Serialize;
use serde::de::DeserializeOwned;
use shelfgraph_domain::esls::EslState;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId, GatewayId, ItemId, StoreId, TenantId};
use shelfgraph_domain::jobs::JobState;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::time::Moment;
use sqlx::Row as _;
use sqlx::postgres::PgRow;

use crate::{Error, EslKey, JobKey, LinkKey, Result, StoreKey, TenantKey};

macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::database::Param::from($value)),*] };
}
pub(crate) use params;

const USUAL_BYTES: usize = 512;

/// A list is for `= EACH($n)` or `= ANY($n)`.
#[derive(Clone)]
pub(crate) enum Param {
    Integer(Option<i64>),
    Boolean(Option<bool>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

/// A value that is stored as a JSON document.
pub(crate) struct Json<T>(pub T);

/// A value that is stored as MessagePack, without the names of its fields. It is for the records that each change
/// rewrites. A new field goes last, with `#[serde(default)]`, and none is ever skipped.
pub(crate) struct Packed<T>(pub T);

/// In key order, and each once.
pub(super) fn sorted<T: Ord>(mut list: Vec<T>) -> Vec<T> {
    list.sort_unstable();
    list.dedup();
    list
}

pub(crate) fn json(value: &impl Serialize) -> String {
    let mut text = Vec::with_capacity(USUAL_BYTES);
    serde_json::to_writer(&mut text, value).expect("records have only text for keys");
    String::from_utf8(text).expect("JSON is text")
}

/// Format 1 has records that nest deeper than the parser's usual limit. The limits of a request have bounded them.
pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let record = T::deserialize(&mut parser)?;
    parser.end().map(|()| record)
}

impl<T: Serialize> From<Json<T>> for Param {
    fn from(Json(value): Json<T>) -> Self {
        json(&value).into()
    }
}

impl<T: Serialize> From<Packed<T>> for Param {
    fn from(Packed(value): Packed<T>) -> Self {
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        rmp_serde::encode::write(&mut bytes, &value).expect("a record can be written to memory");
        bytes.into()
    }
}

/// The parameters of a statement that is put together from parts.
#[derive(Clone, Default)]
pub(crate) struct Bindings(pub Vec<Param>);

impl Bindings {
    /// Returns its placeholder.
    pub fn bind(&mut self, value: impl Into<Param>) -> String {
        self.0.push(value.into());
        format!("${}", self.0.len())
    }

    /// A condition that `column` holds `text`.
    pub fn holds(&mut self, column: &str, text: &str) -> String {
        let pattern = format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        format!("{column} LIKE {} ESCAPE '!'", self.bind(pattern))
    }
}

/// A row's columns, read from left to right.
pub(crate) struct Columns<'a> {
    row: Row<'a>,
    next: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Row<'a> {
    Sqlite(&'a rusqlite::Row<'a>),
    Postgres(&'a PgRow),
}

pub(crate) trait Column: Sized {
    /// `None` for NULL.
    fn read(row: Row, index: usize) -> Result<Option<Self>>;
}

impl<'a> Columns<'a> {
    pub(super) fn of_sqlite(row: &'a rusqlite::Row<'a>) -> Self {
        Self { row: Row::Sqlite(row), next: 0 }
    }

    pub(super) fn of_postgres(row: &'a PgRow) -> Self {
        Self { row: Row::Postgres(row), next: 0 }
    }

    pub fn optional<T: Column>(&mut self) -> Result<Option<T>> {
        self.next += 1;
        T::read(self.row, self.next - 1)
    }

    pub fn get<T: Column>(&mut self) -> Result<T> {
        self.optional()?.ok_or_else(|| self.null())
    }

    /// It is parsed where it lies.
    pub fn optional_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let text = match self.row {
            Row::Sqlite(row) => row.get_ref(self.next)?.as_str_or_null().map_err(Error::unreadable),
            Row::Postgres(row) => row.try_get(self.next).map_err(Error::unreadable),
        };
        self.next += 1;
        text?.map(|text| from_json(text).map_err(Error::unreadable)).transpose()
    }

    pub fn optional_packed<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let bytes = match self.row {
            Row::Sqlite(row) => row.get_ref(self.next)?.as_blob_or_null().map_err(Error::unreadable),
            Row::Postgres(row) => row.try_get(self.next).map_err(Error::unreadable),
        };
        self.next += 1;
        bytes?.map(|bytes| rmp_serde::from_slice(bytes).map_err(Error::unreadable)).transpose()
    }

    pub fn packed<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.optional_packed()?.ok_or_else(|| self.null())
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.optional_json()?.ok_or_else(|| self.null())
    }

    fn null(&self) -> Error {
        Error::unreadable(format!("column {} is null", self.next))
    }
}

macro_rules! plain {
    ($($type:ty: $kind:ident),*) => {$(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Self::$kind(Some(value))
            }
        }

        impl From<Option<$type>> for Param {
            fn from(value: Option<$type>) -> Self {
                Self::$kind(value)
            }
        }

        impl Column for $type {
            fn read(row: Row, index: usize) -> Result<Option<Self>> {
                match row {
                    Row::Sqlite(row) => row.get(index).map_err(Error::unreadable),
                    Row::Postgres(row) => row.try_get(index).map_err(Error::unreadable),
                }
            }
        }
    )*};
}

plain!(i64: Integer, bool: Boolean, String: Text, Vec<u8>: Bytes);

macro_rules! integers {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Param {
            fn from(value: Option<$type>) -> Self {
                Self::Integer(value.map::<i64, fn($type) -> i64>($to))
            }
        }

        impl FromIterator<$type> for Param {
            fn from_iter<I: IntoIterator<Item = $type>>(list: I) -> Self {
                Self::Integers(list.into_iter().map::<i64, fn($type) -> i64>($to).collect())
            }
        }

        impl Column for $type {
            fn read(row: Row, index: usize) -> Result<Option<Self>> {
                Ok(i64::read(row, index)?.and_then($from))
            }
        }
    )*};
}

integers! {
    TenantKey: |key| key.0, |key| Some(TenantKey(key));
    StoreKey: |key| key.0, |key| Some(StoreKey(key));
    EslKey: |key| key.0, |key| Some(EslKey(key));
    LinkKey: |key| key.0, |key| Some(LinkKey(key));
    JobKey: |key| key.0, |key| Some(JobKey(key));
    JobState: |state| state as i64, JobState::from_repr;
    Moment: |moment| moment.0, |micros| Some(Moment(micros));
    Lane: |lane| lane as i64, Lane::from_repr;
    EslState: |state| state as i64, EslState::from_repr;
    usize: |count| count as i64, |count| count.try_into().ok();
}

macro_rules! texts {
    ($($type:ty),*) => {$(
        impl From<&$type> for Param {
            fn from(text: &$type) -> Self {
                text.to_string().into()
            }
        }

        impl From<Option<&$type>> for Param {
            fn from(text: Option<&$type>) -> Self {
                text.map(ToString::to_string).into()
            }
        }

        impl<'a> FromIterator<&'a $type> for Param {
            fn from_iter<I: IntoIterator<Item = &'a $type>>(list: I) -> Self {
                Self::Texts(list.into_iter().map(ToString::to_string).collect())
            }
        }
    )*};
}

macro_rules! ids {
    ($($type:ty),*) => {$(
        texts!($type);

        impl Column for $type {
            fn read(row: Row, index: usize) -> Result<Option<Self>> {
                Ok(String::read(row, index)?.map(<$type>::known))
            }
        }
    )*};
}

texts!(str);
ids!(TenantId, StoreId, ItemId, EslTypeId, DesignId, AssetId, GatewayId, Barcode);
