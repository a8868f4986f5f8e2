//! A tenant's settings.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::library::settings;
use shelfgraph_domain::library::settings::SettingsPatch;

use super::links::RenderSystem;
use super::payloads::{UserError, attempt};
use crate::fault::{Result, in_input};
use crate::session::Session;

/// The settings that apply to all the tenant's stores.
#[derive(SimpleObject)]
struct Settings {
    /// The track of a new link, unless the link or its store names another.
    system: RenderSystem,
    /// Whether the server waits for an outside renderer's image before it sends a label. A store can override this.
    merger_waits: bool,
    /// How many days the server keeps the display history, the price history and the link history.
    history_days: u32,
    /// An ESL that no gateway has heard for this long has the problem ESL_QUIET.
    esl_quiet_seconds: u32,
    /// If a gateway has not called the server for this long, its ESLs have the problem GATEWAY_QUIET.
    gateway_quiet_seconds: u32,
}

/// A change to the tenant's settings.
#[derive(InputObject)]
struct SettingsInput {
    /// The track of a new link, unless the link or its store names another. A new tenant has STUDIO.
    system: Option<RenderSystem>,
    /// Whether the server waits for an outside renderer's image before it sends a label. A new tenant has true.
    merger_waits: Option<bool>,
    /// How many days the server keeps the histories. Older entries are deleted permanently. A new tenant has 90.
    history_days: Option<i32>,
    /// An ESL that no gateway has heard for this long has the problem ESL_QUIET. A new tenant has six hours.
    esl_quiet_seconds: Option<i32>,
    /// If a gateway has not called for this long, its ESLs have the problem GATEWAY_QUIET. It must be longer than the
    /// `waitSeconds` of the gateways' claims. A new tenant has ten minutes.
    gateway_quiet_seconds: Option<i32>,
}

/// The result of changing the tenant's settings.
#[derive(SimpleObject)]
struct SettingsPayload {
    /// The settings after the change. Null if the request was refused.
    settings: Option<Settings>,
    user_errors: Vec<UserError>,
}

impl From<settings::Settings> for Settings {
    fn from(settings: settings::Settings) -> Self {
        let settings::Settings { system, merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds } =
            settings;
        Self { system: system.into(), merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds }
    }
}

#[derive(Default)]
pub struct SettingsQueries;

#[Object]
impl SettingsQueries {
    /// The settings that apply to all the tenant's stores.
    async fn settings(&self, ctx: &Context<'_>) -> Result<Settings> {
        Ok(Session::of(ctx).library().await?.settings.clone().into())
    }
}

#[derive(Default)]
pub struct SettingsMutations;

#[Object]
impl SettingsMutations {
    /// Changes the tenant's settings.
    async fn settings_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The settings to change. Those that are left out keep their values.")] input: SettingsInput,
    ) -> Result<SettingsPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let SettingsInput { system, merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds } = input;
        let patch = SettingsPatch {
            system: system.map(Into::into),
            merger_waits,
            history_days,
            esl_quiet_seconds,
            gateway_quiet_seconds,
        };
        let set = in_input(async { Ok(tenant.set_settings(patch).await??.into()) });
        attempt(set).await.map(|(settings, user_errors)| SettingsPayload { settings, user_errors })
    }
}
