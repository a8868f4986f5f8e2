//! Undoes a job's change to an ESL, part by part.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Misfit, Skip, SkipReason};
use crate::esls::barcode::Barcode;
use crate::id::{DesignId, EslTypeId, ItemId};
use crate::library::Library;
use crate::links::history::Setting;
use crate::links::{Link, LinkedItem};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restoration {
    pub barcode: Barcode,
    pub change: Change,
}

/// What the job did to the ESL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Change {
    Whole {
        before: Box<Setting>,
        after: Box<Setting>,
    },
    /// Only the forced design of this link changed. A campaign keeps one change for each ESL, so this form is small.
    Forced {
        link: i64,
        /// The items that the link had when the job changed it.
        items: Vec<ItemId>,
        before: Option<DesignId>,
        forced_by: Option<String>,
        after: Option<DesignId>,
    },
}

impl Change {
    /// Returns the change of the forced design, or `None` if the forced design is the same in both links.
    pub fn forced(link: i64, before: &Link, after: &Link) -> Option<Self> {
        (before.forced_design != after.forced_design).then(|| Self::Forced {
            link,
            items: before.item_ids().cloned().collect(),
            before: before.forced_design.clone(),
            forced_by: before.forced_by.clone(),
            after: after.forced_design.clone(),
        })
    }
}

/// Returns the value from before a change, if the change altered the value and nothing has altered it since.
pub(crate) fn back<T: PartialEq>([present, before, after]: [T; 3]) -> Option<T> {
    (before != after && present == after).then_some(before)
}

fn undone<T: PartialEq + Clone>(all: [T; 3]) -> T {
    back(all.each_ref()).unwrap_or(&all[0]).clone()
}

impl Restoration {
    /// Returns the numbers of the ESL's link before the job and after the job.
    pub fn links(&self) -> [Option<i64>; 2] {
        match &self.change {
            Change::Whole { before, after } => [before, after].map(|it| it.link.as_ref().map(|&(key, _)| key)),
            Change::Forced { link, .. } => [Some(*link); 2],
        }
    }

    /// Returns a skip that names the ESL's first item from before the job. If there was none, it names the first item
    /// from after the job.
    pub fn skip(&self, reason: SkipReason) -> Skip {
        let item = match &self.change {
            Change::Whole { before, after } => items(before).chain(items(after)).next(),
            Change::Forced { items, .. } => items.first(),
        };
        Skip { item: item.cloned(), barcode: Some(self.barcode.clone()), reason }
    }

    /// If the original ESL has been replaced, points this row at the ESL that has its link now. Returns false if the
    /// link that the rollback would restore is on another ESL.
    pub fn follow(&mut self, holders: &HashMap<i64, Barcode>) -> bool {
        let [old, new] = self.links().map(|link| holders.get(&link?));
        if let Some(holder) = new.filter(|&holder| *holder != self.barcode) {
            self.barcode = holder.clone();
            // The ESL type belongs to the device, so the replacement must not get the old device's type.
            if let Change::Whole { before, after } = &mut self.change {
                before.esl_type = after.esl_type.clone();
            }
        }
        old.is_none_or(|holder| *holder == self.barcode)
    }

    /// Returns the ESL's setting after the rollback, or `None` if nothing can be undone.
    pub fn undoing(&self, present: &Setting, library: &Library) -> Option<Setting> {
        let (mut setting, first_item) = match &self.change {
            Change::Whole { before, after } => (undo_setting([present, before, after], library)?, items(before).next()),
            Change::Forced { link: key, items, before, forced_by, after } => {
                let mut setting = present.clone();
                let (_, link) = setting.link.as_mut().filter(|(own, link)| {
                    own == key && link.forced_design == *after && link.item_ids().any(|held| items.contains(held))
                })?;
                link.force(before.as_ref(), forced_by.as_deref());
                (setting, items.first())
            }
        };
        let forced_now = present.link.as_ref().and_then(|(_, link)| link.forced_design.as_ref());
        if let Some((_, link)) = &mut setting.link
            && link.forced_design.as_ref() != forced_now
            && !may_return(link, first_item, &setting.esl_type, library)
        {
            link.force(None, None);
        }
        setting.link.take_if(|(_, link)| link.items.is_empty() && link.forced_design.is_none());
        Some(setting).filter(|setting| setting != present)
    }
}

