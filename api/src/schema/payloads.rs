//! The results of mutations, in which a caller's mistakes are data.

use async_graphql::{ID, SimpleObject};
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

/// The rows of the list `argument`, each parsed or refused by itself.
pub fn rows<Input, Row>(
    argument: &str,
    inputs: Vec<Input>,
    parse: impl FnMut(Input) -> Checked<Row>,
) -> Checked<Vec<Checked<Row>>> {
    at_most(inputs.len(), limits::MUTATION_ROWS.get(), "rows in one mutation").at(argument)?;
    Ok(inputs.into_iter().map(parse).collect())
}

/// [`attempt`], for a mutation of the rows in the list `argument`.
pub async fn attempt_rows<T>(
    argument: &str,
    mutation: impl Future<Output = Result<Applied<T>>>,
) -> Result<(Vec<T>, BatchPayload)> {
    let (applied, mut user_errors) = attempt(Box::pin(mutation)).await?;
    let Applied { accepted, changed, mut refusals } = applied.unwrap_or_default();
    refusals.sort_by_cached_key(|refusal| refusal.path.first().and_then(|index| index.parse::<usize>().ok()));
    user_errors.extend(refusals.into_iter().map(|refusal| refusal.at(argument).into()));
    Ok((accepted.into_values().collect(), BatchPayload { changed, user_errors }))
}

pub async fn batch<T>(argument: &str, mutation: impl Future<Output = Result<Applied<T>>>) -> Result<BatchPayload> {
    // Each async function that takes a future by value and awaits it holds two copies.
    Ok(attempt_rows(argument, Box::pin(mutation)).await?.1)
}

/// [`batch`], for a mutation of one thing. It answers whether it has changed anything.
pub async fn single(mutation: impl Future<Output = Result<bool>>) -> Result<BatchPayload> {
    counted(async { Box::pin(mutation).await.map(usize::from) }).await
}

/// The same, for one that answers how much it has changed.
pub async fn counted(mutation: impl Future<Output = Result<usize>>) -> Result<BatchPayload> {
    attempt(Box::pin(mutation))
        .await
        .map(|(changed, user_errors)| BatchPayload { changed: changed.unwrap_or(0), user_errors })
}

/// For the deletion of what the argument `id` names.
pub async fn deletion<Id, F>(id: ID, parse: fn(ID) -> Checked<Id>, delete: impl FnOnce(Id) -> F) -> Result<BatchPayload>
where
    F: Future<Output = shelfgraph_storage::Result<Checked<()>>>,
{
    single(async { Ok(delete(parse(id).at("id")?).await?.at("id").map(|()| true)?) }).await
}
