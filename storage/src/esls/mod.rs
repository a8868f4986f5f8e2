//! A store's ESLs and the assets that they are placed on.

pub(crate) mod assets;
mod counts;
mod entities;
mod lifecycle;
pub(crate) mod list;
pub(crate) mod read;
pub(crate) mod registry;
mod reports;
mod save;

pub use self::counts::Counts;
pub(crate) use self::counts::unsettled_esls;
pub use self::lifecycle::Replacement;
pub use self::list::{EslFilter, EslPlace};
pub use self::read::{EslRecord, LinkRecord};
pub(crate) use self::read::{join_by_esl, record_columns};
pub(crate) use self::registry::{Entry, Registry};
