//! Lists of a store's items.

use async_graphql::{ComplexObject, Context, SimpleObject};
use shelfgraph_domain::refusal::{At, short_text};
use shelfgraph_storage::{ItemFilter, StoreScope};

use super::items::Item;
use super::paging::{Connection, PageInfo};
use crate::edges::{ItemCount, ItemsOfStore};
use crate::fault::Result;
use crate::session::Session;

#[derive(SimpleObject)]
#[graphql(complex)]
pub struct ItemConnection {
    nodes: Vec<Item>,
    page_info: PageInfo,
    #[graphql(skip)]
    of: (StoreScope, ItemFilter),
}

impl ItemConnection {
    pub async fn load(
        ctx: &Context<'_>,
        store: &StoreScope,
        filter: ItemFilter,
        (first, after): (usize, Option<String>),
    ) -> Result<Self> {
        filter.search.as_deref().map_or(Ok(()), short_text).at("search")?;
        let edge = ItemsOfStore { filter: filter.clone(), after: after.unwrap_or_default(), first };
        let items = Session::of(ctx).edges.get(store, edge, ()).await?;
        let Connection { nodes, page_info } =
            Connection::of(items, |(id, _)| id.clone(), |(id, item)| Item::new(store, id, item));
        Ok(Self { nodes, page_info, of: (store.clone(), filter) })
    }
}

#[ComplexObject]
impl ItemConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<usize> {
        Session::of(ctx).edges.get(&self.of.0, ItemCount { filter: self.of.1.clone() }, ()).await
    }
}
