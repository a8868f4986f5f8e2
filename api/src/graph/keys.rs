//! Tenants and API keys.

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::{Action, Grant};
use shelfgraph_domain::id::{StoreId, TenantId};
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, short_text};

use super::payloads::{UserError, attempt};
use crate::fault::Result;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::access::Role")]
enum Role {
    /// May do anything in the tenant. With `storeIds`, anything in those stores, and nothing that all stores share.
    Admin,
    /// May read, and change items and links.
    Editor,
    /// May read, and change links.
    Linker,
    /// May read.
    Viewer,
    /// May claim and acknowledge transmissions and report ESLs, and may not read.
    Gateway,
}

#[derive(InputObject)]
struct ApiKeyInput {
    /// Recorded as the author of what the key creates.
    name: String,
    role: Role,
    /// Leave it out for every store.
    store_ids: Option<Vec<ID>>,
}

#[derive(SimpleObject)]
struct KeyPayload {
    /// Only its hash is kept, so it cannot be shown again.
    secret: Option<String>,
    user_errors: Vec<UserError>,
}

impl ApiKeyInput {
    fn grant(self) -> Checked<Grant> {
        short_text(&self.name).at("name")?;
        if self.store_ids.as_ref().is_some_and(Vec::is_empty) {
            return Err(
                Refusal::invalid("name at least one store, or leave storeIds out for every store").at("storeIds")
            );
        }
        let stores = self.store_ids.map(|ids| each(ids, StoreId::parse)).transpose().at("storeIds")?;
        Ok(Grant { name: self.name, role: self.role.into(), stores, operator: false })
    }
}

#[derive(Default)]
pub struct KeyMutations;

#[Object]
impl KeyMutations {
    /// Needs the operator's key. The answer holds the new tenant's first admin key.
    async fn tenant_create(&self, ctx: &Context<'_>, id: ID) -> Result<KeyPayload> {
        let session = Session::of(ctx);
        session.tenant(Action::Operate)?;
        let create =
            async { Ok(session.server.storage.create_tenant(&TenantId::parse(id).at("id")?).await?.at("id")?) };
        attempt(create).await.map(|(secret, user_errors)| KeyPayload { secret, user_errors })
    }

    async fn api_key_create(&self, ctx: &Context<'_>, input: ApiKeyInput) -> Result<KeyPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let create = async { Ok(tenant.create_key(&input.grant().at("input")?).await?) };
        attempt(create).await.map(|(secret, user_errors)| KeyPayload { secret, user_errors })
    }
}
