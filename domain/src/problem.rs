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
    NoDesign,
    PictureMissing,
    PriceInvalid,
    PriceMissing,
    RenderFailed,
    RendererLate,
    RuleFailed,
}

impl ProblemCode {
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;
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
}
