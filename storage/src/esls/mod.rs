//! A store's ESLs and their links.

pub(crate) mod assets;
mod counts;
mod lifecycle;
pub(crate) mod list;
pub(crate) mod read;
pub(crate) mod registry;
mod reports;
mod save;

pub use self::counts::Counts;
pub(crate) use self::counts::UNSETTLED;
pub use self::lifecycle::Replacement;
pub use self::list::{EslFilter, EslPlace};
pub(crate) use self::read::{COLUMNS, ESLS, read_link_record, read_record, select_esls, state};
pub use self::read::{EslRecord, LinkRecord};
pub(crate) use self::registry::{Entry, Registry};
