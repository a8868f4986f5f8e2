//! The OpenID Connect issuer's public keys. A task of its own fetches them, so a token with a known key never waits.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::JwkSet;
use serde::Deserialize;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::fault::{Fault, Result};

/// The keys are fetched again after this long, so that one which the issuer has withdrawn stops counting.
const KEYS_KEPT: Duration = Duration::from_mins(10);
/// A token with an unknown key causes a fetch too, but no more often than this.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(5);

pub struct IssuerKeys {
    latest: watch::Receiver<Latest>,
    fetch_now: Arc<Notify>,
}

#[derive(Clone, Default)]
struct Latest {
    /// While the issuer is unavailable, the keys that it last gave stay valid.
    keys: Option<Arc<JwkSet>>,
    tried_at: Option<Instant>,
}

#[derive(Deserialize)]
struct Discovery {
    jwks_uri: String,
}

impl IssuerKeys {
    pub fn follow(issuer: &str) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder().timeout(PATIENCE).build()?;
        let discovery = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let (publisher, latest) = watch::channel(Latest::default());
        let fetch_now = Arc::new(Notify::new());
        let first_token = fetch_now.clone().notified_owned();
        let fetching = keep_fetching(http, discovery, publisher, fetch_now.clone());
        tokio::spawn(async {
            first_token.await;
            fetching.await;
        });
        Ok(Self { latest, fetch_now })
    }

    /// Waits for the issuer only if the key `id` is not among those that it last gave.
    pub async fn with(&self, id: Option<&str>) -> Result<Arc<JwkSet>> {
        let mut latest = self.latest.clone();
        let Latest { keys, tried_at } = latest.borrow_and_update().clone();
        let has_it = keys.is_some_and(|keys| id.is_none_or(|id| keys.find(id).is_some()));
        if !has_it && tried_at.is_none_or(|at| at.elapsed() > BETWEEN_FETCHES) {
            self.fetch_now.notify_waiters();
            timeout(PATIENCE, latest.changed()).await.map_err(|_| Fault::Unavailable)?.map_err(Fault::internal)?;
        }
        latest.borrow().keys.clone().ok_or(Fault::Unavailable)
    }
}

async fn keep_fetching(
    http: reqwest::Client,
    discovery: String,
    latest: watch::Sender<Latest>,
    fetch_now: Arc<Notify>,
) {
    loop {
        let fetched = fetch(&http, &discovery).await;
        let is_wanted = fetch_now.notified();
        latest.send_modify(|latest| {
            latest.tried_at = Some(Instant::now());
            match fetched {
                Ok(keys) => latest.keys = Some(Arc::new(keys)),
                Err(error) => tracing::warn!(error = %error.without_url(), "cannot fetch the OIDC issuer's keys"),
            }
        });
        tokio::select! {
            () = is_wanted => {}
            () = sleep(KEYS_KEPT) => {}
            () = latest.closed() => return,
        }
    }
}

async fn fetch(http: &reqwest::Client, discovery: &str) -> reqwest::Result<JwkSet> {
    let Discovery { jwks_uri } = http.get(discovery).send().await?.error_for_status()?.json().await?;
    http.get(jwks_uri).send().await?.error_for_status()?.json().await
}
