//! Checks each WebSocket frame's header before tungstenite sees it, because tungstenite reserves memory for the whole
//! frame as soon as it has read the header.

use std::io;
use std::io::Cursor;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use axum::body::Bytes;
use shelfgraph_domain::limits;
use shelfgraph_storage::TenantKey;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::Sleep;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::OpCode;

use super::Closing;
use crate::http::connection::{Wire, client_time};
use crate::memory_pool::{ARRIVING, FREE_BYTES, Hold};

pub const READ_BYTES: usize = 4 << 10;
/// RFC 6455 allows no more bytes than this in a ping or a close frame.
const CONTROL_BYTES: usize = 125;

/// A read never goes past the end of a frame, so tungstenite holds nothing between two messages.
pub struct Frames {
    wire: Wire,
    unread: Vec<u8>,
    left_in_frame: usize,
    message_bytes: usize,
    hold: Option<Hold>,
    /// This timer runs only while an incomplete message waits for its next bytes.
    stall: Option<Pin<Box<Sleep>>>,
    /// The tenant is `None` until the client has shown a key.
    pub tenant: Option<TenantKey>,
    pub refusal: Option<Closing>,
}

impl Frames {
    pub fn new(wire: Wire, unread: Bytes) -> Self {
        let unread = unread.to_vec();
        Self { wire, unread, left_in_frame: 0, message_bytes: 0, hold: None, stall: None, tenant: None, refusal: None }
    }

    /// Ends the current message. If the message is large, this returns its hold on the memory pool.
    pub fn end_message(&mut self) -> Option<Hold> {
        self.message_bytes = 0;
        self.hold.take()
    }

    fn admit(&mut self, header: &FrameHeader, length: usize) -> Result<(), Closing> {
        if matches!(header.opcode, OpCode::Control(_)) {
            return if length > CONTROL_BYTES { Err((1002, "Protocol error".into())) } else { Ok(()) };
        }
        self.message_bytes = self.message_bytes.saturating_add(length);
        let limit = if self.tenant.is_some() { limits::REQUEST_BYTES.get() } else { FREE_BYTES };
        if self.message_bytes > limit {
            let when = if self.tenant.is_some() { "" } else { " before connection_ack" };
            return Err((1009, format!("A message{when} may have at most {limit} bytes").into()));
        }
        if let Some(tenant) = self.tenant.filter(|_| self.message_bytes > FREE_BYTES) {
            let hold = self.hold.get_or_insert_with(|| ARRIVING.empty_hold(tenant));
            // The message counts twice, because its fragments are copied into one buffer.
            hold.grow_to(self.message_bytes * 2).map_err(|fault| (1013, fault.message().to_owned().into()))?;
        }
        Ok(())
    }

    fn refuse(&mut self, closing: Closing) -> io::Error {
        self.refusal = Some(closing);
        io::ErrorKind::InvalidData.into()
    }

    fn poll_fill(&mut self, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        let mut space = [0; READ_BYTES];
        let mut buffer = ReadBuf::new(&mut space);
        if Pin::new(&mut self.wire).poll_read(task, &mut buffer)?.is_pending() {
            if self.message_bytes == 0 {
                return Poll::Pending;
            }
            ready!(self.stall.get_or_insert_with(|| Box::pin(tokio::time::sleep(client_time()))).as_mut().poll(task));
            let reason = format!("A message may pause for at most {} seconds", limits::CLIENT_SECONDS.get());
            return Poll::Ready(Err(self.refuse((1008, reason.into()))));
        }
        if buffer.filled().is_empty() {
            return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into()));
        }
        self.stall = None;
        self.unread.extend_from_slice(buffer.filled());
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for Frames {
    fn poll_read(mut self: Pin<&mut Self>, task: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        while self.left_in_frame == 0 {
            let mut cursor = Cursor::new(&self.unread);
            let Some((header, length)) = FrameHeader::parse(&mut cursor).map_err(io::Error::other)? else {
                ready!(self.poll_fill(task))?;
                continue;
            };
            let header_bytes = cursor.position() as usize;
            let length = usize::try_from(length).unwrap_or(usize::MAX);
            self.admit(&header, length).map_err(|closing| self.refuse(closing))?;
            self.left_in_frame = header_bytes + length;
        }
        if self.unread.is_empty() {
            ready!(self.poll_fill(task))?;
        }
        let length = self.left_in_frame.min(self.unread.len()).min(buffer.remaining());
        buffer.put_slice(self.unread.drain(..length).as_slice());
        self.left_in_frame -= length;
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Frames {
    fn poll_write(mut self: Pin<&mut Self>, task: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.wire).poll_write(task, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.wire).poll_flush(task)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.wire).poll_shutdown(task)
    }
}
