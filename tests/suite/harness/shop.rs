//! A tenant with the store `s`, the type `t` and the design `plain`, and the calls that a shop's day is made of.

use serde_json::{Value, json};

use super::api::accepted;
use super::{Api, Site, Socket, until};

const ESL: &str = "barcode state problems { code message } image { hash revision source width height url png }
    link { id status items { itemId facings } forcedDesign { id } studio { design { id } scenario { id } } }";

pub fn milk() -> Value {
    json!({ "itemId": "milk", "name": "Whole milk", "price": "1.29", "gtin": "2000417010010" })
}

/// Each `mark` gives other pixels.
pub fn design(mark: u32) -> Value {
    json!({ "format": 1, "width": 200, "height": 96, "pages": [{ "elements": [
        { "type": "text", "x": 2, "y": 2, "width": 196, "height": 30, "value": "item.name", "size": 13 },
        { "type": "rect", "x": 0, "y": 33, "width": mark + 1, "height": 2, "fill": "red" },
        { "type": "price", "x": 2, "y": 36, "width": 196, "height": 40, "value": "item.price", "size": 36 },
        { "type": "barcode", "x": 2, "y": 78, "width": 120, "height": 16, "value": "item.gtin", "symbology": "ean13" },
    ] }] })
}

#[derive(Clone)]
pub struct Shop {
    pub api: Api,
    pub store: &'static str,
}

impl Shop {
    /// With a simulated store, and the ESL `e1` showing milk.
    pub async fn with_milk() -> (Site, Self) {
        let site = Site::start().await;
        let shop = Self::open(&site, "chain", "SIMULATOR").await;
        shop.stock_milk().await;
        shop.delivered().await;
        (site, shop)
    }

    pub async fn open(site: &Site, tenant: &str, gateway: &str) -> Self {
        let key = site.operator.mutate("tenantCreate", json!({ "id: ID!": tenant }), "secret").await;
        let shop = Self { api: site.operator.with_key(key["secret"].as_str().unwrap()), store: "s" }
            .branch("s", gateway)
            .await;
        shop.set_type(json!({ "id": "t", "width": 200, "height": 96, "colors": ["WHITE", "BLACK", "RED"] })).await;
        shop.publish("plain", design(0)).await;
        shop.pack(json!([{ "id": "default", "designIds": ["plain"] }])).await;
        // These are fan-outs, which would lie over the first ESLs and keep them UPDATING for a while.
        if site.has_workers() {
            shop.rendered().await;
        }
        shop
    }

    /// Another store of the same tenant.
    pub async fn branch(&self, store: &'static str, gateway: &str) -> Self {
        let branch = Self { api: self.api.clone(), store };
        branch
            .set_store(json!({ "locale": "de-DE", "currency": "EUR", "timeZone": "Europe/Berlin", "gateway": gateway }))
            .await;
        branch
    }

    pub async fn stock_milk(&self) {
        self.items(json!([milk()])).await;
        self.link("e1", "milk").await;
    }

    /// The items `i0`, `i1` and so on, each on the ESL `{store}-{number}`.
    pub async fn stock(&self, count: usize) {
        self.items(
            (0..count)
                .map(|n| json!({ "itemId": format!("i{n}"), "name": format!("Item {n}"), "price": "2.00" }))
                .collect(),
        )
        .await;
        let link = |n| {
            json!({ "barcode": format!("{}-{n}", self.store), "eslTypeId": "t",
            "items": [{ "itemId": format!("i{n}") }] })
        };
        self.links((0..count).map(link).collect()).await;
    }

    pub async fn set_store(&self, mut input: Value) {
        input["id"] = self.store.into();
        self.api.mutate("storeSet", json!({ "input: StoreInput!": input }), "").await;
    }

    pub async fn set_type(&self, input: Value) {
        self.api.mutate("eslTypeSet", json!({ "input: EslTypeInput!": input }), "").await;
    }

    pub async fn try_publish(&self, id: &str, document: Value, types: &[&str]) -> Value {
        let input = json!({ "id": id, "document": document, "eslTypeIds": types });
        self.api.attempt("designPublish", json!({ "input: DesignInput!": input }), "design { version }").await
    }

    pub async fn publish(&self, id: &str, document: Value) {
        accepted(self.try_publish(id, document, &["t"]).await);
    }

    pub async fn try_pack(&self, scenarios: Value) -> Value {
        self.api.attempt("communicationPackPublish", json!({ "scenarios: [ScenarioInput!]!": scenarios }), "").await
    }

    pub async fn pack(&self, scenarios: Value) {
        accepted(self.try_pack(scenarios).await);
    }

    /// `call` is a mutation with its arguments written out. The answer has `userErrors`.
    pub async fn try_call(&self, call: &str) -> Value {
        self.api.ask(&format!("mutation {{ {call} {{ userErrors {{ code message path }} }} }}"), json!({})).await
    }

    pub async fn call(&self, call: &str) {
        accepted(self.try_call(call).await);
    }

    /// The code and the message of the one refusal that `call` must get.
    pub async fn refusal(&self, call: &str) -> String {
        let payload = self.try_call(call).await;
        let [error] = &payload["userErrors"].as_array().unwrap()[..] else { panic!("{call}: {payload}") };
        format!("{} {}", error["code"].as_str().unwrap(), error["message"].as_str().unwrap())
    }

    /// One root field.
    pub async fn query(&self, field: &str) -> Value {
        self.api.ask(&format!("{{ {field} }}"), json!({})).await
    }

    /// Some fields of an ESL, once its images are made.
    pub async fn look(&self, barcode: &str, fields: &str) -> Value {
        self.rendered().await;
        self.peek(barcode, fields).await
    }

