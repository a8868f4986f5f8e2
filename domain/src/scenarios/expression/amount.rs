//! The value of a price element. It is written in CEL syntax, but computed with exact decimals.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use super::path::Path;
use super::survey::Survey;
use super::{Expression, ExpressionError, ItemsRead, Outcome, Scope, parse};
use crate::money::{Decimal, parse_decimal};

#[derive(Debug)]
pub struct Amount(Term);

#[derive(Debug)]
enum Term {
    Field(Path),
    Constant(Decimal),
    Sum(Vec<Term>),
    Times(Vec<Term>),
    Either(Box<(Expression, Term, Term)>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AmountError {
    /// The linked item at this index has no price.
    NoPrice(usize),
    /// Some other field or property is missing.
    Missing,
    Invalid(ExpressionError),
}

impl Amount {
    pub fn compile(source: &str) -> Outcome<Self> {
        Term::of(parse(source)?).map(Self)
    }

    /// Whether the amount reads the price that the shopper pays. A label may not leave out such an amount.
    pub fn reads_the_price(&self) -> bool {
        self.0.reads_the_price()
    }

    pub fn note_items_read(&self, items: &mut ItemsRead) {
        self.0.note_items_read(items);
    }

    pub fn work_out(&self, scope: &Scope) -> Result<Decimal, AmountError> {
        self.0.work_out(scope)
    }
}

impl Term {
    fn of(mut tree: IdedExpr) -> Outcome<Self> {
        if let Some(path) = Path::read_by(&tree) {
            return Survey::of(&mut tree).map(|_| Self::Field(path));
        }
        let inexact = || {
            let forms = "a field, a property, a number, sum(…) or times(…) of those, or a choice with ? :";
            ExpressionError(format!("a price must be exact, so it can only be {forms}"))
        };
        let constant = |text: &str| parse_decimal(text).map(Self::Constant).map_err(|_| inexact());
        let terms = |args: Vec<IdedExpr>| args.into_iter().map(Self::of).collect::<Outcome<_>>();
        match tree.expr {
            Expr::Literal(LiteralValue::Int(whole)) => constant(&whole.inner().to_string()),
            Expr::Literal(LiteralValue::Double(number)) => constant(&number.inner().to_string()),
            Expr::Literal(LiteralValue::String(text)) => constant(text.inner()),
            Expr::Call(call) if call.target.is_none() && !call.args.is_empty() => match call.func_name.as_str() {
                "sum" => terms(call.args).map(Self::Sum),
                "times" => terms(call.args).map(Self::Times),
                operators::CONDITIONAL => {
                    let [condition, yes, no] = call.args.try_into().map_err(|_| inexact())?;
                    Ok(Self::Either(Box::new((Expression::of_tree(condition)?, Self::of(yes)?, Self::of(no)?))))
                }
                _ => Err(inexact()),
            },
            _ => Err(inexact()),
        }
    }

    fn note_items_read(&self, items: &mut ItemsRead) {
        match self {
            Self::Field(path) => items.note(path),
            Self::Constant(_) => {}
            Self::Sum(terms) | Self::Times(terms) => terms.iter().for_each(|term| term.note_items_read(items)),
            Self::Either(choice) => [&choice.1, &choice.2].into_iter().for_each(|term| term.note_items_read(items)),
        }
    }

    fn reads_the_price(&self) -> bool {
        match self {
            Self::Field(path) => matches!(path.item_field(), Some((_, "price"))),
            Self::Constant(_) => false,
            Self::Sum(terms) | Self::Times(terms) => terms.iter().any(Self::reads_the_price),
            Self::Either(choice) => choice.1.reads_the_price() || choice.2.reads_the_price(),
        }
    }

    fn work_out(&self, scope: &Scope) -> Result<Decimal, AmountError> {
        let invalid = |cause: &str| AmountError::Invalid(ExpressionError(cause.to_owned()));
        // `rust_decimal` rounds a result that does not fit, and only the scale of the result shows that it did.
        let combine = |terms: &[Self], start, exact: fn(Decimal, Decimal) -> Option<Decimal>| {
            terms.iter().try_fold(start, |total: Decimal, term| {
                exact(total.normalize(), term.work_out(scope)?.normalize())
                    .ok_or_else(|| invalid("the result has too many digits to be exact"))
            })
        };
        match self {
            Self::Constant(amount) => Ok(*amount),
            Self::Field(path) => match (path.find(scope), path.item_field()) {
                (Ok(fact), _) => fact.as_decimal().ok_or_else(|| invalid("it is not an amount such as 12.49")),
                (Err(_), Some((index, "price"))) => Err(Some(index.unwrap_or(scope.item))
                    .filter(|&index| index < scope.facts().items.len())
                    .map_or(AmountError::Missing, AmountError::NoPrice)),
                (Err(_), _) => Err(AmountError::Missing),
            },
            Self::Sum(terms) => combine(terms, Decimal::ZERO, |a, b| {
                a.checked_add(b).filter(|sum| sum.is_zero() || sum.scale() == a.scale().max(b.scale()))
            }),
            Self::Times(terms) => combine(terms, Decimal::ONE, |a, b| {
                a.checked_mul(b)
                    .filter(|product| a.is_zero() || b.is_zero() || product.scale() == a.scale() + b.scale())
            }),
            Self::Either(choice) => {
                let (condition, yes, no) = &**choice;
                if condition.holds(scope).map_err(AmountError::Invalid)? { yes } else { no }.work_out(scope)
            }
        }
    }
}
