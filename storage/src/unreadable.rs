//! One stored record that cannot be read must not stop its neighbours, so something stands in for it.

use shelfgraph_domain::asset::Asset;
use shelfgraph_domain::delivery::Delivery;
use shelfgraph_domain::esl::EslDetails;
use shelfgraph_domain::item::Item;
use shelfgraph_domain::label::Label;
use shelfgraph_domain::link::Link;

use crate::Error;
use crate::Result;
use crate::database::Columns;

/// `None` if the record is damaged.
pub(crate) fn if_readable<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Err(Error::Unreadable(cause)) => {
            tracing::warn!(cause, kind = std::any::type_name::<T>(), "a stored record cannot be read");
            Ok(None)
        }
        read => read.map(Some),
    }
}

impl Columns<'_> {
    pub fn item(&mut self) -> Result<Item> {
        Ok(if_readable(self.json())?.unwrap_or_else(Item::unreadable))
    }

    pub fn esl_details(&mut self) -> Result<EslDetails> {
        Ok(if_readable(self.json())?.unwrap_or_else(|| EslDetails { is_unreadable: true, ..EslDetails::default() }))
    }

    pub fn optional_link(&mut self) -> Result<Option<Link>> {
        Ok(if_readable(self.optional_json())?.unwrap_or_else(|| Some(Link::unreadable())))
    }

    pub fn link(&mut self) -> Result<Link> {
        Ok(self.optional_link()?.unwrap_or_else(Link::unreadable))
    }

    pub fn asset(&mut self) -> Result<Asset> {
        Ok(if_readable(self.json())?.unwrap_or_else(|| Asset { is_unreadable: true, ..Asset::default() }))
    }

    pub fn label(&mut self) -> Result<Label> {
        Ok(if_readable(self.packed())?.unwrap_or_else(Label::unknown))
    }

    /// For readers only. A writer must also have the ESL's images sent again.
    pub fn delivery(&mut self) -> Result<Delivery> {
        Ok(if_readable(self.packed())?.unwrap_or_default())
    }
}
