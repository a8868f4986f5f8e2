//! Whatever keeps an ESL from showing what its design asks for.

use serde::{Deserialize, Serialize};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ProblemCode {
    BarcodeInvalid,
    BatteryLow,
    DoesNotFit,
    EslQuiet,
    GatewayQuiet,
    GlyphMissing,
    ItemMissing,
    ItemNotShown,
    NoDesign,
    PictureMissing,
    PriceInvalid,
    PriceMissing,
    RecordUnreadable,
    RenderFailed,
    RendererLate,
    RestoreHold,
    RuleFailed,
}

impl ProblemCode {
    const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// Returns the names of the problem codes that are stored. A quiet gateway and a hold are found only when an ESL is
    /// read, so ESLs cannot be counted or filtered by those two codes.
    pub fn stored_names() -> impl Iterator<Item = &'static str> {
        let found_by_reading = [Self::GatewayQuiet, Self::RestoreHold].map(<&str>::from);
        Self::NAMES.iter().copied().filter(move |name| !found_by_reading.contains(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub code: ProblemCode,
    pub message: String,
}

impl Problem {
    pub fn new(code: ProblemCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn unreadable(record: &str, cure: &str) -> Self {
        Self::new(ProblemCode::RecordUnreadable, format!("the stored record of {record} is damaged; {cure}"))
    }

    pub fn restore_hold() -> Self {
        let message =
            "its image comes from a backup and is held back; send its items' prices again, or call storeRelease";
        Self::new(ProblemCode::RestoreHold, message)
    }
}
