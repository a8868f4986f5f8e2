//! The faults. Each run has every one that its back end can suffer, in an order and for times that its seed gives.

use std::cell::Cell;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::sleep;

use super::Dice;
use crate::harness::{Services, Site};

#[derive(Clone, Copy, Debug)]
enum Fault {
    Kill(usize),
    Stall(usize),
    FullDisk,
    RedisFlushed,
    RedisDown,
    RedisFailoverToReplica,
    RedisFailoverSilent,
    PostgresReadOnly,
    PostgresRestarted,
    PostgresCutOff,
}

const OF_SERVICES: [Fault; 7] = [
    Fault::RedisFlushed,
    Fault::RedisDown,
    Fault::RedisFailoverToReplica,
    Fault::RedisFailoverSilent,
    Fault::PostgresReadOnly,
    Fault::PostgresRestarted,
    Fault::PostgresCutOff,
];

pub struct FaultInjector<'a> {
    pub site: &'a mut Site,
    pub services: Option<&'a mut Services>,
    pub small_disk: Option<PathBuf>,
    pub dice: Dice,
}

impl FaultInjector<'_> {
    pub async fn run(mut self, progress: &Cell<f64>) {
        let processes = self.site.processes.len();
        let mut faults = Vec::from_iter((0..3).map(|number| Fault::Kill(number % processes)));
        faults.push(Fault::Stall(processes - 1));
        faults.extend(self.small_disk.as_ref().map(|_| Fault::FullDisk));
        faults.extend(self.services.iter().flat_map(|_| OF_SERVICES));
        let steps = 10 * (faults.len() + 1);
        for step in 0..steps {
            progress.set(step as f64 / steps as f64);
            self.pause(120).await;
            if step % 10 == 9 && !faults.is_empty() {
                let fault = faults.swap_remove(self.dice.below(faults.len()));
                self.suffer(fault).await;
            }
        }
        progress.set(1.0);
    }

    async fn pause(&self, most_millis: usize) {
        sleep(Duration::from_millis(self.dice.below(most_millis) as u64)).await;
    }

    /// Some outlast the time after which work is taken from a silent worker.
    async fn long_pause(&self) {
        self.pause(if self.dice.below(3) == 0 { 7000 } else { 1500 }).await;
    }

    fn services(&mut self) -> &mut Services {
        self.services.as_mut().unwrap()
    }

    async fn suffer(&mut self, fault: Fault) {
        match fault {
            Fault::Kill(index) => {
                self.site.processes[index].stop("KILL").await;
                self.site.start_again(index).await;
            }
            Fault::Stall(index) => {
                self.site.processes[index].signal("STOP");
                self.long_pause().await;
                self.site.processes[index].signal("CONT");
            }
            Fault::FullDisk => {
                let mut ballast = tempfile::tempfile_in(self.small_disk.as_ref().unwrap()).unwrap();
                let full = std::io::copy(&mut std::io::repeat(1).take(1 << 30), &mut ballast)
                    .expect_err("the small disk is not small");
                assert_eq!(full.kind(), std::io::ErrorKind::StorageFull);
                self.long_pause().await;
            }
            Fault::RedisFlushed => self.services().tell_redis(&["FLUSHALL"]).await.unwrap(),
            Fault::RedisDown => {
                self.services().redis.stop("KILL").await;
                self.pause(1500).await;
            }
            Fault::RedisFailoverToReplica => self.services().fail_over_redis_to_replica().await,
            Fault::RedisFailoverSilent => self.services().fail_over_redis_silently().await,
            Fault::PostgresReadOnly => {
                self.services().set_postgres_read_only(true).await;
                self.pause(3000).await;
                self.services().set_postgres_read_only(false).await;
            }
            Fault::PostgresRestarted => {
                self.services().postgres.stop("QUIT").await;
                self.pause(1000).await;
            }
            Fault::PostgresCutOff => {
                self.services().to_postgres.set_up(false);
                self.long_pause().await;
                self.services().to_postgres.set_up(true);
            }
        }
        if let Some(services) = &mut self.services {
            services.revive().await;
        }
    }
}
