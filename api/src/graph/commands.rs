//! Commands for gateways.

use std::time::Duration;

use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::delivery::command;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::id::ItemId;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Refusal, each, within};
use shelfgraph_domain::time::Moment;

use super::payloads::{BatchPayload, batch, rows};
use super::scalars::DateTime;
use crate::fault::Result;
use crate::session::Session;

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
    barcode: String,
    /// The action to perform.
    kind: CommandKind,
    /// How long the LED flashes for FLASH, or how long the page is shown for SHOW_PAGE. Otherwise null.
    seconds: Option<u32>,
    /// The page to show for SHOW_PAGE, counting from 0. Otherwise null.
    page: Option<u8>,
    /// The gateway must drop the command if it cannot perform it by this time.
    expires_at: DateTime,
}

/// An action that gateways must perform on some ESLs.
#[derive(InputObject)]
struct CommandInput {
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

impl Command {
    pub fn of((barcode, command::Command { kind, seconds, page, expires_at }): (Barcode, command::Command)) -> Self {
        Self { barcode: barcode.to_string(), kind: kind.into(), seconds, page, expires_at: expires_at.into() }
    }
}

impl CommandInput {
    fn parse(self, now: Moment) -> Checked<command::Command> {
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

#[derive(Default)]
pub struct CommandMutations;

#[Object]
impl CommandMutations {
    /// Asks the gateways to perform an action, such as flashing the LED, on some ESLs. `changed` counts the ESLs.
    async fn esls_command(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "The action to perform.")] command: CommandInput,
        #[graphql(default, desc = "The ESLs that get the command.")] barcodes: Vec<String>,
        #[graphql(default, desc = "Every ESL that shows one of these items also gets the command.")] item_ids: Vec<ID>,
    ) -> Result<BatchPayload> {
        let send = async {
            let store = Session::of(ctx).store(Action::Link, &store_id).await?;
            let items = each(rows("itemIds", item_ids, ItemId::parse)?, |id| id).at("itemIds")?;
            let barcodes = rows("barcodes", barcodes, |barcode| Barcode::parse(&barcode))?;
            Ok(store.delivery().send_command(command.parse(store.now()).at("command")?, barcodes, &items).await?)
        };
        batch("barcodes", send).await
    }
}
