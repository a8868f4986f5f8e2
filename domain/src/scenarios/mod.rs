//! How a design is chosen: the pack of scenarios, and the expressions in it.

pub mod evaluate;
pub mod expression;
pub mod facts;
pub mod pack;
