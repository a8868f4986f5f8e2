//! API keys, roles, tenants and the caller.

use async_graphql::{Enum, ID, SimpleObject};
use shelfgraph_domain::access::Grant;
use shelfgraph_storage as storage;

use crate::schema::scalars::DateTime;

/// What an API key or a token is allowed to do.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::access::Role")]
pub enum Role {
    /// May do anything in the tenant. If it is limited by `storeIds`, it may do anything in those stores, but may not
    /// change what all stores share.
    Admin,
    /// May read, and change items and links.
    Editor,
    /// May read, and change links.
    Linker,
    /// May read, and may change nothing.
    Viewer,
    /// May claim and acknowledge transmissions, and report ESLs. It may not read other data.
    Gateway,
}

/// An API key, without its secret.
#[derive(SimpleObject)]
pub struct ApiKey {
    /// Identifies the key, for example in `apiKeyRevoke`. It is not the secret.
    id: ID,
    /// The key's name. The server records it as the author of the key's changes.
    name: String,
    /// What the key is allowed to do.
    role: Role,
    /// The stores that the key can access. Null if it can access every store.
    store_ids: Option<Vec<ID>>,
    /// When the key was created.
    created_at: DateTime,
    /// When the key stops working. Null if it never expires.
    expires_at: Option<DateTime>,
    /// When the key was revoked. Null if it has not been revoked.
    revoked_at: Option<DateTime>,
    /// True if the server was restored from a backup and the operator has not reviewed this key yet. Requests with a
    /// held key get KEY_HELD.
    is_held: bool,
}

/// The caller, as identified by the request's API key or token.
#[derive(SimpleObject)]
pub struct Viewer {
    /// The key's name. For a token, it is the email address, or else the subject.
    pub name: String,
    /// The id of the tenant that the caller belongs to.
    pub tenant_id: ID,
    /// What the caller is allowed to do.
    pub role: Role,
    /// The stores that the caller can access. Null if it can access every store.
    pub store_ids: Option<Vec<ID>>,
    /// True if the caller may also manage tenants and read the metrics.
    pub is_operator: bool,
    /// The id of the caller's API key. Null if the caller uses a token.
    pub key_id: Option<ID>,
    /// When the key or token stops working. Null if it never expires.
    pub expires_at: Option<DateTime>,
}

pub fn store_ids(grant: &Grant) -> Option<Vec<ID>> {
    grant.stores.as_ref().map(|stores| stores.iter().map(Into::into).collect())
}

impl From<storage::ApiKey> for ApiKey {
    fn from(key: storage::ApiKey) -> Self {
        Self {
            id: key.id.into(),
            role: key.grant.role.into(),
            store_ids: store_ids(&key.grant),
            name: key.grant.name,
            created_at: key.created_at.into(),
            expires_at: key.expires_at.map(Into::into),
            revoked_at: key.revoked_at.map(Into::into),
            is_held: key.is_held,
        }
    }
}

/// One retail chain on this server. A tenant cannot see the data of any other tenant.
#[derive(SimpleObject)]
pub struct Tenant {
    /// The id that the tenant was created with. It is unique on this server.
    pub id: ID,
}
