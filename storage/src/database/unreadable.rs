//! A stored record that cannot be read must not make other records fail, so it is read as a stand-in.

use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esls::EslDetails;
use shelfgraph_domain::esls::asset::Asset;
use shelfgraph_domain::items::Item;
use shelfgraph_domain::labels::Label;
use shelfgraph_domain::links::Link;

use crate::database::{Cell, FromCell, Json, Packed};
use crate::{Error, Result};

/// Returns `None` instead of an error if the record is damaged.
pub(crate) fn if_readable<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(Error::Unreadable(cause)) => {
            tracing::warn!(cause, kind = std::any::type_name::<T>(), "a stored record cannot be read");
            Ok(None)
        }
        read => read.map(Some),
    }
}

macro_rules! with_stand_ins {
    ($($record:ty: $stored_as:ident, $stand_in:expr;)*) => {$(
        impl FromCell for $record {
            fn from_cell(cell: Cell) -> Result<Option<Self>> {
                Ok(match if_readable($stored_as::<Self>::from_cell(cell))? {
                    Some(read) => read.map(|record| record.0),
                    None => Some($stand_in),
                })
            }
        }
    )*};
}

with_stand_ins! {
    Item: Json, Self::unreadable();
    EslDetails: Json, Self { is_unreadable: true, ..Self::default() };
    Link: Json, Self::unreadable();
    Asset: Json, Self { is_unreadable: true, ..Self::default() };
    Label: Packed, Self::unknown();
    // This stand-in is only for readers. A writer uses `IfReadable`, because it must also have the images sent again.
    Delivery: Packed, Self::default();
}

/// A record that is `None` if it is damaged.
pub(crate) struct IfReadable<T>(pub Option<T>);

impl<T: FromCell> FromCell for IfReadable<T> {
    fn from_cell(cell: Cell) -> Result<Option<Self>> {
        Ok(match if_readable(T::from_cell(cell))? {
            Some(read) => read.map(|record| Self(Some(record))),
            None => Some(Self(None)),
        })
    }
}
