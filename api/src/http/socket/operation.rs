//! Runs one operation of a socket, and queues its messages.

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use async_graphql::{ServerError, Value};
use futures_util::{StreamExt, stream};
use serde::Serialize;
use shelfgraph_storage::Caller;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::Server;
use crate::fault::Result;
use crate::memory_pool::FREE_BYTES;
use crate::request::{Answer, Meter, Parameters, Text, cut_off};

/// An operation waits when this many bytes of a socket's messages are unsent. This limits the memory that a slow client
/// can hold.
const UNSENT_BYTES: usize = FREE_BYTES;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Message<'a> {
    Next { id: &'a str, payload: Answer },
    Error { id: &'a str, payload: Vec<ServerError> },
    Complete { id: &'a str },
}

pub struct Outgoing {
    pub id: Arc<str>,
    pub is_last: bool,
    pub text: Text,
    _room: Option<OwnedSemaphorePermit>,
}

#[derive(Clone)]
pub struct Outbox {
    messages: mpsc::UnboundedSender<Outgoing>,
    room: Arc<Semaphore>,
}

impl Outbox {
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Outgoing>) {
        let (messages, unsent) = mpsc::unbounded_channel();
        (Self { messages, room: Arc::new(Semaphore::new(UNSENT_BYTES)) }, unsent)
    }

    async fn send(&self, id: &Arc<str>, message: Message<'_>, meter: &Meter) -> Result<()> {
        let is_last = !matches!(message, Message::Next { .. });
        let text = Text::of(&message, meter)?;
        // The message is dropped before the wait, because its text takes only a tenth of the memory.
        drop(message);
        let room = self.room.clone().acquire_many_owned(text.bytes().min(UNSENT_BYTES) as u32).await.ok();
        _ = self.messages.send(Outgoing { id: id.clone(), is_last, text, _room: room });
        Ok(())
    }
}

pub struct Running {
    pub server: Arc<Server>,
    pub caller: Caller,
    pub id: Arc<str>,
    pub meter: Arc<Meter>,
    pub outbox: Outbox,
}

impl Running {
    /// Each operation needs a task of its own. A full socket then stops it between events, and never in the middle of a
    /// database read.
    pub async fn run(self, parameters: Result<Parameters>) {
        let id = &self.id;
        if let Err(fault) = self.answer(parameters).await {
            _ = self.outbox.send(id, Message::Error { id, payload: Answer::from(fault).errors }, &self.meter).await;
        }
    }

    async fn answer(&self, parameters: Result<Parameters>) -> Result<()> {
        let Self { server, caller, id, meter, outbox } = self;
        let operation = parameters?.prepare(meter).await?;
        meter.hold_input()?;
        let kind = operation.kind;
        let mut answers = match kind {
            OperationType::Subscription => operation.subscribe(server, caller.clone()).boxed(),
            _ => stream::iter([operation.execute(server, caller.clone()).await]).boxed(),
        };
        while let Some(answer) = answers.next().await {
            meter.end_work().map_err(|fault| cut_off(fault, kind))?;
            if answer.data.as_ref().is_none_or(|data| *data == Value::Null) {
                return outbox.send(id, Message::Error { id, payload: answer.errors }, meter).await;
            }
            outbox
                .send(id, Message::Next { id, payload: answer }, meter)
                .await
                .map_err(|fault| cut_off(fault, kind))?;
        }
        outbox.send(id, Message::Complete { id }, meter).await
    }
}
