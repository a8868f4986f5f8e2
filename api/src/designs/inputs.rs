//! The input for a design.

use async_graphql::{ID, InputObject};
use shelfgraph_domain::designs::DesignDocument;
use shelfgraph_domain::id::{DesignId, EslTypeId};
use shelfgraph_domain::refusal::{At, Checked, each};

use crate::schema::scalars::Json;

/// The content of a design, to publish, to save as a draft or to try out.
#[derive(InputObject)]
pub struct DesignInput {
    /// The id of the design, which you choose. Use an existing id for a new version of that design.
    pub id: ID,
    /// The layout, in the design format. Its width and height must match each of the ESL types.
    pub document: Json,
    /// The ESL types that can show this design.
    pub esl_type_ids: Vec<ID>,
}

pub type Accepted = (DesignId, DesignDocument, Vec<EslTypeId>);

impl DesignInput {
    /// This keeps a core busy, so call it through `Session::compute`.
    pub fn accept(self) -> Checked<Accepted> {
        let id = DesignId::parse(self.id).at("id")?;
        let esl_types = each(self.esl_type_ids, EslTypeId::parse).at("eslTypeIds")?;
        Ok((id, shelfgraph_render::accept(self.document.0).at("document")?, esl_types))
    }
}
