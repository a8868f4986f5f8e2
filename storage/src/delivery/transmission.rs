//! A frame on its way to an ESL, and the id that its receipt quotes.

use std::fmt;

use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::esl_type::Rotation;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, quoted};

use crate::{EslKey, StoreKey};

#[derive(Debug)]
pub struct Transmission {
    pub id: TransmissionId,
    pub barcode: Barcode,
    pub esl_type: EslTypeId,
    /// The image is upright, as the shopper sees it. `None` blanks the page.
    pub png: Option<Vec<u8>>,
    pub rotation: Rotation,
}

#[derive(Clone, Copy, Debug)]
pub struct TransmissionId {
    pub(super) store: StoreKey,
    pub esl: EslKey,
    pub page: u8,
    pub sequence: u32,
}

impl TransmissionId {
    pub fn parse(text: &str) -> Checked<Self> {
        let read = || {
            let [store, esl, page, sequence] = Vec::from_iter(text.splitn(4, '.')).try_into().ok()?;
            Some(Self {
                store: store.parse().ok()?,
                esl: esl.parse().ok()?,
                page: page.parse().ok()?,
                sequence: sequence.parse().ok()?,
            })
        };
        read().ok_or_else(|| never_sent(text))
    }
}

pub(super) fn never_sent(id: &str) -> Refusal {
    Refusal::new(Code::TransmissionNotFound, format!("this store never handed out a transmission {}", quoted(id)))
}

impl fmt::Display for TransmissionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}.{}", self.store, self.esl, self.page, self.sequence)
    }
}
