//! `shelfgraph serve`

use anyhow::{Context, Result};
use axum::http::HeaderValue;
use clap::Args;
use clap::builder::BoolishValueParser;
use reqwest::Url;
use shelfgraph_api::{Access, Issuer, OidcOptions, RoleName};
use shelfgraph_storage::{Recognition, Stage};

use crate::cli;
use crate::cli::DEFAULT_ADDRESS;
use crate::process::{Process, listen};
use crate::settings::Settings;

#[derive(Args)]
pub struct Options {
    /// Where to serve
    #[arg(long, env = "SHELFGRAPH_LISTEN", value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Leave drawing and transmitting to `work` processes
    #[arg(long, env = "SHELFGRAPH_NO_WORKERS", value_parser = BoolishValueParser::new())]
    no_workers: bool,
    #[command(flatten)]
    settings: Settings,
    /// Let pages from this origin call the API, such as https://shop.example
    #[arg(long, env = "SHELFGRAPH_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    cors_origin: Vec<HeaderValue>,
    /// Accept tokens from this OpenID Connect issuer, written as their `iss` has it
    #[arg(long, env = "SHELFGRAPH_OIDC_ISSUER", value_name = "URL", requires = "oidc_audience", value_parser = issuer)]
    oidc_issuer: Option<String>,
    /// The `aud` that tokens must have
    #[arg(long, env = "SHELFGRAPH_OIDC_AUDIENCE", value_name = "NAME", requires = "oidc_issuer")]
    oidc_audience: Option<String>,
    /// The claim with the tenant's id: a name, or a JSON pointer
    #[arg(long, env = "SHELFGRAPH_OIDC_TENANT_CLAIM", value_name = "CLAIM", default_value = "tenant")]
    oidc_tenant_claim: String,
    /// The claim with the role, or with a list of which the strongest role counts
    #[arg(long, env = "SHELFGRAPH_OIDC_ROLE_CLAIM", value_name = "CLAIM", default_value = "role")]
    oidc_role_claim: String,
    /// Give ROLE to tokens that have NAME in their role claim, such as ADMIN=shelf-admins. No other name then counts
    #[arg(
        long,
        env = "SHELFGRAPH_OIDC_ROLE",
        value_name = "ROLE=NAME",
        value_delimiter = ',',
        requires = "oidc_issuer"
    )]
    oidc_role: Vec<RoleName>,
    /// The claim with the stores' ids, or with * for all
    #[arg(long, env = "SHELFGRAPH_OIDC_STORES_CLAIM", value_name = "CLAIM", default_value = "stores")]
    oidc_stores_claim: String,
}

fn origin(text: &str) -> Result<HeaderValue> {
    let url = Url::parse(text).ok().filter(|url| url.origin().is_tuple() && url.path() == "/" && !text.contains('*'));
    Ok(url
        .context("name each origin in full and without a path, such as https://shop.example")?
        .origin()
        .ascii_serialization()
        .parse()?)
}

/// Accepts only an HTTPS or loopback URL, because anyone who can alter the issuer's keys in transit can forge any
/// token.
fn issuer(text: &str) -> Result<String> {
    let is_safe =
        |url: &Url| url.scheme() == "https" || matches!(url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"));
    Url::parse(text)
        .ok()
        .filter(is_safe)
        .map(|_| text.to_owned())
        .context("it must be an https:// URL, unless it is on this machine")
}

pub async fn run(options: Options) -> Result<()> {
    let backend = options.settings.apply(options.no_workers.then_some("--no-workers"))?;
    let chosen_key = cli::key()?;
    let oidc = options.oidc_issuer.zip(options.oidc_audience).map(|(issuer, audience)| OidcOptions {
        issuer,
        audience,
        tenant_claim: options.oidc_tenant_claim,
        role_claim: options.oidc_role_claim,
        stores_claim: options.oidc_stores_claim,
        roles: options.oidc_role,
    });
    let access = Access { origins: options.cors_origin, issuer: oidc.clone().map(Issuer::new).transpose()? };
    let mut process = Process::start(&backend, &options.settings.telemetry, access).await?;
    if let Some(OidcOptions { role_claim, .. }) = oidc.filter(OidcOptions::lacks_role_names) {
        tracing::warn!(
            "every token is refused, because the claim {role_claim} may hold other programs' roles; \
             say which names count here, such as --oidc-role ADMIN=shelf-admins"
        );
    }
    // The port is opened first, so that a start which then fails has never shown a key.
    let listener = listen(&options.listen).await?;
    match (process.storage.bootstrap(chosen_key.as_deref()).await?, chosen_key) {
        (Some(made), None) => println!("The operator's key, shown only this once: {made}"),
        (None, Some(chosen)) if matches!(process.storage.authenticate(&chosen).await?, Recognition::Unknown) => {
            tracing::warn!("SHELFGRAPH_KEY opens nothing here: it sets the operator's key only at the first start");
        }
        _ => {}
    }
    process.serve(listener, shelfgraph_api::routes)?;
    if !options.no_workers {
        process.work(Stage::ALL.to_vec());
    }
    process.run(std::future::pending()).await
}
