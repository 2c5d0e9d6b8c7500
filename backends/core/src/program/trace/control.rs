//! Records branches, loops, calls and the regions that work-items run.

use std::cell::Cell;
use std::sync::Arc;

use kernel_knobs_properties::{PropertySet, Scope};

use super::state::{Name, Position, State};
use super::{Tracer, with_state};
use crate::Site;
use crate::backend::{List, Region};
use crate::language::{Bool, Context, U32, Val};
use crate::program::{Block, Call, Loop, Space, Statement};

#[track_caller]
fn block(body: &dyn Fn()) -> Block {
    with_state(State::open);
    body();
    with_state(State::close)
}

#[track_caller]
pub(super) fn branch(condition: Name, then: &dyn Fn(), otherwise: &dyn Fn()) {
    let (known, is_reachable) =
        with_state(|state| (state.constant_of(condition), state.is_reachable));
    with_state(|state| state.is_reachable = is_reachable && known != Some(0));
    let then = block(then);
    with_state(|state| state.is_reachable = is_reachable && known != Some(1));
    let otherwise = block(otherwise);
    with_state(|state| {
        state.is_reachable = is_reachable;
        let condition = state.id(condition);
        state.push(Statement::If(condition, then, otherwise));
    });
}

#[track_caller]
pub(super) fn call(name: &str, list: List, body: &dyn Fn()) {
    let name = Arc::<str>::from(name);
    let properties = with_state(|state| {
        if name.contains('\0') || name.len() > 1024 {
            state.misuse("the name of a function has at most 1024 bytes, and no NUL");
        }
        state.attach(Site::Function(name.clone()), *list)
    });
    let body = block(body);
    with_state(|state| state.push(Statement::Call(Box::new(Call { name, properties, body }))));
}

/// `body` gives the condition of an early exit, if it has one.
#[track_caller]
pub(super) fn repeat(
    list: List,
    test: &dyn Fn() -> Name,
    body: &dyn Fn() -> Option<Name>,
    step: &dyn Fn(),
) {
    let (number, properties, independent) = with_state(|state| {
        let number = state.program.loops.len() as u32;
        state.program.loops.push(state.location);
        let independent = std::mem::take(&mut state.independent);
        for (_, ivdep) in &independent {
            let mut together = PropertySet::from(*list);
            together.set(*ivdep);
            if let Err(violation) = together.validate(Scope::Loop) {
                state.violation(Site::Loop(number), violation);
            }
            state.program.array_promises.push((number, *ivdep));
        }
        state.open();
        (number, state.attach(Site::Loop(number), *list), independent)
    });
    let condition = test();
    let condition = with_state(|state| (state.id(condition), state.open()).0);
    let exit = body();
    if exit.is_some() {
        with_state(|state| state.unused_exits.pop());
    }
    let (exit, body) = with_state(|state| (exit.map(|exit| state.id(exit)), state.close()));
    let step = block(step);
    with_state(|state| {
        let (test, location) = (state.close(), state.location);
        let inner =
            Loop { test, condition, body, exit, step, properties, independent, number, location };
        state.push(Statement::Loop(Box::new(inner)));
    });
}

#[track_caller]
pub(super) fn expect_exit() {
    with_state(|state| state.unused_exits.push(state.location));
}

#[track_caller]
pub(super) fn count(list: List, start: Name, end: Name, body: &dyn Fn(Name) -> Option<Name>) {
    let counter = Context(Tracer(())).var::<U32<Tracer>>(Val(start.typed()));
    let current = Cell::new(Val(start.typed()));
    let test = || {
        current.set(counter.get());
        current.get().lt(Val(end.typed())).0.0
    };
    repeat(list, &test, &|| body(current.get().0.0), &|| counter.set(current.get() + 1));
}

/// Records `body` for the work-items where `selected` holds, and a barrier if they form a group.
#[track_caller]
pub(super) fn items_where(selected: Bool<Tracer>, body: &dyn Fn()) {
    let outer = with_state(|state| {
        let outer = state.items_began_at.replace(state.program.memories.len() as u32);
        if outer.is_some() {
            state.misuse(
                "a work-item cannot run `items`, `lanes` or `first`, or make a `local` array",
            );
        }
        outer
    });
    branch(selected.0.0, body, &|| ());
    with_state(|state| {
        state.items_began_at = outer;
        if let Space::Group(_) = state.program.space {
            state.push(Statement::Barrier);
        }
    });
}

/// `body` takes the local and the global id.
#[track_caller]
pub(super) fn items(region: Region, body: &dyn Fn([Name; 3], [Name; 3])) {
    let Position { global, local, extent, is_inside, .. } = position();
    let is_inside: Bool<Tracer> = Val(is_inside.typed());
    let mut selected = is_inside;
    for ((at, extent), margin) in values(global).into_iter().zip(values(extent)).zip(region.margin)
    {
        if margin > 0 {
            selected &= at.ge(margin) & (extent - at).gt(margin);
        }
    }
    if region.is_border {
        selected = is_inside & !selected;
    }
    items_where(selected, &|| body(local, global));
}

#[track_caller]
pub(super) fn lanes(counts: [Name; 3], body: &dyn Fn([Name; 3])) {
    let (local, mut selected) = (position().local, Bool::<Tracer>::new(true));
    for ((at, count), size) in values(local).into_iter().zip(values(counts)).zip(group_size()) {
        selected &= count.eq(size) | at.lt(count);
    }
    items_where(selected, &|| body(local));
}

#[track_caller]
pub(super) fn position() -> Position {
    with_state(|state| state.position.expect("a task has no methods that ask for it"))
}

#[track_caller]
pub(super) fn group_size() -> [u32; 3] {
    match with_state(|state| state.program.space) {
        Space::Group(size) => size,
        _ => unreachable!("only a `Group` has methods and parameters that ask for it"),
    }
}

pub(super) fn values(names: [Name; 3]) -> [U32<Tracer>; 3] {
    names.map(|name| Val(name.typed()))
}
