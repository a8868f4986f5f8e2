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

/// Takes an item off its ESL once a condition has held for a time. A link that has no item left is deleted.
#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "UnlinkRuleInput")]
pub struct UnlinkRule {
    /// Unique among the rules.
    rule_id: ID,
    /// In CEL, such as `item.deleted` or `device.unseenDays >= 30`. It is asked of each of a link's items, as `item`.
    condition: String,
    /// How long it must hold without a break.
    grace_seconds: i32,
}

/// A rule that holds for a link now.
#[derive(SimpleObject)]
pub struct PendingUnlink {
    /// The one that holds.
    rule: UnlinkRule,
    /// Null for a link that has no items.
    item_id: Option<ID>,
    /// When its grace ends.
    at: DateTime,
}

/// What a rule would unlink among some of the links. Add up the pages for the whole.
#[derive(Default, SimpleObject)]
struct UnlinkPreview {
    /// How many were tried.
    links: usize,
    /// How many would lose an item, or be deleted.
    matched: usize,
    /// For how many the condition fails, and so counts as false.
    failed: usize,
    /// Why it fails for the first of those.
    failure: Option<String>,
    /// Up to 100 of the matched ones.
    matches: Vec<UnlinkMatch>,
    page_info: PageInfo,
    user_errors: Vec<UserError>,
}

/// A link that a rule holds for.
#[derive(SimpleObject)]
struct UnlinkMatch {
    esl: Esl,
    /// Those that it would lose.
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
    /// The tenant's. There are none at first.
    async fn unlink_rules(&self, ctx: &Context<'_>) -> Result<Vec<UnlinkRule>> {
        Ok(Session::of(ctx).library().await?.unlink_rules.iter().map(|rule| (&rule.source).into()).collect())
    }

    /// The links that a condition holds for now, among about 20,000 at a time. Nothing is changed.
    async fn unlink_preview(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "As in a rule.")] condition: String,
        #[graphql(desc = "Leave it out for every store that the key covers.")] store_ids: Option<Vec<ID>>,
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
    /// Puts these rules in the place of the tenant's present ones. An empty list switches auto-unlink off.
    async fn unlink_rules_set(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "All that are to hold.")] rules: Vec<UnlinkRule>,
    ) -> Result<BatchPayload> {
        let tenant = Session::of(ctx).tenant(Action::Administer)?;
        let compile = || each(rules, UnlinkRule::parse).and_then(|rules| auto_unlink::compile(&rules).map(|_| rules));
        single(async {
            Ok(tenant.set_unlink_rules(&Session::of(ctx).compute(compile).await?.at("rules")?).await.map(|()| true)?)
        })
        .await
    }
}
