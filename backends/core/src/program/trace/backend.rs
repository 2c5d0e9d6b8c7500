//! The tracer's side of each primitive.

use kernel_knobs_properties::{PropertySet, Scope, Valid, Validated, scope};

use super::memory::{PipeEnd, View};
use super::state::{Name, Position, State, Typed};
use super::{Tracer, with_state};
use crate::Site;
use crate::backend::{Backend, List, Region, Store, WellTyped, Zip};
use crate::language::{Bool, Context, Number, Scalar, Shape, U32, Val, Value, if_};
use crate::program::{Binary, Block, Call, Check, Expression, Length, Loop, Memory, Space};
use crate::program::{Statement, Storage, Type, Unary};

impl<F: FnMut(Type, Name, Name) -> Name> Zip<Tracer> for F {
    fn merge<T: Scalar>(&mut self, left: Typed<T>, right: Typed<T>) -> Typed<T> {
        self(T::TYPE, left.0, right.0).typed()
    }
}

/// A traced variable is a value whose scalars name memories.
pub struct Variables<V>(V);

impl<V: Value<Tracer>> Variables<V> {
    /// Declares them `levels` out from the innermost block, and stores `value`.
    fn new(state: &mut State, levels: usize, value: V) -> Self {
        let variables = Self(value.zip(value, &mut |kind, _, _| state.variable(kind, levels)));
        variables.store(state, value);
        variables
    }

    fn store(&self, state: &mut State, value: V) {
        self.0.zip(value, &mut |_, variable, scalar| {
            state.store_variable(variable, scalar);
            variable
        });
    }

    fn load(&self, state: &mut State) -> V {
        self.0.zip(self.0, &mut |kind, variable, _| state.load_variable(variable, kind))
    }
}

/// Records `body` as a block, whose value leaves it through new variables.
#[track_caller]
fn block_with_result<V: Value<Tracer>>(body: impl Fn() -> V) -> (Variables<V>, Block) {
    with_state(State::open);
    let value = body();
    with_state(|state| (Variables::new(state, 1, value), state.close()))
}

/// Records a loop. `test` gives the condition and a value that `body` and `step` can use.
#[track_caller]
fn record_loop<C: Copy>(
    list: Validated<'static>,
    test: impl FnOnce() -> (Typed<bool>, C),
    body: impl FnOnce(C) -> Option<Typed<bool>>,
    step: impl FnOnce(C),
) {
    let (number, properties, independent) = with_state(|state| {
        let number = state.program.loops.len() as u32;
        state.program.loops.push(state.location);
        let independent = std::mem::take(&mut state.independent);
        for (_, ivdep) in &independent {
            let mut together = PropertySet::from(list);
            together.set(*ivdep);
            if let Err(violation) = together.validate(Scope::Loop) {
                state.violation(Site::Loop(number), violation);
            }
            state.program.array_promises.push((number, *ivdep));
        }
        state.open();
        (number, state.attach(Site::Loop(number), list), independent)
    });
    let (condition, carried) = test();
    let condition = with_state(|state| (state.id(condition.0), state.open()).0);
    let exit = body(carried);
    let (exit, body) = with_state(|state| (exit.map(|exit| state.id(exit.0)), state.close()));
    with_state(State::open);
    step(carried);
    with_state(|state| {
        let (step, test, location) = (state.close(), state.close(), state.location);
        let inner =
            Loop { test, condition, body, exit, step, properties, independent, number, location };
        state.push(Statement::Loop(Box::new(inner)));
    });
}

/// Records `body` for the work-items where `selected` holds, and a barrier if they form a group.
#[track_caller]
fn record_items(selected: Bool<Tracer>, body: impl Fn()) {
    let outer = with_state(|state| {
        let outer = state.items_began_at.replace(state.program.memories.len() as u32);
        if outer.is_some() {
            state.misuse(
                "a work-item cannot run `items`, `lanes` or `first`, or make a `local` array",
            );
        }
        outer
    });
    Tracer::branch(selected.0, body, || ());
    with_state(|state| {
        state.items_began_at = outer;
        if let Space::Group(_) = state.program.space {
            state.push(Statement::Barrier);
        }
    });
}

#[track_caller]
fn position() -> Position {
    with_state(|state| state.position.expect("a task has no methods that ask for it"))
}

fn values(names: [Name; 3]) -> [U32<Tracer>; 3] {
    names.map(|name| Val(name.typed()))
}

#[track_caller]
fn declare_array(element: Type, length: usize, storage: Storage, list: List) -> Name {
    with_state(|state| {
        if !(1..=u32::MAX as usize).contains(&length) {
            state.misuse("an array or table has from 1 to 2^32 - 1 elements");
        }
        let properties = state.attach(Site::Memory(state.array_count), *list);
        state.array_count += 1;
        state.declare(Memory { element, storage, properties }, 0)
    })
}

