//! Commands for gateways.

use async_graphql::{Enum, SimpleObject};
use shelfgraph_domain::delivery::command;
use shelfgraph_domain::esls::barcode::Barcode;

use crate::schema::scalars::DateTime;

/// An action that a gateway can perform on an ESL.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "command::CommandKind")]
pub enum CommandKind {
    /// Flash the ESL's LED for `seconds`.
    Flash,
    /// Show `page` for `seconds`, and then show the first page again.
    ShowPage,
    /// The server offers all the ESL's pages again, to any gateway. A gateway that gets this command must send them,
    /// even if they seem unchanged.
    SendAgain,
}

/// An action that a gateway must perform on one ESL, such as flashing its LED.
#[derive(SimpleObject)]
pub struct Command {
    pub barcode: String,
    /// The action to perform.
    pub kind: CommandKind,
    /// How long the LED flashes for FLASH, or how long the page is shown for SHOW_PAGE. Otherwise null.
    pub seconds: Option<u32>,
    /// The page to show for SHOW_PAGE, counting from 0. Otherwise null.
    pub page: Option<u8>,
    /// The gateway must drop the command if it cannot perform it by this time.
    pub expires_at: DateTime,
}

impl Command {
    pub fn of((barcode, command::Command { kind, seconds, page, expires_at }): (Barcode, command::Command)) -> Self {
        Self { barcode: barcode.to_string(), kind: kind.into(), seconds, page, expires_at: expires_at.into() }
    }
}
