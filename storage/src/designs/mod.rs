//! Designs, their versions and their drafts.

pub(crate) mod versions;
