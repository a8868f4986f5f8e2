//! Reads a request's body within its limit, its tenant's share of memory, and the time that a client is given.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use futures_util::StreamExt;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Code, Refusal};
use shelfgraph_storage::Caller;
use tokio::time::{Instant, timeout, timeout_at};

use super::connection::client_time;
use crate::fault::{Fault, Result};
use crate::memory_pool::{ARRIVING, FREE_BYTES, Hold};

/// A client may fall behind this rate by at most [`client_time`].
const BYTES_A_SECOND: u32 = 1024;
const TIME_TO_DISCARD: Duration = Duration::from_secs(10);

pub struct Arriving {
    /// The stream is `None` once the body has ended.
    stream: Option<BodyDataStream>,
    what: &'static str,
    limit: usize,
    announced: usize,
    received: usize,
    deadline: Instant,
    hold: Hold,
}

impl Arriving {
    /// Starts to read a body. If its length is announced, this first waits until the memory pool has room for it.
    pub async fn admit(body: Body, what: &'static str, limit: usize, caller: &Caller) -> Result<Self> {
        let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        let hold = ARRIVING.empty_hold(caller.tenant.key());
        let stream = Some(body.into_data_stream());
        let mut body = Self { stream, what, limit, announced, received: 0, deadline: Instant::now(), hold };
        body.check_length(announced)?;
        ARRIVING.wait_for(|| body.hold.grow_to(announced.saturating_sub(FREE_BYTES))).await?;
        body.deadline = Instant::now() + client_time();
        Ok(body)
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let next = timeout_at(self.deadline, stream.next()).await;
        if !matches!(next, Ok(Some(Ok(_)))) {
            self.stream = None;
        }
        let Some(piece) = next.map_err(|_| too_slow())? else { return Ok(None) };
        let piece = piece.map_err(|error| Fault::InvalidRequest(format!("the request broke off: {error}")))?;
        self.received += piece.len();
        self.check_length(self.received)?;
        self.hold.grow_to(self.received.saturating_sub(FREE_BYTES))?;
        let earned = Duration::from_secs(piece.len() as u64) / BYTES_A_SECOND;
        self.deadline = (self.deadline + earned).min(Instant::now() + client_time());
        Ok(Some(piece))
    }

    pub async fn read_to_end(&mut self) -> Result<Vec<u8>> {
        let mut whole = Vec::with_capacity(self.announced);
        while let Some(piece) = self.next().await? {
            whole.extend_from_slice(&piece);
        }
        Ok(whole)
    }

    /// Returns the body's hold on the memory pool, for a caller that keeps the bytes after the body has ended.
    pub fn into_hold(mut self) -> Hold {
        self.hold.split_off(usize::MAX)
    }

    fn check_length(&self, length: usize) -> Result<()> {
        if length > self.limit {
            let message = format!("{} may have at most {} bytes", self.what, self.limit);
            return Err(Refusal::new(Code::TooLarge, message).into());
        }
        Ok(())
    }
}

/// Many clients read no answer until they have sent their whole request. So the rest of a refused request is still
/// read, and then discarded.
impl Drop for Arriving {
    fn drop(&mut self) {
        if let Some(mut stream) = self.stream.take() {
            tokio::spawn(timeout(TIME_TO_DISCARD, async move { while let Some(Ok(_)) = stream.next().await {} }));
        }
    }
}

fn too_slow() -> Fault {
    Fault::TooSlow(format!(
        "the request fell more than the limit of {} seconds behind {BYTES_A_SECOND} bytes a second; send it again",
        limits::CLIENT_SECONDS.get()
    ))
}
