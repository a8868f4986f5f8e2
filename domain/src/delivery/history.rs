//! The display history: what each page of an ESL showed, from one receipt to the next.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::id::ItemId;
use crate::labels::{Hash, ImageSource};
use crate::money::Decimal;
use crate::time::Moment;

/// What a frame says. A blank one has nothing but its time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    /// The SLA timestamp of the change that it was drawn for.
    pub changed_at: Moment,
    pub image: Option<(ImageSource, Hash)>,
    /// The id and version of its design or ECC model.
    pub design: Option<(CompactString, i64)>,
    pub prices: Vec<(ItemId, Option<Decimal>)>,
}

/// A page's showings follow each other without a gap, so one's start is the end by which the one before is found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Showing {
    pub since: Moment,
    /// `None` while it is not known, as after a reboot.
    pub content: Option<Content>,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DisplayInterval {
    pub page: u8,
    pub showing: Showing,
    /// `None` while it lasts.
    pub until: Option<Moment>,
}

impl Showing {
    pub fn prices(&self) -> &[(ItemId, Option<Decimal>)] {
        self.content.as_ref().map_or(&[], |content| &content.prices)
    }
}
