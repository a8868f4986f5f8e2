//! A cache of bounded size. When it is full, it drops all entries of the tenant that uses most of it. The other tenants
//! keep their entries.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

const KEPT_BYTES: usize = 32 << 20;

pub struct Kept<K, V>(RwLock<Contents<K, V>>);

struct Contents<K, V> {
    /// Each value is stored with the tenant that made it.
    values: HashMap<K, (Arc<V>, i64)>,
    bytes_by_tenant: HashMap<i64, usize>,
    bytes: usize,
}

impl<K, V> Default for Kept<K, V> {
    fn default() -> Self {
        Self(RwLock::new(Contents { values: HashMap::default(), bytes_by_tenant: HashMap::default(), bytes: 0 }))
    }
}

impl<K: Hash + Eq, V> Kept<K, V> {
    /// `make` gives the value and its size in bytes, and runs outside the lock.
    pub fn get_or_make<E>(
        &self,
        tenant: i64,
        key: K,
        make: impl FnOnce(&K) -> Result<(V, usize), E>,
    ) -> Result<Arc<V>, E> {
        if let Some((value, _)) = self.0.read().values.get(&key) {
            return Ok(value.clone());
        }
        let (value, size) = make(&key)?;
        Ok(self.0.write().insert(tenant, key, value, size + size_of::<(K, V)>()))
    }
}

impl<K: Hash + Eq, V> Contents<K, V> {
    fn insert(&mut self, tenant: i64, key: K, value: V, size: usize) -> Arc<V> {
        if let Some((made_meanwhile, _)) = self.values.get(&key) {
            return made_meanwhile.clone();
        }
        while self.bytes > KEPT_BYTES
            && let Some((&largest, &bytes)) = self.bytes_by_tenant.iter().max_by_key(|(_, bytes)| **bytes)
        {
            self.values.retain(|_, (_, maker)| *maker != largest);
            self.bytes_by_tenant.remove(&largest);
            self.bytes -= bytes;
        }
        self.bytes += size;
        *self.bytes_by_tenant.entry(tenant).or_default() += size;
        let value = Arc::new(value);
        self.values.insert(key, (value.clone(), tenant));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tenant_who_fills_it_displaces_only_its_own() {
        let kept = Kept::default();
        let get = |tenant, key, value| *kept.get_or_make(tenant, key, |_| Ok::<_, ()>((value, 1 << 20))).unwrap();
        get(1, 0, "first");
        (1..100).for_each(|key| _ = get(2, key, "first"));
        assert_eq!(get(1, 0, "again"), "first");
        assert_eq!(get(2, 1, "again"), "again");
    }
}
