//! The sizes past which input is refused.

use std::time::Duration;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const REQUEST_BYTES: usize = 16 * MIB;
pub const MUTATION_ROWS: usize = 10_000;
pub const PAGE_ROWS: usize = 1_000;
pub const QUERY_DEPTH: usize = 30;
pub const QUERY_SELECTIONS: usize = 10_000;
pub const QUERY_COST: usize = 1_000_000;
pub const SUBSCRIPTIONS_PER_SOCKET: usize = 100;

pub const WAIT_SECONDS: u64 = 300;
pub const LEASE_SECONDS: u64 = 86_400;

pub const ID_BYTES: usize = 200;
pub const TEXT_BYTES: usize = 4 * KIB;
pub const PROPERTIES_BYTES: usize = 64 * KIB;
pub const ITEM_CODES: usize = 1_000;
pub const ITEM_OFFERS: usize = 100;
pub const LINK_ITEMS: usize = 100;
pub const ASSET_DEPTH: usize = 16;
pub const STORE_GROUPS: usize = 100;

pub const JOB_ROWS: usize = 10_000_000;
pub const JOB_RETENTION: Duration = Duration::from_hours(30 * 24);

pub const EXPRESSION_BYTES: usize = 4 * KIB;
pub const EXPRESSION_DEPTH: u16 = 64;
pub const EXPRESSION_STEPS: u64 = 10_000;
pub const SCENARIOS: usize = 10_000;
pub const SCENARIO_DEPTH: usize = 16;

pub const DESIGN_BYTES: usize = 4 * MIB;
pub const DESIGN_ELEMENTS: usize = 1_000;
pub const ESL_SIDE: u16 = 4_096;
pub const ESL_PAGES: u8 = 16;
