//! The fonts and pictures that a tenant has uploaded, each as the file that the renderer accepted.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::id::{FontId, PictureId};
use crate::labels::Hash;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Font {
    pub id: FontId,
    pub family: String,
    pub bold: bool,
    /// The renderer looks for a character in the fonts by descending priority, and then in the order of their ids.
    pub priority: i32,
    pub file: File,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub id: PictureId,
    pub width: u32,
    pub height: u32,
    pub file: File,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct File {
    pub digest: Hash,
    /// The bytes are stored beside the record, not inside it.
    #[serde(skip)]
    pub bytes: Arc<Vec<u8>>,
}

impl File {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { digest: Hash::of(&bytes), bytes: Arc::new(bytes) }
    }
}

impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes, {}", self.bytes.len(), self.digest)
    }
}

/// All fonts and pictures that one tenant has uploaded.
#[derive(Debug, Default)]
pub struct Uploads {
    /// The key of the tenant. Caches count what is drawn with these uploads against this tenant's share.
    pub tenant: i64,
    /// The fonts, in the order in which the renderer searches them for a character.
    pub fonts: Vec<Font>,
    pub pictures: std::collections::BTreeMap<PictureId, Picture>,
    /// A hash of the fonts and their order.
    pub fonts_digest: Hash,
}

impl Uploads {
    pub fn new(mut fonts: Vec<Font>, pictures: Vec<Picture>) -> Self {
        fonts.sort_by(|a, b| (b.priority, &a.id).cmp(&(a.priority, &b.id)));
        let chain = Vec::from_iter(fonts.iter().map(|font| (&font.id, font.file.digest)));
        Self {
            tenant: 0,
            fonts_digest: Hash::of_value(&chain),
            pictures: pictures.into_iter().map(|picture| (picture.id.clone(), picture)).collect(),
            fonts,
        }
    }

    pub fn font(&self, id: &FontId) -> Option<&Font> {
        self.fonts.iter().find(|font| font.id == *id)
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.fonts.iter().map(|font| &font.file).chain(self.pictures.values().map(|picture| &picture.file))
    }
}
