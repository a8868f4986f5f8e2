//! Reads designs and drafts, and converts templates.

use async_graphql::{Context, ID, Object};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::id::DesignId;
use shelfgraph_domain::limits;
use shelfgraph_domain::refusal::{At, within};
use shelfgraph_render::{Mapping, import_design};

use super::import::{DesignImport, DesignImportInput, MappingInput, TemplateObject};
use super::types::{Design, Draft};
use crate::fault::{Result, in_input, nullable};
use crate::schema::paging::{Connection, page};
use crate::schema::payloads::attempt;
use crate::schema::scalars::Json;
use crate::session::Session;

#[derive(Default)]
pub struct DesignQueries;

#[Object]
impl DesignQueries {
    /// Finds a published design by its id. Null if there is none.
    async fn design(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design.")] id: ID,
    ) -> Option<Result<Design>> {
        nullable(async { Ok(Design::find(&Session::of(ctx).library().await?, &DesignId::known(id))) }).await
    }

    /// The JSON Schema of the design format.
    fn design_schema(&self, ctx: &Context<'_>) -> Result<Json> {
        Session::of(ctx).tenant(Action::Read).map(|_| shelfgraph_render::design_schema().into())
    }

    /// All published designs, in the order of their ids.
    async fn designs(&self, ctx: &Context<'_>) -> Result<Vec<Design>> {
        let library = Session::of(ctx).library().await?;
        Ok(library.designs.keys().filter_map(|id| Design::find(&library, id)).collect())
    }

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

    /// Finds the draft of a design. Null if the design has no draft.
    async fn draft(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The id of the design.")] id: ID,
    ) -> Option<Result<Draft>> {
        nullable(async { Draft::find(Session::of(ctx).tenant(Action::Read)?, &DesignId::parse(id)?).await }).await
    }

    /// All drafts of designs, in the order of their ids.
    async fn drafts(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Connection<Draft>> {
        let tenant = Session::of(ctx).tenant(Action::Read)?;
        let (first, after) = page::<String>(first, after)?;
        // No id has a control character, so this text sorts directly after the last id.
        let from = after.map(|last| last + "\u{1}").unwrap_or_default();
        Ok(Connection::of(tenant.drafts(&from, first).await?, |draft| draft.id.clone(), Into::into))
    }
}
