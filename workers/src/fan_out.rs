//! The fan-out worker. A change that may alter many ESLs, such as a new design, stores only one fan-out record.
//! This worker marks the ESLs in that record's range as due, a chunk at a time.

use shelfgraph_storage::{FanOut, Progress, Result, Storage, StoreEsl, TenantKey};

/// Advances the fan-out that is furthest behind, so that changes which were made together reach an ESL together.
pub async fn advance(storage: &Storage, tenant: TenantKey) -> Result<Progress> {
    let Some(fan_out) = storage.fan_out_furthest_behind(tenant).await? else { return Ok(Progress::Done) };
    if storage.has_large_backlog(tenant).await? {
        return Ok(Progress::Paused);
    }
    match storage.first_esl_of(&fan_out).await? {
        Some(first) => mark_chunk(storage, fan_out, first).await?,
        None => end(storage, fan_out).await?,
    }
    Ok(Progress::More)
}

async fn mark_chunk(storage: &Storage, fan_out: FanOut, first: StoreEsl) -> Result<()> {
    let mut chunk = storage.fan_out_chunk(fan_out, first).await?;
    let esls = chunk.esls().await?;
    chunk.mark_due(esls).await?;
    let next = chunk.next_esl().await?;
    let has_advanced = chunk.resume_at(next).await?;
    // An ESL may have been added just before or after this chunk, and the fan-out restarted at the same place.
    // A commit would then skip that ESL.
    if has_advanced && chunk.first_esl().await? == Some(first) && chunk.next_esl().await? == next {
        chunk.commit().await?;
    }
    Ok(())
}

async fn end(storage: &Storage, fan_out: FanOut) -> Result<()> {
    let end = storage.fan_out_end(fan_out).await?;
    // The range must still be empty. Otherwise, deleting the record would leave an ESL that is never redrawn.
    if end.delete().await? && end.is_range_empty().await? {
        end.commit().await?;
    }
    Ok(())
}
