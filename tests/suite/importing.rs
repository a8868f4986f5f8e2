//! Importing and exporting files.
