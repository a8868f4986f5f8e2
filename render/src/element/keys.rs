//! The kinds of value that several elements' keys take.

use std::borrow::Cow;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;
use shelfgraph_domain::esls::esl_type::{Color, Panel, Rotation};
use shelfgraph_domain::refusal::Refusal;
use shelfgraph_domain::scenarios::expression::{Expression, ExpressionError};

use crate::canvas::{BLACK, Canvas, Index};

macro_rules! schema_of {
    ($type:ty, $name:literal, $schema:tt) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                $name.into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Cel(Expression);

schema_of!(Cel, "Expression", {
    "description": "CEL over item, items, link, device, store and params. Fixed text goes in single quotes.",
    "type": "string",
});

impl TryFrom<String> for Cel {
    type Error = ExpressionError;

    fn try_from(source: String) -> Result<Self, Self::Error> {
        Expression::compile(&source).map(Self)
    }
}

impl Deref for Cel {
    type Target = Expression;

    fn deref(&self) -> &Expression {
        &self.0
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "u16")]
pub struct FontSize(pub u16);

schema_of!(FontSize, "FontSize", { "description": "In pixels.", "type": "integer", "minimum": 4, "maximum": 1000 });

impl TryFrom<u16> for FontSize {
    type Error = String;

    fn try_from(size: u16) -> Result<Self, String> {
        (4..=1000).contains(&size).then_some(Self(size)).ok_or_else(|| format!("{size} is not from 4 to 1000"))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "i32")]
pub struct Degrees(pub Rotation);

schema_of!(Degrees, "Rotation", { "description": "Degrees, clockwise.", "enum": [0, 90, 180, 270] });

impl TryFrom<i32> for Degrees {
    type Error = Refusal;

    fn try_from(degrees: i32) -> Result<Self, Refusal> {
        Rotation::from_degrees(degrees).map(Self)
    }
}

/// A list of colours in the order of preference. Black is used if the panel has none of them.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Ink(Vec<Color>);

const COLORS: [Color; 7] =
    [Color::White, Color::Black, Color::Red, Color::Yellow, Color::Orange, Color::Green, Color::Blue];

schema_of!(Ink, "Color", {
    "description": "A colour, or a list of which the first that the panel has is used. If it has none, black is.",
    "anyOf": [{ "enum": COLORS }, { "type": "array", "items": { "enum": COLORS } }],
});

impl TryFrom<Value> for Ink {
    type Error = serde_json::Error;

    fn try_from(json: Value) -> Result<Self, Self::Error> {
        serde_json::from_value(if json.is_array() { json } else { Value::Array(vec![json]) }).map(Self)
    }
}

impl Ink {
    pub const BLACK: &Self = &Self(Vec::new());

    pub fn on(&self, canvas: &Canvas) -> Index {
        self.0.iter().find_map(|&color| canvas.index_of(color)).unwrap_or(BLACK)
    }

    pub fn is_lacking_on(&self, panel: &Panel) -> bool {
        self.0.first().is_some_and(|color| !panel.colors.contains(color))
    }
}
