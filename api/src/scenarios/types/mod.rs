//! The pack, its scenarios, and the explanation of their choice.

mod explanation;
mod pack;

pub use self::explanation::Explanation;
pub use self::pack::{CommunicationPack, CommunicationPackVersion, Scenario};
