//! What each API key may do.

use serde::{Deserialize, Serialize};

use crate::id::StoreId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Admin,
    Editor,
    Linker,
    Viewer,
    Gateway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Action {
    #[strum(to_string = "read")]
    Read,
    #[strum(to_string = "change links")]
    Link,
    #[strum(to_string = "change items")]
    EditItems,
    #[strum(to_string = "act as a gateway")]
    Transmit,
    #[strum(to_string = "change a store's settings")]
    EditStore,
    #[strum(to_string = "change what all stores share")]
    Administer,
    #[strum(to_string = "operate the server")]
    Operate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub name: String,
    pub role: Role,
    /// The stores that the key may use. `None` means every store.
    pub stores: Option<Vec<StoreId>>,
    pub operator: bool,
}

impl Grant {
    pub fn admin(name: &str) -> Self {
        Self { name: name.to_owned(), role: Role::Admin, stores: None, operator: false }
    }

    pub fn operator() -> Self {
        Self { operator: true, ..Self::admin("operator") }
    }

    pub fn allows(&self, action: Action) -> bool {
        use Role::{Admin, Editor, Gateway, Linker};
        match action {
            Action::Read => self.role != Gateway,
            Action::Link => matches!(self.role, Admin | Editor | Linker),
            Action::EditItems => matches!(self.role, Admin | Editor),
            Action::Transmit => matches!(self.role, Admin | Gateway),
            Action::EditStore => self.role == Admin,
            Action::Administer => self.role == Admin && self.stores.is_none(),
            Action::Operate => self.operator,
        }
    }

    pub fn covers(&self, store: &str) -> bool {
        self.stores.as_ref().is_none_or(|stores| stores.iter().any(|id| id.as_str() == store))
    }
}
