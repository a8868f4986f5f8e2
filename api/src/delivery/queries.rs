//! Measures the time from a change to its receipt.

use async_graphql::{Context, ID, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::StoreId;
use shelfgraph_domain::refusal::{At, within};

use crate::fault::Result;
use crate::schema::scalars::DateTime;
use crate::session::Session;

#[derive(Default)]
pub struct DeliveryQueries;

#[Object]
impl DeliveryQueries {
    /// How long changes took to reach the ESLs' screens. There is one entry for each minute that had a receipt, oldest
    /// first.
    async fn time_to_glass(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only the receipts of this store. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(default = 60, desc = "How many of the last minutes to cover. At most 1,440.")] minutes: i32,
    ) -> Result<Vec<GlassTime>> {
        let session = Session::of(ctx);
        let tenant = session.tenant(Action::Read)?;
        store_id.iter().try_for_each(|id| session.check_covers(id))?;
        let only = store_id.map(StoreId::parse).transpose().at("storeId")?.map(|id| vec![id]);
        let among = only.as_ref().or(session.caller.grant.stores.as_ref());
        let minutes = within(minutes, 1..=1_440).at("minutes")?;
        let times = tenant.glass_times(among.map(Vec::as_slice), minutes).await?.into_iter().map(|time| GlassTime {
            minute: time.minute.into(),
            receipts: time.receipts,
            mean_seconds: time.mean.as_secs_f64(),
            longest_seconds: time.longest.as_secs_f64(),
        });
        Ok(times.collect())
    }
}

/// How long changes took to reach the ESLs' screens, measured for the receipts of one minute.
#[derive(SimpleObject)]
struct GlassTime {
    /// The start of the minute.
    minute: DateTime,
    /// The number of receipts in this minute. Each page of an ESL has its own receipt.
    receipts: usize,
    /// The mean time from a change to its receipt.
    mean_seconds: f64,
    /// The longest time from a change to its receipt.
    longest_seconds: f64,
}
