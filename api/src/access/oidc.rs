//! Tokens from the OpenID Connect issuer that the operator has named.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::JwkSet;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde_json::Value;
use shelfgraph_domain::access::{Grant, Role};
use shelfgraph_domain::id::{StoreId, TenantId};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{Caller, Storage};
use tokio::sync::Mutex;

use crate::fault::{Fault, Result};

/// The issuer's keys are fetched again after this long, so that one which it has withdrawn stops counting.
const KEYS_KEPT: Duration = Duration::from_mins(10);
/// And for a token with an unknown key, but no more often than this.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct OidcOptions {
    pub issuer: String,
    pub audience: String,
    /// Each is a claim's name, or a JSON pointer to it.
    pub tenant_claim: String,
    pub role_claim: String,
    pub stores_claim: String,
}

pub struct Issuer {
    options: OidcOptions,
    http: reqwest::Client,
    /// With when they were last asked for.
    keys: Mutex<(Option<Arc<JwkSet>>, Option<Instant>)>,
}

#[derive(Deserialize)]
struct Discovery {
    jwks_uri: String,
}

fn rejected(cause: impl std::fmt::Display) -> Fault {
    tracing::debug!(%cause, "a token was refused");
    Fault::Unauthenticated
}

impl Issuer {
    pub fn new(options: OidcOptions) -> reqwest::Result<Self> {
        Ok(Self { options, http: reqwest::Client::builder().timeout(PATIENCE).build()?, keys: Mutex::default() })
    }

    pub(super) async fn caller(&self, token: &str, storage: &Storage) -> Result<Caller> {
        let (claims, options) = (self.verified(token).await?, &self.options);
        let texts = |name: &str| {
            let claim = claims.get(name).or_else(|| claims.pointer(name));
            let values =
                claim.map_or(&[][..], |claim| claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice));
            Vec::from_iter(values.iter().filter_map(Value::as_str))
        };
        let lacks =
            |what: &str, claim: &str| Fault::Forbidden(format!("the token names no {what} in its claim {claim}"));
        let tenant = match texts(&options.tenant_claim)[..] {
            [id] => storage.tenant(&TenantId::parse(id).map_err(rejected)?).await?,
            _ => None,
        };
        let tenant = tenant.ok_or_else(|| lacks("tenant of this server", &options.tenant_claim))?;
        let (roles, stores) = (texts(&options.role_claim), texts(&options.stores_claim));
        let is_named = |role: &Role| roles.iter().any(|name| name.eq_ignore_ascii_case(&format!("{role:?}")));
        let role = [Role::Admin, Role::Editor, Role::Linker, Role::Viewer, Role::Gateway].into_iter().find(is_named);
        if stores.is_empty() {
            return Err(lacks("stores (\"*\" is all of them)", &options.stores_claim));
        }
        let grant = Grant {
            name: ["email", "preferred_username", "sub"]
                .into_iter()
                .flat_map(texts)
                .next()
                .unwrap_or_default()
                .to_owned(),
            role: role.ok_or_else(|| lacks("role", &options.role_claim))?,
            stores: (!stores.contains(&"*")).then(|| stores.into_iter().flat_map(StoreId::parse).collect()),
            operator: false,
        };
        let expires_at = claims["exp"].as_f64().map(|seconds| Moment((seconds * 1e6) as i64));
        Ok(Caller { tenant, grant, key_id: None, expires_at })
    }

    async fn verified(&self, token: &str) -> Result<Value> {
        let header = jsonwebtoken::decode_header(token).map_err(rejected)?;
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
            return Err(rejected("it is not signed with a public key"));
        }
        let keys = self.keys(header.kid.as_deref()).await?;
        let key = match (&header.kid, &keys.keys[..]) {
            (Some(id), _) => keys.find(id),
            (None, [only]) => Some(only),
            (None, _) => None,
        };
        let key =
            DecodingKey::from_jwk(key.ok_or_else(|| rejected("the issuer has no such key"))?).map_err(rejected)?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.options.issuer]);
        validation.set_audience(&[&self.options.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.validate_nbf, validation.leeway) = (true, 5);
        Ok(jsonwebtoken::decode(token, &key, &validation).map_err(rejected)?.claims)
    }

    /// While the issuer is away, the keys that it last gave still count.
    async fn keys(&self, wanted: Option<&str>) -> Result<Arc<JwkSet>> {
        let (keys, asked_at) = &mut *self.keys.lock().await;
        let has_it = keys.as_ref().is_some_and(|keys| wanted.is_none_or(|id| keys.find(id).is_some()));
        if asked_at.is_none_or(|at| at.elapsed() > if has_it { KEYS_KEPT } else { BETWEEN_FETCHES }) {
            match self.fetch().await {
                Ok(fetched) => *keys = Some(Arc::new(fetched)),
                Err(error) => tracing::warn!(error = %error.without_url(), "cannot fetch the OIDC issuer's keys"),
            }
            *asked_at = Some(Instant::now());
        }
        keys.clone().ok_or(Fault::Unavailable)
    }

    async fn fetch(&self) -> reqwest::Result<JwkSet> {
        let address = format!("{}/.well-known/openid-configuration", self.options.issuer.trim_end_matches('/'));
        let Discovery { jwks_uri } = self.http.get(address).send().await?.error_for_status()?.json().await?;
        self.http.get(jwks_uri).send().await?.error_for_status()?.json().await
    }
}
