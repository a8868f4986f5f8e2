//! Most conditions only compare fields with each other and with literals, which needs no interpreter.

use std::cmp::Ordering;

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use super::Scope;
use super::path::{Dead, Path};
use crate::scenarios::facts::Fact;

/// A double holds every whole number up to this one.
const EXACT: u64 = 1 << 53;

#[derive(Debug)]
pub(super) enum Condition {
    Value(Operand),
    Has(Path),
    Not(Box<Self>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
    Compare(Operand, fn(Ordering) -> bool, Operand),
    Among(Operand, Vec<Operand>),
}

#[derive(Debug)]
pub(super) enum Operand {
    Field(Path),
    Truth(bool),
    Number(f64),
    Text(String),
}

#[derive(PartialEq, PartialOrd)]
enum Plain<'a> {
    Truth(bool),
    Number(f64),
    Text(&'a str),
}

impl Condition {
    pub fn of(tree: &IdedExpr) -> Option<Self> {
        let Expr::Call(call) = &tree.expr else {
            return Path::tested_by(tree).map(Self::Has).or_else(|| Operand::of(tree).map(Self::Value));
        };
        let compare = |a, test, b| Some(Self::Compare(Operand::of(a)?, test, Operand::of(b)?));
        match (call.func_name.as_str(), call.args.as_slice()) {
            (operators::LOGICAL_NOT, [only]) => Some(Self::Not(Self::of(only)?.into())),
            (operators::LOGICAL_AND, [a, b]) => Some(Self::And([Self::of(a)?, Self::of(b)?].into())),
            (operators::LOGICAL_OR, [a, b]) => Some(Self::Or([Self::of(a)?, Self::of(b)?].into())),
            (operators::EQUALS, [a, b]) => compare(a, Ordering::is_eq, b),
            (operators::NOT_EQUALS, [a, b]) => compare(a, Ordering::is_ne, b),
            (operators::LESS, [a, b]) => compare(a, Ordering::is_lt, b),
            (operators::LESS_EQUALS, [a, b]) => compare(a, Ordering::is_le, b),
            (operators::GREATER, [a, b]) => compare(a, Ordering::is_gt, b),
            (operators::GREATER_EQUALS, [a, b]) => compare(a, Ordering::is_ge, b),
            (operators::IN, [a, IdedExpr { expr: Expr::List(list), .. }]) => {
                Some(Self::Among(Operand::of(a)?, list.elements.iter().map(Operand::of).collect::<Option<_>>()?))
            }
            _ => Operand::of(tree).map(Self::Value),
        }
    }

    /// Evaluates the condition. Returns `None` if the interpreter must decide, because a value is missing or has a type
    /// that cannot be compared simply.
    pub fn truth(&self, scope: &Scope) -> Option<bool> {
        match self {
            Self::Value(operand) => operand.value(scope)?.order(&Plain::Truth(true)).map(Ordering::is_eq),
            Self::Has(path) => match path.find(scope) {
                Err(Dead::Mistyped) => None,
                found => Some(found.is_ok()),
            },
            Self::Not(inner) => inner.truth(scope).map(|truth| !truth),
            Self::And(both) => Some(both[0].truth(scope)? && both[1].truth(scope)?),
            Self::Or(both) => Some(both[0].truth(scope)? || both[1].truth(scope)?),
            Self::Compare(a, test, b) => a.value(scope)?.order(&b.value(scope)?).map(test),
            Self::Among(one, list) => {
                let one = one.value(scope)?;
                list.iter().try_fold(false, |found, each| Some(one.order(&each.value(scope)?)?.is_eq() || found))
            }
        }
    }
}

impl Operand {
    fn of(tree: &IdedExpr) -> Option<Self> {
        match &tree.expr {
            Expr::Literal(LiteralValue::Boolean(truth)) => Some(Self::Truth(*truth.inner())),
            Expr::Literal(LiteralValue::Int(whole)) => exactly(*whole.inner()).map(Self::Number),
            Expr::Literal(LiteralValue::Double(number)) => Some(Self::Number(*number.inner())),
            Expr::Literal(LiteralValue::String(text)) => Some(Self::Text(text.inner().to_owned())),
            _ => Path::read_by(tree).map(Self::Field),
        }
    }

    fn value<'a, 'scope: 'a>(&'a self, scope: &Scope<'scope>) -> Option<Plain<'a>> {
        Some(match self {
            Self::Truth(truth) => Plain::Truth(*truth),
            Self::Number(number) => Plain::Number(*number),
            Self::Text(text) => Plain::Text(text),
            Self::Field(path) => match path.find(scope).ok()? {
                Fact::Bool(truth) => Plain::Truth(truth),
                Fact::Int(whole) => Plain::Number(exactly(whole)?),
                Fact::Number(number) => Plain::Number(number.as_f64()?),
                // Dividing two exact doubles gives the double that is nearest to the amount. A literal gives the same
                // double.
                Fact::Decimal(amount) => {
                    let unit = exactly(10_i64.checked_pow(amount.scale())?)?;
                    Plain::Number(exactly(amount.mantissa().try_into().ok()?)? / unit)
                }
                Fact::Text(text) => Plain::Text(text),
                Fact::List(_) | Fact::Record(_) => return None,
            },
        })
    }
}

impl Plain<'_> {
    fn order(&self, other: &Self) -> Option<Ordering> {
        self.partial_cmp(other).filter(|_| std::mem::discriminant(self) == std::mem::discriminant(other))
    }
}

fn exactly(whole: i64) -> Option<f64> {
    (whole.unsigned_abs() <= EXACT).then_some(whole as f64)
}
