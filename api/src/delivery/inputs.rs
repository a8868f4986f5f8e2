//! The inputs for commands and receipts.

use std::time::Duration;

use async_graphql::{Enum, ID, InputObject};
use shelfgraph_domain::delivery::command;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Refusal, within};
use shelfgraph_domain::time::Moment;

use super::types::CommandKind;

/// An action that gateways must perform on some ESLs.
#[derive(InputObject)]
pub struct CommandInput {
    /// The action to perform.
    kind: CommandKind,
    /// How long the LED flashes for FLASH, or how long the page is shown for SHOW_PAGE. At most 3,600.
    #[graphql(default = 10)]
    seconds: i32,
    /// The page to show, counting from 0. Required for SHOW_PAGE, and not allowed for the other kinds.
    page: Option<i32>,
    /// The server drops the command if no gateway has claimed it within this time. At most 86,400.
    #[graphql(default = 60)]
    expires_in_seconds: i32,
}

impl CommandInput {
    pub fn parse(self, now: Moment) -> Checked<command::Command> {
        if self.page.is_some() != (self.kind == CommandKind::ShowPage) {
            return Err(Refusal::invalid("SHOW_PAGE needs a page, and the other kinds take none").at("page"));
        }
        let lifetime = within(self.expires_in_seconds, 1..=86_400).map(Duration::from_secs).at("expiresInSeconds")?;
        let seconds = within(self.seconds, 1..=3_600).at("seconds")?;
        Ok(command::Command {
            kind: self.kind.into(),
            seconds: (self.kind != CommandKind::SendAgain).then_some(seconds),
            page: self.page.map(|page| within(page, 0..=limits::ESL_PAGES - 1)).transpose().at("page")?,
            expires_at: now + lifetime,
        })
    }
}

/// The result of a transmission.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "shelfgraph_domain::delivery::Outcome")]
pub enum Outcome {
    /// The ESL itself has confirmed that it shows the frame.
    Shown,
    /// The gateway has stopped trying to send the frame. The server will offer it again.
    Failed,
}

/// A gateway's report of the result of one transmission.
#[derive(InputObject)]
pub struct ReceiptInput {
    /// The id that `transmissionsClaim` gave for the transmission.
    pub transmission_id: ID,
    /// Whether the ESL shows the frame.
    pub outcome: Outcome,
    /// Why the transmission failed. The text appears as `Esl.failure`.
    pub detail: Option<String>,
}
