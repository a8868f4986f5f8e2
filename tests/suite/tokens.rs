//! Tokens from an OpenID Connect issuer.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use axum::Json;
use axum::routing::get;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::harness::{Api, Place, Process, Site, shelfgraph, until};

/// The first key of RFC 8032's test vectors.
const SECRET: &str = "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=";
const PUBLIC: &str = "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=";
const PKCS8_START: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

struct Issuer {
    url: String,
    /// Requests for the keys wait while it is `None`.
    key_id: watch::Sender<Option<&'static str>>,
    fetches: Arc<AtomicUsize>,
}

impl Issuer {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (key_id, mut offered) = watch::channel(Some("one"));
        let fetches = Arc::new(AtomicUsize::new(0));
        let counter = fetches.clone();
        let keys = move || async move {
            counter.fetch_add(1, SeqCst);
            let id = *offered.wait_for(Option::is_some).await.unwrap();
            let x = URL_SAFE_NO_PAD.encode(STANDARD.decode(PUBLIC).unwrap());
            Json(json!({ "keys": [{ "kty": "OKP", "crv": "Ed25519", "kid": id, "x": x }] }))
        };
        let routes = axum::Router::new()
            .route("/.well-known/openid-configuration", get(Json(json!({ "jwks_uri": format!("{url}/keys") }))))
            .route("/keys", get(keys));
        tokio::spawn(axum::serve(listener, routes).into_future());
        Self { url, key_id, fetches }
    }

    /// A server that trusts it, with the tenant `chain`.
    async fn site(&self, settings: &[(&str, &str)]) -> Site {
        let trust = [("SHELFGRAPH_OIDC_ISSUER", &*self.url), ("SHELFGRAPH_OIDC_AUDIENCE", "labels")];
        let site = Site::start_with(Place::new().await, 0, &[&trust, settings].concat()).await;
        site.operator.mutate("tenantCreate", json!({ "id: ID!": "chain" }), "secret").await;
        site
    }

    /// With `names` in every claim that the tests read roles from.
    fn token(&self, key_id: &str, names: &[&str]) -> String {
        let claims = json!({ "iss": self.url, "aud": "labels", "sub": "ann", "tenant": "chain", "stores": "*",
            "exp": jiff::Timestamp::now().as_second() + 900, "role": names, "shelfgraph_role": names, "groups": names,
            "realm_access": { "roles": names },
            "resource_access": { "labels": { "roles": names }, "wiki": { "roles": names } } });
        signed_as(key_id, &claims, &STANDARD.decode(SECRET).unwrap())
    }
}

fn signed(claims: &Value, secret: &[u8]) -> String {
    signed_as("one", claims, secret)
}

fn signed_as(key_id: &str, claims: &Value, secret: &[u8]) -> String {
    let header = Header { kid: Some(key_id.into()), ..Header::new(Algorithm::EdDSA) };
    jsonwebtoken::encode(&header, claims, &EncodingKey::from_ed_der(&[&PKCS8_START, secret].concat())).unwrap()
}

/// The token's role, or the code of its refusal.
async fn role_of(api: &Api, token: String) -> String {
    let answer = api.with_key(&token).raw("{ viewer { role } }", json!({})).await;
    answer["data"]["viewer"]["role"].as_str().or(answer["errors"][0]["extensions"]["code"].as_str()).unwrap().into()
}

#[tokio::test]
async fn a_claim_that_other_programs_share_gives_only_the_roles_that_are_mapped() {
    let issuer = Issuer::start().await;
    for (claim, expected) in [
        ("role", "ADMIN"),
        ("shelfgraph_role", "ADMIN"),
        ("/resource_access/labels/roles", "ADMIN"),
        ("/resource_access/wiki/roles", "FORBIDDEN"),
        ("/realm_access/roles", "FORBIDDEN"),
        ("groups", "FORBIDDEN"),
    ] {
        let site = issuer.site(&[("SHELFGRAPH_OIDC_ROLE_CLAIM", claim)]).await;
        assert_eq!(role_of(&site.operator, issuer.token("one", &["admin"])).await, expected, "{claim}");
        assert_eq!(site.processes[0].output().contains("--oidc-role ADMIN="), expected == "FORBIDDEN", "{claim}");
    }

    for claim in ["role", "/realm_access/roles"] {
        let roles = ("SHELFGRAPH_OIDC_ROLE", "LINKER=staff,ADMIN=shelf-admins,LINKER=cn=night");
        let site = issuer.site(&[("SHELFGRAPH_OIDC_ROLE_CLAIM", claim), roles]).await;
        for (names, expected) in [
            (&["admin"][..], "FORBIDDEN"),
            (&["Shelf-Admins"], "FORBIDDEN"),
            (&["admin", "staff"], "LINKER"),
            (&["cn=night"], "LINKER"),
            (&["staff", "shelf-admins"], "ADMIN"),
        ] {
            assert_eq!(role_of(&site.operator, issuer.token("one", names)).await, expected, "{claim}: {names:?}");
        }
    }
    Process::start(shelfgraph(&["serve", "--oidc-role", "shelf-admins=ADMIN"])).says("write ROLE=NAME").await;
}

