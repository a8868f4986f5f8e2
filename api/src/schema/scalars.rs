//! Scalars. A scalar that cannot be parsed keeps the refusal as its value, so that only its row is refused, and not
//! the whole request.

use async_graphql::{InputValueError, InputValueResult, MaybeUndefined, Scalar, ScalarType, Value};
use shelfgraph_domain::items::Properties;
use shelfgraph_domain::properties::check_depth;
use shelfgraph_domain::refusal::{Checked, Refusal};
use shelfgraph_domain::{Patch, money, time};

pub type Json<T = serde_json::Value> = async_graphql::Json<T>;

macro_rules! scalars {
    ($($(#[$doc:meta])* $name:ident($type:ty) { $($form:pat => $parse:expr),* })*) => {$(
        #[derive(Clone)]
        pub struct $name(Checked<$type>);

        $(#[$doc])*
        #[Scalar]
        impl ScalarType for $name {
            fn parse(value: Value) -> InputValueResult<Self> {
                match &value {
                    $($form => Ok(Self($parse)),)*
                    Value::Null => Err(InputValueError::expected_type(value)),
                    _ => Ok(Self(Err(Refusal::invalid(concat!("this is not a ", stringify!($name), "; send a string"))))),
                }
            }

            fn to_value(&self) -> Value {
                self.0.as_ref().map_or(Value::Null, |value| value.to_string().into())
            }
        }

        impl From<$type> for $name {
            fn from(value: $type) -> Self {
                Self(Ok(value))
            }
        }

        impl From<$name> for Checked<$type> {
            fn from(scalar: $name) -> Self {
                scalar.0
            }
        }
    )*};
}

scalars! {
    /// An exact decimal number, such as a price. The server returns it as a string. Send it as a string, or as a JSON
    /// number of at most 15 digits.
    Decimal(money::Decimal) {
        Value::String(text) => money::parse_decimal(text),
        Value::Number(number) => money::decimal_of_number(number)
    }
    /// A date and time in RFC 3339, such as 2027-01-31T08:00:00Z.
    DateTime(time::Moment) { Value::String(text) => time::Moment::parse(text) }
    /// A date and time in RFC 3339. Without an offset, as in 2027-01-31T08:00:00, it is in the local time of each
    /// store.
    StoreTime(time::StoreTime) { Value::String(text) => time::StoreTime::parse(text) }
}

pub fn optional<T>(scalar: Option<impl Into<Checked<T>>>) -> Checked<Option<T>> {
    scalar.map(Into::into).transpose()
}

pub fn patch<T>(scalar: MaybeUndefined<impl Into<Checked<T>>>) -> Checked<Patch<T>> {
    Patch::from(scalar).map(optional).transpose()
}

/// A list cannot be null, so null empties it.
pub fn list_patch<T>(list: MaybeUndefined<Vec<T>>) -> Option<Vec<T>> {
    Patch::from(list).map(Option::unwrap_or_default)
}

pub fn properties(json: Json) -> Checked<Properties> {
    check_depth(&json.0)?;
    match json.0 {
        serde_json::Value::Object(properties) => Ok(properties),
        _ => Err(Refusal::invalid("properties must be a JSON object")),
    }
}
