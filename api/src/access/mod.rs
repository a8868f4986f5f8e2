//! API keys, tokens and tenants: who is calling, and what they may do.

mod authentication;
mod inputs;
mod issuer_keys;
pub mod mutations;
mod oidc;
mod operator;
pub mod queries;
mod role_names;
pub mod types;

pub use self::authentication::Rates;
pub use self::oidc::{Issuer, OidcOptions};
pub use self::role_names::RoleName;
