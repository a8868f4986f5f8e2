//! The ESLs that show an outdated price.

use async_graphql::{Context, Object, SimpleObject};
use futures_util::future::try_join_all;
use shelfgraph_storage as storage;
use shelfgraph_storage::StoreScope;

use crate::esls::types::Esl;
use crate::fault::Result;
use crate::loaders::EslByKey;
use crate::schema::paging::page;
use crate::schema::scalars::DateTime;
use crate::session::Session;

pub struct StalePrices(pub StoreScope, pub storage::StalePrices);

/// An ESL that shows a price which is no longer true.
#[derive(SimpleObject)]
struct StalePrice {
    esl: Esl,
    /// When the price that the ESL shows stopped being true.
    since: DateTime,
}

/// A store's ESLs that show a price which is no longer true.
#[Object]
impl StalePrices {
    /// The number of ESLs that show an outdated price.
    fn count(&self) -> usize {
        self.1.len()
    }

    /// The earliest time at which one of these prices stopped being true. Null if no price is outdated.
    fn since(&self) -> Option<DateTime> {
        self.1.first().map(|&(since, _)| since.into())
    }

    /// The ESLs that have shown an outdated price for the longest time.
    async fn nodes(&self, ctx: &Context<'_>, first: Option<i32>) -> Result<Vec<StalePrice>> {
        let node = async |&(since, key)| {
            let record = Session::of(ctx).edges.get(&self.0, EslByKey {}, key).await?;
            Ok(StalePrice { esl: Esl::new(&self.0, record), since: DateTime::from(since) })
        };
        try_join_all(self.1.iter().take(page::<String>(first, None)?.0).map(node)).await
    }
}
