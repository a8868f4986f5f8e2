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
    const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// A quiet gateway is found when an ESL is read, so nothing can be counted or filtered by it.
    pub fn stored_names() -> impl Iterator<Item = &'static str> {
        Self::NAMES.iter().copied().filter(|&name| name != <&str>::from(Self::GatewayQuiet))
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
}
