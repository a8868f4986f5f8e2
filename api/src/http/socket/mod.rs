//! The `graphql-transport-ws` protocol.

mod frames;
mod operation;

use std::borrow::Cow;
use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use hyper_util::rt::TokioIo;
use serde::Deserialize;
use serde_json::value::RawValue;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{at_most, short_text};
use shelfgraph_storage::Caller;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_util::task::AbortOnDropHandle;

use self::frames::{Frames, READ_BYTES};
use self::operation::{Outbox, Outgoing, Running};
use super::connection::{Peer, Wire};
use crate::Server;
use crate::fault::{Fault, Result};
use crate::memory_pool::{FREE_BYTES, Hold};
use crate::request::{Meter, Parameters, Text, from_json};

const PROTOCOL: &str = "graphql-transport-ws";
const TIME_TO_INITIALISE: Duration = Duration::from_secs(10);
/// A client that reads nothing for this long is treated as gone. It can connect again, and resume from its cursor.
const TIME_TO_READ: Duration = Duration::from_mins(5);
const MESSAGES_IN_A_WRITE: usize = 128;

/// The payload stays text until there is room to parse it.
#[derive(Deserialize)]
struct Incoming<'a> {
    #[serde(rename = "type")]
    kind: Kind,
    id: Option<Arc<str>>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    ConnectionInit,
    Subscribe,
    Complete,
    Ping,
    Pong,
}

/// A close code and its reason.
type Closing = (u16, Cow<'static, str>);

const GONE: Closing = (1001, Cow::Borrowed("Going away"));
const INVALID: Closing = (4400, Cow::Borrowed("Invalid message"));
const FORBIDDEN: Closing = (4403, Cow::Borrowed("Forbidden"));

struct Connection {
    server: Arc<Server>,
    peer: Arc<Peer>,
    caller: Option<(Caller, Hold)>,
    /// Sends the caller to the code that watches its key. An expired or revoked key then closes the socket, even if the
    /// client is not reading.
    announce: Option<oneshot::Sender<Caller>>,
    operations: HashMap<Arc<str>, AbortOnDropHandle<()>>,
    outbox: Outbox,
}

type Socket = WebSocketStream<Frames>;

/// Upgrades the request to a WebSocket. Returns `None` if the request does not ask for one.
pub fn accept(server: &Arc<Server>, peer: &Arc<Peer>, request: &mut Request) -> Option<Response> {
    let mut response = create_response_with_body(request, Body::empty).ok()?;
    let offers = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL).iter().filter_map(|it| it.to_str().ok());
    let has_protocol = offers.flat_map(|offer| offer.split(',')).any(|name| name.trim() == PROTOCOL);
    if has_protocol {
        response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(PROTOCOL));
    }
    let upgrade = hyper::upgrade::on(request);
    let server = server.clone();
    let peer = peer.clone();
    server.requests.clone().spawn(async move {
        let Some(parts) = upgrade.await.ok().and_then(|it| it.downcast::<TokioIo<Wire>>().ok()) else { return };
        let mut wire = parts.io.into_inner();
        wire.time_to_read = TIME_TO_READ;
        converse(server, peer, open(Frames::new(wire, parts.read_buf)).await, has_protocol).await;
    });
    Some(response)
}

/// [`Frames`] limits what is read, so tungstenite's read limits are off. The write buffer is limited because a client
/// that pings and never reads would fill it with pongs.
async fn open(frames: Frames) -> Socket {
    let config = WebSocketConfig::default().read_buffer_size(READ_BYTES).max_message_size(None).max_frame_size(None);
    let config = config.write_buffer_size(8 << 10).max_write_buffer_size(2 * FREE_BYTES);
    WebSocketStream::from_raw_socket(frames, Role::Server, Some(config)).await
}

async fn converse(server: Arc<Server>, peer: Arc<Peer>, mut socket: Socket, has_protocol: bool) {
    let (outbox, mut unsent) = Outbox::new();
    let (announce, authenticated) = oneshot::channel();
    let stop = server.stop.clone();
    let mut interrupted = pin!(async {
        let initialised = tokio::select! {
            caller = tokio::time::timeout(TIME_TO_INITIALISE, authenticated) => caller,
            () = peer.dismissed() => return (1013, "Try again shortly".into()),
        };
        let Ok(Ok(caller)) = initialised else { return (4408, "Connection initialisation timeout".into()) };
        Caller::lapsed(&caller).await;
        FORBIDDEN
    });
    let operations = HashMap::new();
    let mut connection =
        Connection { server, peer: peer.clone(), caller: None, announce: Some(announce), operations, outbox };
    let (code, reason) = loop {
        if !has_protocol {
            break (4406, "Subprotocol not acceptable".into());
        }
        let outcome = tokio::select! {
            outcome = connection.run(&mut socket, &mut unsent) => outcome,
            closing = &mut interrupted => Err(closing),
            () = stop.cancelled() => Err(GONE),
        };
        match outcome {
            // The socket is rebuilt after a large message. Otherwise, tungstenite would keep a buffer of that size for
            // as long as the socket is open.
            Ok(()) => socket = open(socket.into_inner()).await,
            Err(closing) => break closing,
        }
    };
    drop(connection);
    let close = socket.send(Message::Close(Some(CloseFrame { code: code.into(), reason: reason.as_ref().into() })));
    _ = tokio::time::timeout(Duration::from_secs(1), close).await;
}

