//! Keys, roles, store scopes and tenants.

use serde_json::{Value, json};

use crate::harness::{Shop, codes};

const READERS: &str = "ADMIN EDITOR LINKER VIEWER";
const LINKERS: &str = "ADMIN EDITOR LINKER";

/// Every root field, and the roles that may use it.
const RULES: [(&str, &str); 37] = [
    ("{ store(id: \"s\") { id } }", READERS),
    ("{ stores { nodes { id } } }", READERS),
    ("{ backlog { rendered } }", READERS),
    ("{ link(id: \"t/chain/s/s/links/1\") { id } }", READERS),
    ("{ eslType(id: \"t\") { id } }", READERS),
    ("{ eslTypes { id } }", READERS),
    ("{ design(id: \"plain\") { id } }", READERS),
    ("{ designs { id } }", READERS),
    ("{ communicationPack { version } }", READERS),
    ("{ preview(input: { storeId: \"s\", barcode: \"e1\" }) { hash } }", READERS),
    ("{ job(id: \"t/chain/jobs/9\") { id } }", READERS),
    ("{ jobs { nodes { id } } }", READERS),
    ("mutation { tenantCreate(id: \"x\") { secret } }", ""),
    ("mutation { apiKeyCreate(input: { name: \"x\", role: ADMIN }) { secret } }", "ADMIN"),
    ("mutation { storeSet(input: { id: \"s\" }) { store { id } } }", "ADMIN"),
    ("mutation { eslTypeSet(input: { id: \"t\" }) { eslType { id } } }", "ADMIN"),
    ("mutation { designPublish(input: { id: \"x\", document: {}, eslTypeIds: [] }) { design { id } } }", "ADMIN"),
    ("mutation { communicationPackPublish(scenarios: []) { userErrors { code } } }", "ADMIN"),
    ("mutation { itemsSet(storeId: \"s\", items: []) { changed } }", "ADMIN EDITOR"),
    ("mutation { itemsDelete(storeId: \"s\", itemIds: []) { changed } }", "ADMIN EDITOR"),
    ("mutation { priceFileImport(storeId: \"s\", file: \"none\") { headers } }", "ADMIN EDITOR"),
    ("{ itemTags(storeId: \"s\") }", READERS),
    ("{ itemInputs(storeId: \"s\") }", READERS),
    ("mutation { linksSet(storeId: \"s\", links: []) { changed } }", LINKERS),
    ("mutation { linksDelete(storeId: \"s\", barcodes: []) { changed } }", LINKERS),
    ("mutation { assetsSet(storeId: \"s\", assets: []) { changed } }", LINKERS),
    ("mutation { assetsDelete(storeId: \"s\", assetIds: []) { changed } }", LINKERS),
    ("mutation { bulkLinkStart(input: { allStores: true, itemIds: [], operation: UNLINK }) { job { id } } }", LINKERS),
    ("mutation { bulkLinksSet(input: { storeId: \"s\", links: [] }) { job { id } } }", LINKERS),
    ("mutation { bulkItemsSet(input: { storeIds: [\"s\"], items: [] }) { job { id } } }", "ADMIN EDITOR"),
    ("mutation { jobCancel(id: \"t/chain/jobs/1\") { job { id } } }", LINKERS),
    ("mutation { jobRetry(id: \"t/chain/jobs/1\") { job { id } } }", LINKERS),
    ("mutation { jobRollback(id: \"t/chain/jobs/1\") { job { id } } }", LINKERS),
    ("mutation { transmissionsClaim(storeId: \"s\") { userErrors { code } } }", "ADMIN GATEWAY"),
    ("mutation { transmissionsRenew(storeId: \"s\", ids: []) { changed } }", "ADMIN GATEWAY"),
    ("mutation { transmissionsAcknowledge(storeId: \"s\", receipts: []) { changed } }", "ADMIN GATEWAY"),
    ("mutation { eslsReport(storeId: \"s\", esls: []) { changed } }", "ADMIN GATEWAY"),
];

async fn with_key(shop: &Shop, role: &str, stores: Value) -> Shop {
    let input = json!({ "name": role, "role": role, "storeIds": stores });
    let key = shop.api.mutate("apiKeyCreate", json!({ "input: ApiKeyInput!": input }), "secret").await;
    Shop { api: shop.api.with_key(key["secret"].as_str().unwrap()), store: shop.store }
}

