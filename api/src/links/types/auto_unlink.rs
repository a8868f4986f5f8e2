//! Auto-unlink rules, and the removals that they will make.

use async_graphql::{ID, InputObject, SimpleObject};
use shelfgraph_domain::id::RuleId;
use shelfgraph_domain::links::auto_unlink;
use shelfgraph_domain::links::auto_unlink::RuleSource;
use shelfgraph_domain::refusal::{At, Checked, within};

use crate::schema::scalars::DateTime;

/// An auto-unlink rule. It removes an item from its link when a condition has been true for a set time. A link that has
/// no item left is deleted.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "UnlinkRuleInput")]
pub struct UnlinkRule {
    /// The id of the rule. It is unique among the tenant's rules.
    rule_id: ID,
    /// A CEL expression, such as `item.deleted` or `device.unseenDays >= 30`. It is evaluated for each of a link's
    /// items, which it reads as `item`.
    condition: String,
    /// The grace period: how long the condition must be true, without a break, before the item is removed.
    grace_seconds: i32,
}

/// A removal that an auto-unlink rule will make, if its condition stays true.
#[derive(SimpleObject)]
pub struct PendingUnlink {
    /// The rule whose condition is true now.
    rule: UnlinkRule,
    /// The item that will be removed. Null for a link that has no items.
    item_id: Option<ID>,
    /// When the grace period ends, and the rule acts.
    at: DateTime,
}

impl From<&RuleSource> for UnlinkRule {
    fn from(rule: &RuleSource) -> Self {
        Self {
            rule_id: rule.id.as_str().into(),
            condition: rule.condition.clone(),
            grace_seconds: rule.grace_seconds as i32,
        }
    }
}

impl From<&auto_unlink::PendingUnlink> for PendingUnlink {
    fn from(pending: &auto_unlink::PendingUnlink) -> Self {
        Self { rule: (&pending.rule).into(), item_id: pending.item.as_ref().map(Into::into), at: pending.at.into() }
    }
}

impl UnlinkRule {
    pub fn parse(self) -> Checked<RuleSource> {
        let grace_seconds = within(self.grace_seconds, 0..=366 * 86_400).at("graceSeconds")?;
        Ok(RuleSource { id: RuleId::parse(self.rule_id).at("ruleId")?, condition: self.condition, grace_seconds })
    }
}
