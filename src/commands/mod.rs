//! A module for each command: its options, and how it is wired.

pub mod demo;
pub mod export;
pub mod gateway;
pub mod import;
pub mod render;
