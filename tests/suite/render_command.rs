//! `shelfgraph render`.
