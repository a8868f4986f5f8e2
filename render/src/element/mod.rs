//! The things on a page. Each is read once, bound to an ESL's facts, and then painted.

mod barcode;
mod cover;
mod price;
mod text;

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use shelfgraph_domain::esl_type::Color;
use shelfgraph_domain::expression::{Expression, ExpressionError, Scope};
use shelfgraph_domain::money::MoneyFormat;
use shelfgraph_domain::problem::{Problem, ProblemCode};
use shelfgraph_domain::refusal::{At, Checked};

use self::barcode::Barcode;
pub use self::cover::PaintedPrice;
use self::price::{Price, PriceValue};
use self::text::Text;
use crate::canvas::{Area, Canvas};
use crate::document::{mistake, read};

const FONT_SIZES: RangeInclusive<u16> = 4..=1000;

pub struct Element {
    pub area: Area,
    when: Option<Expression>,
    kind: Kind,
}

enum Kind {
    Rect(Rect),
    Text(Text),
    Price(Box<Price>),
    Barcode(Barcode),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum KindName {
    Rect,
    Text,
    Price,
    Barcode,
}

/// The keys that every element has.
#[derive(Deserialize)]
struct Head {
    r#type: KindName,
    x: u16,
    y: u16,
    width: u16,
    height: u16,
    #[serde(default, deserialize_with = "optional_expression")]
    when: Option<Expression>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rect {
    #[serde(default = "black")]
    fill: Color,
}

/// What an element shows for one ESL.
#[derive(Hash)]
pub enum Bound<'a> {
    Itself,
    Text(Cow<'a, str>),
    Price(PriceValue<'a>),
}

/// A problem with an element, and whether it costs the label a price.
pub struct Fault {
    pub problem: Problem,
    pub loses_price: bool,
}

pub struct Painting<'a> {
    pub canvas: &'a mut Canvas,
    pub money: &'a MoneyFormat,
    /// The panel lacks a colour of the design, so text may find itself on its own colour.
    pub colors_merged: bool,
    /// The prices so far, on a page where something may be painted over one.
    pub prices: Option<Vec<PaintedPrice>>,
}

impl Element {
    pub fn read(keys: Map<String, Value>, page_width: u16, page_height: u16) -> Checked<Self> {
        let is_shared =
            |(key, _): &(String, Value)| matches!(key.as_str(), "type" | "x" | "y" | "width" | "height" | "when");
        let (shared, own): (Map<_, _>, Map<_, _>) = keys.into_iter().partition(is_shared);
        let Head { r#type, x, y, width, height, when } = read(shared)?;
        for (field, start, length, side) in [("width", x, width, page_width), ("height", y, height, page_height)] {
            let end = u32::from(start) + u32::from(length);
            if length == 0 {
                return Err(mistake(format!("an element's {field} must be 1 or more")).at(field));
            } else if end > side.into() {
                return Err(
                    mistake(format!("the element ends at {end}, past the design's {field} of {side}")).at(field)
                );
            }
        }
        let kind = match r#type {
            KindName::Rect => Kind::Rect(read(own)?),
            KindName::Text => Kind::Text(read(own)?),
            KindName::Price => Kind::Price(read(own)?),
            KindName::Barcode => Kind::Barcode(read(own)?),
        };
        Ok(Self { area: Area { x: x.into(), y: y.into(), width: width.into(), height: height.into() }, when, kind })
    }

    /// Whether it looks the same on every ESL of every store.
    pub fn is_constant(&self) -> bool {
        self.when.is_none()
            && match &self.kind {
                Kind::Rect(_) => true,
                Kind::Text(Text { value, .. }) | Kind::Barcode(Barcode { value, .. }) => value.is_constant(),
                Kind::Price(_) => false,
            }
    }

    pub fn is_price(&self) -> bool {
        matches!(self.kind, Kind::Price(_))
    }

    pub fn color(&self) -> Color {
        match &self.kind {
            Kind::Price(price) => price.color,
            Kind::Rect(Rect { fill: color }) | Kind::Text(Text { color, .. }) => *color,
            Kind::Barcode(_) => Color::Black,
        }
    }

    /// `None` if it is left out.
    pub fn bind<'a>(&self, scope: &Scope<'a>) -> Result<Option<Bound<'a>>, Fault> {
        let failed = |key, error| self.placed(Fault { loses_price: self.is_price(), ..Fault::of_rule(key, &error) });
        if let Some(when) = &self.when
            && !when.holds(scope).map_err(|error| failed("when", error))?
        {
            return Ok(None);
        }
        match &self.kind {
            Kind::Rect(_) => Ok(Some(Bound::Itself)),
            Kind::Text(Text { value, .. }) | Kind::Barcode(Barcode { value, .. }) => {
                let text = value.text(scope).map_err(|error| failed("value", error))?;
                Ok(text.filter(|text| !text.trim().is_empty()).map(Bound::Text))
            }
            Kind::Price(price) => Ok(price.bind(scope).map_err(|fault| self.placed(fault))?.map(Bound::Price)),
        }
    }

    pub fn paint(&self, bound: &Bound, painting: &mut Painting) -> Result<(), Fault> {
        let area = self.area;
        let painted = match (&self.kind, bound) {
            (Kind::Text(element), Bound::Text(text)) => element.paint(text.trim(), area, painting),
            (Kind::Barcode(element), Bound::Text(code)) => element.paint(code.trim(), area, painting.canvas),
            (Kind::Price(element), Bound::Price(value)) => element.paint(value, area, painting),
            _ => {
                painting.canvas.pen(self.color(), area).fill(area);
                Ok(())
            }
        };
        painted.map_err(|fault| self.placed(fault))
    }

    fn placed(&self, mut fault: Fault) -> Fault {
        let kind = match self.kind {
            Kind::Rect(_) => "rect",
            Kind::Text(_) => "text",
            Kind::Price(_) => "price",
            Kind::Barcode(_) => "barcode",
        };
        fault.problem.message =
            format!("the {kind} at x {}, y {}: {}", self.area.x, self.area.y, fault.problem.message);
        fault
    }
}

impl Fault {
    fn minor(code: ProblemCode, message: String) -> Self {
        Self { problem: Problem::new(code, message), loses_price: false }
    }

    fn losing_price(code: ProblemCode, message: String) -> Self {
        Self { problem: Problem::new(code, message), loses_price: true }
    }

    fn of_rule(key: &str, error: &ExpressionError) -> Self {
        Self::minor(ProblemCode::RuleFailed, format!("its {key} failed: {error}; mend the design or the item"))
    }

    fn unless_all_glyphs(missing: Option<char>) -> Result<(), Self> {
        missing.map_or(Ok(()), |character| {
            let message =
                format!("no font has {character:?} (U+{:04X}); take it out of the text", u32::from(character));
            Err(Self::minor(ProblemCode::GlyphMissing, message))
        })
    }
}

fn black() -> Color {
    Color::Black
}

fn expression<'de, D: Deserializer<'de>>(source: D) -> Result<Expression, D::Error> {
    Expression::compile(&String::deserialize(source)?).map_err(serde::de::Error::custom)
}

fn optional_expression<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Expression>, D::Error> {
    expression(source).map(Some)
}

fn font_size<'de, D: Deserializer<'de>>(source: D) -> Result<u16, D::Error> {
    let size = u16::deserialize(source)?;
    let refusal =
        || serde::de::Error::custom(format!("{size} is not from {} to {}", FONT_SIZES.start(), FONT_SIZES.end()));
    FONT_SIZES.contains(&size).then_some(size).ok_or_else(refusal)
}
