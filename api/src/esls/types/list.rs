//! Filtered lists of a store's ESLs.

use async_graphql::{ComplexObject, Context, ID, InputObject, SimpleObject};
use shelfgraph_domain::id::{AssetId, DesignId, EslTypeId};
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_domain::refusal::{At, Checked, Refusal, quoted, short_text};
use shelfgraph_storage as storage;
use shelfgraph_storage::{EslKey, StoreScope};

use super::esl::{Esl, EslState};
use crate::fault::Result;
use crate::loaders::{EslCount, EslsOfStore};
use crate::schema::paging::{Connection, PageInfo, Pair};
use crate::session::Session;

/// Selects ESLs. An ESL must match all the fields that are given.
#[derive(Default, InputObject)]
pub struct EslFilter {
    /// True selects the ESLs that have a problem, and false those that have none. GATEWAY_QUIET does not count.
    has_problems: Option<bool>,
    /// Only the ESLs that have the problem with this code, such as PRICE_MISSING.
    problem: Option<String>,
    /// Only the ESLs of this type.
    esl_type_id: Option<ID>,
    /// Only the ESLs for which this design is chosen.
    design_id: Option<ID>,
    /// Only the ESLs that are placed directly on this asset.
    asset_id: Option<ID>,
    /// Only the ESLs in this department.
    department: Option<String>,
    /// True selects the ESLs that have a link, active or not. False selects those that have none.
    linked: Option<bool>,
    /// Only the ESLs whose barcode contains this text, or that have an item which `Store.items` finds with this search.
    search: Option<String>,
}

impl EslFilter {
    pub fn parse(self, state: Option<EslState>) -> Checked<storage::EslFilter> {
        if let Some(code) = self.problem.as_deref().filter(|&code| ProblemCode::stored_names().all(|it| it != code)) {
            let known = Vec::from_iter(ProblemCode::stored_names()).join(", ");
            return Err(Refusal::invalid(format!("the problem {} is not one of {known}", quoted(code))));
        }
        self.search.as_deref().map_or(Ok(()), short_text).at("search")?;
        Ok(storage::EslFilter {
            state: state.map(Into::into),
            has_problems: self.has_problems,
            problem: self.problem,
            esl_type: self.esl_type_id.map(EslTypeId::parse).transpose()?,
            design: self.design_id.map(DesignId::parse).transpose()?,
            asset: self.asset_id.map(AssetId::parse).transpose()?,
            department: self.department,
            linked: self.linked,
            search: self.search,
        })
    }
}

#[derive(SimpleObject)]
#[graphql(complex)]
pub struct EslConnection {
    nodes: Vec<Esl>,
    page_info: PageInfo,
    #[graphql(skip)]
    of: (StoreScope, storage::EslFilter),
}

impl EslConnection {
    pub async fn load(
        ctx: &Context<'_>,
        store: &StoreScope,
        filter: storage::EslFilter,
        (first, after): (usize, Option<Pair<i64, EslKey>>),
    ) -> Result<Self> {
        let records = Session::of(ctx)
            .edges
            .get(
                store,
                EslsOfStore { filter: filter.clone(), after: after.map(|Pair(position, esl)| (position, esl)), first },
                (),
            )
            .await?;
        let Connection { nodes, page_info } =
            Connection::of(records, |record| Pair(record.place().0, record.key), |record| Esl::new(store, record));
        Ok(Self { nodes, page_info, of: (store.clone(), filter) })
    }
}

#[ComplexObject]
impl EslConnection {
    async fn total_count(&self, ctx: &Context<'_>) -> Result<usize> {
        Session::of(ctx).edges.get(&self.of.0, EslCount { filter: self.of.1.clone() }, ()).await
    }

    /// Give this to `eslUpdated` as `after`, to receive every change in this store since this list was read.
    fn event_cursor(&self) -> String {
        self.of.0.event_cursor().to_string()
    }
}
