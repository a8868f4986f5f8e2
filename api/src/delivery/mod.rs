//! How images reach the ESLs: gateways, transmissions, commands and the display history.

mod inputs;
pub mod mutations;
pub mod presence;
pub mod queries;
pub mod types;
