//! The `graphql-transport-ws` protocol.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_graphql::parser::types::OperationType;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::at_most;
use shelfgraph_storage::Caller;
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;

use crate::Server;
use crate::fault::Fault;
use crate::request::Parameters;

const PROTOCOL: &str = "graphql-transport-ws";
const TIME_TO_INITIALISE: Duration = Duration::from_secs(10);
/// A client that takes nothing for this long is gone, and can resume from its cursor if it is not.
const TIME_TO_READ: Duration = Duration::from_mins(5);
/// An operation waits when this many of a socket's messages are unsent, so a slow client holds no more.
const UNSENT: usize = 128;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Incoming {
    ConnectionInit { payload: Option<serde_json::Map<String, serde_json::Value>> },
    Subscribe { id: Arc<str>, payload: Parameters },
    Complete { id: Arc<str> },
    Ping {},
    Pong {},
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Outgoing {
    ConnectionAck,
    Pong,
    Next { id: Arc<str>, payload: Box<RawValue> },
    Error { id: Arc<str>, payload: Vec<async_graphql::ServerError> },
    Complete { id: Arc<str> },
}

/// A close code and its reason.
type Closing = (u16, &'static str);

const GONE: Closing = (1001, "Going away");

struct Connection {
    server: Arc<Server>,
    socket: WebSocket,
    caller: Option<Caller>,
    /// Tells of the caller, so that a key which lapses closes even a socket that is not being read.
    announce: Option<oneshot::Sender<Caller>>,
    operations: HashMap<Arc<str>, AbortOnDropHandle<()>>,
    outbox: mpsc::Sender<Outgoing>,
}

pub fn accept(server: Arc<Server>, upgrade: WebSocketUpgrade) -> Response {
    let upgrade = upgrade.read_buffer_size(4 << 10).write_buffer_size(8 << 10);
    upgrade.protocols([PROTOCOL]).max_message_size(limits::REQUEST_BYTES.get()).on_upgrade(async |socket| {
        let ((outbox, unsent), stop, _running) = (mpsc::channel(UNSENT), server.stop.clone(), server.requests.token());
        let (announce, authenticated) = oneshot::channel();
        let mut connection =
            Connection { server, socket, caller: None, announce: Some(announce), operations: HashMap::new(), outbox };
        let lapsed = async {
            match authenticated.await {
                Ok(caller) => Caller::lapsed(&caller).await,
                Err(_) => std::future::pending().await,
            }
        };
        let (code, reason) = tokio::select! {
            closing = connection.run(unsent) => closing,
            () = lapsed => (4403, "Forbidden"),
            () = stop.cancelled() => GONE,
        };
        connection.operations.clear();
        let close = connection.socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() })));
        _ = tokio::time::timeout(Duration::from_secs(1), close).await;
    })
}

impl Connection {
    async fn run(&mut self, mut unsent: mpsc::Receiver<Outgoing>) -> Closing {
        if self.socket.protocol().is_none() {
            return (4406, "Subprotocol not acceptable");
        }
        let (mut deadline, mut batch) = (pin!(tokio::time::sleep(TIME_TO_INITIALISE)), Vec::new());
        loop {
            let step = tokio::select! {
                incoming = self.socket.recv() => match incoming {
                    Some(Ok(Message::Text(text))) => self.receive(&text).await,
                    Some(Ok(Message::Binary(_))) => Err((4400, "Invalid message")),
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => Ok(()),
                    Some(Ok(Message::Close(_)) | Err(_)) | None => Err(GONE),
                },
                _ = unsent.recv_many(&mut batch, UNSENT) => {
                    tokio::time::timeout(TIME_TO_READ, self.send(batch.drain(..))).await.unwrap_or(Err(GONE))
                }
                () = &mut deadline, if self.caller.is_none() => Err((4408, "Connection initialisation timeout")),
            };
            if let Err(closing) = step {
                return closing;
            }
        }
    }

