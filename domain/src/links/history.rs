//! A link's history: who changed what, when and why.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::Link;
use super::auto_unlink::RuleSource;
use crate::esls::Esl;
use crate::id::{AssetId, EslTypeId};
use crate::labels::notice::Provenance;
use crate::refusal::{Checked, Code, Refusal};
use crate::time::Moment;

/// The values of an ESL that a caller can set, and the number of its link.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub esl_type: EslTypeId,
    pub department: Option<String>,
    pub asset: Option<AssetId>,
    pub position: Option<i32>,
    pub link: Option<(i64, Link)>,
    pub blank_since: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkChange {
    pub at: Moment,
    pub cause: Cause,
    pub before: Setting,
    pub after: Setting,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// The name of the key that made the change.
    pub by: CompactString,
    pub reason: Reason,
    pub provenance: Provenance,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Request,
    /// The job with this number made the change.
    Job(i64),
    Rule(RuleSource),
    Undo,
    Replacement,
    Retirement,
    Move,
    Bridge,
}

impl Cause {
    pub fn new(by: &str, reason: Reason) -> Self {
        Self { by: by.into(), reason, provenance: Provenance::default() }
    }
}

impl LinkChange {
    /// Returns one change for each link that the ESL had or has. The list is empty if nothing differs.
    pub fn between(before: Setting, after: Setting, cause: &Cause, at: Moment) -> Vec<Self> {
        let change = |before, after| Self { at, cause: cause.clone(), before, after };
        match (&before.link, &after.link) {
            (None, None) => Vec::new(),
            _ if before == after => Vec::new(),
            (Some((old, _)), Some((new, _))) if old != new => {
                let bare = Setting { link: None, ..before.clone() };
                vec![change(before, bare.clone()), change(bare, after)]
            }
            _ => vec![change(before, after)],
        }
    }

    pub fn link(&self) -> Option<&(i64, Link)> {
        self.after.link.as_ref().or(self.before.link.as_ref())
    }

    /// Returns the setting that undoes this change. If a rule made the change, auto-unlink is switched off for the
    /// link. Otherwise, the rule would unlink it again.
    pub fn undoing(&self, present: &Setting) -> Checked<Setting> {
        if matches!(self.cause.reason, Reason::Replacement | Reason::Retirement | Reason::Move) {
            return Err(Refusal::invalid("an ESL that was replaced, retired or moved must be linked again"));
        } else if *present != self.after {
            return Err(Refusal::new(
                Code::ChangedSince,
                "the ESL has been changed since; undo the later change first",
            ));
        }
        let mut before = self.before.clone();
        if let (Some((_, link)), Reason::Rule(_)) = (&mut before.link, &self.cause.reason) {
            link.spared = true;
        }
        Ok(before)
    }
}

impl Setting {
    pub fn of(esl: &Esl, link: Option<(i64, Link)>) -> Self {
        let details = esl.details.clone();
        Self {
            esl_type: esl.esl_type.clone(),
            department: details.department,
            asset: details.asset,
            position: details.position,
            link,
            blank_since: details.blank_since,
        }
    }

    #[must_use]
    pub fn unplaced(&self) -> Self {
        Self {
            esl_type: self.esl_type.clone(),
            department: None,
            asset: None,
            position: None,
            link: None,
            blank_since: None,
        }
    }

    /// Applies this setting to the ESL. The values that the ESL's gateway has reported are kept.
    pub fn restore(self, mut esl: Esl) -> (Esl, Option<(i64, Link)>) {
        esl.esl_type = self.esl_type;
        esl.details.department = self.department;
        esl.details.asset = self.asset;
        esl.details.position = self.position;
        esl.details.blank_since = self.blank_since;
        (esl, self.link)
    }
}
