//! An ESL as a store has registered it.

pub mod asset;
pub mod barcode;
pub mod esl_type;
pub mod health;
pub mod pricer;

use serde::{Deserialize, Serialize};

use self::barcode::Barcode;
use crate::id::{AssetId, EslTypeId, GatewayId};
use crate::library::Library;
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
    /// The position of the ESL on its asset.
    pub position: Option<i32>,
    pub battery_low: Option<bool>,
    pub last_seen_at: Option<Moment>,
    pub battery_millivolts: Option<i32>,
    pub signal_dbm: Option<i32>,
    /// The gateway that saw the ESL last. It is known only if gateways send their ids.
    pub gateway: Option<GatewayId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Barcode>,
    /// A retired ESL appears in no list. It keeps its row, so that it can be blanked, and so that its sequence numbers
    /// continue if it returns.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    /// When the ESL lost its link. A rollback uses this to find out whether a blank ESL has shown something else
    /// meanwhile.
    pub blank_since: Option<Moment>,
    /// Whether these details are a stand-in for a stored record that cannot be read.
    #[serde(skip)]
    pub is_unreadable: bool,
}

impl EslDetails {
    /// Takes from `other` the fields that describe the ESL's place in the store, and not the device itself.
    pub fn take_place_of(&mut self, other: &mut Self) {
        self.department = other.department.take();
        self.asset = other.asset.take();
        self.position = other.position.take();
    }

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
    /// Returns the ESL with its type. The type is the `named` one if given, otherwise the one that the ESL already has,
    /// and otherwise the one that its barcode names.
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
            (Some(id), _) => library.offered_type(id).at("eslTypeId")?.id.clone(),
            (None, Some(known)) if !known.details.retired || library.esl_types.contains_key(&known.esl_type) => {
                known.esl_type.clone()
            }
            (None, _) => {
                code.map(pricer::type_id).filter(|id| library.esl_types.contains_key(id)).ok_or_else(|| {
                    let cause = match code {
                        Some(code) => {
                            format!("the Pricer type {code} is not known: add the type {}, or", pricer::type_id(code))
                        }
                        None => format!("the barcode {barcode} does not tell its type:"),
                    };
                    Refusal::new(
                        Code::EslTypeRequired,
                        format!("{cause} name its type in linksSet (eslTypeId) or eslsReport (type)"),
                    )
                    .at("eslTypeId")
                })?
            }
        };
        let details = EslDetails {
            retired: false,
            is_unreadable: false,
            ..known.map(|known| known.details.clone()).unwrap_or_default()
        };
        Ok(Self { barcode: barcode.clone(), esl_type, details })
    }
}

pub fn unknown(barcode: &Barcode) -> Refusal {
    Refusal::new(Code::EslNotFound, format!("this store has no ESL {barcode}"))
}

pub fn unlinked(barcode: &Barcode) -> Refusal {
    Refusal::new(Code::NotLinked, format!("the ESL {barcode} has no link"))
}
