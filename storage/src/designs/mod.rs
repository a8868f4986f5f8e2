//! Designs, their versions and their drafts.

mod drafts;
pub(crate) mod entities;
pub(crate) mod versions;
