//! What gateways report about ESLs, and what it means when an ESL or a gateway is quiet.

use super::EslDetails;
use super::barcode::Barcode;
use super::esl_type::EslTypePatch;
use crate::id::GatewayId;
use crate::labels::problem::{Problem, ProblemCode};
use crate::library::settings::Settings;
use crate::time::{DAY, Moment, earliest};

#[derive(Clone, Debug)]
pub struct EslReport {
    pub barcode: Barcode,
    pub esl_type: Option<EslTypePatch>,
    pub aliases: Option<Vec<Barcode>>,
    pub image_lost: bool,
    pub battery_low: Option<bool>,
    pub battery_millivolts: Option<i32>,
    pub signal_dbm: Option<i32>,
    pub last_seen_at: Option<Moment>,
}

#[derive(Clone, Debug)]
pub struct Gateway {
    pub id: GatewayId,
    pub last_seen_at: Moment,
}

impl EslReport {
    /// Copies the report into `details`, unless the ESL has been seen more recently. A time in the future counts as
    /// `now`.
    pub fn apply(&self, details: &mut EslDetails, gateway: Option<&GatewayId>, now: Moment) {
        let seen = self.last_seen_at.map(|seen| seen.min(now));
        let is_own = details.gateway.is_none() || details.gateway.as_ref() == gateway;
        if seen.is_some() && (seen < details.last_seen_at || (seen == details.last_seen_at && !is_own)) {
            return;
        }
        details.last_seen_at = seen.or(details.last_seen_at);
        details.battery_low = self.battery_low.or(details.battery_low);
        details.battery_millivolts = self.battery_millivolts.or(details.battery_millivolts);
        details.signal_dbm = self.signal_dbm.or(details.signal_dbm);
        details.gateway = gateway.or(details.gateway.as_ref()).cloned();
    }
}

impl EslDetails {
    /// Returns the ESL's health problems, and the next moment at which time alone can change them or `unseenDays`.
    pub fn health(&self, settings: &Settings, now: Moment) -> (Vec<Problem>, Option<Moment>) {
        let mut problems = Vec::new();
        if self.retired {
            return (problems, None);
        }
        if self.battery_low == Some(true) {
            problems.push(Problem::new(ProblemCode::BatteryLow, "its battery is low; change it, or replace the ESL"));
        }
        let Some((seen, days)) = self.last_seen_at.zip(self.unseen_days(now)) else { return (problems, None) };
        let quiet_at = Some(seen + settings.esl_quiet()).filter(|&at| at > now);
        if quiet_at.is_none() {
            let message = format!("no gateway has seen it since {seen}; look for it, and replace or retire it");
            problems.push(Problem::new(ProblemCode::EslQuiet, message));
        }
        (problems, earliest(quiet_at, Some(seen + DAY * (days as u32 + 1))))
    }

    /// Whether the report that changed `before` into `self` may change the label. Most reports only postpone the
    /// label's timer.
    pub fn is_news(&self, before: &Self, settings: &Settings, now: Moment) -> bool {
        let was_long_ago = |seen| now.since(seen) > settings.esl_quiet().min(DAY) / 2;
        (self.battery_low == Some(true)) != (before.battery_low == Some(true))
            || (self.last_seen_at != before.last_seen_at && before.last_seen_at.is_none_or(was_long_ago))
    }
}

impl Gateway {
    pub fn is_quiet(&self, settings: &Settings, now: Moment) -> bool {
        now.since(self.last_seen_at) > settings.gateway_quiet()
    }

    pub fn problem(&self) -> Problem {
        let Self { id, last_seen_at } = self;
        let message =
            format!("the gateway {id} has not called since {last_seen_at}; start it, or delete it if it is gone");
        Problem::new(ProblemCode::GatewayQuiet, message)
    }
}

/// Returns the quiet gateway that leaves an ESL unreachable. This is the ESL's own gateway. If the ESL has none and all
/// gateways are quiet, it is the gateway that called last.
pub fn silent_gateway<'a>(
    gateways: &'a [Gateway],
    own: Option<&GatewayId>,
    settings: &Settings,
    now: Moment,
) -> Option<&'a Gateway> {
    let own = gateways.iter().find(|gateway| Some(&gateway.id) == own);
    own.or(gateways.iter().max_by_key(|gateway| gateway.last_seen_at)).filter(|gateway| gateway.is_quiet(settings, now))
}
