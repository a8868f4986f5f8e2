//! What a label looks like: designs, and the fonts and pictures that they use.

pub mod upload;
