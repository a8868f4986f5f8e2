//! Every query, and the queue. A request reaches a tenant's data only through a [`TenantScope`] or a [`StoreScope`].

mod api_keys;
mod assets;
mod backlog;
mod clock;
mod database;
mod deliveries;
mod due;
mod error;
mod esl_inputs;
mod esls;
mod feed;
mod items;
mod jobs;
mod library;
mod passes;
mod prune;
mod queue;
mod row_keys;
mod rows;
mod signals;
mod status;
mod storage;
mod store_deletion;
mod stores;
mod submissions;
mod sweep;
mod tenants;
mod timers;
mod trace;
mod unreadable;
mod upkeep;
mod wide;
mod write;

pub use self::api_keys::{ApiKey, Caller, Recognition};
pub use self::backlog::{Backlog, Census};
pub use self::database::{Allowance, Purpose, Share, with_allowance};
pub use self::deliveries::{
    Claim, Claimed, Deliveries, HistoryFilter, HistoryPlace, StalePrices, Transmission, TransmissionId,
};
use self::error::refuse;
pub use self::error::{Error, OpenError, Result};
pub use self::esl_inputs::Studied;
pub use self::esls::{
    ChangeFilter, ChangeRecord, Counts, EslFilter, EslPlace, EslRecord, ItemFilter, LinkRecord, LinkWrite, Replacement,
    StoredImage,
};
pub use self::feed::{Cursor, Event, Feed, FeedFilter, Position, Topic};
pub use self::jobs::{JobCounts, JobRecord, JobSource, JobWatch};
pub use self::library::BridgeUse;
pub use self::passes::{Batch, DueEsl, Passed};
pub use self::queue::{Consumer, Progress, Stage, Stream, Task, Ticket};
pub use self::row_keys::{EslKey, JobKey, LinkKey, StoreKey, TenantKey};
pub use self::rows::{Applied, Slice};
pub use self::storage::{Backend, Storage, TenantScope};
pub use self::stores::StoreScope;
pub use self::trace::REQUEST_ID;
pub use self::upkeep::{HeldKey, Hold, back_up, copy_to_postgres, mark_restored};
