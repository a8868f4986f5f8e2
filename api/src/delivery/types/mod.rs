//! Gateways, transmissions, commands, and what the ESLs have shown.

mod command;
mod gateway;
mod history;
mod stale_prices;
mod transmission;

pub use self::command::{Command, CommandKind};
pub use self::gateway::Gateway;
pub use self::history::{DisplayFilter, ShowingConnection};
pub use self::stale_prices::StalePrices;
pub use self::transmission::Transmission;
