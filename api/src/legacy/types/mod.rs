//! ECC models, the bridges, and the older system's records.

mod bridge;
mod ecc;
mod records;

pub use self::bridge::{Bridge, BridgeStatus, BridgeUse};
pub use self::ecc::{EccLink, EccModel};
pub use self::records::{DesignerLink, LinkV1, RenderedImage};