impl Connection {
    /// Serves the socket. Returns `Ok` after it has received a large message and flushed all output, so that the caller
    /// can rebuild the socket.
    async fn run(
        &mut self,
        socket: &mut Socket,
        unsent: &mut mpsc::UnboundedReceiver<Outgoing>,
    ) -> Result<(), Closing> {
        let mut batch = Vec::new();
        loop {
            tokio::select! {
                incoming = socket.next() => match incoming {
                    Some(Ok(Message::Text(text))) => {
                        let hold = socket.get_mut().end_message();
                        self.receive(socket, &text).await?;
                        if hold.is_some() {
                            return socket.flush().await.map_err(|_| GONE);
                        }
                    }
                    Some(Ok(Message::Binary(_))) => return Err(INVALID),
                    Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_))) => {}
                    Some(Ok(Message::Close(_)) | Err(_)) | None => {
                        return Err(socket.get_mut().refusal.take().unwrap_or(GONE));
                    }
                },
                _ = unsent.recv_many(&mut batch, MESSAGES_IN_A_WRITE) => self.send(socket, &mut batch).await?,
            }
        }
    }

    async fn receive(&mut self, socket: &mut Socket, text: &str) -> Result<(), Closing> {
        let Incoming { kind, id, payload } = serde_json::from_str(text).map_err(|_| INVALID)?;
        let id = id.filter(|id| short_text(id).is_ok()).ok_or(INVALID);
        let reply = match kind {
            Kind::ConnectionInit => {
                let caller = self.initialise(payload).await?;
                socket.get_mut().tenant = Some(caller.tenant.key());
                r#"{"type":"connection_ack"}"#
            }
            Kind::Subscribe => return self.subscribe(id?, payload.ok_or(INVALID)?).await,
            Kind::Complete => return id.map(|id| drop(self.operations.remove(&id))),
            Kind::Ping => r#"{"type":"pong"}"#,
            Kind::Pong => return Ok(()),
        };
        socket.send(Message::text(reply)).await.map_err(|_| GONE)
    }

    async fn initialise(&mut self, payload: Option<&RawValue>) -> Result<Caller, Closing> {
        let announce = self.announce.take().ok_or((4429, "Too many initialisation requests".into()))?;
        let payload: HashMap<String, &RawValue> =
            serde_json::from_str(payload.map_or("{}", RawValue::get)).map_err(|_| INVALID)?;
        let authorization = payload.iter().find(|(key, _)| key.eq_ignore_ascii_case("authorization"));
        let authorization: Option<String> = authorization.and_then(|(_, value)| serde_json::from_str(value.get()).ok());
        let refused = |fault| match fault {
            Fault::Unauthenticated | Fault::Forbidden(_) => FORBIDDEN,
            // A close frame has room for a reason of at most 123 bytes.
            Fault::KeyHeld => (FORBIDDEN.0, format!("{}: {}", fault.code(), fault.message()).into()),
            Fault::Busy(message) => (1013, message.into()),
            _ => (1013, "Try again shortly".into()),
        };
        let caller = self.server.authenticate(authorization.as_deref()).await.map_err(refused)?;
        self.caller = Some((caller.clone(), self.peer.work_for(&caller).map_err(refused)?));
        self.peer.set_busy();
        _ = announce.send(caller.clone());
        Ok(caller)
    }

    async fn subscribe(&mut self, id: Arc<str>, payload: &RawValue) -> Result<(), Closing> {
        if self.operations.contains_key(&id) {
            return Err((4409, "Subscriber already exists".into()));
        }
        let (caller, _) = self.caller.as_ref().ok_or((4401, "Unauthorized".into()))?;
        let meter = Meter::new(caller);
        let parameters = self.read_parameters(caller, payload, &meter).await;
        if matches!(parameters, Err(Fault::InvalidRequest(_))) {
            return Err(INVALID);
        }
        // Refused operations count until their errors are sent. So a client only reaches this limit if it keeps sending
        // and does not read.
        if self.operations.len() >= limits::SUBSCRIPTIONS_PER_SOCKET.get().saturating_mul(10) {
            return Err((1013, "Too many operations".into()));
        }
        let server = self.server.clone();
        let running = Running { server, caller: caller.clone(), id: id.clone(), meter, outbox: self.outbox.clone() };
        self.operations.insert(id, AbortOnDropHandle::new(tokio::spawn(running.run(parameters))));
        Ok(())
    }

    async fn read_parameters(&self, caller: &Caller, payload: &RawValue, meter: &Meter) -> Result<Parameters> {
        at_most(self.operations.len() + 1, limits::SUBSCRIPTIONS_PER_SOCKET.get(), "operations on one socket")?;
        self.server.rates.admit(caller)?;
        from_json(payload.get().as_bytes(), meter).await
    }

    async fn send(&mut self, socket: &mut Socket, messages: &mut Vec<Outgoing>) -> Result<(), Closing> {
        for Outgoing { id, is_last, text, .. } in messages.drain(..) {
            // The ids are compared by address, because the client may have ended this operation and reused its id.
            if !self.operations.get_key_value(&id).is_some_and(|(running, _)| Arc::ptr_eq(running, &id)) {
                continue;
            } else if is_last {
                self.operations.remove(&id);
            }
            feed(socket, text).await?;
        }
        socket.flush().await.map_err(|_| GONE)
    }
}

/// Sends each piece of the text as a fragment of one message, so that the socket's buffer stays small.
async fn feed(socket: &mut Socket, text: Text) -> Result<(), Closing> {
    let Text { first_pieces, last_piece, hold: _hold } = text;
    let mut kind = Data::Text;
    for piece in first_pieces {
        socket.feed(Message::Frame(Frame::message(piece, OpCode::Data(kind), false))).await.map_err(|_| GONE)?;
        kind = Data::Continue;
    }
    socket.feed(Message::Frame(Frame::message(last_piece, OpCode::Data(kind), true))).await.map_err(|_| GONE)
}
