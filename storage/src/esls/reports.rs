//! What a gateway sees on the air.

use std::collections::{BTreeSet, HashMap};

use shelfgraph_domain::access::Grant;
use shelfgraph_domain::esls::Esl;
use shelfgraph_domain::esls::barcode::Barcode;
use shelfgraph_domain::esls::esl_type::{EslType, EslTypePatch};
use shelfgraph_domain::esls::health::EslReport;
use shelfgraph_domain::id::GatewayId;
use shelfgraph_domain::labels::pass::Lane;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::links::history::{Cause, Reason};
use shelfgraph_domain::refusal::{At, Checked, Code, Refusal};

use super::registry::Registry;
use crate::database::lists::CHUNK;
use crate::database::{Param, params};
use crate::stores::subjects::StoreEsls;
use crate::stores::transaction::retrying;
use crate::{Applied, Deliveries, EslKey, Result};

/// One chunk of reports.
struct Survey<'a> {
    registry: Registry,
    by: &'a Grant,
    gateway: Option<&'a GatewayId>,
    library: &'a Library,
    /// The barcode that each of the reported aliases stands for.
    aliases: HashMap<Barcode, Barcode>,
    rebooted: Vec<EslKey>,
}

impl StoreEsls<'_> {
    pub async fn report(
        &self,
        mut rows: Vec<Checked<EslReport>>,
        by: &Grant,
        gateway: Option<&GatewayId>,
    ) -> Result<Applied<()>> {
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
        let mut rows = applied.admit(rows);
        self.resolve_aliases(rows.iter_mut().map(|(_, report)| &mut report.barcode).collect()).await?;
        let lane = Lane::for_size(rows.len());
        for chunk in rows.chunks(CHUNK) {
            let claimed = || chunk.iter().flat_map(|(_, report)| report.aliases.iter().flatten());
            let names = chunk.iter().map(|(_, report)| &report.barcode).chain(claimed());
            let named = Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(|name| (name, false)));
            let outcomes = retrying(|| async {
                let registry = self.links().open_registry(&named, lane, Cause::new(&by.name, Reason::Request)).await?;
                let sql = "SELECT alias, barcode FROM esl_alias WHERE store = $1 AND alias = EACH($2)";
                let claimed = Param::from_iter(claimed());
                let aliases =
                    registry.write.sql.all(sql, params![self.key, claimed], |row| Ok((row.get()?, row.get()?))).await?;
                let mut survey = Survey { registry, by, gateway, library: &library, aliases, rebooted: Vec::new() };
                let outcomes = Vec::from_iter(chunk.iter().map(|(index, report)| (*index, survey.note(report))));
                let mut write = survey.registry.save(lane).await?;
                // An ESL may have gone over to a gateway that is waiting.
                write.then_wake_listeners();
                let mut deliveries = Deliveries::within(write);
                deliveries.lose_images(&survey.rebooted).await?;
                deliveries.commit().await.map(|()| outcomes)
            });
            outcomes
                .await?
                .into_iter()
                .for_each(|(index, outcome)| applied.note(index, outcome.map(|changed| ((), changed))));
        }
        Ok(applied)
    }
}

impl Survey<'_> {
    fn note(&mut self, report: &EslReport) -> Checked<bool> {
        let registry = &mut self.registry;
        let barcode = &report.barcode;
        // One that is retired here is often still on the air. Only a link brings it back.
        if registry.get(barcode).is_some_and(|known| known.store == registry.write.store && known.esl.details.retired) {
            return Ok(false);
        }
        let known = registry.arriving(barcode, false, self.by)?;
        let named = report.esl_type.as_ref().filter(|_| known.as_ref().is_none_or(|esl| esl.details.retired));
        let mut esl = Esl::register(barcode, named.map(|reported| &reported.id), known.as_ref(), self.library)?;
        if let Some((reported, stored)) = named.zip(self.library.esl_types.get(&esl.esl_type)) {
            same_size(reported, stored).at("type")?;
        }
        let before = esl.details.clone();
        let now = registry.write.now;
        report.apply(&mut esl.details, self.gateway, now);
        if let Some(aliases) = &report.aliases {
            let taken = aliases
                .iter()
                .find_map(|alias| self.aliases.get_key_value(alias).filter(|(_, owner)| *owner != barcode));
            if let Some((alias, owner)) = taken {
                return Err(
                    Refusal::new(Code::AlreadyExists, format!("{alias} is an alias of the ESL {owner}")).at("aliases")
                );
            }
            let mut new = aliases.iter().filter(|&alias| alias != barcode && !before.aliases.contains(alias));
            if let Some(alias) = new.find(|alias| registry.here(alias).is_ok()) {
                let message = format!(
                    "the alias {alias} is the barcode of another ESL; if both are one tag, move its link to \
                     {barcode} with eslsReplace, and then retire {alias} with eslsRetire"
                );
                return Err(Refusal::new(Code::AlreadyExists, message).at("aliases"));
            }
            self.aliases.extend(aliases.iter().map(|alias| (alias.clone(), barcode.clone())));
            esl.details.aliases.clone_from(aliases);
        }
        let is_news = esl.details.is_news(&before, &self.library.settings, now);
        let link = registry.here(barcode).ok().and_then(|here| here.link());
        let (key, _, changed) = registry.set(esl, link);
        registry.due.extend(is_news.then_some(key));
        self.rebooted.extend(report.image_lost.then_some(key));
        Ok(changed || report.image_lost)
    }
}

/// Colours, pages and rotation may have been edited on purpose, and a quarter turn swaps the sides.
fn same_size(reported: &EslTypePatch, stored: &EslType) -> Checked<()> {
    let width = i32::from(stored.panel.width);
    let height = i32::from(stored.panel.height);
    let size = (reported.width.unwrap_or(width), reported.height.unwrap_or(height));
    if size == (width, height) || size == stored.display_rotation.size((width, height)) {
        return Ok(());
    }
    Err(Refusal::invalid(format!(
        "the type {} has {width} × {height} pixels, and this report says {} × {}; report another type id, or correct \
         the type with eslTypeSet",
        stored.id, size.0, size.1
    )))
}
