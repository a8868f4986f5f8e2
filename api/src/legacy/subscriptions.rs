//! The streams of changes in the older system's format.

use std::future::ready;
use std::time::Duration;

use async_graphql::{Context, ID, Object, SimpleObject};
use futures_util::future::try_join_all;
use futures_util::{Stream, TryStreamExt, stream};
use shelfgraph_domain::access::Action;
use shelfgraph_domain::labels::notice::Subject;
use shelfgraph_domain::legacy::bridge;
use shelfgraph_domain::legacy::bridge::Bridge;
use shelfgraph_domain::links::history::Setting;
use shelfgraph_domain::links::{Link, LinkStatus};
use shelfgraph_storage::{Event, Topic};

use super::bridge_use::cross;
use super::types::{DesignerLink, LinkV1, RenderedImage};
use crate::events::follow;
use crate::fault::Result;
use crate::loaders::patiently;
use crate::schema::scalars::DateTime;
use crate::session::Session;

#[derive(Default)]
pub struct LegacySubscriptions;

#[async_graphql::Subscription]
impl LegacySubscriptions {
    /// Sends each change to a link that is visible in the older system's flat format. It needs the bridge LINK_V1.
    async fn legacy_link_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(desc = "The `cursor` of an event to continue from. Leave it out to start with the next event.")]
        after: Option<String>,
        except_origin: Option<String>,
    ) -> Result<impl Stream<Item = Result<LinkV1Event>> + use<>> {
        let flat = |setting: &Setting| setting.link.as_ref().map(|(_, link)| bridge::LinkV1::of(link));
        let shows = move |event: &Event| {
            ready(event.row.change.iter().any(|it| flat(&it.change.before) != flat(&it.change.after)))
        };
        let events = across(Session::of(ctx), (Bridge::LinkV1, Topic::Links), store_id, after, except_origin).await?;
        Ok(events.try_filter(shows).map_ok(LinkV1Event))
    }

    /// Sends each ESL whose design has changed while the bridge DESIGNER_LINK was on.
    async fn legacy_designer_link_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(desc = "The `cursor` of an event to continue from. Leave it out to start with the next event.")]
        after: Option<String>,
        except_origin: Option<String>,
    ) -> Result<impl Stream<Item = Result<DesignerLinkEvent>> + use<>> {
        let source = (Bridge::DesignerLink, Topic::Notices(Subject::DesignerLink));
        Ok(across(Session::of(ctx), source, store_id, after, except_origin).await?.map_ok(DesignerLinkEvent))
    }

    /// Sends each ESL whose Studio images have changed while the bridge RENDERED_IMAGE was on.
    async fn legacy_rendered_image_updated(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only this store's events. Leave it out for every store that the key can access.")]
        store_id: Option<ID>,
        #[graphql(desc = "The `cursor` of an event to continue from. Leave it out to start with the next event.")]
        after: Option<String>,
        except_origin: Option<String>,
    ) -> Result<impl Stream<Item = Result<RenderedImageEvent>> + use<>> {
        let source = (Bridge::RenderedImage, Topic::Notices(Subject::RenderedImage));
        Ok(across(Session::of(ctx), source, store_id, after, except_origin).await?.map_ok(RenderedImageEvent))
    }
}

/// How often a subscription checks that its bridge is still on.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// What every event of a bridge has.
#[derive(SimpleObject)]
struct Envelope {
    cursor: String,
    store_id: ID,
    esl_id: String,
    /// The `origin` of the write that caused this event. Null unless a write through a bridge was the only cause.
    origin: Option<String>,
    sla_timestamp: Option<DateTime>,
}

struct LinkV1Event(Event);

struct DesignerLinkEvent(Event);

struct RenderedImageEvent(Event);

impl Envelope {
    fn of(event: &Event) -> Self {
        Self {
            cursor: event.cursor().to_string(),
            store_id: event.store.store.settings.id.as_str().into(),
            esl_id: event.row.esl.esl.barcode.to_string(),
            origin: event.row.provenance.origin.clone(),
            sla_timestamp: event.row.provenance.sla.map(Into::into),
        }
    }
}

/// A flat link has been written or deleted.
#[Object(name = "LinkV1Event")]
impl LinkV1Event {
    #[graphql(flatten)]
    async fn envelope(&self) -> Envelope {
        Envelope::of(&self.0)
    }

    /// The flat link after the change. Its status is DELETED if the link has left the ESL.
    async fn link(&self, ctx: &Context<'_>) -> Option<LinkV1> {
        let change = &self.0.row.change.as_ref()?.change;
        let (key, link) = change.link()?;
        let link = Link {
            status: if change.after.link.is_some() { link.status } else { LinkStatus::Deleted },
            ..link.clone()
        };
        Some(LinkV1::of(Session::of(ctx).id(&self.0.store, "links", key), &self.0.row.esl.esl.barcode, &link))
    }
}

/// Says that an ESL has a different design now, or no design.
#[Object]
impl DesignerLinkEvent {
    #[graphql(flatten)]
    async fn envelope(&self) -> Envelope {
        Envelope::of(&self.0)
    }

    /// The ESL's current designer link. Null if it is deleted.
    async fn designer_link(&self, ctx: &Context<'_>) -> Option<DesignerLink> {
        DesignerLink::of(Session::of(ctx), &self.0.store, &self.0.row.esl)
    }
}

/// An ESL's Studio images have changed.
#[Object]
impl RenderedImageEvent {
    #[graphql(flatten)]
    async fn envelope(&self) -> Envelope {
        Envelope::of(&self.0)
    }

    /// All the ESL's current Studio images. If a page is missing here, its image was deleted.
    async fn rendered_images(&self, ctx: &Context<'_>) -> Result<Vec<RenderedImage>> {
        let store = &self.0.store;
        let esl = &self.0.row.esl;
        let pages = (0..esl.label.pages.len()).map(|page| RenderedImage::of(ctx, store, esl, page));
        Ok(try_join_all(pages).await?.into_iter().flatten().collect())
    }
}

/// Streams the events of one bridge. The stream ends with BRIDGE_OFF when the bridge is switched off.
async fn across(
    session: &Session,
    (bridge, topic): (Bridge, Topic),
    store_id: Option<ID>,
    after: Option<String>,
    except_origin: Option<String>,
) -> Result<impl Stream<Item = Result<Event>> + use<>> {
    let tenant = session.tenant(Action::Read)?.clone();
    let by = session.caller.grant.name.replace('\0', "");
    let events = follow(session, topic, store_id, None, after).await?;
    cross(session, bridge, false, None).await?;
    let switched_off = async move {
        loop {
            tokio::time::sleep(LOOK_AGAIN).await;
            bridge.check_on(&*patiently(|| tenant.library()).await?)?;
            patiently(|| tenant.note_bridge_use(bridge, false, &by)).await?;
        }
    };
    let is_news = move |event: &Event| ready(except_origin.is_none() || event.row.provenance.origin != except_origin);
    Ok(stream::select(events.try_filter(is_news), stream::once(switched_off)))
}
