//! The `rect`, `ellipse` and `line` elements. A pixel belongs to a shape if its centre is inside the shape, so the
//! edges are symmetric.

use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::Ink;
use crate::area::Area;
use crate::canvas::{BLACK, Canvas};
use crate::raster::Sprite;

pub enum Shape {
    Rect(Rect),
    Ellipse(Ellipse),
    Line(Line),
}

/// A rectangle that fills its box.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Rect {
    /// Black by default, or none if there is a stroke.
    fill: Option<Ink>,
    /// The colour of its outline, which lies inside the box.
    stroke: Option<Ink>,
    /// In pixels.
    #[serde(default = "hairline")]
    stroke_width: NonZeroU16,
    /// Of its corners, in pixels.
    #[serde(default)]
    radius: u16,
}

/// An ellipse that fills its box.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Ellipse {
    /// Black by default, or none if there is a stroke.
    fill: Option<Ink>,
    /// The colour of its outline, which lies inside the box.
    stroke: Option<Ink>,
    /// In pixels.
    #[serde(default = "hairline")]
    stroke_width: NonZeroU16,
}

/// A straight line across its box.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Line {
    /// Black by default.
    #[serde(default)]
    stroke: Ink,
    /// In pixels.
    #[serde(default = "hairline")]
    stroke_width: NonZeroU16,
    /// From corner to corner. Without it, the line runs through the middle of the box, along its longer side.
    slope: Option<Slope>,
    /// The length of its dashes and of the gaps between them, in pixels.
    dash: Option<NonZeroU16>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Slope {
    Rising,
    Falling,
}

fn hairline() -> NonZeroU16 {
    NonZeroU16::MIN
}

impl Shape {
    pub fn inks(&self) -> impl Iterator<Item = &Ink> {
        match self {
            Self::Rect(Rect { fill, stroke, .. }) | Self::Ellipse(Ellipse { fill, stroke, .. }) => {
                [fill.as_ref(), stroke.as_ref()]
            }
            Self::Line(line) => [Some(&line.stroke), None],
        }
        .into_iter()
        .flatten()
    }

    /// Returns the shape's colour if the shape simply fills its whole box.
    pub fn solid(&self) -> Option<&Ink> {
        match self {
            Self::Rect(Rect { fill, stroke: None, radius: 0, .. }) => Some(fill.as_ref().unwrap_or(Ink::BLACK)),
            _ => None,
        }
    }

    pub fn sprite(&self, area: Area, canvas: &Canvas) -> Sprite {
        let half = [area.width, area.height].map(|side| f64::from(side) / 2.0);
        let centres = area.points().map(|(x, y)| [x - area.x, y - area.y].map(|at| f64::from(at) + 0.5));
        let (fill, stroke, thickness, radii) = match self {
            Self::Line(line) => {
                let color = line.stroke.on(canvas);
                return Sprite::new(area, canvas, centres.map(|centre| line.has(centre, half).then_some(color)));
            }
            Self::Rect(Rect { fill, stroke, stroke_width, radius }) => {
                (fill, stroke, stroke_width, [f64::from(*radius).min(half[0]).min(half[1]); 2])
            }
            Self::Ellipse(Ellipse { fill, stroke, stroke_width }) => (fill, stroke, stroke_width, half),
        };
        let [fill, stroke] = [fill, stroke].map(|ink| ink.as_ref().map(|ink| ink.on(canvas)));
        let inside = fill.or(stroke.is_none().then_some(BLACK));
        let edge = stroke.or(fill).unwrap_or(BLACK);
        let colors = centres.map(|centre| {
            let has = |inset| is_in_rounded_box(centre, half, radii, inset);
            if has(thickness.get().into()) { inside } else { has(0.0).then_some(edge) }
        });
        Sprite::new(area, canvas, colors)
    }
}

fn is_in_rounded_box(point: [f64; 2], half: [f64; 2], radii: [f64; 2], inset: f64) -> bool {
    let [across, down] = [0, 1].map(|axis| {
        let radius = (radii[axis] - inset).max(0.0);
        let past_the_side = (point[axis] - half[axis]).abs() + inset - half[axis];
        if past_the_side + radius <= 0.0 { 0.0 } else { (past_the_side + radius) / radius }
    });
    across * across + down * down <= 1.0
}

impl Line {
    fn has(&self, [x, y]: [f64; 2], [half_width, half_height]: [f64; 2]) -> bool {
        let length = (half_width * half_width + half_height * half_height).sqrt();
        let (right, down) = match self.slope {
            Some(Slope::Falling) => (half_width / length, half_height / length),
            Some(Slope::Rising) => (half_width / length, -half_height / length),
            None if half_width >= half_height => (1.0, 0.0),
            None => (0.0, 1.0),
        };
        let aside = (y - half_height) * right - (x - half_width) * down;
        let reach = f64::from(self.stroke_width.get()) / 2.0;
        let along = if half_width >= half_height { x } else { y } as u16;
        (-reach..reach).contains(&aside) && self.dash.is_none_or(|dash| (along / dash).is_multiple_of(2))
    }
}
