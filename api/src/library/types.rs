//! Uploaded fonts and pictures, and the tenant's settings.

use async_graphql::{ID, Object, SimpleObject};
use shelfgraph_domain::designs::upload;
use shelfgraph_domain::library::settings;

use crate::links::types::RenderSystem;

pub struct Font(pub upload::Font);

pub struct Picture(pub upload::Picture);

/// An uploaded font. A design can name it, and any text can use it for characters that its own font does not have.
#[Object]
impl Font {
    /// The id that the font was uploaded with. It is unique within the tenant.
    fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    /// The name of the font family, as read from the file.
    fn family(&self) -> &str {
        &self.0.family
    }

    /// True if the file says that the font is bold.
    fn bold(&self) -> bool {
        self.0.bold
    }

    /// The server searches the fonts for a character from the highest priority down. Fonts with equal priority are
    /// searched in the order of their ids.
    fn priority(&self) -> i32 {
        self.0.priority
    }

    /// The size of the font's file.
    fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

/// An uploaded picture, such as a logo, which designs can show.
#[Object]
impl Picture {
    /// The id that the picture was uploaded with. It is unique within the tenant.
    fn id(&self) -> ID {
        self.0.id.as_str().into()
    }

    fn width(&self) -> u32 {
        self.0.width
    }

    fn height(&self) -> u32 {
        self.0.height
    }

    /// The size of the picture's file.
    fn bytes(&self) -> usize {
        self.0.file.bytes.len()
    }
}

/// The settings that apply to all the tenant's stores.
#[derive(SimpleObject)]
pub struct Settings {
    /// The track of a new link, unless the link or its store names another.
    system: RenderSystem,
    /// Whether the server waits for an outside renderer's image before it sends a label. A store can override this.
    merger_waits: bool,
    /// How many days the server keeps the display history, the price history and the link history.
    history_days: u32,
    /// An ESL that no gateway has heard for this long has the problem ESL_QUIET.
    esl_quiet_seconds: u32,
    /// If a gateway has not called the server for this long, its ESLs have the problem GATEWAY_QUIET.
    gateway_quiet_seconds: u32,
}

impl From<settings::Settings> for Settings {
    fn from(settings: settings::Settings) -> Self {
        let settings::Settings { system, merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds } =
            settings;
        Self { system: system.into(), merger_waits, history_days, esl_quiet_seconds, gateway_quiet_seconds }
    }
}
