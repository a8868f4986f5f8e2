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

/// A template, and the panel to fit it to.
#[derive(InputObject)]
struct DesignImportInput {
    /// The text of an SVG or of fabric.js JSON.
    source: String,
    width: i32,
    height: i32,
    /// Which objects become live elements. The rest becomes art.
    #[graphql(default)]
    mappings: Vec<MappingInput>,
}

/// Makes one object of a template a live element.
#[derive(InputObject)]
struct MappingInput {
    /// Its name, as `objects` gives it.
    object: String,
    /// What it is to show, in CEL.
    value: String,
    /// text, price, barcode or picture. It is guessed from `value` if left out.
    element: Option<String>,
}

/// An object of a template that can be mapped.
#[derive(SimpleObject)]
struct TemplateObject {
    /// What to map it by.
    name: String,
    /// Null unless it is a text.
    text: Option<String>,
}

/// A template as a design.
#[derive(Default, SimpleObject)]
struct DesignImport {
    /// Null if the template was refused.
    document: Option<Json>,
    /// What can be mapped.
    objects: Vec<TemplateObject>,
    /// What could not be carried over.
    left_out: Vec<String>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct ImportQueries;

#[Object]
impl ImportQueries {
    /// Nothing is stored, fetched or read from a file. Save the document as a draft, or publish it.
    async fn design_import(&self, ctx: &Context<'_>, input: DesignImportInput) -> Result<DesignImport> {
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
