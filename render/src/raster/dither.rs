//! Reduces full colour to a palette by Floyd and Steinberg's method, in whole numbers so that all machines agree.

use shelfgraph_domain::esls::esl_type::Color;

use crate::canvas::{Index, WHITE};
use crate::indexed_png::rgb;

type Rgb = [i32; 3];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tones {
    /// Every pixel takes the nearest colour.
    Flat,
    /// Outlines, and colours near the panel's own, stay solid. Other surfaces are dithered.
    Drawing,
    Photograph,
}

/// Reduces pixels to the palette. `rgba` has premultiplied alpha, and is treated as lying on white. A pixel that is
/// mostly transparent and becomes white is returned as `None`, so it is not painted.
pub fn dithered(rgba: &[u8], width: usize, colors: &[Color], tones: Tones) -> Vec<Option<Index>> {
    let palette: Vec<Rgb> = colors.iter().map(|&color| rgb(color).map(i32::from)).collect();
    let nearest = |tone: Rgb| (0..).zip(&palette).min_by_key(|&(_, &color)| distance(tone, color));
    let (pixels, _) = rgba.as_chunks::<4>();
    // These rows hold the errors of this row and the next, in sixteenths. Each has a spare entry at both ends.
    let mut errors = vec![[0; 3]; width + 2];
    let mut below = vec![[0; 3]; width + 2];
    let mut indexes = Vec::with_capacity(pixels.len());
    for (at, &pixel) in pixels.iter().enumerate() {
        let x = at % width;
        let tone = on_white(pixel);
        if x == 0 {
            errors = std::mem::replace(&mut below, vec![[0; 3]; width + 2]);
        }
        let outline = (tones == Tones::Drawing).then(|| sharpened_outline(pixels, at, width)).flatten();
        let (mut index, own) = nearest(outline.unwrap_or(tone)).map_or((WHITE, tone), |(index, &color)| (index, color));
        let is_solid = match tones {
            Tones::Flat => true,
            Tones::Drawing => outline.is_some() || (0..3).all(|part| (tone[part] - own[part]).abs() <= 52),
            Tones::Photograph => tone == own,
        };
        let wanted: Rgb = std::array::from_fn(|part| (tone[part] + errors[x + 1][part] / 16).clamp(0, 255));
        if !is_solid && let Some((chosen, color)) = nearest(wanted) {
            index = chosen;
            for (part, error) in (0..3).map(|part| (part, wanted[part] - color[part])) {
                errors[x + 2][part] += 7 * error;
                (x..).zip([3, 5, 1]).for_each(|(x, share)| below[x][part] += share * error);
            }
        }
        indexes.push(Some(index).filter(|&index| index != WHITE || pixel[3] >= 128));
    }
    indexes
}

fn on_white([color @ .., alpha]: [u8; 4]) -> Rgb {
    color.map(|part| i32::from(part) + 255 - i32::from(alpha))
}

/// Returns a sharpened colour if the pixel differs much from a neighbour. Sharpening keeps a stroke visible that lies
/// between two pixels.
fn sharpened_outline(pixels: &[[u8; 4]], at: usize, width: usize) -> Option<Rgb> {
    let x = at % width;
    let tone = on_white(pixels[at]);
    let beside = [at - usize::from(x > 0), at + usize::from(x + 1 < width), at.wrapping_sub(width), at + width];
    let around = beside.map(|at| pixels.get(at).map_or(tone, |&pixel| on_white(pixel)));
    let sharpened = |part: usize| tone[part] + around.iter().map(|other| tone[part] - other[part]).sum::<i32>() / 3;
    around
        .iter()
        .any(|&other| distance(tone, other) > 48 * 48)
        .then(|| [0, 1, 2].map(|part| sharpened(part).clamp(0, 255)))
}

/// Returns the squared distance between two colours. It is measured in lightness and hue, so that a grey is nearer to
/// black and to white than to any other colour.
fn distance(a: Rgb, b: Rgb) -> i32 {
    let [red, green, blue] = std::array::from_fn(|part| a[part] - b[part]);
    let light = (77 * red + 150 * green + 29 * blue) / 256;
    light.pow(2) + ((red - light).pow(2) + (blue - light).pow(2)) / 2
}
