//! Every query, and the queue. A tenant's data is reached only through a [`TenantScope`] or a [`StoreScope`].

mod api_keys;
mod backlog;
mod database;
mod deliveries;
mod due;
mod error;
mod esls;
mod feed;
mod items;
mod keys;
mod library;
mod passes;
mod queue;
mod rows;
mod signals;
mod specimen;
mod status;
mod storage;
mod stores;
mod sweep;
mod wide;
mod write;

pub use self::api_keys::Caller;
pub use self::backlog::{Backlog, Census};
pub use self::deliveries::{Deliveries, Transmission, TransmissionId};
pub use self::error::{Error, OpenError, Result};
pub use self::esls::{EslRecord, EslReport, LinkRecord, StoredImage};
pub use self::feed::{Cursor, Event, Feed, FeedFilter};
pub use self::keys::{EslKey, LinkKey, StoreKey, TenantKey};
pub use self::passes::{Batch, DueEsl, Passed};
pub use self::queue::{Consumer, Stage, Stream, Task, Ticket};
pub use self::rows::{Applied, Slice};
pub use self::storage::{Backend, Storage, TenantScope};
pub use self::stores::StoreScope;
pub use self::wide::Spread;
