//! Turns SVG and fabric.js templates into designs.

use async_graphql::{Context, InputObject, Object, SimpleObject};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, within};
use shelfgraph_render::{Mapping, import_design};

use super::payloads::{UserError, attempt};
use super::scalars::Json;
use crate::fault::{Result, in_input};
use crate::session::Session;

/// A template from another tool, and the screen size to fit it to.
#[derive(InputObject)]
struct DesignImportInput {
    /// The template: the text of an SVG file, or fabric.js JSON.
    source: String,
    width: i32,
    height: i32,
    /// The objects of the template that must show data, such as the price. All other objects become fixed art.
    #[graphql(default)]
    mappings: Vec<MappingInput>,
}

/// Turns one object of a template into an element that shows data.
#[derive(InputObject)]
struct MappingInput {
    /// The object's name, as given in `DesignImport.objects`.
    object: String,
    /// A CEL expression for what the element shows, such as `item.price`.
    value: String,
    /// The kind of element: `text`, `price`, `barcode` or `picture`. If left out, it is guessed from `value`.
    element: Option<String>,
}

/// An object of a template that a mapping can turn into an element.
#[derive(SimpleObject)]
struct TemplateObject {
    /// The name to give as `MappingInput.object`.
    name: String,
    /// The object's text. Null if it is not a text object.
    text: Option<String>,
}

/// The result of converting a template into a design.
#[derive(Default, SimpleObject)]
struct DesignImport {
    /// The converted layout, in the design format. Null if the template was refused.
    document: Option<Json>,
    /// The objects of the template that `mappings` can name.
    objects: Vec<TemplateObject>,
    /// The parts of the template that could not be converted.
    left_out: Vec<String>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct ImportQueries;

#[Object]
impl ImportQueries {
    /// Converts an SVG or fabric.js template into a design document, which you can then save as a draft or publish. The
    /// server stores nothing, and loads no URL or file that the template names.
    async fn design_import(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The template, and how to convert it.")] input: DesignImportInput,
    ) -> Result<DesignImport> {
        Session::of(ctx).tenant(Action::Read)?;
        let import = move || {
            let side = |pixels| within(pixels, 1..=limits::esl_side());
            let mappings = input.mappings.into_iter().map(|MappingInput { object, value, element }| Mapping {
                object,
                value,
                element,
            });
            import_design(
                &input.source,
                (side(input.width).at("width")?, side(input.height).at("height")?),
                &Vec::from_iter(mappings),
            )
        };
        Ok(match attempt(in_input(async { Ok(Session::of(ctx).compute(import).await??) })).await? {
            (Some(imported), user_errors) => DesignImport {
                document: Some(imported.document.into()),
                objects: imported.objects.into_iter().map(|(name, text)| TemplateObject { name, text }).collect(),
                left_out: imported.left_out,
                user_errors,
            },
            (None, user_errors) => DesignImport { user_errors, ..DesignImport::default() },
        })
    }
}
