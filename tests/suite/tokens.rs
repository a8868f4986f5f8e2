//! Tokens from an OpenID Connect issuer.

use axum::Json;
use axum::routing::get;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::harness::{Place, Shop, Site};

/// The first key of RFC 8032's test vectors.
const SECRET: &str = "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=";
const PUBLIC: &str = "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=";
const PKCS8_START: [u8; 16] = [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

async fn issuer() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let x = URL_SAFE_NO_PAD.encode(STANDARD.decode(PUBLIC).unwrap());
    let routes = axum::Router::new()
        .route("/.well-known/openid-configuration", get(Json(json!({ "jwks_uri": format!("{url}/keys") }))))
        .route("/keys", get(Json(json!({ "keys": [{ "kty": "OKP", "crv": "Ed25519", "kid": "one", "x": x }] }))));
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}

fn signed(claims: &Value, secret: &[u8]) -> String {
    let header = Header { kid: Some("one".into()), ..Header::new(Algorithm::EdDSA) };
    jsonwebtoken::encode(&header, claims, &EncodingKey::from_ed_der(&[&PKCS8_START, secret].concat())).unwrap()
}

#[tokio::test]
async fn a_token_gives_its_tenant_role_and_stores_and_any_flaw_gives_nothing() {
    let (issuer, secret, now) = (issuer().await, STANDARD.decode(SECRET).unwrap(), jiff::Timestamp::now().as_second());
    let settings = [
        ("SHELFGRAPH_OIDC_ISSUER", &*issuer),
        ("SHELFGRAPH_OIDC_AUDIENCE", "labels"),
        ("SHELFGRAPH_OIDC_ROLE_CLAIM", "/realm/roles"),
    ];
    let site = Site::start_with(Place::new().await, 0, &settings).await;
    let api = Shop::open(&site, "chain", "REMOTE").await.api;
    let claims = json!({ "iss": issuer, "aud": "labels", "sub": "handheld-7", "exp": now + 900, "tenant": "chain",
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
