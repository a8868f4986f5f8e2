//! A shop floor: a server, a mock access point, and the gateway between them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use image::RgbImage;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::mock::types::SMALL;
use super::mock::{Mock, Tag};
use crate::harness::{Process, Shop, Site, shelfgraph, until};

pub struct Floor {
    pub gateway: Process,
    pub site: Site,
    pub shop: Shop,
    pub mock: Mock,
    pub folder: TempDir,
}

pub async fn gateway_key(shop: &Shop) -> String {
    let input = json!({ "name": "radio", "role": "GATEWAY", "storeIds": [shop.store] });
    let key = shop.api.mutate("apiKeyCreate", json!({ "input: ApiKeyInput!": input }), "secret").await;
    key["secret"].as_str().unwrap().into()
}

pub async fn start_gateway(shop: &Shop, mock: &Mock, folder: &TempDir, options: &[&str]) -> Process {
    let mut command = shelfgraph(&["gateway", "--store", shop.store, "--openepaperlink", &mock.url]);
    command.args(["--url", &shop.api.url("")]).args(options).current_dir(folder.path());
    command.env("SHELFGRAPH_KEY", gateway_key(shop).await).env("SHELFGRAPH_PACE_MILLISECONDS", "4");
    Process::start(command)
}

impl Floor {
    /// Once the first tag is discovered. Small tags get a design that shows the price.
    pub async fn open(mock: Mock, options: &[&str]) -> Self {
        let site = Site::start().await;
        let folder = TempDir::new().unwrap();
        let shop = Shop::open(&site, "chain", "REMOTE").await;
        let floor = Self { gateway: start_gateway(&shop, &mock, &folder, options).await, site, shop, mock, folder };
        floor.until_esl(0, "barcode", |esl| !esl.is_null()).await;
        floor.shop.items(json!([{ "itemId": "milk", "name": "Milk", "price": "1.29" }])).await;
        if floor.mock.read(0, |tag| tag.code == SMALL) {
            let price = json!({ "type": "price", "x": 0, "y": 0, "width": 48, "height": 24, "value": "item.price",
                "size": 12 });
            floor.publish(SMALL, (48, 24), vec![price]).await;
            floor.shop.pack(json!([{ "id": "default", "designIds": ["oepl-7A"] }])).await;
        }
        floor
    }

    /// One small tag, which shows milk at 1.29.
    pub async fn with_milk(options: &[&str]) -> Self {
        let floor = Self::open(Mock::start([SMALL]).await, options).await;
        floor.link(0..1).await;
        floor.settled().await;
        floor
    }

    /// The design is named as its type.
    pub async fn publish(&self, code: u8, (width, height): (u32, u32), elements: Vec<Value>) {
        let document = json!({ "format": 1, "width": width, "height": height, "pages": [{ "elements": elements }] });
        let id = format!("oepl-{code:02X}");
        assert_eq!(self.shop.try_publish(&id, document, &[&id]).await["userErrors"], json!([]));
    }

    pub async fn link(&self, tags: std::ops::Range<usize>) {
        let link = |number| json!({ "barcode": self.mock.mac(number), "items": [{ "itemId": "milk" }] });
        self.shop.links(tags.map(link).collect()).await;
    }

    pub async fn esl(&self, number: usize, fields: &str) -> Value {
        self.shop.read(&format!("esl(barcode: \"{}\") {{ {fields} }}", self.mock.mac(number))).await
    }

    pub async fn until_esl(&self, number: usize, fields: &str, is_so: impl Fn(&Value) -> bool) -> Value {
        until(fields, async || Some(self.esl(number, fields).await).filter(&is_so)).await
    }

    pub async fn until_failure(&self, number: usize, words: &str) {
        self.until_esl(number, "failure", |esl| esl["failure"].as_str().is_some_and(|it| it.contains(words))).await;
    }

    pub async fn until_tag(&self, what: &str, is_so: impl Fn(&Tag) -> bool) {
        until(what, async || self.mock.read(0, &is_so).then_some(())).await;
    }

    /// Leaves the first tag asleep, with the new price pending.
    pub async fn hold_up(&self, price: &str) {
        self.mock.change(0, |tag| tag.is_asleep = true);
        self.shop.reprice("milk", price).await;
        self.until_tag("a pending image", |tag| tag.pending == 1).await;
    }

    pub fn wake(&self) {
        self.mock.change(0, |tag| tag.is_asleep = false);
    }

    pub async fn command(&self, command: Value) {
        let arguments = json!({ "command: CommandInput!": command, "itemIds: [ID!]!": ["milk"] });
        assert_eq!(self.shop.attempt("eslsCommand", arguments).await["userErrors"], json!([]));
    }

    pub async fn wanted(&self, number: usize) -> RgbImage {
        let png = STANDARD.decode(self.esl(number, "image { png }").await["image"]["png"].as_str().unwrap());
        image::load_from_memory(&png.unwrap()).unwrap().into_rgb8()
    }

    pub async fn assert_right(&self, number: usize) {
        let wanted = Some(self.wanted(number).await);
        assert!(self.mock.read(number, |tag| tag.glass == wanted), "tag {number} is OK, and shows something else");
    }

    /// At the moment when the server calls it OK, the first tag is right, and nothing else is on its way to it.
    pub async fn settled(&self) {
        self.shop.delivered().await;
        self.assert_right(0).await;
        assert!(self.mock.read(0, |tag| tag.queue.is_empty() && tag.file.is_none()));
        assert_eq!(self.mock.state().spoilt, 0);
    }

    /// After something that only the gateway can notice.
    pub async fn repaired(&self) {
        let wanted = Some(self.wanted(0).await);
        self.until_tag("the right image", |tag| tag.glass == wanted).await;
        self.settled().await;
    }
}
