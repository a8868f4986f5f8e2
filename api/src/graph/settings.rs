//! A tenant's settings.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::library::settings;
use shelfgraph_domain::library::settings::SettingsPatch;

use super::links::RenderSystem;
use super::payloads::{UserError, attempt};
use crate::fault::{Result, in_input};
use crate::session::Session;

/// What holds for all the tenant's stores.
#[derive(SimpleObject)]
struct Settings {
    /// Of a new link, unless it or its store says otherwise.
    system: RenderSystem,
    /// Whether the merger waits for outside renderers, unless a store says otherwise.
    merger_waits: bool,
    /// How long the histories of displays, prices and links are kept.
    history_days: u32,
    /// An ESL that no gateway has seen for this long has the problem ESL_QUIET.
    esl_quiet_seconds: u32,
    /// A gateway that has not called for this long gives its ESLs the problem GATEWAY_QUIET.
    gateway_quiet_seconds: u32,
}

/// A change to the tenant's settings.
#[derive(InputObject)]
struct SettingsInput {
    /// STUDIO at first.
    system: Option<RenderSystem>,
    /// True at first.
    merger_waits: Option<bool>,
    /// 90 at first. What is older is deleted for good.
    history_days: Option<i32>,
    /// Six hours at first.
    esl_quiet_seconds: Option<i32>,
    /// Ten minutes at first. It must be longer than gateways wait in a claim.
    gateway_quiet_seconds: Option<i32>,
}

#[derive(SimpleObject)]
struct SettingsPayload {
    /// Null if the change was refused.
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
    /// The tenant's.
    async fn settings(&self, ctx: &Context<'_>) -> Result<Settings> {
        Ok(Session::of(ctx).library().await?.settings.clone().into())
    }
}

#[derive(Default)]
pub struct SettingsMutations;

#[Object]
impl SettingsMutations {
    /// Changes the tenant's settings.
    async fn settings_set(&self, ctx: &Context<'_>, input: SettingsInput) -> Result<SettingsPayload> {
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
