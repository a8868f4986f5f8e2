//! The results of mutations, in which a caller's mistakes are data.

use async_graphql::{ID, SimpleObject};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, Checked, Refusal, at_most};
use shelfgraph_storage::Applied;

use crate::fault::{Fault, Result};

/// A mistake in the request's arguments, which the caller can correct.
#[derive(SimpleObject)]
pub struct UserError {
    /// A stable name for the mistake, such as ITEM_NOT_FOUND, INVALID_VALUE or TOO_LARGE.
    code: &'static str,
    /// Tells a person what is wrong, and how to correct it.
    message: String,
    /// Where the mistake is in the arguments, such as `["links", "3", "items", "0", "itemId"]`.
    path: Vec<String>,
}

/// The result of a mutation that reports only how much it changed.
#[derive(SimpleObject)]
pub struct BatchPayload {
    /// How many rows or records were changed. Those that were already as requested do not count.
    changed: usize,
    user_errors: Vec<UserError>,
}

impl From<Refusal> for UserError {
    fn from(Refusal { code, message, path }: Refusal) -> Self {
        Self { code: code.into(), message, path }
    }
}

/// Turns a refusal into data, and leaves every other fault an error.
pub async fn attempt<T>(mutation: impl Future<Output = Result<T>>) -> Result<(Option<T>, Vec<UserError>)> {
    match mutation.await {
        Ok(value) => Ok((Some(value), Vec::new())),
        Err(Fault::Refused(refusal)) => Ok((None, vec![refusal.into()])),
        Err(fault) => Err(fault),
    }
}

/// Parses each row of the list argument named `argument` separately, so that a mistake refuses only its own row.
pub fn rows<Input, Row>(
    argument: &str,
    inputs: Vec<Input>,
    parse: impl FnMut(Input) -> Checked<Row>,
) -> Checked<Vec<Checked<Row>>> {
    at_most(inputs.len(), limits::MUTATION_ROWS.get(), "rows in one mutation").at(argument)?;
    Ok(inputs.into_iter().map(parse).collect())
}

// The functions below box the mutation before they await it. Their async code is then compiled once for each result
// type, and not once for each resolver. It also keeps their futures small.

/// Runs a mutation whose rows are in the list argument named `argument`. Returns the results of the accepted rows.
pub fn attempt_rows<'a, T: Send + 'a>(
    argument: &'a str,
    mutation: impl Future<Output = Result<Applied<T>>> + Send + 'a,
) -> BoxFuture<'a, Result<(Vec<T>, BatchPayload)>> {
    apply_rows(argument, mutation.boxed()).boxed()
}

/// Works like [`attempt_rows`], for a mutation that answers only with a [`BatchPayload`].
pub fn batch<'a, T: Send + 'a>(
    argument: &'a str,
    mutation: impl Future<Output = Result<Applied<T>>> + Send + 'a,
) -> BoxFuture<'a, Result<BatchPayload>> {
    apply_batch(argument, mutation.boxed()).boxed()
}

/// Runs a mutation of one record. The mutation returns whether it has changed anything.
pub fn single<'a>(mutation: impl Future<Output = Result<bool>> + Send + 'a) -> BoxFuture<'a, Result<BatchPayload>> {
    counted(mutation.boxed().map_ok(usize::from))
}

/// Runs a mutation that returns how many records it has changed.
pub fn counted<'a>(mutation: impl Future<Output = Result<usize>> + Send + 'a) -> BoxFuture<'a, Result<BatchPayload>> {
    apply_counted(mutation.boxed()).boxed()
}

/// Runs the deletion of the record that the argument `id` names.
pub async fn deletion<Id: Send, F>(
    id: ID,
    parse: fn(ID) -> Checked<Id>,
    delete: impl FnOnce(Id) -> F + Send,
) -> Result<BatchPayload>
where
    F: Future<Output = shelfgraph_storage::Result<Checked<()>>> + Send,
{
    single(async { Ok(delete(parse(id).at("id")?).await?.at("id").map(|()| true)?) }).await
}

async fn apply_rows<T>(argument: &str, mutation: BoxFuture<'_, Result<Applied<T>>>) -> Result<(Vec<T>, BatchPayload)> {
    let (applied, mut user_errors) = attempt(mutation).await?;
    let Applied { accepted, changed, mut refusals } = applied.unwrap_or_default();
    refusals.sort_by_cached_key(|refusal| refusal.path.first().and_then(|index| index.parse::<usize>().ok()));
    user_errors.extend(refusals.into_iter().map(|refusal| refusal.at(argument).into()));
    Ok((accepted.into_values().collect(), BatchPayload { changed, user_errors }))
}

async fn apply_batch<T>(argument: &str, mutation: BoxFuture<'_, Result<Applied<T>>>) -> Result<BatchPayload> {
    Ok(apply_rows(argument, mutation).await?.1)
}

async fn apply_counted(mutation: BoxFuture<'_, Result<usize>>) -> Result<BatchPayload> {
    let (changed, user_errors) = attempt(mutation).await?;
    Ok(BatchPayload { changed: changed.unwrap_or(0), user_errors })
}
