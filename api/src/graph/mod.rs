//! The schema: a module for each part of the graph. A resolver parses, calls one function and shapes the answer.

mod assets;
mod commands;
mod counts;
mod design_changes;
mod design_import;
mod designs;
mod display_history;
mod drafts;
mod ecc;
mod esl_changes;
mod esl_images;
mod esl_lists;
mod esl_types;
mod esls;
mod events;
mod explanation;
mod gateways;
mod glossary;
mod impact;
mod item_changes;
mod item_exports;
mod item_lists;
mod items;
mod job_changes;
mod jobs;
mod keys;
mod library_files;
mod link_changes;
mod link_history;
mod links;
mod outside;
mod paging;
mod payloads;
mod preview;
mod price_files;
mod reports;
mod scalars;
mod scenario_changes;
mod scenarios;
mod settings;
mod store_changes;
mod stores;
mod survey;
mod tenants;
mod unlink;
mod upload;

use async_graphql::{MergedObject, MergedSubscription, SchemaBuilder};

pub(crate) use self::esl_images::EslImage;
pub(crate) use self::events::follow;
pub(crate) use self::links::LinkStatus;
pub(crate) use self::outside::{ImageRow, submit};
pub use self::paging::DEFAULT_PAGE;
pub(crate) use self::payloads::{BatchPayload, batch, rows, single};
pub(crate) use self::scalars::{DateTime, optional};
pub use self::upload::Files;
use crate::legacy;

pub type Schema = async_graphql::Schema<Query, Mutation, Subscription>;

/// The fields that read data. The tenant is never an argument, because the request's key decides it.
#[derive(Default, MergedObject)]
pub struct Query(ShopQueries, LibraryQueries, AccessQueries, legacy::Queries);

#[derive(Default, MergedObject)]
struct ShopQueries(
    stores::StoreQueries,
    counts::CountQueries,
    links::LinkQueries,
    item_exports::ItemListQueries,
    jobs::JobQueries,
    preview::PreviewQueries,
    impact::ImpactQueries,
    unlink::UnlinkQueries,
);

#[derive(Default, MergedObject)]
struct LibraryQueries(
    esl_types::EslTypeQueries,
    designs::DesignQueries,
    drafts::DraftQueries,
    design_import::ImportQueries,
    library_files::FileQueries,
    scenarios::PackQueries,
    ecc::EccQueries,
);

#[derive(Default, MergedObject)]
struct AccessQueries(keys::KeyQueries, tenants::TenantQueries, settings::SettingsQueries);

/// The fields that change data. An input field that is left out keeps its value, and null clears the value. In a list
/// of rows, a row with a mistake is refused, and the other rows are applied.
#[derive(Default, MergedObject)]
pub struct Mutation(ShopMutations, GlassMutations, LibraryMutations, AccessMutations, legacy::Mutations);

#[derive(Default, MergedObject)]
struct ShopMutations(
    item_changes::ItemMutations,
    price_files::PriceFileMutations,
    link_changes::LinkMutations,
    esl_changes::EslMutations,
    link_history::UndoMutations,
    assets::AssetMutations,
    job_changes::JobMutations,
);

#[derive(Default, MergedObject)]
struct GlassMutations(
    gateways::GatewayMutations,
    reports::ReportMutations,
    commands::CommandMutations,
    outside::ImageMutations,
);

#[derive(Default, MergedObject)]
struct LibraryMutations(
    esl_types::EslTypeMutations,
    design_changes::DesignMutations,
    drafts::DraftMutations,
    library_files::FileMutations,
    scenario_changes::PackMutations,
    ecc::EccMutations,
    unlink::UnlinkMutations,
);

#[derive(Default, MergedObject)]
struct AccessMutations(
    keys::KeyMutations,
    tenants::TenantMutations,
    settings::SettingsMutations,
    store_changes::StoreMutations,
);

/// The streams of events. If an event has a cursor, a new subscription can continue from it and miss nothing.
#[derive(Default, MergedSubscription)]
pub struct Subscription(events::Subscriptions, legacy::Subscriptions);

pub fn schema() -> SchemaBuilder<Query, Mutation, Subscription> {
    let roots = Schema::build(Query::default(), Mutation::default(), Subscription::default());
    roots.register_input_type::<glossary::SharedDescriptions>()
}

/// The schema in GraphQL's own notation.
pub fn schema_text() -> String {
    schema().finish().sdl()
}