    /// The same, at once.
    pub async fn peek(&self, barcode: &str, fields: &str) -> Value {
        self.read(&format!("esl(barcode: \"{barcode}\") {{ {fields} }}")).await
    }

    /// A mutation of this store that answers with `changed`.
    pub async fn attempt(&self, mutation: &str, mut arguments: Value) -> Value {
        arguments["storeId: ID!"] = self.store.into();
        self.api.attempt(mutation, arguments, "changed").await
    }

    pub async fn try_items(&self, items: Value) -> Value {
        self.attempt("itemsSet", json!({ "items: [ItemInput!]!": items })).await
    }

    pub async fn items(&self, items: Value) -> Value {
        accepted(self.try_items(items).await)
    }

    pub async fn reprice(&self, item: &str, price: &str) {
        self.items(json!([{ "itemId": item, "price": price }])).await;
    }

    pub async fn delete_item(&self, item: &str) {
        accepted(self.attempt("itemsDelete", json!({ "itemIds: [ID!]!": [item] })).await);
    }

    pub async fn try_links(&self, links: Value) -> Value {
        self.attempt("linksSet", json!({ "links: [LinkInput!]!": links })).await
    }

    pub async fn links(&self, links: Value) -> Value {
        accepted(self.try_links(links).await)
    }

    pub async fn link(&self, barcode: &str, item: &str) {
        self.links(json!([{ "barcode": barcode, "eslTypeId": "t", "items": [{ "itemId": item }] }])).await;
    }

    pub async fn unlink(&self, barcode: &str) {
        accepted(self.attempt("linksDelete", json!({ "barcodes: [String!]!": [barcode] })).await);
    }

    pub async fn report(&self, esl: Value) {
        accepted(self.attempt("eslsReport", json!({ "esls: [EslReport!]!": [esl] })).await);
    }

    pub async fn claim(&self, most: u32, wait: u32, lease: u32) -> Vec<Value> {
        let arguments = json!({ "storeId: ID!": self.store, "max: Int!": most, "waitSeconds: Int!": wait,
            "leaseSeconds: Int!": lease });
        let claimed =
            self.api.mutate("transmissionsClaim", arguments, "transmissions { id barcode page sequence png }").await;
        claimed["transmissions"].as_array().unwrap().clone()
    }

    pub async fn next_frame(&self) -> Value {
        self.claim(1, 60, 120).await.pop().expect("a frame")
    }

    pub async fn acknowledge(&self, frames: &[Value], outcome: &str) -> Value {
        let receipts = Vec::from_iter(
            frames
                .iter()
                .map(|frame| json!({ "transmissionId": frame["id"], "outcome": outcome, "detail": "no answer" })),
        );
        self.attempt("transmissionsAcknowledge", json!({ "receipts: [ReceiptInput!]!": receipts })).await
    }

    /// Takes the next frame to the glass.
    pub async fn show_next(&self) -> Value {
        let frame = self.next_frame().await;
        accepted(self.acknowledge(std::slice::from_ref(&frame), "SHOWN").await);
        frame
    }

    pub async fn backlog(&self, stage: &str) -> bool {
        self.api.ask(&format!("{{ backlog {{ {stage} }} }}"), json!({})).await[stage] == true
    }

    pub async fn rendered(&self) {
        until("the images", async || self.backlog("rendered").await.then_some(())).await;
    }

    pub async fn delivered(&self) {
        until("the receipts", async || self.backlog("delivered").await.then_some(())).await;
    }

    /// One field of the store.
    pub async fn read(&self, field: &str) -> Value {
        let store = self.api.ask(&format!("{{ store(id: \"{}\") {{ {field} }} }}", self.store), json!({})).await;
        store.as_object().unwrap().values().next().unwrap().clone()
    }

    pub async fn item(&self, id: &str, fields: &str) -> Value {
        self.read(&format!("item(itemId: \"{id}\") {{ {fields} }}")).await
    }

    /// As it is at once.
    pub async fn state(&self, barcode: &str) -> Value {
        self.read(&format!("esl(barcode: \"{barcode}\") {{ state }}")).await["state"].take()
    }

    /// Once its images are made.
    pub async fn esl(&self, barcode: &str) -> Value {
        self.rendered().await;
        self.read(&format!("esl(barcode: \"{barcode}\") {{ {ESL} }}")).await
    }

    pub async fn preview(&self, mut input: Value) -> Value {
        input["storeId"] = self.store.into();
        let query = "query($input: PreviewInput!) {
            preview(input: $input) { png hash problems { code } userErrors { code path } } }";
        self.api.ask(query, json!({ "input": input })).await
    }

    /// A fresh drawing of milk at this price.
    pub async fn milk_at(&self, price: &str) -> Value {
        let mut item = milk();
        item["price"] = price.into();
        accepted(self.preview(json!({ "eslTypeId": "t", "items": [item] })).await)
    }

    /// Returns the job's id.
    pub async fn start_job(&self, mutation: &str, input: Value) -> Value {
        let kind = mutation.replace("bulk", "Bulk").replace("Start", "").replace("Set", "");
        self.api.mutate(mutation, json!({ format!("input: {kind}Input!"): input }), "job { id }").await["job"]["id"]
            .take()
    }

    pub async fn cursor(&self) -> Value {
        self.read("esls(first: 0) { eventCursor }").await["eventCursor"].take()
    }

    /// A `store` of null is every store.
    pub async fn watch(&self, store: Value, after: Value) -> Socket {
        let query = "subscription($store: ID, $after: String) {
            eslUpdated(storeId: $store, after: $after) { cursor storeId barcode esl { state image { hash } } } }";
        Socket::subscribe(&self.api, query, json!({ "store": store, "after": after })).await
    }
}
