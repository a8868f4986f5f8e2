//! Shelfgraph's rules. Nothing here does I/O or reads the clock unasked.

pub mod access;
pub mod asset;
pub mod barcode;
pub mod bridge;
pub mod command;
pub mod delivery;
pub mod display;
pub mod ecc;
pub mod esl;
pub mod esl_type;
pub mod evaluate;
pub mod expression;
pub mod facts;
pub mod gtin;
pub mod health;
pub mod id;
pub mod item;
pub mod job;
pub mod label;
pub mod library;
pub mod limits;
pub mod link;
pub mod link_change;
pub mod money;
pub mod notice;
pub mod outside;
pub mod pack;
pub mod pass;
pub mod pricer;
pub mod problem;
pub mod properties;
pub mod radio;
pub mod refusal;
pub mod restoration;
pub mod scan;
pub mod search;
pub mod settings;
pub mod store;
pub mod time;
pub mod unlink;
pub mod upload;

/// A field of a change: `None` keeps the value, and `Some(None)` clears it.
pub type Patch<T> = Option<Option<T>>;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::Config;
    use proptest::test_runner::RngSeed;
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
