//! What a gateway sees on the air.

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::esl::Esl;
use shelfgraph_domain::esl_type::EslTypePatch;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::pass::Lane;
use shelfgraph_domain::refusal::{At, Checked};
use shelfgraph_domain::time::Moment;

use super::links::check_move;
use super::registry::Registry;
use crate::rows::CHUNK;
use crate::write::retrying;
use crate::{Applied, Deliveries, Result, StoreScope};

#[derive(Clone, Debug)]
pub struct EslReport {
    pub barcode: Barcode,
    pub esl_type: Option<EslTypePatch>,
    pub image_lost: bool,
    pub battery_low: Option<bool>,
    pub last_seen_at: Option<Moment>,
}

impl StoreScope {
    pub async fn report_esls(&self, mut rows: Vec<Checked<EslReport>>, by: &Grant) -> Result<Applied<()>> {
        let tenant = self.key.tenant();
        let mut library = self.storage.library(tenant).await?;
        for row in &mut rows {
            let reported = row.as_ref().ok().and_then(|report| report.esl_type.as_ref());
            if let Some(new) = reported.filter(|reported| !library.esl_types.contains_key(&reported.id)) {
                match self.storage.add_esl_type(tenant, new.clone()).await? {
                    Ok(_) => library = self.storage.library(tenant).await?,
                    Err(refusal) => *row = Err(refusal.at("type")),
                }
            }
        }
        let mut applied = Applied::default();
        let rows = applied.admit(rows);
        for chunk in rows.chunks(CHUNK) {
            let outcomes = retrying(|| self.report_chunk(chunk, by, Lane::for_size(rows.len()), &library)).await?;
            chunk
                .iter()
                .zip(outcomes)
                .for_each(|((index, _), outcome)| applied.note(*index, outcome.map(|changed| ((), changed))));
        }
        Ok(applied)
    }

    async fn report_chunk(
        &self,
        rows: &[(usize, EslReport)],
        by: &Grant,
        lane: Lane,
        library: &Library,
    ) -> Result<Vec<Checked<bool>>> {
        let write = self.storage.write(self.key, lane).await?;
        let mut registry = Registry::open(write, rows.iter().map(|(_, report)| &report.barcode).collect()).await?;
        let mut rebooted = Vec::new();
        let mut note = |report: &EslReport| {
            let known = registry.get(&report.barcode);
            if let Some(elsewhere) = known.filter(|known| known.store != self.key) {
                check_move(elsewhere, false, by)?;
            }
            let named = report.esl_type.as_ref().filter(|_| known.is_none()).map(|reported| &reported.id);
            let mut esl = Esl::register(&report.barcode, named, known.map(|known| &known.esl), library)?;
            esl.details.battery_low = report.battery_low.or(esl.details.battery_low);
            esl.details.last_seen_at = report.last_seen_at.max(esl.details.last_seen_at);
            let link = known.and_then(|known| known.link.clone()).map(|(_, link)| link);
            let (entry, changed) = registry.set(esl, link);
            rebooted.extend(report.image_lost.then_some(entry.key));
            Ok(changed || report.image_lost)
        };
        let outcomes = rows.iter().map(|(_, report)| note(report)).collect();
        let mut deliveries = Deliveries::within(registry.save(lane).await?);
        deliveries.lose_images(&rebooted).await?;
        deliveries.commit().await?;
        Ok(outcomes)
    }
}