/// Has the items of the group share the work of zeroing `array`.
#[track_caller]
fn zero_local<T: Number>(tracer: Tracer, array: View<T>, length: u32) {
    let Space::Group(size) = with_state(|state| state.program.space) else {
        unreachable!("only a `Group` has `local`")
    };
    let ([x, y, z], items) = (values(position().local), size.iter().product::<u32>());
    let lane = (z * size[1] + y) * size[0] + x;
    let zero = |round: U32<Tracer>| {
        let index = round * items + lane;
        let is_inside = Val::new(length.is_multiple_of(items)) | index.lt(length);
        let none = const { &Validated::empty(Scope::Store) };
        if_(is_inside, || array.store(index.0, Tracer::literal(T::ZERO), none));
    };
    record_items(Val::new(true), || match length.div_ceil(items) {
        1 => zero(Val::new(0)),
        rounds => Context(tracer).for_(..rounds, (), zero),
    });
}

/// The operand that an operation with a constant gives unchanged, or the constant that decides it.
fn shortcut(operation: Binary, kind: Type, operands: [(Name, Option<u64>); 2]) -> Option<Name> {
    use Binary::{Add, BitAnd, BitOr, Div, Mul, Sub};
    match (operation, operands.map(|(_, constant)| constant)) {
        _ if kind.is_float() => None,
        (Add | Sub | BitOr, [_, Some(0)]) | (Mul | Div, [_, Some(1)]) | (Mul, [Some(0), _]) => {
            Some(0)
        }
        (Add | BitOr, [Some(0), _]) | (Mul, [Some(1), _] | [_, Some(0)]) => Some(1),
        (BitAnd, [_, Some(1)]) | (BitOr, [Some(1), _]) if kind == Type::Bool => Some(0),
        (BitAnd, [Some(1), _]) if kind == Type::Bool => Some(1),
        _ => None,
    }
    .map(|index| operands[index].0)
}

impl Backend for Tracer {
    type Scalar<T: Scalar> = Typed<T>;
    type Variable<V: Value<Self>> = Variables<V>;
    type Array<S: Shape> = View<S::Element>;
    type Readable<'a, T: Number> = View<T>;
    type Writable<'a, T: Number> = View<T>;
    type Shared<'a, T: Number> = View<T>;
    type Pipe<'a, T: Number> = PipeEnd<T>;

    fn literal<T: Scalar>(value: T) -> Typed<T> {
        with_state(|state| state.constant(T::TYPE, value.to_word()).typed())
    }

    fn unary<T: Scalar, U: Scalar>(
        WellTyped(operation): WellTyped<Unary>,
        operand: Typed<T>,
        native: impl FnOnce(T) -> U,
    ) -> Typed<U> {
        match with_state(|state| state.constant_of(operand.0)) {
            Some(bits) if operation != Unary::Register => Self::literal(native(T::from_word(bits))),
            _ => with_state(|state| {
                let expression = Expression::Unary(operation, state.id(operand.0));
                state.define(U::TYPE, expression).typed()
            }),
        }
    }

    fn binary<T: Scalar, U: Scalar>(
        WellTyped(operation): WellTyped<Binary>,
        left: Typed<T>,
        right: Typed<T>,
        native: impl FnOnce(T, T) -> U,
    ) -> Typed<U> {
        let operands = with_state(|state| [left.0, right.0].map(|it| (it, state.constant_of(it))));
        if let [(_, Some(left)), (_, Some(right))] = operands {
            return Self::literal(native(T::from_word(left), T::from_word(right)));
        }
        if let Some(result) = shortcut(operation, T::TYPE, operands) {
            return result.typed();
        }
        with_state(|state| {
            let expression = Expression::Binary(operation, state.id(left.0), state.id(right.0));
            state.define(U::TYPE, expression).typed()
        })
    }

    fn select<V: Value<Self>>(condition: Typed<bool>, then: V, otherwise: V) -> V {
        with_state(|state| match state.constant_of(condition.0) {
            Some(0) => otherwise,
            Some(_) => then,
            None => then.zip(otherwise, &mut |kind, then, otherwise| {
                let [condition, then, otherwise] =
                    [condition.0, then, otherwise].map(|it| state.id(it));
                state.define(kind, Expression::Select(condition, then, otherwise))
            }),
        })
    }

    fn check_divisor<T: Number>(divisor: Typed<T>) {
        with_state(|state| {
            let divisor = state.id(divisor.0);
            state.check(Check::Divisor(divisor));
        });
    }

    fn check_index(index: Typed<u32>, length: u32) {
        let [count, length] = [1, length].map(|number| Self::literal(number).0);
        with_state(|state| {
            let [start, count, length] = [index.0, count, length].map(|name| state.id(name));
            state.check(Check::Bounds { start, count, length: Length::Value(length) });
        });
    }

