//! Workers that are slow or die. The tests stand in for them, to choose the very moment.

use serde_json::json;
use shelfgraph_domain::id::{ItemId, StoreId};
use shelfgraph_domain::item::{ItemPatch, Occasion};
use shelfgraph_domain::pass::Lane;
use shelfgraph_render::{DesignChoice, Renderer};
use shelfgraph_storage::{Batch, DueEsl, Storage, StoreScope};

use crate::harness::{Shop, Site, codes, design, until};

struct Worker {
    storage: Storage,
    store: StoreScope,
}

impl Worker {
    /// Stops the site's own processes.
    async fn instead_of(site: &mut Site, shop: &Shop) -> Self {
        site.stop("TERM").await;
        let storage = site.place.storage().await;
        let tenant = storage.authenticate(&shop.api.key).await.unwrap().unwrap().tenant;
        Self { store: tenant.store(&StoreId::known(shop.store)).await.unwrap().unwrap(), storage }
    }

    async fn reprice(&self, item: &str, price: &str) {
        let patch = ItemPatch { price: Some(price.parse().ok()), ..ItemPatch::new(ItemId::known(item)) };
        self.store.set_items(vec![Ok(patch)], Occasion { as_of: None, force: false }).await.unwrap();
    }

    async fn begin(&self) -> (Batch, Vec<DueEsl>) {
        self.storage.due_esls(self.store.key, Lane::Urgent, 0).await.unwrap().unwrap()
    }

    async fn finish(&self, (batch, due): (Batch, Vec<DueEsl>)) -> usize {
        let pass = |esl: DueEsl| {
            let inputs = esl.inputs(&batch).unwrap();
            esl.passed(&inputs, &batch, Renderer::default().refresh(&inputs, &batch.library, DesignChoice::ByRules))
        };
        self.storage.commit_passes(&batch, due.into_iter().map(pass).collect()).await.unwrap()
    }

    async fn hand_back(self, site: &mut Site) {
        self.storage.close().await.unwrap();
        drop(self);
        // A child that another test is just starting shares this process's locks until its exec.
        if let Some(path) = site.place.database.strip_prefix("sqlite://") {
            let lock = std::fs::File::open(format!("{path}.lock")).unwrap();
            until("the database", async || lock.try_lock().ok()).await;
            lock.unlock().unwrap();
        }
        site.start_all_again().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stale_render_never_replaces_a_newer_image_or_takes_its_mark() {
    let (mut site, shop) = Shop::with_milk().await;
    let worker = Worker::instead_of(&mut site, &shop).await;
    worker.reprice("milk", "1.11").await;
    let (overtaken, stalled) = (worker.begin().await, worker.begin().await);
    worker.reprice("milk", "2.22").await;
    assert_eq!(worker.finish(overtaken).await, 0);
    assert_eq!(worker.finish(worker.begin().await).await, 1);
    worker.reprice("milk", "3.33").await;
    assert_eq!(worker.finish(stalled).await, 0);

    worker.hand_back(&mut site).await;
    let image = shop.esl("e1").await["image"].take();
    assert_eq!(json!([image["hash"], image["revision"]]), json!([shop.milk_at("3.33").await["hash"], 3]));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_esl_that_keeps_killing_its_worker_gets_the_built_in_layout_and_its_neighbours_their_design() {
    let (mut site, shop) = Shop::with_milk().await;
    shop.stock(1).await;
    shop.delivered().await;
    let worker = Worker::instead_of(&mut site, &shop).await;
    worker.reprice("milk", "1.11").await;
    worker.reprice("i0", "2.22").await;
    // Two deaths with both in the batch, and two with milk alone.
    for batch_size in [2, 2, 1, 1] {
        let (batch, due) = worker.begin().await;
        worker.storage.count_attempt(&batch, &due[..batch_size]).await.unwrap();
    }

    worker.hand_back(&mut site).await;
    let (deadly, neighbour) = (shop.esl("e1").await, shop.esl("s-0").await);
    assert_eq!((codes(&deadly), &deadly["image"]["source"]), (vec!["RENDER_FAILED"], &json!("FALLBACK")));
    assert_eq!((codes(&neighbour), &neighbour["image"]["source"]), (vec![], &json!("STUDIO")));
    shop.publish("plain", design(1)).await;
    assert_eq!(shop.esl("e1").await["problems"], json!([]));
}
