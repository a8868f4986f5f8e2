//! Lists of rows going in and coming out.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use shelfgraph_domain::refusal::{At, Checked, Refusal};

/// A long list commits this many rows at a time, so that no transaction holds its store for long.
pub(crate) const CHUNK: usize = 500;

/// What became of a mutation's rows.
#[derive(Debug)]
pub struct Applied<T> {
    /// By the index of their row.
    pub accepted: BTreeMap<usize, T>,
    /// Leaves out the rows that were already as asked.
    pub changed: usize,
    /// Each path starts with the index of its row.
    pub refusals: Vec<Refusal>,
}

impl<T> Default for Applied<T> {
    fn default() -> Self {
        Self { accepted: BTreeMap::new(), changed: 0, refusals: Vec::new() }
    }
}

impl<T> Applied<T> {
    /// Takes note of the rows that are refused already, and numbers the others.
    pub(crate) fn admit<Row>(&mut self, rows: Vec<Checked<Row>>) -> Vec<(usize, Row)> {
        let admit = |(index, row): (usize, Checked<Row>)| {
            Some((index, row.map_err(|refusal| self.refuse(index, refusal)).ok()?))
        };
        rows.into_iter().enumerate().filter_map(admit).collect()
    }

    pub(crate) fn note(&mut self, index: usize, outcome: Checked<(T, bool)>) {
        match outcome {
            Ok((accepted, changed)) => {
                self.accepted.insert(index, accepted);
                self.changed += usize::from(changed);
            }
            Err(refusal) => self.refuse(index, refusal),
        }
    }

    pub(crate) fn refuse(&mut self, index: usize, refusal: Refusal) {
        self.refusals.push(refusal.at(index));
    }
}

/// One page of a longer list.
#[derive(Clone, Debug)]
pub struct Slice<T> {
    pub rows: Vec<T>,
    pub has_more: bool,
}

impl<T> Default for Slice<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), has_more: false }
    }
}

impl<T> Slice<T> {
    /// `rows` was read with a limit of one more than `first`.
    pub(crate) fn cut(mut rows: Vec<T>, first: usize) -> Self {
        let has_more = rows.len() > first;
        rows.truncate(first);
        Self { rows, has_more }
    }
}

pub(crate) fn grouped<K: Eq + Hash, V>(rows: Vec<(K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups = HashMap::<K, Vec<V>>::new();
    for (key, value) in rows {
        groups.entry(key).or_default().push(value);
    }
    groups
}
