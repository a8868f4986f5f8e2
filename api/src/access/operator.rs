//! The check for the fields that only the operator may use.

use async_graphql::Context;
use shelfgraph_domain::access::Action;
use shelfgraph_storage::Storage;

use crate::fault::Result;
use crate::session::Session;

pub fn for_operator<'a>(ctx: &Context<'a>) -> Result<&'a Storage> {
    let session = Session::of(ctx);
    session.tenant(Action::Operate).map(|_| &session.server.storage)
}
