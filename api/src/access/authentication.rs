//! Finds the caller from a request's `Authorization` header, and limits each caller's rate of requests.

use std::num::NonZero;

use governor::{DefaultKeyedRateLimiter, Quota};
use shelfgraph_domain::id::TenantId;
use shelfgraph_domain::limits;
use shelfgraph_storage::{Caller, Recognition};

use crate::Server;
use crate::fault::{Fault, Result};

const BURST_SECONDS: NonZero<u32> = NonZero::new(5).unwrap();
/// Past this many callers, those that have been idle are forgotten.
const CALLERS_KEPT: usize = 10_000;

pub struct Rates(DefaultKeyedRateLimiter<(TenantId, String)>);

impl Rates {
    pub fn new() -> Self {
        let rate = NonZero::new(limits::REQUESTS_A_SECOND.get().min(100_000_000) as u32).unwrap_or(NonZero::<u32>::MIN);
        Self(DefaultKeyedRateLimiter::keyed(Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS))))
    }

    pub fn admit(&self, caller: &Caller) -> Result<()> {
        if self.0.len() > CALLERS_KEPT {
            self.0.retain_recent();
        }
        let who = caller.key_id.as_ref().unwrap_or(&caller.grant.name);
        self.0.check_key(&(caller.tenant.id.clone(), who.clone())).map_err(|_| Fault::RateLimited)
    }
}

impl Server {
    /// `authorization` is the value of the `Authorization` header.
    pub(crate) async fn authenticate(&self, authorization: Option<&str>) -> Result<Caller> {
        let parts = authorization.and_then(|value| value.trim().split_once(' '));
        let secret =
            parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or(Fault::Unauthenticated)?.1.trim();
        let caller = match (self.storage.authenticate(secret).await?, &self.issuer) {
            (Recognition::Valid(caller), _) => caller,
            (Recognition::Held, _) => return Err(Fault::KeyHeld),
            (Recognition::Unknown, Some(issuer)) => issuer.caller(secret, &self.storage).await?,
            (Recognition::Unknown, None) => return Err(Fault::Unauthenticated),
        };
        self.rates.admit(&caller).map(|()| caller)
    }
}
