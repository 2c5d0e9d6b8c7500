//! Records operations on scalars, and folds those on constants.

use super::state::Name;
use super::{with_state, with_state_at};
use crate::Location;
use crate::program::{Binary, Check, Expression, Length, Type, Unary};

#[track_caller]
pub(super) fn constant(kind: Type, bits: u64) -> Name {
    with_state(|state| state.constant(kind, bits))
}

/// `fold` is the operation on the bits of a constant.
#[track_caller]
pub(super) fn unary(
    operation: Unary,
    operand: Name,
    result: Type,
    fold: &dyn Fn(u64) -> u64,
) -> Name {
    with_state(|state| match state.constant_of(operand) {
        Some(bits) if operation != Unary::Register => state.constant(result, fold(bits)),
        _ => {
            let expression = Expression::Unary(operation, state.id(operand));
            state.define(result, expression)
        }
    })
}

#[track_caller]
pub(super) fn binary(
    operation: Binary,
    [left, right]: [Name; 2],
    [kind, result]: [Type; 2],
    fold: &dyn Fn(u64, u64) -> u64,
) -> Name {
    with_state(|state| {
        let constants = [left, right].map(|operand| state.constant_of(operand));
        if let [Some(left), Some(right)] = constants {
            return state.constant(result, fold(left, right));
        }
        if let Some(index) = shortcut(operation, kind, constants) {
            return [left, right][index];
        }
        let expression = Expression::Binary(operation, state.id(left), state.id(right));
        state.define(result, expression)
    })
}

/// The operand that an operation with a constant gives unchanged, or the constant that decides it.
fn shortcut(operation: Binary, kind: Type, constants: [Option<u64>; 2]) -> Option<usize> {
    use Binary::{Add, BitAnd, BitOr, Div, Mul, Sub};
    match (operation, constants) {
        _ if kind.is_float() => None,
        (Add | Sub | BitOr, [_, Some(0)]) | (Mul | Div, [_, Some(1)]) | (Mul, [Some(0), _]) => {
            Some(0)
        }
        (Add | BitOr, [Some(0), _]) | (Mul, [Some(1), _] | [_, Some(0)]) => Some(1),
        (BitAnd, [_, Some(1)]) | (BitOr, [Some(1), _]) if kind == Type::Bool => Some(0),
        (BitAnd, [Some(1), _]) if kind == Type::Bool => Some(1),
        _ => None,
    }
}

pub(super) fn select(
    condition: Name,
    kind: Type,
    [then, otherwise]: [Name; 2],
    at: Location,
) -> Name {
    with_state_at(at, |state| match state.constant_of(condition) {
        Some(0) => otherwise,
        Some(_) => then,
        None => {
            let [condition, then, otherwise] = [condition, then, otherwise].map(|it| state.id(it));
            state.define(kind, Expression::Select(condition, then, otherwise))
        }
    })
}

#[track_caller]
pub(super) fn check_divisor(divisor: Name) {
    with_state(|state| {
        let divisor = state.id(divisor);
        state.check(Check::Divisor(divisor));
    });
}

#[track_caller]
pub(super) fn check_index(index: Name, length: u32) {
    let [count, length] = [1, length].map(|number| constant(Type::U32, number.into()));
    with_state(|state| {
        let [start, count, length] = [index, count, length].map(|name| state.id(name));
        state.check(Check::Bounds { start, count, length: Length::Value(length) });
    });
}
