//! The input for the tenant's settings.

use async_graphql::InputObject;

use crate::links::types::RenderSystem;

/// A change to the tenant's settings.
#[derive(InputObject)]
pub struct SettingsInput {
    /// The track of a new link, unless the link or its store names another. A new tenant has STUDIO.
    pub system: Option<RenderSystem>,
    /// Whether the server waits for an outside renderer's image before it sends a label. A new tenant has true.
    pub merger_waits: Option<bool>,
    /// How many days the server keeps the histories. Older entries are deleted permanently. A new tenant has 90.
    pub history_days: Option<i32>,
    /// An ESL that no gateway has heard for this long has the problem ESL_QUIET. A new tenant has six hours.
    pub esl_quiet_seconds: Option<i32>,
    /// If a gateway has not called for this long, its ESLs have the problem GATEWAY_QUIET. It must be longer than the
    /// `waitSeconds` of the gateways' claims. A new tenant has ten minutes.
    pub gateway_quiet_seconds: Option<i32>,
}