    async fn receive(&mut self, text: &str) -> Result<(), Closing> {
        match serde_json::from_str(text).map_err(|_| (4400, "Invalid message"))? {
            Incoming::ConnectionInit { .. } if self.caller.is_some() => Err((4429, "Too many initialisation requests")),
            Incoming::ConnectionInit { payload } => {
                let authorization = payload.iter().flatten().find(|(key, _)| key.eq_ignore_ascii_case("authorization"));
                let caller = self.server.authenticate(authorization.and_then(|(_, value)| value.as_str())).await;
                self.caller = Some(caller.map_err(|fault| match fault {
                    Fault::Unauthenticated | Fault::Forbidden(_) => (4403, "Forbidden"),
                    _ => (1013, "Try again shortly"),
                })?);
                if let Some((announce, caller)) = self.announce.take().zip(self.caller.clone()) {
                    _ = announce.send(caller);
                }
                self.send([Outgoing::ConnectionAck]).await
            }
            Incoming::Subscribe { id, .. } if self.operations.contains_key(&id) => {
                Err((4409, "Subscriber already exists"))
            }
            Incoming::Subscribe { id, payload } => {
                let caller = self.caller.clone().ok_or((4401, "Unauthorized"))?;
                let room = at_most(
                    self.operations.len() + 1,
                    limits::SUBSCRIPTIONS_PER_SOCKET.get(),
                    "operations on one socket",
                );
                let payload =
                    room.map_err(Fault::from).and_then(|()| self.server.rates.admit(&caller)).map(|()| payload);
                let running =
                    tokio::spawn(operate(self.server.clone(), caller, id.clone(), payload, self.outbox.clone()));
                self.operations.insert(id, AbortOnDropHandle::new(running));
                Ok(())
            }
            Incoming::Complete { id } => {
                self.operations.remove(&id);
                Ok(())
            }
            Incoming::Ping {} => self.send([Outgoing::Pong]).await,
            Incoming::Pong {} => Ok(()),
        }
    }

    async fn send(&mut self, messages: impl IntoIterator<Item = Outgoing>) -> Result<(), Closing> {
        for message in messages {
            if let Outgoing::Next { id, .. } | Outgoing::Error { id, .. } | Outgoing::Complete { id } = &message {
                // By address, since the client may have ended this operation and given its id to another.
                if !self.operations.get_key_value(id).is_some_and(|(running, _)| Arc::ptr_eq(running, id)) {
                    continue;
                } else if !matches!(message, Outgoing::Next { .. }) {
                    self.operations.remove(id);
                }
            }
            let text = serde_json::to_string(&message).map_err(|_| (4500, "Internal error"))?;
            self.socket.feed(Message::text(text)).await.map_err(|_| GONE)?;
        }
        self.socket.flush().await.map_err(|_| GONE)
    }
}

/// In a task of its own, so that a full socket stops it between events and never in the middle of a read.
async fn operate(
    server: Arc<Server>,
    caller: Caller,
    id: Arc<str>,
    parameters: Result<Parameters, Fault>,
    outbox: mpsc::Sender<Outgoing>,
) {
    let mut answers = match parameters.and_then(Parameters::prepare) {
        Ok(operation) if operation.kind == OperationType::Subscription => operation.subscribe(&server, caller).boxed(),
        Ok(operation) => futures_util::stream::iter([operation.execute(&server, caller).await]).boxed(),
        Err(fault) => futures_util::stream::iter([fault.into()]).boxed(),
    };
    let mut last = Outgoing::Complete { id: id.clone() };
    while let Some(answer) = answers.next().await {
        if answer.data.as_ref().is_none_or(|data| *data == async_graphql::Value::Null) {
            last = Outgoing::Error { id, payload: answer.errors };
            break;
        }
        // As text, an answer that waits takes a tenth of the memory.
        let Ok(payload) = to_raw_value(&answer) else { break };
        _ = outbox.send(Outgoing::Next { id: id.clone(), payload }).await;
    }
    _ = outbox.send(last).await;
}
