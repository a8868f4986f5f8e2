//! Most bindings are `item.name` or `' / ' + item.baseUnit`, which need no interpreter.

use std::borrow::Cow;

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use super::Scope;
use super::path::Path;
use crate::scenarios::facts::Fact;

/// Longer texts are left to the interpreter, which has a budget.
const JOINED_BYTES: usize = 4096;

#[derive(Debug)]
pub(super) enum Shortcut {
    Read(Path),

    Literal(String),
    Join(Box<[Self; 2]>),
}

impl Shortcut {
    pub fn of(tree: &IdedExpr) -> Option<Self> {
        match &tree.expr {
            Expr::Literal(LiteralValue::String(text)) => Some(Self::Literal(text.inner().to_owned())),
            Expr::Call(call) if call.func_name == operators::ADD => {
                Some(Self::Join(Box::new([Self::of(call.args.first()?)?, Self::of(call.args.get(1)?)?])))
            }
            _ => Path::read_by(tree).map(Self::Read),
        }
    }

    /// Returns `None` if the interpreter must evaluate the expression, and `Some(None)` if the value is missing.
    pub fn text<'a>(&self, scope: &Scope<'a>) -> Option<Option<Cow<'a, str>>> {
        if let Self::Read(path) = self {
            return match path.find(scope) {
                Err(_) => Some(None),
                Ok(Fact::Text(text)) => Some(Some(text.into())),
                Ok(Fact::Decimal(exact)) => Some(Some(exact.to_string().into())),
                Ok(_) => None,
            };
        }
        let mut joined = String::new();
        self.append(scope, &mut joined).map(|()| Some(joined.into()))
    }

    fn append(&self, scope: &Scope, joined: &mut String) -> Option<()> {
        match self {
            Self::Literal(text) => joined.push_str(text),
            Self::Read(path) => match path.find(scope) {
                Ok(Fact::Text(text)) if joined.len() + text.len() <= JOINED_BYTES => joined.push_str(text),
                _ => return None,
            },
            Self::Join(parts) => parts.iter().try_for_each(|part| part.append(scope, joined))?,
        }
        Some(())
    }
}
