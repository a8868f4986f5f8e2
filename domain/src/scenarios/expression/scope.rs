//! Gives one ESL's facts to the interpreter. Each variable is converted only when it is first needed.

use std::cell::RefCell;
use std::collections::HashMap;

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString};
use cel::common::value::Val;
use cel::{Context, ExecutionError, IdedExpr, Value};

use super::{ENV, ExpressionError, Outcome, budget};
use crate::scenarios::facts::{Fact, Facts, List, Record};

pub struct Scope<'a> {
    facts: &'a Facts<'a>,
    /// Which of the linked items is `item`.
    pub(super) item: usize,
    context: RefCell<Option<Context<'a, 'a>>>,
}

impl<'a> Scope<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        Self { facts, item: 0, context: RefCell::new(None) }
    }

    /// The same facts, with another of the linked items as `item`.
    #[must_use]
    pub fn of_item(&self, item: usize) -> Self {
        Self { item, ..Self::new(self.facts) }
    }

    pub(super) fn variable(&self, name: &str) -> Option<Fact<'a>> {
        match name {
            "item" => List::Items(&self.facts.items).get(self.item),
            _ => Record::Variables(self.facts).get(name),
        }
    }

    pub fn facts(&self) -> &'a Facts<'a> {
        self.facts
    }

    /// Runs the expression. Returns `None` if it reads something that is missing, or if its result is null.
    pub(super) fn run(&self, tree: &IdedExpr, variables: &[&str]) -> Outcome<Option<Value>> {
        let mut context = self.context.borrow_mut();
        let context = context.get_or_insert_with(|| Context::with_env(ENV.clone()));
        for &name in variables {
            if context.get_variable(name).is_none() {
                let nothing = || Box::new(CelMap::default()) as Box<dyn Val>;
                context.add_variable_as_val(name, self.variable(name).map_or_else(nothing, value));
            }
        }
        match budget::within(|| Value::resolve(tree, context))? {
            Ok(Value::Null) | Err(ExecutionError::NoSuchKey(_) | ExecutionError::IndexOutOfBounds(_)) => Ok(None),
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(explain(&error)),
        }
    }
}

fn value<'a>(fact: Fact<'a>) -> Box<dyn Val + 'a> {
    match fact {
        Fact::Bool(truth) => Box::new(CelBool::from(truth)),
        Fact::Int(whole) => Box::new(CelInt::from(whole)),
        Fact::Number(number) => Box::new(CelDouble::from(number.as_f64().unwrap_or(f64::NAN))),
        // The amount is converted through its text, so that 2.49 becomes the same double as the literal 2.49 in a rule.
        Fact::Decimal(amount) => Box::new(CelDouble::from(amount.array_string().as_ref().parse().unwrap_or(f64::NAN))),
        Fact::Text(text) => Box::new(CelString::from(text)),
        Fact::List(list) => {
            let null = || Box::new(CelNull) as Box<dyn Val>;
            Box::new(CelList::from(list.entries().map(|entry| entry.map_or_else(null, value)).collect::<Vec<_>>()))
        }
        Fact::Record(record) => {
            let mut entries = HashMap::with_capacity(14);
            entries.extend(record.entries().map(|(key, fact)| (CelMapKey::from(key), value(fact))));
            Box::new(CelMap::from(entries))
        }
    }
}

fn explain(error: &ExecutionError) -> ExpressionError {
    let mixes_numbers = match error {
        ExecutionError::NoSuchOverload(overload) => {
            ["double", "int"].iter().all(|kind| overload.argument_types().iter().any(|given| given == kind))
        }
        ExecutionError::UnsupportedBinaryOperator(_, left, right) => {
            matches!((left, right), (Value::Float(_), Value::Int(_)) | (Value::Int(_), Value::Float(_)))
        }
        _ => false,
    };
    let cause: String = error.to_string().replace('@', "").chars().take(200).collect();
    let cure = if mixes_numbers { "; CEL does not mix whole numbers and decimals, so write 2.0 for 2" } else { "" };
    ExpressionError(format!("{cause}{cure}"))
}
