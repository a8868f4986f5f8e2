//! The schema: a module for each part of the graph. A resolver parses, calls one function and shapes the answer.

mod assets;
mod designs;
mod esl_types;
mod esls;
mod events;
mod gateways;
mod item_changes;
mod item_lists;
mod items;
mod job_changes;
mod jobs;
mod keys;
mod link_changes;
mod links;
mod paging;
mod payloads;
mod preview;
mod price_files;
mod scalars;
mod scenarios;
mod stores;
mod upload;

use async_graphql::MergedObject;

pub use self::paging::DEFAULT_PAGE;
pub use self::upload::Files;

pub type Schema = async_graphql::Schema<Query, Mutation, events::Subscription>;

/// The tenant is never an argument: it comes from the key.
#[derive(Default, MergedObject)]
pub struct Query(
    stores::StoreQueries,
    links::LinkQueries,
    esl_types::EslTypeQueries,
    designs::DesignQueries,
    scenarios::PackQueries,
    preview::PreviewQueries,
    jobs::JobQueries,
    item_lists::ItemListQueries,
);

/// An input field that is left out keeps its value, and null clears it. Rows without a mistake are applied.
#[derive(Default, MergedObject)]
pub struct Mutation(
    keys::KeyMutations,
    stores::StoreMutations,
    esl_types::EslTypeMutations,
    item_changes::ItemMutations,
    price_files::PriceFileMutations,
    link_changes::LinkMutations,
    assets::AssetMutations,
    job_changes::JobMutations,
    designs::DesignMutations,
    scenarios::PackMutations,
    gateways::GatewayMutations,
);

pub fn schema() -> Schema {
    Schema::new(Query::default(), Mutation::default(), events::Subscription)
}

/// The schema in GraphQL's own notation.
pub fn schema_text() -> String {
    schema().sdl()
}
