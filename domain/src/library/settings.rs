//! What a tenant has chosen for all its stores.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::links::RenderSystem;
use crate::refusal::{At, Checked, within};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub system: RenderSystem,
    pub merger_waits: bool,
    pub history_days: u32,
    pub esl_quiet_seconds: u32,
    pub gateway_quiet_seconds: u32,
}

#[derive(Clone, Debug)]
pub struct SettingsPatch {
    pub system: Option<RenderSystem>,
    pub merger_waits: Option<bool>,
    pub history_days: Option<i32>,
    pub esl_quiet_seconds: Option<i32>,
    pub gateway_quiet_seconds: Option<i32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            system: RenderSystem::Studio,
            merger_waits: true,
            history_days: 90,
            esl_quiet_seconds: 6 * 3600,
            gateway_quiet_seconds: 600,
        }
    }
}

impl Settings {
    pub fn esl_quiet(&self) -> Duration {
        Duration::from_secs(self.esl_quiet_seconds.into())
    }

    pub fn gateway_quiet(&self) -> Duration {
        Duration::from_secs(self.gateway_quiet_seconds.into())
    }

    /// Whether a pass could have a different result with the `other` settings.
    pub fn affects_labels(&self, other: &Self) -> bool {
        (self.merger_waits, self.esl_quiet_seconds) != (other.merger_waits, other.esl_quiet_seconds)
    }
}

impl SettingsPatch {
    pub fn apply(self, present: &Settings) -> Checked<Settings> {
        let number = |given: Option<i32>, kept, range| given.map_or(Ok(kept), |given| within(given, range));
        let seconds = |given, kept| number(given, kept, 1..=365 * 86_400);
        Ok(Settings {
            system: self.system.unwrap_or(present.system),
            merger_waits: self.merger_waits.unwrap_or(present.merger_waits),
            history_days: number(self.history_days, present.history_days, 0..=3_660).at("historyDays")?,
            esl_quiet_seconds: seconds(self.esl_quiet_seconds, present.esl_quiet_seconds).at("eslQuietSeconds")?,
            gateway_quiet_seconds: seconds(self.gateway_quiet_seconds, present.gateway_quiet_seconds)
                .at("gatewayQuietSeconds")?,
        })
    }
}
