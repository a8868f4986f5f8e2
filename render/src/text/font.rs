//! The chain of faces that are asked for a character. The machine's own fonts are never read.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use parking_lot::RwLock;
use shelfgraph_domain::designs::upload::{File, Uploads};
use shelfgraph_domain::id::FontId;
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{Checked, Code, Refusal, at_most};
use skrifa::string::StringId;
use skrifa::{FontRef, MetadataProvider};

use super::face::{Face, FontFile};

static BUILT_IN: LazyLock<[Arc<Face>; 2]> = LazyLock::new(|| {
    [false, true].map(|bold| Arc::new(Face::new(FontFile::BuiltIn(built_in_file(bold))).expect("DejaVu is sound")))
});

/// The uploaded faces. Each is loaded when it is first asked for a character, and is shared by all tenants that have
/// uploaded the same file.
static UPLOADED: LazyLock<RwLock<HashMap<Hash, Arc<Face>>>> = LazyLock::new(RwLock::default);

pub fn built_in_file(bold: bool) -> &'static [u8] {
    if bold { dejavu::sans::bold() } else { dejavu::sans::regular() }
}

/// Drops the faces whose files no library holds any more.
pub fn forget_unused_fonts() {
    UPLOADED.write().retain(|_, face| face.file.is_held_elsewhere());
}

fn uploaded(file: &File) -> Option<Arc<Face>> {
    if let Some(face) = UPLOADED.read().get(&file.digest) {
        return Some(face.clone());
    }
    forget_unused_fonts();
    let face = Face::new(FontFile::Uploaded(Arc::new(file.bytes.clone())))?;
    Some(UPLOADED.write().entry(file.digest).or_insert(Arc::new(face)).clone())
}

/// A character is looked for in the named font, then in the built-in font, and then in the uploaded fonts. Uploaded
/// fonts of the wanted weight are tried first.
#[derive(Clone)]
pub struct Font<'a> {
    pub(super) named: Option<Arc<Face>>,
    bold: bool,
    uploads: &'a Uploads,
}

impl<'a> Font<'a> {
    pub fn new(id: Option<&FontId>, bold: bool, uploads: &'a Uploads) -> Self {
        Self { named: id.and_then(|id| uploaded(&uploads.font(id)?.file)), bold, uploads }
    }

    /// Drops the named face if a digit or a decimal sign would be blank in it.
    #[must_use]
    pub fn fit_for_prices(self) -> Self {
        Self { named: self.named.filter(|face| face.draws_every_figure()), ..self }
    }

    pub(super) fn built_in(&self) -> &'static Arc<Face> {
        &BUILT_IN[usize::from(self.bold)]
    }

    /// Returns the first fallback face that has the character. The fallbacks are the built-in face of the other weight,
    /// and then the uploaded faces.
    pub(super) fn fallback(&self, character: char) -> Option<Arc<Face>> {
        let of_weight = |bold| self.uploads.fonts.iter().filter(move |font| font.bold == bold);
        let uploads = of_weight(self.bold).chain(of_weight(!self.bold)).filter_map(|font| uploaded(&font.file));
        std::iter::once(BUILT_IN[usize::from(!self.bold)].clone()).chain(uploads).find(|face| face.has(character))
    }
}

/// Checks a font that a caller sent, and returns its family and whether it is bold. If the file is a collection, only
/// its first font is used.
pub fn accept_font(bytes: &[u8]) -> Checked<(String, bool)> {
    at_most(bytes.len(), limits::UPLOAD_BYTES.get(), "bytes of font")?;
    let refusal = |cause: &str| Refusal::new(Code::InvalidFile, cause);
    if bytes.starts_with(b"wOF") {
        return Err(refusal("the font is packed as WOFF; upload its TTF or OTF file"));
    }
    let font = FontRef::from_index(bytes, 0)
        .map_err(|_| refusal("the file is not a TrueType or OpenType font; upload a TTF, OTF or TTC file"))?;
    if font.table_directory().table_records().iter().any(|table| font.table_data(table.tag()).is_none()) {
        return Err(refusal("the font is cut short or damaged; upload the whole file"));
    }
    if !Face::new(FontFile::Uploaded(Arc::new(Arc::new(bytes.to_vec())))).is_some_and(|face| face.draws_anything()) {
        return Err(refusal("the font has no outlines for Unicode characters; upload one that is not made of bitmaps"));
    }
    let name = |id| font.localized_strings(id).english_or_first();
    let family = name(StringId::TYPOGRAPHIC_FAMILY_NAME).or_else(|| name(StringId::FAMILY_NAME));
    let family = family.iter().flat_map(|name| name.chars()).filter(|c| !c.is_control()).take(100).collect();
    Ok((family, font.attributes().weight.value() >= 600.0))
}
