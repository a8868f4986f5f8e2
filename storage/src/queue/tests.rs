//! One suite for both queues: the local one, and Redis too if `SHELFGRAPH_TEST_REDIS` is set.

use super::*;
use crate::access::keys::new_secret;

const STREAM: Stream = Stream { stage: Stage::Label, lane: Lane::Bulk };

fn task(tenant: i64, block: i64) -> Task {
    Task::Label(*TenantKey(tenant).stores().end(), Lane::Bulk, block)
}

async fn redis() -> Option<Queue> {
    let url = std::env::var("SHELFGRAPH_TEST_REDIS").ok()?;
    Some(Queue::redis(&url, &new_secret().unwrap(), Arc::default()).await.unwrap())
}

async fn queues() -> impl Iterator<Item = Queue> {
    std::iter::once(Queue::local()).chain(redis().await)
}

async fn do_next(consumer: &mut Consumer) -> Task {
    let ticket = consumer.take().await;
    let task = ticket.task;
    ticket.redeem(async {}).await;
    task
}

#[tokio::test]
async fn a_task_waits_once_and_is_not_handed_out_while_it_runs() {
    for queue in queues().await {
        let mut consumer = queue.consumer(STREAM);
        queue.offer([task(1, 0), task(1, 0)]);
        let running = consumer.take().await;
        queue.offer([task(1, 0), task(1, 0), task(1, 1)]);
        assert_eq!(do_next(&mut consumer).await, task(1, 1));
        running.redeem(async {}).await;
        assert_eq!(do_next(&mut consumer).await, task(1, 0));
        queue.offer([task(1, 2)]);
        assert_eq!(do_next(&mut consumer).await, task(1, 2));
    }
}

#[tokio::test]
async fn one_tenants_flood_does_not_keep_another_waiting() {
    for queue in queues().await {
        let mut consumer = queue.consumer(STREAM);
        let mut order = Vec::new();
        queue.offer((0..100).map(|block| task(1, block)).chain([task(2, 0)]));
        for _ in 0..101 {
            order.push(do_next(&mut consumer).await);
        }
        assert!(order[..5].contains(&task(2, 0)));
        order.retain(|&done| done != task(2, 0));
        assert_eq!(order, Vec::from_iter((0..100).map(|block| task(1, block))));
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_dead_consumers_task_is_reclaimed_and_a_slow_ones_is_not() {
    let queue = redis().await.unwrap();
    let mut consumer = queue.consumer(STREAM);
    queue.offer([task(1, 0), task(1, 1)]);
    let slow = consumer.take().await;
    drop(consumer.take().await);
    let reclaim = async {
        let ticket = consumer.take().await;
        assert_eq!((ticket.task, ticket.reclaimed), (task(1, 1), true));
    };
    slow.redeem(reclaim).await;
}
