//! The hash of each acknowledged image, kept in a file so that a change during a restart is noticed.
//!
//! A file that is outdated or gone costs airtime and nothing else: a tag whose hash differs is sent its frame again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

/// By MAC address.
pub type Hashes = BTreeMap<String, String>;

pub struct Memory {
    path: PathBuf,
    pub hashes: Hashes,
}

impl Memory {
    pub fn open(path: PathBuf) -> Result<Self> {
        let read = || match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow::Ok(Hashes::new()),
            file => Ok(serde_json::from_slice(&file?)?),
        };
        let hashes = read()
            .with_context(|| format!("{} is not a gateway's memory; name another with --memory", path.display()))?;
        let memory = Self { path, hashes };
        memory.write(&memory.hashes).map(|()| memory)
    }

    pub fn keep(&mut self, hashes: Hashes) -> Result<()> {
        if hashes != self.hashes {
            self.write(&hashes)?;
            self.hashes = hashes;
        }
        Ok(())
    }

    fn write(&self, hashes: &Hashes) -> Result<()> {
        let draft = self.path.with_added_extension("new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(hashes)?)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().with_context(|| format!("cannot write {}; name another file with --memory", self.path.display()))
    }
}
