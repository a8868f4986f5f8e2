//! A module for each command: its options, and how it is wired.

pub mod demo;
pub mod export;
pub mod gateway;
pub mod history;
pub mod import;
pub mod render;
pub mod review_keys;
pub mod serve;
pub mod status;
pub mod upkeep;
pub mod work;
