//! Applies a gateway's reports about the ESLs that its radio can reach.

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

use super::read::AliasRow;
use super::registry::Registry;
use crate::database::lists::CHUNK;
use crate::database::{List, statements};
use crate::stores::subjects::StoreEsls;
use crate::stores::transaction::retrying;
use crate::{Applied, Deliveries, EslKey, Result, StoreKey};

statements! {
    fn alias_owners(store: StoreKey, aliases: List<Barcode>) -> AliasRow = |db| db.for_each(&aliases, |each| {
        format!("SELECT alias, barcode FROM esl_alias WHERE store = {store} AND alias {each}")
    });
}

/// Applies one chunk of reports, in one transaction.
struct ReportWriter<'a> {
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
                let owners = registry.write.sql.fetch_all(alias_owners(self.key, claimed().collect())).await?;
                let aliases = owners.into_iter().map(|row| (row.alias, row.barcode)).collect();
                let mut writer =
                    ReportWriter { registry, by, gateway, library: &library, aliases, rebooted: Vec::new() };
                let outcomes = Vec::from_iter(chunk.iter().map(|(index, report)| (*index, writer.apply(report))));
                let mut write = writer.registry.save(lane).await?;
                // An ESL may now belong to another gateway, which may be waiting for frames.
                write.then_wake_listeners();
                let mut deliveries = Deliveries::within(write);
                deliveries.lose_images(&writer.rebooted).await?;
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

impl ReportWriter<'_> {
    /// Returns whether the report changed anything.
    fn apply(&mut self, report: &EslReport) -> Checked<bool> {
        let registry = &mut self.registry;
        let barcode = &report.barcode;
        // A gateway often still hears an ESL that was retired here. Only a new link brings that ESL back.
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

/// Only the size is compared, because a user may have edited the colours, pages and rotation on purpose. A rotation by
/// 90 degrees swaps the width and the height.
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
