//! A stretch of network between Shelfgraph and a service, which can go silent.

use std::path::PathBuf;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, UnixStream};
use tokio::sync::watch;

pub struct Link {
    pub port: u16,
    is_up: watch::Sender<bool>,
    failovers: watch::Sender<()>,
}

impl Link {
    pub async fn to(socket: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let (is_up, state) = watch::channel(true);
        let failovers = watch::Sender::new(());
        let announced = failovers.clone();
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let (Ok(mut far), state) = (UnixStream::connect(&socket).await, state.clone()) else { continue };
                let mut failover = announced.subscribe();
                tokio::spawn(async move {
                    near.set_nodelay(true)?;
                    let (near_in, near_out) = near.split();
                    let (far_in, far_out) = far.split();
                    tokio::select! {
                        ended = carry(near_in, far_out, state.clone()) => return ended,
                        ended = carry(far_in, near_out, state) => return ended,
                        _ = failover.changed() => {}
                    }
                    drop(far);
                    tokio::io::copy(&mut near, &mut tokio::io::sink()).await.map(drop)
                });
            }
        });
        Self { port, is_up, failovers }
    }

    /// Every open connection is silent from now on, and new ones work.
    pub fn fail_over(&self) {
        self.failovers.send_replace(());
    }

    /// While it is down nothing passes, and neither end is told.
    pub fn set_up(&self, is_up: bool) {
        self.is_up.send_replace(is_up);
    }
}

async fn carry(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    mut is_up: watch::Receiver<bool>,
) -> std::io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = from.read(&mut buffer).await?;
        if is_up.wait_for(|&is_up| is_up).await.is_err() || length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length]).await?;
    }
}
