//! A cache of bounded size. It starts afresh when it is full, which is rare and costs one more preparation of each.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

const KEPT_BYTES: usize = 32 << 20;

pub struct Kept<K, V>(RwLock<(HashMap<K, Arc<V>>, usize)>);

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V> Kept<K, V> {
    /// `make` gives the value and its size in bytes, and runs outside the lock.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce(&K) -> Result<(V, usize), E>) -> Result<Arc<V>, E> {
        if let Some(value) = self.0.read().0.get(&key) {
            return Ok(value.clone());
        }
        let (value, size) = make(&key)?;
        let (values, bytes) = &mut *self.0.write();
        if *bytes > KEPT_BYTES {
            values.clear();
            *bytes = 0;
        }
        *bytes += size + size_of::<(K, V)>();
        Ok(values.entry(key).or_insert(Arc::new(value)).clone())
    }
}
