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

pub use self::changes::ChangeFilter;
pub use self::changes::ChangeRecord;
pub(crate) use self::changes::auto_unlink;
pub use self::counts::Counts;
pub(crate) use self::counts::UNSETTLED;
pub use self::images::StoredImage;
pub use self::lifecycle::Replacement;
pub use self::links::LinkWrite;
pub(crate) use self::links::look_up;
pub use self::list::EslFilter;
pub use self::list::EslPlace;
pub(crate) use self::read::COLUMNS;
pub(crate) use self::read::ESLS;
pub use self::read::EslRecord;
pub use self::read::LinkRecord;
pub(crate) use self::read::read_record;
pub(crate) use self::read::select_esls;
pub(crate) use self::read::state;
pub(crate) use self::registry::Entry;
pub(crate) use self::registry::Registry;
pub use self::shown_items::ItemFilter;
