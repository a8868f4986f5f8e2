//! Auto-unlink rules, and their preview.

use async_graphql::{Context, ID, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::RuleId;
use shelfgraph_domain::links::auto_unlink;
use shelfgraph_domain::links::auto_unlink::{Rule, RuleSource};
use shelfgraph_domain::refusal::{At, Checked, each, within};
use shelfgraph_storage::{EslWithSnapshot, StoreScope};

use super::esls::Esl;
use super::paging::PageInfo;
use super::payloads::{BatchPayload, UserError, attempt, single};
use super::scalars::DateTime;
use super::survey::{EXAMPLES, survey};
use crate::fault::Result;
use crate::session::Session;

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

/// What an auto-unlink condition would remove. One result page covers only some of the links, so add up all pages for
/// the totals.
#[derive(Default, SimpleObject)]
struct UnlinkPreview {
    /// The number of links that this result page covers.
    links: usize,
    /// The number of links that would lose an item or be deleted.
    matched: usize,
    /// The number of links for which the condition could not be evaluated. It counts as false for them.
    failed: usize,
    /// Why the condition could not be evaluated, for the first of those links.
    failure: Option<String>,
    /// Up to 100 of the links that would lose an item or be deleted.
    matches: Vec<UnlinkMatch>,
    page_info: PageInfo,
    user_errors: Vec<UserError>,
}

/// An ESL for whose link the auto-unlink condition is true.
#[derive(SimpleObject)]
struct UnlinkMatch {
    esl: Esl,
    /// The items that would be removed from the link.
    item_ids: Vec<ID>,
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
    fn parse(self) -> Checked<RuleSource> {
        let grace_seconds = within(self.grace_seconds, 0..=366 * 86_400).at("graceSeconds")?;
        Ok(RuleSource { id: RuleId::parse(self.rule_id).at("ruleId")?, condition: self.condition, grace_seconds })
    }
}

#[derive(Default)]
pub struct UnlinkQueries;

#[Object]
impl UnlinkQueries {
    /// The tenant's auto-unlink rules. A new tenant has none.
    async fn unlink_rules(&self, ctx: &Context<'_>) -> Result<Vec<UnlinkRule>> {
        Ok(Session::of(ctx).library().await?.unlink_rules.iter().map(|rule| (&rule.source).into()).collect())
    }

    /// Shows the links for which an auto-unlink condition is true now. It checks about 20,000 links for each result
    /// page, and changes nothing.
    async fn unlink_preview(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The CEL expression to try, as in `UnlinkRule.condition`.")] condition: String,
        #[graphql(desc = "The stores whose links are checked. Leave it out for every store that the key can access.")]
        store_ids: Option<Vec<ID>>,
        after: Option<String>,
    ) -> Result<UnlinkPreview> {
        let session = Session::of(ctx);
        let library = session.library().await?;
        let run = async {
            let rule = session
                .compute(|| Rule::compile(RuleSource { id: RuleId::known(""), condition, grace_seconds: 0 }))
                .await??;
            let look =
                move |preview: &mut UnlinkPreview, store: &StoreScope, (record, esl_snapshot): EslWithSnapshot| {
                    let inputs = esl_snapshot.inputs(&store.store, &library, &record.label, store.now()).ok();
                    match inputs.and_then(|inputs| inputs.link.map(|link| rule.matches(link, &inputs.facts(link)))) {
                        Some(Ok(items)) if !items.is_empty() => {
                            preview.matched += 1;
                            let item_ids = items.iter().flatten().map(Into::into).collect();
                            preview.matches.extend(
                                (preview.matched <= EXAMPLES)
                                    .then(|| UnlinkMatch { esl: Esl::new(store, record), item_ids }),
                            );
                        }
                        Some(Err(error)) => {
                            preview.failed += 1;
                            preview.failure.get_or_insert_with(|| error.to_string());
                        }
                        _ => {}
                    }
                };
            survey(session, store_ids, after, UnlinkPreview::default(), look).await
        };
        let (surveyed, user_errors) = attempt(run).await?;
        let (preview, links, page_info) = surveyed.unwrap_or_default();
        Ok(UnlinkPreview { links, page_info, user_errors, ..preview })
    }
}

#[derive(Default)]
pub struct UnlinkMutations;

#[Object]
impl UnlinkMutations {
    /// Replaces all the tenant's auto-unlink rules. An empty list switches auto-unlink off.
    async fn unlink_rules_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The complete new list of rules.")] rules: Vec<UnlinkRule>,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let compile = || each(rules, UnlinkRule::parse).and_then(|rules| auto_unlink::compile(&rules).map(|_| rules));
        single(async {
            Ok(tenant.set_unlink_rules(&Session::of(ctx).compute(compile).await?.at("rules")?).await.map(|()| true)?)
        })
        .await
    }
}
