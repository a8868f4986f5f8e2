//! Takes a job's change to an ESL back, part by part.

use serde::{Deserialize, Serialize};

use crate::barcode::Barcode;
use crate::id::{DesignId, ItemId};
use crate::library::Library;
use crate::link::{Link, LinkedItem};
use crate::link_change::Setting;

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
    /// Only the forced design of this link. A campaign keeps one for each ESL, so it is small.
    Forced {
        link: i64,
        before: Option<DesignId>,
        forced_by: Option<String>,
        after: Option<DesignId>,
    },
}

impl Change {
    /// `None` if nothing differs.
    pub fn forced(link: i64, before: &Link, after: &Link) -> Option<Self> {
        let (forced_by, [before, after]) =
            (before.forced_by.clone(), [before, after].map(|it| it.forced_design.clone()));
        (before != after).then_some(Self::Forced { link, before, forced_by, after })
    }
}

/// The value from before a change, if the change altered it and nothing has since.
pub(crate) fn back<T: PartialEq>([present, before, after]: [T; 3]) -> Option<T> {
    (before != after && present == after).then_some(before)
}

fn undone<T: PartialEq + Clone>(all: [T; 3]) -> T {
    back(all.each_ref()).unwrap_or(&all[0]).clone()
}

impl Restoration {
    /// The link that the job left on the ESL.
    pub fn link(&self) -> Option<i64> {
        match &self.change {
            Change::Whole { after, .. } => after.link.as_ref().map(|&(key, _)| key),
            Change::Forced { link, .. } => Some(*link),
        }
    }

    /// To the ESL that has that link now. A type belongs to the device, so it does not come along to a replacement.
    pub fn follow(&mut self, holder: &Barcode) {
        if let Change::Whole { before, after } = &mut self.change
            && self.barcode != *holder
        {
            before.esl_type = after.esl_type.clone();
        }
        self.barcode = holder.clone();
    }

    /// What the ESL is to be, or `None` if nothing can be undone. `item` is the one that the job's row named.
    pub fn undoing(&self, present: &Setting, item: Option<&ItemId>, library: &Library) -> Option<Setting> {
        let mut setting = present.clone();
        match &self.change {
            Change::Whole { before, after } => setting = undo_setting([present, before, after], item),
            Change::Forced { link: key, before, forced_by, after } => {
                let (_, link) = setting.link.as_mut().filter(|(own, link)| {
                    own == key && link.forced_design == *after && link.item_ids().any(|held| Some(held) == item)
                })?;
                link.force(before.as_ref(), forced_by.as_deref());
            }
        }
        // A design that has been deleted since is done without.
        if let Some((_, link)) = &mut setting.link
            && link.forced_design.as_ref().is_some_and(|id| library.design(id).is_err())
        {
            link.force(None, None);
        }
        setting.link.take_if(|(_, link)| link.items.is_empty() && link.forced_design.is_none());
        Some(setting).filter(|setting| setting != present)
    }
}

fn undo_setting(all: [&Setting; 3], item: Option<&ItemId>) -> Setting {
    let link = match all.map(|it| it.link.as_ref()) {
        [Some((key, present)), Some((old, before)), Some((new, after))] if key == old && key == new => {
            Some((*key, undo_link([present, before, after], item).unwrap_or_else(|| present.clone())))
        }
        links => undone(links).cloned(),
    };
    let (asset, position) = undone(all.map(|it| (it.asset.clone(), it.position)));
    let esl_type = undone(all.map(|it| &it.esl_type)).clone();
    let department = undone(all.map(|it| &it.department)).clone();
    Setting { esl_type, department, asset, position, link }
}

/// `None` if the link has gone on to other items, for which the change was not made.
fn undo_link(all @ [present, before, after]: [&Link; 3], item: Option<&ItemId>) -> Option<Link> {
    let has_same_items = present.item_ids().eq(after.item_ids());
    let kept_its_items = before.item_ids().eq(after.item_ids());
    let is_meant = |id: &ItemId| item.map_or_else(|| after.item_ids().any(|held| held == id), |item| item == id);
    if !(has_same_items || (kept_its_items && present.item_ids().any(is_meant))) {
        return None;
    }
    let with_facings = |linked: &LinkedItem| {
        let facings = all.map(|link| link.items.iter().find(|it| it.item_id == linked.item_id).map(|it| it.facings));
        LinkedItem { facings: undone(facings).unwrap_or(linked.facings), ..linked.clone() }
    };
    let (forced_design, forced_by) = undone(all.map(|link| (link.forced_design.clone(), link.forced_by.clone())));
    let link = Link {
        items: if kept_its_items { present } else { before }.items.iter().map(with_facings).collect(),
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
    };
    Some(link).filter(|link| !link.items.is_empty() || link.forced_design.is_some())
}
