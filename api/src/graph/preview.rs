//! Draws a label without storing or sending it.

use std::sync::Arc;

use async_graphql::Context;
use async_graphql::ID;
use async_graphql::InputObject;
use async_graphql::Object;
use async_graphql::SimpleObject;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use shelfgraph_domain::access::Action;
use shelfgraph_domain::barcode::Barcode;
use shelfgraph_domain::esl;
use shelfgraph_domain::id::EslTypeId;
use shelfgraph_domain::item::Occasion;
use shelfgraph_domain::label::Label;
use shelfgraph_domain::label::Layer;
use shelfgraph_domain::label::Refreshed;
use shelfgraph_domain::library::Library;
use shelfgraph_domain::limits;
use shelfgraph_domain::link::Link;
use shelfgraph_domain::link::LinkedItem;
use shelfgraph_domain::pass::Specimen;
use shelfgraph_domain::refusal::At;
use shelfgraph_domain::refusal::Checked;
use shelfgraph_domain::refusal::Refusal;
use shelfgraph_domain::refusal::at_most;
use shelfgraph_domain::refusal::each;
use shelfgraph_domain::refusal::within;
use shelfgraph_domain::store::Store;
use shelfgraph_domain::time::Moment;
use shelfgraph_render::DesignChoice;
use shelfgraph_render::Renderer;
use shelfgraph_storage::StoreScope;

use super::esls::Problem;
use super::item_changes::ItemInput;
use super::payloads::UserError;
use super::payloads::attempt;
use super::scalars::DateTime;
use super::scalars::Json;
use super::scalars::optional;
use crate::fault::Result;
use crate::fault::in_input;
use crate::session::Session;

/// Give `barcode` for an ESL with its own link and items, or else `eslTypeId` and `items`.
#[derive(InputObject)]
struct PreviewInput {
    store_id: ID,
    barcode: Option<String>,
    esl_type_id: Option<ID>,
    /// Made up for the occasion.
    items: Option<Vec<ItemInput>>,
    /// A design to use instead of the one that the scenarios choose.
    document: Option<Json>,
    /// The moment for which offers and scenarios are worked out. Now, if left out.
    at: Option<DateTime>,
    #[graphql(default)]
    page: i32,
}

/// One page, as an ESL would get it.
#[derive(Default, SimpleObject)]
struct Preview {
    /// In base64. Null for a blank page.
    png: Option<String>,
    /// As in `EslImage`.
    hash: Option<String>,
    /// Those that the ESL would have.
    problems: Vec<Problem>,
    user_errors: Vec<UserError>,
}

#[derive(Default)]
pub struct PreviewQueries;

#[Object]
impl PreviewQueries {
    /// Gives the very pixels that an ESL would get. Nothing is stored or sent.
    async fn preview(&self, ctx: &Context<'_>, input: PreviewInput) -> Result<Preview> {
        let (preview, user_errors) = attempt(in_input(preview(Session::of(ctx), input))).await?;
        Ok(Preview { user_errors, ..preview.unwrap_or_default() })
    }
}

async fn preview(session: &Session, mut input: PreviewInput) -> Result<Preview> {
    let store = session.store(Action::Read, &input.store_id).await?;
    let specimen = match (input.barcode.take(), input.esl_type_id.take(), input.items.take()) {
        (Some(barcode), None, None) => registered(&store, &barcode).await?,
        (None, Some(esl_type), Some(items)) => made_up(&store.store, esl_type, items, store.now())?.into(),
        _ => Err(Refusal::invalid("give either a barcode, or an eslTypeId and items"))?,
    };
    let library = session.library().await?;
    let renderer = session.server.renderer.clone();
    Ok(session.compute(move || draw(&renderer, &store.store, &library, &specimen, input, store.now())).await??)
}

async fn registered(store: &StoreScope, barcode: &str) -> Result<Arc<Specimen>> {
    let mut barcode = Barcode::parse(barcode).at("barcode")?;
    store.resolve_aliases(vec![&mut barcode]).await?;
    Ok(store
        .specimens(std::slice::from_ref(&barcode))
        .await?
        .pop()
        .ok_or_else(|| esl::unknown(&barcode))
        .at("barcode")?
        .1)
}

fn made_up(store: &Store, esl_type: ID, inputs: Vec<ItemInput>, now: Moment) -> Checked<Specimen> {
    at_most(inputs.len(), limits::LINK_ITEMS.get(), "items on one ESL").at("items")?;

    let make = |input: ItemInput| {
        let patch = input.parse()?;
        let linked = LinkedItem { item_id: patch.item_id.clone(), facings: 1 };
        Ok((linked, patch.apply(None, Occasion { as_of: None, force: true }, now, &store.zone)?.item.map(Arc::new)))
    };
    let (linked, items) = each(inputs, make).at("items")?.into_iter().unzip();
    let link = Some(Link { items: linked, ..Link::new("", now) });
    Ok(Specimen { items, ..Specimen::new(EslTypeId::parse(esl_type).at("eslTypeId")?, Default::default(), link) })
}

fn draw(
    renderer: &Renderer,
    store: &Store,
    library: &Library,
    specimen: &Specimen,
    input: PreviewInput,
    now: Moment,
) -> Checked<Preview> {
    let at = optional(input.at).at("at")?.unwrap_or(now);
    let never_drawn = Label::default();
    let inputs = specimen.inputs(store, library, &never_drawn, at).at("eslTypeId")?;
    let page = within(input.page, 0..=inputs.esl_type.pages - 1).at("page")?;
    let document = input.document.map(|json| shelfgraph_render::accept(json.0)).transpose().at("document")?;
    document
        .iter()
        .try_for_each(|document| document.check_size(inputs.esl_type).and(library.check_uploads_exist(document)))
        .at("document")?;
    let Refreshed { label, images, .. } =
        renderer.refresh(&inputs, library, document.as_ref().map_or(DesignChoice::ByRules, DesignChoice::Given));
    Ok(Preview {
        png: images
            .into_iter()
            .find(|&(slot, _)| slot == Layer::Merged.slot(page.into()))
            .and_then(|(_, png)| png)
            .map(|png| STANDARD.encode(png)),
        hash: label.image(page.into()).map(|image| image.hash.to_string()),
        problems: label.problems.iter().map(Into::into).collect(),
        user_errors: Vec::new(),
    })
}
