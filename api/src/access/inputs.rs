//! The input for a new API key.

use async_graphql::{ID, InputObject};
use shelfgraph_domain::access::Grant;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, short_text};
use shelfgraph_domain::time::Moment;

use super::types::Role;
use crate::schema::scalars::{DateTime, optional};

/// A new API key.
#[derive(InputObject)]
pub struct ApiKeyInput {
    /// A name for the key. The server records it as the author of the key's changes.
    name: String,
    /// What the key is allowed to do.
    role: Role,
    /// The stores that the key can access. Leave it out for every store.
    store_ids: Option<Vec<ID>>,
    /// When the key stops working. Leave it out for a key that never expires.
    expires_at: Option<DateTime>,
}

impl ApiKeyInput {
    pub fn parse(self, now: Moment) -> Checked<(Grant, Option<Moment>)> {
        let expires_at = optional(self.expires_at).at("expiresAt")?;
        if let Some(past) = expires_at.filter(|&end| end <= now) {
            return Err(Refusal::invalid(format!("{past} is in the past")).at("expiresAt"));
        }
        short_text(&self.name).at("name")?;
        if self.name.trim().is_empty() {
            return Err(Refusal::invalid("a key needs a name, which the history gives as the author").at("name"));
        }
        if self.store_ids.as_ref().is_some_and(Vec::is_empty) {
            return Err(
                Refusal::invalid("name at least one store, or leave storeIds out for every store").at("storeIds")
            );
        }
        let stores = self.store_ids.map(|ids| each(ids, StoreId::parse)).transpose().at("storeIds")?;
        Ok((Grant { name: self.name, role: self.role.into(), stores, operator: false }, expires_at))
    }
}
