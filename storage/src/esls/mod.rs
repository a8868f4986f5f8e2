//! A store's ESLs and their links.

mod changes;
mod counts;
mod images;
mod lifecycle;
mod links;
mod list;
mod read;
mod registry;
mod reports;
mod save;
mod shown_items;

pub(crate) use self::changes::auto_unlink;
pub use self::changes::{ChangeFilter, ChangeRecord};
pub use self::counts::Counts;
pub(crate) use self::counts::UNSETTLED;
pub use self::images::StoredImage;
pub use self::lifecycle::Replacement;
pub use self::links::LinkWrite;
pub(crate) use self::links::look_up;
pub use self::list::{EslFilter, EslPlace};
pub(crate) use self::read::{COLUMNS, ESLS, read_record, select_esls, state};
pub use self::read::{EslRecord, LinkRecord};
pub(crate) use self::registry::{Entry, Registry};
pub use self::shown_items::ItemFilter;
