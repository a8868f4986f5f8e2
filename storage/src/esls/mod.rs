//! A store's ESLs and their links.

mod images;
mod links;
mod read;
mod registry;
mod reports;

pub use self::images::StoredImage;
pub(crate) use self::links::look_up;
pub(crate) use self::read::select_esls;
pub use self::read::{EslFilter, EslPlace, EslRecord, LinkRecord};
pub(crate) use self::registry::{Entry, Registry};
pub use self::reports::EslReport;
