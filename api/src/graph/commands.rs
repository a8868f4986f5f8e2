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

/// What a gateway can be asked to do.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "command::CommandKind")]
pub enum CommandKind {
    /// Flash the ESL's LED for `seconds`.
    Flash,
    /// Show `page` for `seconds`, and then the first again.
    ShowPage,
    /// All the ESL's pages are handed out again, to any gateway. One that gets this must not skip them as unchanged.
    SendAgain,
}

/// Something for a gateway to do to one ESL.
#[derive(SimpleObject)]
pub struct Command {
    barcode: String,
    /// What to do.
    kind: CommandKind,
    /// For FLASH and SHOW_PAGE.
    seconds: Option<u32>,
    /// For SHOW_PAGE.
    page: Option<u8>,
    /// Drop it if it cannot be done by then.
    expires_at: DateTime,
}

/// What to have done to some ESLs.
#[derive(InputObject)]
struct CommandInput {
    /// What to do.
    kind: CommandKind,
    /// For FLASH and SHOW_PAGE: at most 3,600.
    #[graphql(default = 10)]
    seconds: i32,
    /// SHOW_PAGE needs it.
    page: Option<i32>,
    /// It is dropped if no gateway has taken it by then: at most 86,400.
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
    /// Has a command sent to some ESLs, and to all that show some items. `changed` counts the ESLs.
    async fn esls_command(
        &self,
        ctx: &Context<'_>,
        store_id: ID,
        #[graphql(desc = "What to have done.")] command: CommandInput,
        #[graphql(default)] barcodes: Vec<String>,
        #[graphql(default)] item_ids: Vec<ID>,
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