#[tokio::test]
async fn every_root_field_is_open_to_its_roles_and_no_others() {
    let (_site, shop) = Shop::with_milk().await;
    let roots = shop
        .api
        .ask("{ __schema { queryType { fields { name } } mutationType { fields { name } } } }", json!({}))
        .await;
    for field in ["queryType", "mutationType"].iter().flat_map(|root| roots[root]["fields"].as_array().unwrap()) {
        let is_its_rule = |(query, _): &(&str, _)| {
            query.split([' ', '(']).find(|word| !matches!(*word, "{" | "mutation")) == field["name"].as_str()
        };
        assert!(RULES.iter().any(is_its_rule), "{field} has no rule here");
    }
    for role in ["ADMIN", "EDITOR", "LINKER", "VIEWER", "GATEWAY"] {
        let api = with_key(&shop, role, json!(null)).await.api;
        for (query, roles) in RULES {
            assert_eq!(
                api.error(query).await.as_deref(),
                (!roles.contains(role)).then_some("FORBIDDEN"),
                "{role}: {query}"
            );
        }
    }
    let refusal =
        with_key(&shop, "GATEWAY", json!(null)).await.watch(json!(null), json!(null)).await.receive().await.unwrap();
    assert_eq!(refusal["payload"][0]["extensions"]["code"], "FORBIDDEN");
}

#[tokio::test]
async fn a_key_for_one_store_reaches_no_other_and_changes_nothing_shared() {
    let (_site, north) = Shop::with_milk().await;
    let south = north.branch("south", "SIMULATOR").await;
    north.start_job("bulkLinkStart", json!({ "storeIds": ["s"], "itemIds": [], "operation": "RELEASE" })).await;
    let local = with_key(&south, "ADMIN", json!(["south"])).await;
    for (query, _) in RULES
        .into_iter()
        .filter(|(query, _)| query.starts_with("mutation") || query.contains("\"s\"") || query.contains("/s/s/"))
    {
        assert_eq!(local.api.error(query).await.as_deref(), Some("FORBIDDEN"), "{query}");
    }
    assert_eq!(local.api.ask("{ stores { nodes { id } } }", json!({})).await["nodes"], json!([{ "id": "south" }]));

    let mut feed = local.watch(json!(null), local.cursor().await).await;
    north.reprice("milk", "1.39").await;
    north.delivered().await;
    local.stock(1).await;
    assert_eq!(feed.event().await["storeId"], "south");
    assert_eq!(
        codes(&local.try_links(json!([{ "barcode": "e1", "move": true, "items": [{ "itemId": "i0" }] }])).await),
        ["ESL_IN_OTHER_STORE"]
    );
}

#[tokio::test]
async fn a_tenant_sees_nothing_of_another_that_uses_the_same_names() {
    let (site, theirs) = Shop::with_milk().await;
    let mine = Shop::open(&site, "mine", "REMOTE").await;
    let mut feed = mine.watch(json!(null), mine.cursor().await).await;
    assert_eq!((mine.state("e1").await, mine.item("milk", "id").await), (json!(null), json!(null)));
    theirs.reprice("milk", "1.39").await;
    theirs.delivered().await;

    mine.stock_milk().await;
    assert_eq!(mine.api.ask("{ link(id: \"t/chain/s/s/links/1\") { id } }", json!({})).await, json!(null));
    mine.show_next().await;
    feed.shown(&mine.milk_at("1.29").await).await;
    assert_eq!(theirs.item("milk", "price").await["price"], "1.39");
}

#[tokio::test]
async fn without_a_key_there_is_no_data_and_no_key_is_stored() {
    let (mut site, shop) = Shop::with_milk().await;
    assert_eq!(shop.api.with_key("wrong").error("{ __typename }").await.as_deref(), Some("UNAUTHENTICATED"));
    assert_eq!(shop.api.with_key("").fetch("/metrics").await.status(), 401);
    assert_eq!(shop.api.fetch("/metrics").await.status(), 403);

    site.stop("TERM").await;
    let database = sea_orm::Database::connect(&site.place.database).await.unwrap();
    let select = sea_orm::Statement::from_string(database.get_database_backend(), "SELECT hash || record FROM api_key");
    let rows = sea_orm::ConnectionTrait::query_all_raw(&database, select).await.unwrap();
    assert!(
        rows.len() == 2 && rows.iter().all(|row| !row.try_get_by_index::<String>(0).unwrap().contains(&shop.api.key))
    );
}
