//! Shelfgraph as its users meet it: the built program, its API, and real databases.
//!
//! It runs on SQLite, or on PostgreSQL and Redis if `SHELFGRAPH_TEST_POSTGRES` and `SHELFGRAPH_TEST_REDIS` are set.
#![allow(clippy::unwrap_used)]

mod access;
mod assets;
mod demo;
mod designs;
mod evaluator;
mod faults;
mod fence;
mod flow;
mod gateway;
mod harness;
mod importing;
mod jobs;
mod links;
mod many_machines;
mod openepaperlink;
mod prices;
mod render_command;
mod requests;
mod running;
mod subscriptions;