    fn misuse(problem: &str) {
        with_state(|state| state.misuse(problem));
    }

    fn tune_scalar<T: Scalar>(argument: Typed<T>, list: List) {
        with_state(|state| {
            let id = state.id(argument.0);
            state.tune_parameter(state.scalar_arguments.get(&id).copied(), list);
        });
    }

    fn branch<V: Value<Self>>(
        condition: Typed<bool>,
        then: impl Fn() -> V,
        otherwise: impl Fn() -> V,
    ) -> V {
        let (result, then) = block_with_result(then);
        with_state(State::open);
        let value = otherwise();
        with_state(|state| {
            result.store(state, value);
            let (otherwise, condition) = (state.close(), state.id(condition.0));
            state.push(Statement::If(condition, then, otherwise));
            result.load(state)
        })
    }

    fn count<P: Valid<scope::Loop>>(
        self,
        start: Typed<u32>,
        end: Typed<u32>,
        body: impl Fn(Typed<u32>) -> Option<Typed<bool>>,
    ) {
        let counter = Context(self).var::<U32<Self>>(Val(start));
        let test = || {
            let count = counter.get();
            (count.lt(Val(end)).0, count)
        };
        record_loop(P::LIST, test, |count| body(count.0), |count| counter.set(count + 1));
    }

    fn repeat<P: Valid<scope::Loop>>(
        self,
        test: impl Fn() -> Typed<bool>,
        body: impl Fn() -> Option<Typed<bool>>,
    ) {
        record_loop(P::LIST, || (test(), ()), |()| body(), |()| ());
    }

    fn call<P: Valid<scope::Function>, V: Value<Self>>(
        self,
        name: &str,
        body: impl Fn() -> V,
    ) -> V {
        let name = std::sync::Arc::<str>::from(name);
        let properties = with_state(|state| {
            if name.contains('\0') || name.len() > 1024 {
                state.misuse("the name of a function has at most 1024 bytes, and no NUL");
            }
            state.attach(Site::Function(name.clone()), P::LIST)
        });
        let (result, body) = block_with_result(body);
        with_state(|state| {
            state.push(Statement::Call(Box::new(Call { name, properties, body })));
            result.load(state)
        })
    }

    fn variable<V: Value<Self>>(initial: V) -> Variables<V> {
        with_state(|state| Variables::new(state, 0, initial))
    }

    fn get<V: Value<Self>>(variable: &Variables<V>) -> V {
        with_state(|state| variable.load(state))
    }

    fn set<V: Value<Self>>(variable: &Variables<V>, value: V) {
        with_state(|state| variable.store(state, value));
    }

    fn array<S: Shape>(self, local: bool, list: List) -> View<S::Element> {
        let length = S::LENGTH as u32;
        let storage = if local { Storage::Local(length) } else { Storage::Private(length) };
        let array = View::whole(declare_array(S::Element::TYPE, S::LENGTH, storage, list));
        if local {
            zero_local(self, array, length);
        }
        array
    }

    fn elements<S: Shape>(array: &View<S::Element>) -> View<S::Element> {
        *array
    }

    fn table<T: Number>(self, elements: &[T], list: List) -> View<T> {
        let storage = Storage::Table(elements.iter().map(|element| element.to_word()).collect());
        View::whole(declare_array(T::TYPE, elements.len(), storage, list))
    }

    fn extent(self) -> [Typed<u32>; 3] {
        position().extent.map(Name::typed)
    }

    fn group_id(self) -> [Typed<u32>; 3] {
        position().group.map(Name::typed)
    }

    fn items(
        self,
        _: Option<[u32; 3]>,
        Region { margin, is_border }: Region,
        body: impl Fn([Typed<u32>; 3], [Typed<u32>; 3]),
    ) {
        let Position { global, local, extent, is_inside, .. } = position();
        let is_inside: Bool<Self> = Val(is_inside.typed());
        let mut selected = is_inside;
        for ((at, extent), margin) in values(global).into_iter().zip(values(extent)).zip(margin) {
            if margin > 0 {
                selected &= at.ge(margin) & (extent - at).gt(margin);
            }
        }
        if is_border {
            selected = is_inside & !selected;
        }
        record_items(selected, || body(local.map(Name::typed), global.map(Name::typed)));
    }

    fn lanes(self, counts: [Typed<u32>; 3], body: impl Fn([Typed<u32>; 3])) {
        let Space::Group(size) = with_state(|state| state.program.space) else {
            unreachable!("only a `Group` has `lanes`")
        };
        let (local, mut selected) = (position().local, Bool::<Self>::new(true));
        for ((at, count), size) in values(local).into_iter().zip(counts).zip(size) {
            selected &= Val::<Self, u32>(count).eq(size) | at.lt(Val(count));
        }
        record_items(selected, || body(local.map(Name::typed)));
    }
}
