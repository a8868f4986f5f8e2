//! ESLs, their lists and counts, ESL types and assets.

mod asset;
mod counts;
mod esl;
mod esl_type;
mod list;

pub use self::asset::Asset;
pub use self::counts::{EslCounts, ProblemCount};
pub use self::esl::{Esl, EslState};
pub use self::esl_type::{Color, EslType};
pub use self::list::{EslConnection, EslFilter};
