//! An ESL as a store has registered it.

use serde::{Deserialize, Serialize};

use crate::barcode::Barcode;
use crate::id::{AssetId, EslTypeId};
use crate::library::Library;
use crate::pricer;
use crate::refusal::{At, Checked, Code, Refusal};
use crate::time::{DAY, Moment};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Esl {
    pub barcode: Barcode,
    pub esl_type: EslTypeId,
    pub details: EslDetails,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EslDetails {
    pub department: Option<String>,
    pub asset: Option<AssetId>,
    /// On its asset.
    pub position: Option<i32>,
    pub battery_low: Option<bool>,
    pub last_seen_at: Option<Moment>,
}

impl EslDetails {
    pub fn unseen_days(&self, now: Moment) -> Option<i64> {
        Some((now.since(self.last_seen_at?).as_secs() / DAY.as_secs()) as i64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::FromRepr)]
#[repr(i64)]
pub enum EslState {
    Ok = 0,
    Waiting = 1,
    Failed = 2,
    Updating = 3,
}

impl Esl {
    /// The ESL with the type that was named, else the one that it has, else the one that its barcode tells.
    pub fn register(
        barcode: &Barcode,
        named: Option<&EslTypeId>,
        known: Option<&Self>,
        library: &Library,
    ) -> Checked<Self> {
        let code = barcode.pricer_type_code();
        if let Some(code) = code.filter(|&code| pricer::is_segment_display(code)) {
            let message = format!("{barcode} is a segment display (type {code}), which takes no image");
            return Err(Refusal::new(Code::SegmentDisplay, message).at("barcode"));
        }
        let esl_type = match (named, known) {
            (Some(id), _) => library.esl_type(id).at("eslTypeId")?.id.clone(),
            (None, Some(known)) => known.esl_type.clone(),
            (None, None) => {
                code.map(pricer::type_id).filter(|id| library.esl_types.contains_key(id)).ok_or_else(|| {
                    let cause = match code {
                        Some(code) => {
                            format!("the Pricer type {code} is not known: add the type {}, or", pricer::type_id(code))
                        }
                        None => format!("the barcode {barcode} does not tell its type:"),
                    };
                    Refusal::new(Code::EslTypeRequired, format!("{cause} name one with eslTypeId")).at("eslTypeId")
                })?
            }
        };
        let details = known.map(|known| known.details.clone()).unwrap_or_default();
        Ok(Self { barcode: barcode.clone(), esl_type, details })
    }
}
