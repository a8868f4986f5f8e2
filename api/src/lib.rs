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

pub use self::access::Issuer;
pub use self::access::OidcOptions;
pub use self::access::RoleName;
pub use self::graph::schema_text;
pub use self::http::operator_routes;
pub use self::http::routes;
pub use self::http::serve;
pub use self::server::Access;
pub use self::server::Server;
