//! Takes a job's change to an ESL back, part by part.

use serde::{Deserialize, Serialize};

use crate::barcode::Barcode;
use crate::id::{DesignId, ItemId};
use crate::link::{Link, LinkedItem};
use crate::link_change::Setting;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Restoration {
    pub barcode: Barcode,
    pub before: Setting,
    pub after: After,
}

/// How the job left the ESL.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum After {
    Whole(Box<Setting>),
    /// As before, but for its forced design. A campaign keeps one for each ESL, so it is small.
    Forced(Option<DesignId>),
}

impl After {
    pub fn whole(setting: Setting) -> Self {
        Self::Whole(setting.into())
    }

    pub fn forced(setting: Setting) -> Self {
        Self::Forced(setting.link.and_then(|(_, link)| link.forced_design))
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
    /// What the ESL is to be, or `None` if nothing can be undone. `item` is the one that the job's row named.
    pub fn undoing(&self, present: &Setting, item: Option<&ItemId>) -> Option<Setting> {
        let after = match &self.after {
            After::Whole(after) => (**after).clone(),
            After::Forced(design) => {
                let mut after = self.before.clone();
                after.link.iter_mut().for_each(|(_, link)| link.force(design.as_ref(), None));
                after
            }
        };
        let all = [present, &self.before, &after];
        let link = match all.map(|it| it.link.as_ref()) {
            [Some((key, present)), Some((old, before)), Some((new, after))] if key == old && key == new => {
                Some((*key, undo_link([present, before, after], item).unwrap_or_else(|| present.clone())))
            }
            links => undone(links).cloned(),
        };
        let (asset, position) = undone(all.map(|it| (it.asset.clone(), it.position)));
        let esl_type = undone(all.map(|it| &it.esl_type)).clone();
        let department = undone(all.map(|it| &it.department)).clone();
        Some(Setting { esl_type, department, asset, position, link }).filter(|setting| setting != present)
    }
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
