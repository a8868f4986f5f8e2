//! Tokens from the OpenID Connect issuer that the operator has named.

use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::Value;
use shelfgraph_domain::access::Grant;
use shelfgraph_domain::id::{StoreId, TenantId};
use shelfgraph_domain::time::Moment;
use shelfgraph_storage::{Caller, Storage};

use super::issuer_keys::IssuerKeys;
use super::role_names::{RoleName, RoleNames};
use crate::fault::{Fault, Result};

#[derive(Clone, Debug)]
pub struct OidcOptions {
    pub issuer: String,
    pub audience: String,
    /// Each is a claim's name, or a JSON pointer to it.
    pub tenant_claim: String,
    pub role_claim: String,
    pub stores_claim: String,
    pub roles: Vec<RoleName>,
}

pub struct Issuer {
    options: OidcOptions,
    keys: IssuerKeys,
    roles: RoleNames,
}

fn rejected(cause: impl std::fmt::Display) -> Fault {
    tracing::debug!(%cause, "a token was refused");
    Fault::Unauthenticated
}

impl Issuer {
    pub fn new(options: OidcOptions) -> reqwest::Result<Self> {
        Ok(Self { keys: IssuerKeys::follow(&options.issuer)?, roles: RoleNames::of(&options), options })
    }

    pub(super) async fn caller(&self, token: &str, storage: &Storage) -> Result<Caller> {
        let claims = self.verified(token).await?;
        let options = &self.options;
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
        let role = self.roles.strongest(&texts(&options.role_claim));
        let stores = texts(&options.stores_claim);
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
            role: role.ok_or_else(|| {
                lacks("role that this server knows (see its option --oidc-role)", &options.role_claim)
            })?,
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
        let keys = self.keys.with(header.kid.as_deref()).await?;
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
        validation.validate_nbf = true;
        validation.leeway = 5;
        Ok(jsonwebtoken::decode(token, &key, &validation).map_err(rejected)?.claims)
    }
}
