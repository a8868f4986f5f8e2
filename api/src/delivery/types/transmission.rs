//! A frame that a gateway has claimed.

use async_graphql::{ID, SimpleObject};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::library::Library;
use shelfgraph_render::{blank_png, turned_png};
use shelfgraph_storage as storage;

use crate::fault::{Fault, Result};

/// One attempt to deliver a frame, which is the image for one page of an ESL. The frame is reserved for the gateway
/// until the lease ends. If the ESL does not show it by then, the gateway must stop sending it.
#[derive(SimpleObject)]
pub struct Transmission {
    /// Identifies this attempt in `transmissionsRenew` and `transmissionsAcknowledge`.
    id: ID,
    barcode: String,
    page: u8,
    /// Rises with each frame that is claimed for this ESL. Drop a frame whose number is lower than that of the last
    /// frame for the same page.
    sequence: u32,
    /// The frame, as a PNG in base64. It is already rotated for the screen. An all-white image blanks the page.
    png: String,
}

impl Transmission {
    pub fn of(transmission: storage::Transmission, library: &Library) -> Result<Self> {
        let storage::Transmission { id, barcode, esl_type, png, rotation } = transmission;
        let esl_type = library.esl_type(&esl_type).map_err(Fault::internal)?;
        let png = match png {
            Some(png) => turned_png(png, rotation).map_err(Fault::internal)?,
            None => blank_png(&esl_type.panel, esl_type.display_rotation),
        };
        Ok(Self {
            id: id.into(),
            barcode: barcode.to_string(),
            page: id.page,
            sequence: id.sequence,
            png: STANDARD.encode(png),
        })
    }
}
