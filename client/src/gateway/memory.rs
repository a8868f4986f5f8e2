//! Keeps the mark of each tag whose image is acknowledged in a file, so that a change during a restart is noticed.
//!
//! An outdated or missing file only costs radio time, because a tag whose mark differs is sent its frame again.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};

/// The mark of each tag, by the tag's MAC address.
pub type Marks = BTreeMap<String, String>;

pub struct Memory {
    path: PathBuf,
    pub marks: Marks,
}

impl Memory {
    pub fn open(path: PathBuf) -> Result<Self> {
        let read = || match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => anyhow::Ok(Marks::new()),
            file => Ok(serde_json::from_slice(&file?)?),
        };
        let marks = read()
            .with_context(|| format!("{} is not a gateway's memory; name another with --memory", path.display()))?;
        let memory = Self { path, marks };
        memory.write(&memory.marks).map(|()| memory)
    }

    pub fn keep(&mut self, marks: Marks) -> Result<()> {
        if marks != self.marks {
            self.write(&marks)?;
            self.marks = marks;
        }
        Ok(())
    }

    fn write(&self, marks: &Marks) -> Result<()> {
        let draft = self.path.with_added_extension("new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec_pretty(marks)?)?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().with_context(|| format!("cannot write {}; name another file with --memory", self.path.display()))
    }
}
