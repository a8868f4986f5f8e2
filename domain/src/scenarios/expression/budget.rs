//! Limits an expression's memory. Each value that the expression may copy or grow is first charged to one budget.

use std::cell::Cell;

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::common::types::{
    CelBytes, CelInt, CelList, CelMap, CelOptional, CelString, DYN_TYPE, INT_TYPE, LIST_TYPE, STRING_TYPE,
};
use cel::common::value::{CowVal, Val};
use cel::{Env, ExecutionError, IdedExpr};

use super::{ExpressionError, Outcome, call, is_namespaced};

const BUDGET_BYTES: usize = 16 << 20;
/// The bytes that every value takes in addition to its text.
const VALUE_BYTES: usize = 48;

thread_local! {
    /// The bytes that are left in the budget, or `None` once the budget has been exceeded.
    static LEFT: Cell<Option<usize>> = const { Cell::new(None) };
}

pub(super) type Called<'b, 'v> = Result<CowVal<'b, 'v>, ExecutionError>;

/// Declares the functions that charge the budget. No expression can call them directly, because a CEL name cannot
/// contain `@`.
pub(super) fn declare(env: &mut Env) -> Result<(), cel::DeclarationError> {
    env.add_overload("@pay", "@pay", vec![DYN_TYPE, INT_TYPE], pay)?;
    env.add_member_overload("@replace", "@replace", STRING_TYPE, Vec::from([STRING_TYPE; 2]), replace)?;
    env.add_member_overload("@replace", "@replace_n", STRING_TYPE, vec![STRING_TYPE, STRING_TYPE, INT_TYPE], replace)?;
    env.add_member_overload("@join", "@join", LIST_TYPE, vec![STRING_TYPE], join)
}

/// Calls `run` with a full budget. The budget is checked at the end, because `||` and `exists` hide errors.
pub(super) fn within<T>(run: impl FnOnce() -> T) -> Outcome<T> {
    LEFT.set(Some(BUDGET_BYTES));
    let result = run();
    let overdrawn = || format!("it handles over {} MiB of text and lists; make it simpler", BUDGET_BYTES >> 20);
    LEFT.get().map(|_| result).ok_or_else(|| ExpressionError(overdrawn()))
}

/// Rewrites an expression tree so that it charges the budget while it runs.
pub(super) fn meter(tree: &mut IdedExpr) {
    match &mut tree.expr {
        Expr::Call(call) => meter_call(call),
        Expr::Select(select) => meter(&mut select.operand),
        Expr::List(list) => list.elements.iter_mut().for_each(|element| charge(element, 1)),
        Expr::Map(map) => {
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                    charge(&mut entry.key, 1);
                    charge(&mut entry.value, 1);
                }
            }
        }
        Expr::Comprehension(each) => {
            charge(&mut each.iter_range, 1);
            charge(&mut each.accu_init, 1);
            [&mut each.loop_cond, &mut each.loop_step, &mut each.result].into_iter().for_each(meter);
        }
        Expr::Ident(_) | Expr::Literal(_) | Expr::Struct(_) | Expr::Unspecified => {}
    }
}

fn meter_call(call: &mut CallExpr) {
    // A call may need this many times the size of its operands.
    let factor = match call.func_name.as_str() {
        "split" | "indexOf" | "lastIndexOf" | "matches" => 128,
        "format" => 16,
        "size" | "type" => 0,
        name => i64::from(name == operators::ADD || name.starts_with(char::is_alphabetic)),
    };
    let has_operand = !is_namespaced(call);
    let target = call.target.as_deref_mut().filter(|_| has_operand);
    target.into_iter().chain(&mut call.args).for_each(|operand| charge(operand, factor));
    // The result of `replace` or `join` can be as large as the product of its operands' sizes.
    if matches!((call.func_name.as_str(), call.args.len()), ("replace", 2 | 3) | ("join", 1)) {
        call.func_name.insert(0, '@');
    }
}

fn charge(tree: &mut IdedExpr, factor: i64) {
    meter(tree);
    // A macro's `@result + [entry]` is not rewritten, because the interpreter appends in place only if it sees that
    // form.
    let is_free = match &tree.expr {
        Expr::Literal(literal) => !matches!(literal, LiteralValue::String(_) | LiteralValue::Bytes(_)),
        Expr::Ident(name) => name.starts_with('@'),
        Expr::List(_) | Expr::Map(_) => factor == 1,
        _ => false,
    };
    if factor > 0 && !is_free {
        let factor = IdedExpr { id: tree.id, expr: Expr::Literal(LiteralValue::Int(factor.into())) };
        *tree = call("@pay", vec![std::mem::take(tree), factor]);
    }
}

fn spend(bytes: usize) -> Result<(), ExecutionError> {
    LEFT.set(LEFT.get().and_then(|left| left.checked_sub(bytes)));
    LEFT.get().map(drop).ok_or_else(|| ExecutionError::function_error("budget", "overdrawn"))
}

fn spend_on(value: &dyn Val, factor: usize) -> Result<(), ExecutionError> {
    let text = value.downcast_ref::<CelString>().map(|text| text.inner().len());
    let length = text.or_else(|| value.downcast_ref::<CelBytes>().map(|bytes| bytes.len()));
    spend(VALUE_BYTES + length.unwrap_or(0).saturating_mul(factor))?;
    if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner().iter().try_for_each(|entry| spend_on(entry.as_ref(), factor))
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().try_for_each(|(key, entry)| spend_on(key.inner(), factor).and(spend_on(&**entry, factor)))
    } else {
        value.downcast_ref::<CelOptional>().and_then(CelOptional::inner).map_or(Ok(()), |inner| spend_on(inner, factor))
    }
}

pub(super) fn text_at<'a>(args: &'a [CowVal], index: usize) -> &'a str {
    args.get(index).and_then(|arg| arg.downcast_ref::<CelString>()).map_or("", CelString::inner)
}

pub(super) fn int_at(args: &[CowVal], index: usize) -> Option<i64> {
    args.get(index)?.downcast_ref::<CelInt>().map(|whole| *whole.inner())
}

fn pay<'b, 'v>(mut args: Vec<CowVal<'b, 'v>>) -> Called<'b, 'v> {
    spend_on(args[0].as_ref(), int_at(&args, 1).unwrap_or(1) as usize)?;
    Ok(args.swap_remove(0))
}

fn replace<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Called<'b, 'v> {
    let [text, from, to] = [0, 1, 2].map(|index| text_at(&args, index));
    let most = int_at(&args, 3).and_then(|most| usize::try_from(most).ok()).unwrap_or(usize::MAX);
    spend(text.matches(from).take(most).count().saturating_mul(to.len()))?;
    Ok(CowVal::owned(CelString::from(text.replacen(from, to, most))))
}

fn join<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Called<'b, 'v> {
    let entries = args[0].downcast_ref::<CelList>().map_or(&[][..], CelList::inner);
    let texts: Option<Vec<_>> = entries.iter().map(|entry| Some(entry.downcast_ref::<CelString>()?.inner())).collect();
    let texts = texts.ok_or_else(|| ExecutionError::function_error("join", "the list holds more than strings"))?;
    spend(texts.len().saturating_mul(text_at(&args, 1).len()))?;
    Ok(CowVal::owned(CelString::from(texts.join(text_at(&args, 1)))))
}
