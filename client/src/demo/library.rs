//! The demo's designs, regular and promotion for four panel sizes, and the pack that chooses between them.

use anyhow::Result;
use serde_json::{Value, json};
use shelfgraph_domain::pricer;

use crate::Client;

macro_rules! designs {
    ($($id:literal),*) => { [$(($id, include_str!(concat!("designs/", $id, ".json")))),*] };
}

const REGULAR: [(&str, &str); 4] = designs!["regular-152x152", "regular-208x112", "regular-296x128", "regular-400x300"];
const PROMOTION: [(&str, &str); 4] =
    designs!["promotion-152x152", "promotion-208x112", "promotion-296x128", "promotion-400x300"];

pub async fn publish(client: &Client) -> Result<()> {
    for (id, text) in REGULAR.into_iter().chain(PROMOTION) {
        let document: Value = serde_json::from_str(text)?;
        let suited = pricer::built_in_types()
            .filter(|each| document["width"] == each.panel.width && document["height"] == each.panel.height);
        let design =
            json!({ "id": id, "eslTypeIds": Vec::from_iter(suited.map(|each| each.id)), "document": document });
        client
            .change(
                "mutation($design: DesignInput!) { designPublish(input: $design) { userErrors { message } } }",
                json!({ "design": design }),
            )
            .await?;
    }
    let promotion = json!({ "id": "promotion", "condition": "item.price < item.regularPrice",
        "designIds": PROMOTION.map(|(id, _)| id) });
    let scenarios = json!([{ "id": "regular", "designIds": REGULAR.map(|(id, _)| id), "children": [promotion] }]);
    let mutation = "mutation($scenarios: [ScenarioInput!]!) {
        communicationPackPublish(scenarios: $scenarios) { userErrors { message } } }";
    client.change(mutation, json!({ "scenarios": scenarios })).await
}
