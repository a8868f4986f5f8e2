//! Pools of the resources that requests share and can run out of. Each pool has a total, of which one tenant can take
//! only a part.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use shelfgraph_domain::limits;
use shelfgraph_storage::TenantKey;
use tokio::sync::Notify;

use crate::fault::{Fault, Result};

/// A request may use this many bytes without taking them from a pool. The limit on connections limits their sum.
pub const FREE_BYTES: usize = 32 << 10;
const SMALL_BYTES: usize = 1 << 20;

/// The pool for the bodies and messages that clients are sending. It is separate from [`MEMORY`], so that a request
/// which waits for that pool holds no part of it.
pub static ARRIVING: Pool = Pool::new("bytes of requests that are arriving", Duration::from_secs(2), || {
    let share = limits::UPLOAD_BYTES.get().saturating_add(limits::REQUEST_BYTES.get());
    Size { share, total: share.saturating_mul(2), reserve: share / 8 }
});

/// The pool for the data that requests build, and for the answers that clients have not yet read.
pub static MEMORY: Pool = Pool::new("bytes of memory", Duration::from_secs(10), || {
    let total = limits::TOTAL_MEMORY_BYTES.get();
    let share = limits::TENANT_MEMORY_BYTES.get().min(total);
    Size { share, total, reserve: share / 8 }
});

pub struct Size {
    pub share: usize,
    pub total: usize,
    /// Small requests may exceed both `share` and `total` by this amount, so that large requests cannot stall a scan or
    /// a gateway.
    pub reserve: usize,
}

pub struct Pool {
    what: &'static str,
    longest_wait: Duration,
    size: fn() -> Size,
    taken: Mutex<Taken>,
    returned: Notify,
}

struct Taken {
    total: usize,
    by_tenant: BTreeMap<TenantKey, usize>,
}

/// A part of a pool, which returns to the pool when the hold is dropped.
pub struct Hold {
    pool: &'static Pool,
    tenant: TenantKey,
    amount: usize,
}

impl Pool {
    pub const fn new(what: &'static str, longest_wait: Duration, size: fn() -> Size) -> Self {
        let taken = Mutex::new(Taken { total: 0, by_tenant: BTreeMap::new() });
        Self { what, longest_wait, size, taken, returned: Notify::const_new() }
    }

    /// The most that one tenant can take.
    pub fn share(&self) -> usize {
        (self.size)().share
    }

    pub fn empty_hold(&'static self, tenant: TenantKey) -> Hold {
        Hold { pool: self, tenant, amount: 0 }
    }

    /// Repeats `attempt` whenever a hold returns something to the pool, until it succeeds or `longest_wait` is over.
    pub async fn wait_for(&self, mut attempt: impl FnMut() -> Result<()>) -> Result<()> {
        if attempt().is_ok() {
            return Ok(());
        }
        let deadline = tokio::time::Instant::now() + self.longest_wait;
        loop {
            let returned = self.returned.notified();
            let outcome = attempt();
            if outcome.is_ok() || tokio::time::timeout_at(deadline, returned).await.is_err() {
                return outcome;
            }
        }
    }

    fn exhausted(&self, whose: &str, limit: usize) -> Fault {
        Fault::Busy(format!("{whose} at its limit of {limit} {}; send the request again shortly", self.what))
    }
}

impl Hold {
    pub fn amount(&self) -> usize {
        self.amount
    }

    pub fn grow_to(&mut self, amount: usize) -> Result<()> {
        self.take(amount, false)
    }

    /// Takes the first amount for a request that is starting. If the tenant already uses over a quarter of its share, a
    /// large request must leave a quarter free, so that the running requests can grow.
    pub fn start_with(&mut self, amount: usize) -> Result<()> {
        self.take(amount, self.amount == 0 && amount > SMALL_BYTES)
    }

    fn take(&mut self, amount: usize, leaves_room: bool) -> Result<()> {
        if amount <= self.amount {
            return Ok(());
        }
        let more = amount - self.amount;
        let Size { share, total, reserve } = (self.pool.size)();
        let reserve = if amount <= SMALL_BYTES { reserve } else { 0 };
        let mut taken = self.pool.taken.lock();
        let Taken { total: by_all, by_tenant } = &mut *taken;
        let by_tenant = by_tenant.entry(self.tenant).or_default();
        let room = if leaves_room && *by_tenant > share / 4 { share / 4 } else { 0 };
        if by_tenant.saturating_add(more) > share - room + reserve {
            return Err(self.pool.exhausted("this tenant is", share));
        }
        if *by_all + more > total + reserve {
            return Err(self.pool.exhausted("the server is", total));
        }
        *by_tenant += more;
        *by_all += more;
        self.amount = amount;
        Ok(())
    }

    /// Moves at most `amount` from this hold to a new hold.
    pub fn split_off(&mut self, amount: usize) -> Self {
        let amount = amount.min(self.amount);
        self.amount -= amount;
        Self { pool: self.pool, tenant: self.tenant, amount }
    }

    pub fn shrink_to(&mut self, amount: usize) {
        drop(self.split_off(self.amount.saturating_sub(amount)));
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if self.amount == 0 {
            return;
        }
        let mut taken = self.pool.taken.lock();
        taken.total -= self.amount;
        taken.by_tenant.entry(self.tenant).and_modify(|held| *held -= self.amount);
        drop(taken);
        self.pool.returned.notify_waiters();
    }
}
