//! The `picture` element: an uploaded PNG or JPEG, fixed or chosen by an expression.

use schemars::JsonSchema;
use serde::Deserialize;
use shelfgraph_domain::designs::upload::{File, Uploads};
use shelfgraph_domain::esls::esl_type::Color;
use shelfgraph_domain::id::PictureId;
use shelfgraph_domain::labels::Hash;
use shelfgraph_domain::labels::problem::ProblemCode;
use shelfgraph_domain::refusal::{Checked, Refusal, quoted};
use shelfgraph_domain::scenarios::expression::Scope;

use super::keys::Cel;
use super::{Fault, Painting};
use crate::area::Area;
use crate::document::mistake;
use crate::kept::Kept;
use crate::raster::{Fit, Sprite, Tones, dithered, fitted_picture};

/// A cache of drawn pictures. The key has the file's digest, so that a replaced picture is never mistaken for the old
/// one.
pub type Pictures = Kept<(Hash, Area, Fit, Tones, Vec<Color>), Sprite>;

/// An uploaded picture, dithered to the panel's colours. It has either `picture` or `value`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PictureKeys {
    /// The id of the picture.
    #[schemars(with = "Option<String>")]
    picture: Option<PictureId>,
    /// Gives the id of the picture.
    value: Option<Cel>,
    /// How it is scaled into its box.
    #[serde(default)]
    fit: Fit,
    /// Whether colours that the panel lacks are mixed from those that it has, as they are by default.
    dither: Option<bool>,
}

pub struct Picture(PictureKeys);

pub struct PictureValue(File);

impl std::hash::Hash for PictureValue {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.digest.hash(state);
    }
}

impl Picture {
    pub fn new(keys: PictureKeys) -> Checked<Self> {
        if keys.picture.is_some() == keys.value.is_some() {
            return Err(mistake("give it either a picture (an id) or a value (an expression that gives one)"));
        }
        Ok(Self(keys))
    }

    pub fn fixed(&self) -> Option<&PictureId> {
        self.0.picture.as_ref()
    }

    pub fn bind(&self, scope: &Scope, uploads: &Uploads) -> Result<Option<PictureValue>, Fault> {
        let chosen = self.0.value.as_ref().map_or(Ok(None), |value| value.text(scope));
        let chosen = chosen.map_err(|error| Fault::of_rule("value", &error))?.filter(|id| !id.is_empty());
        let Some(id) = chosen.map(PictureId::known).or_else(|| self.fixed().cloned()) else { return Ok(None) };
        let missing = || format!("there is no picture {}; upload it", quoted(id.as_str()));
        let picture = uploads.pictures.get(&id).ok_or_else(|| Fault::minor(ProblemCode::PictureMissing, missing()))?;
        Ok(Some(PictureValue(picture.file.clone())))
    }

    pub fn paint(&self, PictureValue(file): &PictureValue, area: Area, painting: &mut Painting) -> Result<(), Fault> {
        let fit = self.0.fit;
        let tones = if self.0.dither == Some(false) { Tones::Flat } else { Tones::Photograph };
        let key = (file.digest, area, fit, tones, painting.canvas.panel().colors.clone());
        let sprite = painting.pictures.get_or_make(painting.uploads.tenant, key, |(.., colors)| {
            let rgba = fitted_picture(&file.bytes, [area.width as u32, area.height as u32], fit)?;
            let sprite = Sprite::new(area, painting.canvas, dithered(&rgba, area.width as usize, colors, tones));
            let weight = sprite.weight();
            Ok((sprite, weight))
        });
        sprite
            .map_err(|refusal: Refusal| Fault::minor(ProblemCode::PictureMissing, refusal.message))?
            .paint(painting.canvas);
        Ok(())
    }
}
