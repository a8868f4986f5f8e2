//! An offer: a price or properties that override an item's own values for a period of time.

use serde::{Deserialize, Serialize};

use super::Properties;
use crate::id::OfferId;
use crate::money::Decimal;
use crate::refusal::Refusal;
use crate::time::{Period, StoreTime};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct Offer {
    pub id: OfferId,
    pub price: Option<Decimal>,
    pub properties: Properties,
    pub period: Period,
}

/// An offer in the form of the API's `OfferInput`.
#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: String,
    price: Option<Decimal>,
    #[serde(default, skip_serializing_if = "Properties::is_empty")]
    properties: Properties,
    from: Option<String>,
    until: Option<String>,
}

impl From<Offer> for Written {
    fn from(Offer { id, price, properties, period }: Offer) -> Self {
        let [from, until] = [period.from, period.until].map(|time| time.map(|time| time.to_string()));
        Self { id: id.to_string(), price, properties, from, until }
    }
}

impl TryFrom<Written> for Offer {
    type Error = Refusal;

    fn try_from(Written { id, price, properties, from, until }: Written) -> Result<Self, Refusal> {
        let [from, until] = [from, until].map(|text| text.as_deref().map(StoreTime::parse).transpose());
        Ok(Self { id: OfferId::parse(id)?, price, properties, period: Period { from: from?, until: until? } })
    }
}