#[tokio::test]
async fn a_slow_issuer_holds_up_only_tokens_with_an_unknown_key() {
    let issuer = Issuer::start().await;
    let site = issuer.site(&[]).await;
    let role_with = async |key_id| role_of(&site.operator, issuer.token(key_id, &["viewer"])).await;
    assert_eq!(role_with("one").await, "VIEWER");

    issuer.key_id.send_replace(None);
    let new_key = until("the new key", async || (role_with("two").await == "VIEWER").then_some(()));
    let known_key = async {
        until("a second fetch", async || (issuer.fetches.load(SeqCst) == 2).then_some(())).await;
        assert_eq!(role_with("one").await, "VIEWER");
        issuer.key_id.send_replace(Some("two"));
    };
    tokio::join!(new_key, known_key);
    assert_eq!(issuer.fetches.load(SeqCst), 2, "the known key was answered while that fetch was still open");
    assert_eq!(role_with("one").await, "UNAUTHENTICATED");
}

#[tokio::test]
async fn a_token_gives_its_tenant_role_and_stores_and_any_flaw_gives_nothing() {
    let issuer = Issuer::start().await;
    let secret = STANDARD.decode(SECRET).unwrap();
    let now = jiff::Timestamp::now().as_second();
    let roles = ("SHELFGRAPH_OIDC_ROLE", "VIEWER=viewer,LINKER=linker");
    let site = issuer.site(&[("SHELFGRAPH_OIDC_ROLE_CLAIM", "/realm/roles"), roles]).await;
    let api = &site.operator;
    let claims = json!({ "iss": issuer.url, "aud": "labels", "sub": "handheld-7", "exp": now + 900, "tenant": "chain",
        "realm": { "roles": ["offline", "viewer", "linker"] }, "stores": ["s"] });
    let viewer = api
        .with_key(&signed(&claims, &secret))
        .ask("{ viewer { name tenantId role storeIds isOperator } }", json!({}))
        .await;
    assert_eq!(
        viewer,
        json!({ "name": "handheld-7", "tenantId": "chain", "role": "LINKER", "storeIds": ["s"], "isOperator": false })
    );

    let error = async |token: String| api.with_key(&token).error("{ __typename }").await;
    for (claim, value, code) in [
        ("iss", json!("https://other.example"), "UNAUTHENTICATED"),
        ("aud", json!("other"), "UNAUTHENTICATED"),
        ("exp", json!(now - 60), "UNAUTHENTICATED"),
        ("exp", json!(null), "UNAUTHENTICATED"),
        ("nbf", json!(now + 600), "UNAUTHENTICATED"),
        ("tenant", json!("unknown"), "FORBIDDEN"),
        ("realm", json!({ "roles": [] }), "FORBIDDEN"),
        ("stores", json!(null), "FORBIDDEN"),
    ] {
        let mut flawed = claims.clone();
        flawed[claim] = value;
        assert_eq!(error(signed(&flawed, &secret)).await.as_deref(), Some(code), "{claim}");
    }
    let shared =
        jsonwebtoken::encode(&Header::default(), &claims, &EncodingKey::from_secret(PUBLIC.as_bytes()).unwrap())
            .unwrap();
    for token in [signed(&claims, &[7; 32]), shared] {
        assert_eq!(error(token).await.as_deref(), Some("UNAUTHENTICATED"));
    }
}
