//! Price files that are uploaded.
