//! Domain values as parameters of a statement, and as columns of its rows.

use sea_orm::{DbBackend, QueryResult, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::esl::EslState;
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId, GatewayId, ItemId, StoreId, TenantId};
use shelfgraph_domain::job::JobState;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::time::Moment;

use crate::{Error, EslKey, JobKey, LinkKey, Result, StoreKey, TenantKey};

macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::database::Param::from($value)),*] };
}
pub(crate) use params;

/// A list is for `= EACH($n)` or `= ANY($n)`.
#[derive(Clone)]
pub(crate) enum Param {
    One(Value),
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

/// A value that is stored as a JSON document.
pub(crate) struct Json<T>(pub T);

impl Param {
    pub(super) fn into_value(self, backend: DbBackend) -> Value {
        match self {
            Self::One(value) => value,
            Self::Integers(list) => set(list, backend),
            Self::Texts(list) => set(list, backend),
        }
    }
}

/// In key order, and each once.
fn set<T: Ord + Serialize>(mut list: Vec<T>, backend: DbBackend) -> Value
where
    Vec<T>: Into<Value>,
{
    list.sort_unstable();
    list.dedup();
    if backend == DbBackend::Sqlite { json(&list) } else { list.into() }
}

fn json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).expect("records have only text for keys").into()
}

impl<T: Serialize> From<Json<T>> for Param {
    fn from(Json(value): Json<T>) -> Self {
        Self::One(json(&value))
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
pub(crate) struct Columns {
    row: QueryResult,
    next: usize,
}

pub(crate) trait Column: Sized {
    /// `None` for NULL.
    fn read(row: &QueryResult, index: usize) -> Result<Option<Self>>;
}

impl Columns {
    pub(super) fn of(row: QueryResult) -> Self {
        Self { row, next: 0 }
    }

    pub fn optional<T: Column>(&mut self) -> Result<Option<T>> {
        self.next += 1;
        T::read(&self.row, self.next - 1)
    }

    pub fn get<T: Column>(&mut self) -> Result<T> {
        self.optional()?.ok_or_else(|| Error::unreadable(format!("column {} is null", self.next)))
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.optional::<String>()?.map(|text| serde_json::from_str(&text).map_err(Error::unreadable)).transpose()
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(&self.get::<String>()?).map_err(Error::unreadable)
    }
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Self::One(value.into())
            }
        }

        impl From<Option<$type>> for Param {
            fn from(value: Option<$type>) -> Self {
                Self::One(value.into())
            }
        }

        impl Column for $type {
            fn read(row: &QueryResult, index: usize) -> Result<Option<Self>> {
                row.try_get_by_index(index).map_err(Error::unreadable)
            }
        }
    )*};
}

plain!(i64, bool, String, Vec<u8>);

macro_rules! integers {
    ($($type:ty: $to:expr, $from:expr;)*) => {$(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Param {
            fn from(value: Option<$type>) -> Self {
                Self::One(value.map::<i64, fn($type) -> i64>($to).into())
            }
        }

        impl FromIterator<$type> for Param {
            fn from_iter<I: IntoIterator<Item = $type>>(list: I) -> Self {
                Self::Integers(list.into_iter().map::<i64, fn($type) -> i64>($to).collect())
            }
        }

        impl Column for $type {
            fn read(row: &QueryResult, index: usize) -> Result<Option<Self>> {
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
            fn read(row: &QueryResult, index: usize) -> Result<Option<Self>> {
                Ok(String::read(row, index)?.map(<$type>::known))
            }
        }
    )*};
}

texts!(str);
ids!(TenantId, StoreId, ItemId, EslTypeId, DesignId, AssetId, GatewayId, Barcode);