fn items(setting: &Setting) -> impl Iterator<Item = &ItemId> {
    setting.link.iter().flat_map(|(_, link)| link.item_ids())
}

/// Whether the link's forced design still exists, suits the ESL, and would show the same item as before.
fn may_return(link: &Link, first_item: Option<&ItemId>, esl_type: &EslTypeId, library: &Library) -> bool {
    let Some(Ok(design)) = link.forced_design.as_ref().map(|id| library.design(id)) else { return false };
    let Ok(esl_type) = library.esl_type(esl_type) else { return false };
    Misfit::of(design, esl_type, link.item_ids().next(), first_item).is_none()
}

/// The items and their shelf are restored together or not at all. Otherwise, a price could appear beside other goods.
fn undo_setting(all @ [present, before, after]: [&Setting; 3], library: &Library) -> Option<Setting> {
    let [key, old_key, new_key] = all.map(|it| it.link.as_ref().map(|&(key, _)| key));
    let is_as_left = key == new_key && items(present).eq(items(after));
    let was_relinked = old_key != new_key || items(before).ne(items(after));
    let may_go_back = match was_relinked {
        true => is_as_left && !has_moved(all) && present.blank_since == after.blank_since,
        false => is_as_left || (key == new_key && items(present).any(|held| items(after).any(|id| id == held))),
    };
    if !may_go_back {
        return None;
    }
    let link = match all.map(|it| it.link.as_ref()) {
        [Some((key, present)), Some((old, before)), Some((_, after))] if key == old => {
            Some((*key, undo_link([present, before, after], library)))
        }
        [_, before, _] => before.cloned(),
    };
    let (asset, position) = match back(all.map(|it| &it.asset)).filter(|_| is_as_left) {
        Some(asset) => (asset.clone(), before.position),
        None if is_as_left && present.asset == after.asset => {
            (present.asset.clone(), undone(all.map(|it| it.position)))
        }
        None => (present.asset.clone(), present.position),
    };
    let esl_type = undone(all.map(|it| &it.esl_type)).clone();
    let department = undone(all.map(|it| &it.department)).clone();
    let blank_since = undone(all.map(|it| it.blank_since));
    Some(Setting { esl_type, department, asset, position, link, blank_since })
}

/// Whether the ESL has moved since the job, in a way that matters for the items that would be restored.
fn has_moved([present, before, after]: [&Setting; 3]) -> bool {
    let location = |setting: &Setting| setting.link.as_ref().and_then(|(_, link)| link.location.clone());
    let has_shifted = present.position != after.position || location(present) != location(after);
    present.asset != after.asset || (has_shifted && before.link.is_some() && before.asset == after.asset)
}

fn undo_link(all @ [present, before, after]: [&Link; 3], library: &Library) -> Link {
    let with_facings = |linked: &LinkedItem| {
        let facings = all.map(|link| link.items.iter().find(|it| it.item_id == linked.item_id).map(|it| it.facings));
        LinkedItem { facings: undone(facings).unwrap_or(linked.facings), ..linked.clone() }
    };
    let shown = if before.item_ids().eq(after.item_ids()) { present } else { before };
    let (forced_design, forced_by) = undone(all.map(|link| (link.forced_design.clone(), link.forced_by.clone())));
    let mut link = Link {
        items: shown.items.iter().map(with_facings).collect(),
        status: undone(all.map(|link| link.status)),
        system: undone(all.map(|link| link.system)),
        location: undone(all.map(|link| &link.location)).clone(),
        forced_design,
        forced_by,
        parameters: undone(all.map(|link| &link.parameters)).clone(),
        hints: undone(all.map(|link| &link.hints)).clone(),
        spared: undone(all.map(|link| link.spared)),
        author: present.author.clone(),
        created_at: present.created_at,
        is_unreadable: false,
    };
    // The design and parameters that were set for the removed items must not be given to the restored items.
    let has_other_first = link.item_ids().next() != present.item_ids().next();
    let some_leave = present.item_ids().any(|id| !link.holds(id));
    if some_leave || (has_other_first && link.forces_a_design_for_one_item(library)) {
        link.force(before.forced_design.as_ref(), before.forced_by.as_deref());
    }
    if some_leave || has_other_first {
        link.parameters = before.parameters.clone();
    }
    link
}
