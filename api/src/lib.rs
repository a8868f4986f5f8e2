//! The GraphQL API, and the few other things that are served over HTTP.

mod access;
mod edges;
mod fault;
mod graph;
mod http;
mod legacy;
mod pool;
mod request;
mod server;
mod session;

pub use self::access::{Issuer, OidcOptions, RoleName};
pub use self::graph::schema_text;
pub use self::http::{operator_routes, routes, serve};
pub use self::server::{Access, Server};
