//! The input and the result of converting an SVG or fabric.js template into a design.

use async_graphql::{InputObject, SimpleObject};

use crate::schema::payloads::UserError;
use crate::schema::scalars::Json;

/// A template from another tool, and the screen size to fit it to.
#[derive(InputObject)]
pub struct DesignImportInput {
    /// The template: the text of an SVG file, or fabric.js JSON.
    pub source: String,
    pub width: i32,
    pub height: i32,
    /// The objects of the template that must show data, such as the price. All other objects become fixed art.
    #[graphql(default)]
    pub mappings: Vec<MappingInput>,
}

/// Turns one object of a template into an element that shows data.
#[derive(InputObject)]
pub struct MappingInput {
    /// The object's name, as given in `DesignImport.objects`.
    pub object: String,
    /// A CEL expression for what the element shows, such as `item.price`.
    pub value: String,
    /// The kind of element: `text`, `price`, `barcode` or `picture`. If left out, it is guessed from `value`.
    pub element: Option<String>,
}

/// An object of a template that a mapping can turn into an element.
#[derive(SimpleObject)]
pub struct TemplateObject {
    /// The name to give as `MappingInput.object`.
    pub name: String,
    /// The object's text. Null if it is not a text object.
    pub text: Option<String>,
}

/// The result of converting a template into a design.
#[derive(Default, SimpleObject)]
pub struct DesignImport {
    /// The converted layout, in the design format. Null if the template was refused.
    pub document: Option<Json>,
    /// The objects of the template that `mappings` can name.
    pub objects: Vec<TemplateObject>,
    /// The parts of the template that could not be converted.
    pub left_out: Vec<String>,
    pub user_errors: Vec<UserError>,
}
