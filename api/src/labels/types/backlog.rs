//! Says whether changes are still to be drawn or delivered.

use async_graphql::SimpleObject;
use shelfgraph_storage as storage;

/// Says whether the server still has accepted changes to draw or to deliver.
#[derive(SimpleObject)]
pub struct Backlog {
    /// True if the images have been drawn for every accepted change that is due.
    rendered: bool,
    /// True if `rendered` is true, and the ESLs have also acknowledged all those images.
    delivered: bool,
}

impl Backlog {
    pub fn of(parts: &[storage::Backlog]) -> Self {
        Self { rendered: parts.iter().all(|part| part.rendered), delivered: parts.iter().all(|part| part.delivered) }
    }
}
