//! Labels, which are the images that are drawn for ESLs.

mod impact;
pub mod mutations;
mod preview;
pub mod queries;
pub mod submission;
pub mod subscriptions;
pub mod survey;
pub mod types;
