//! Images, problems, the backlog, and requests to outside renderers.

mod backlog;
mod image;
mod problem;
mod render_request;

pub use self::backlog::Backlog;
pub use self::image::{EslImage, ImageSource};
pub use self::problem::Problem;
pub use self::render_request::{RenderRequest, brief_of};
