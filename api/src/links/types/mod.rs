//! Links, their history and auto-unlink rules.

mod auto_unlink;
mod history;
mod link;

pub use self::auto_unlink::UnlinkRule;
pub use self::history::{LinkChange, Place};
pub use self::link::{Link, LinkStatus, LinkedItem, RenderSystem};
