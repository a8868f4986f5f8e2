//! Which of the names in a token's role claim give which role.

use std::str::FromStr;

use shelfgraph_domain::access::Role;

use super::OidcOptions;

const STRONGEST_FIRST: [Role; 5] = [Role::Admin, Role::Editor, Role::Linker, Role::Viewer, Role::Gateway];

/// The issuer's name for a role, written as `ROLE=NAME`.
#[derive(Clone, Debug)]
pub struct RoleName {
    role: Role,
    name: String,
}

impl FromStr for RoleName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = text.split_once('=').filter(|(_, name)| !name.is_empty()).and_then(|(role, name)| {
            let role = STRONGEST_FIRST.into_iter().find(|&each| is_own_name(each, role))?;
            Some(Self { role, name: name.to_owned() })
        });
        parsed.ok_or("write ROLE=NAME, where ROLE is ADMIN, EDITOR, LINKER, VIEWER or GATEWAY")
    }
}

pub enum RoleNames {
    /// The claim is meant for this server alone, and names the roles as the API does.
    Own,
    Mapped(Vec<RoleName>),
}

impl RoleNames {
    pub fn of(options: &OidcOptions) -> Self {
        match options.roles.is_empty() && is_dedicated(&options.role_claim, &options.audience) {
            true => Self::Own,
            false => Self::Mapped(options.roles.clone()),
        }
    }

    pub fn strongest(&self, names: &[&str]) -> Option<Role> {
        STRONGEST_FIRST.into_iter().find(|&role| match self {
            Self::Own => names.iter().any(|name| is_own_name(role, name)),
            Self::Mapped(all) => all.iter().any(|mapped| mapped.role == role && names.contains(&mapped.name.as_str())),
        })
    }
}

impl OidcOptions {
    /// No token can then have a role.
    pub fn lacks_role_names(&self) -> bool {
        matches!(RoleNames::of(self), RoleNames::Mapped(names) if names.is_empty())
    }
}

fn is_own_name(role: Role, name: &str) -> bool {
    name.eq_ignore_ascii_case(&format!("{role:?}"))
}

/// In any other claim, such as `groups` or `/realm_access/roles`, "admin" may mean the admin of something else.
/// The pointer is where Keycloak puts the roles of one client.
fn is_dedicated(claim: &str, audience: &str) -> bool {
    matches!(claim, "role" | "/role")
        || claim.to_ascii_lowercase().contains("shelfgraph")
        || claim == format!("/resource_access/{audience}/roles")
}
