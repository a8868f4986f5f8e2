//! A `graphql-transport-ws` client.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use super::{Api, PATIENCE};

pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    pub async fn connect(api: &Api) -> Self {
        let request = ClientRequestBuilder::new(api.url("/graphql").replace("http", "ws").parse().unwrap());
        Self(tokio_tungstenite::connect_async(request.with_sub_protocol("graphql-transport-ws")).await.unwrap().0)
    }

    pub fn init(key: &str) -> Value {
        json!({ "type": "connection_init", "payload": { "authorization": format!("Bearer {key}") } })
    }

    pub async fn subscribe(api: &Api, query: &str, variables: Value) -> Self {
        let mut socket = Self::connect(api).await;
        socket.send(&Self::init(&api.key)).await;
        assert_eq!(socket.receive().await.unwrap()["type"], "connection_ack");
        socket
            .send(&json!({ "type": "subscribe", "id": "1", "payload": { "query": query, "variables": variables } }))
            .await;
        socket
    }

    pub async fn send(&mut self, message: &Value) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// The next message, or the code that the socket was closed with.
    pub async fn receive(&mut self) -> Result<Value, u16> {
        match tokio::time::timeout(PATIENCE, self.0.next()).await.expect("a message") {
            Some(Ok(Message::Text(text))) => Ok(text.parse().unwrap()),
            Some(Ok(Message::Close(Some(frame)))) => Err(frame.code.into()),
            other => panic!("{other:?}"),
        }
    }

    /// The code and the reason that the socket is closed with. No message may come first.
    pub async fn closing(&mut self) -> (u16, String) {
        match tokio::time::timeout(PATIENCE, self.0.next()).await.expect("a close frame") {
            Some(Ok(Message::Close(Some(frame)))) => (frame.code.into(), frame.reason.to_string()),
            other => panic!("{other:?}"),
        }
    }

    pub async fn event(&mut self) -> Value {
        let mut message = self.receive().await.unwrap();
        assert!(message["type"] == "next" && message["payload"]["errors"].is_null(), "{message}");
        message["payload"]["data"].as_object_mut().unwrap().values_mut().next().unwrap().take()
    }

    /// Reads on to the event that says that an ESL has acknowledged this image.
    pub async fn shown(&mut self, image: &Value) -> Value {
        loop {
            let event = self.event().await;
            if event["esl"]["state"] == "OK" && event["esl"]["image"]["hash"] == image["hash"] {
                return event;
            }
        }
    }
}
