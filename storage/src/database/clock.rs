//! The one source of time. Processes that share a PostgreSQL follow its clock, so that all agree on when an offer
//! opens.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::RwLock;
use shelfgraph_domain::time::Moment;
use tokio::sync::watch;

use super::StatementBuilder;
use crate::storage::Parts;
use crate::{Result, Storage};

const BETWEEN_READINGS: Duration = Duration::from_secs(5);
/// The first reading waits for a new connection, so it is not exact.
const FIRST_READINGS: usize = 3;

#[derive(Default)]
pub struct Clock {
    /// The time at one instant of the monotonic clock. If this is `None`, the machine's own time is used.
    anchor: RwLock<Option<(Instant, Moment)>>,
    manual: Option<watch::Sender<Moment>>,
}

impl Clock {
    /// A clock for tests of time, and the handle that sets it. It does not run by itself.
    pub fn manual(start: Moment) -> (Self, watch::Sender<Moment>) {
        let time = watch::Sender::new(start);
        (Self { manual: Some(time.clone()), ..Self::default() }, time)
    }

    pub(crate) fn now(&self) -> Moment {
        match &self.manual {
            Some(time) => *time.borrow(),
            None => self.anchor.read().map_or_else(Moment::now, |(instant, moment)| moment + instant.elapsed()),
        }
    }

    pub(crate) async fn sleep_until(&self, moment: Moment) {
        match &self.manual {
            Some(time) => _ = time.subscribe().wait_for(|&now| moment <= now).await,
            None => tokio::time::sleep(moment.since(self.now())).await,
        }
    }

    /// Corrects this clock. The database read its clock at some point during the round trip, so `reading` is only that
    /// exact.
    fn correct(&self, reading: Moment, round_trip: Duration) {
        let corrected = self.now().clamp(reading, reading + round_trip);
        *self.anchor.write() = Some((Instant::now(), corrected));
    }
}

impl Storage {
    pub fn now(&self) -> Moment {
        self.clock.now()
    }

    pub(crate) async fn follow_postgres_clock(&self) -> Result<()> {
        for _ in 0..FIRST_READINGS {
            read_postgres_clock(self).await?;
        }
        tokio::spawn(keep_following(Arc::downgrade(&self.0)));
        Ok(())
    }
}

async fn keep_following(parts: Weak<Parts>) {
    loop {
        tokio::time::sleep(BETWEEN_READINGS).await;
        let Some(parts) = parts.upgrade() else { return };
        if let Err(error) = read_postgres_clock(&parts).await {
            tracing::debug!(%error, "cannot read the database's clock");
        }
    }
}

async fn read_postgres_clock(parts: &Parts) -> Result<()> {
    let sql = "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT)";
    // The statement is not declared, because a declared statement must be valid on SQLite too.
    let statement = StatementBuilder::default().finish(sql.to_owned());
    let asked = Instant::now();
    let reading = parts.database.read().fetch_one(statement).await?;
    parts.clock.correct(reading, asked.elapsed());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Duration = Duration::from_mins(1);

    #[test]
    fn a_clock_that_is_fast_or_slow_takes_the_databases_time() {
        for reading in [Moment::now() - 180 * MINUTE, Moment::now() + 180 * MINUTE] {
            let clock = Clock::default();
            clock.correct(reading, Duration::from_millis(1));
            assert!((reading..reading + 60 * MINUTE).contains(&clock.now()));
        }
    }

    #[test]
    fn a_slow_answer_does_not_set_a_right_clock_back() {
        let clock = Clock::default();
        let before = clock.now();
        clock.correct(before - MINUTE, 2 * MINUTE);
        assert!(clock.now() >= before);
    }
}
