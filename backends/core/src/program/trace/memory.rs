//! Records variables, arrays, loads, stores and pipe transfers.

use kernel_knobs_properties::{Scope, Setting, Validated, key};

use super::control::{group_size, items_where, position, values};
use super::scalars::constant;
use super::state::{Name, State};
use super::{Tracer, with_state, with_state_at};
use crate::backend::List;
use crate::language::{Context, U32, Val, if_};
use crate::program::{Access, Atomic, Check, Expression, Length, Memory, MemoryId, Passing};
use crate::program::{Space, Statement, Storage, Type, Window};
use crate::{Location, Site};

impl State {
    /// Keeps the host, which runs the items of a group one after another on shared variables, and
    /// a device, where each has copies, from giving different results.
    fn check_reach(&mut self, memory: MemoryId, writes: bool) {
        let storage = &self.program.memory(memory).storage;
        let items_write_it = match *storage {
            Storage::Buffer(index) => {
                self.program.parameters[index as usize].passing != Passing::In
            }
            Storage::Local(_) => true,
            _ => false,
        };
        match self.items_began_at {
            None if items_write_it && self.program.space != Space::Task => {
                self.misuse("memory that work-items write is used outside `items`");
            }
            Some(first_own) if writes && !items_write_it && memory.0 < first_own => self.misuse(
                "a work-item changes a variable or array from outside `items`; use a `local` array",
            ),
            _ => {}
        }
    }

    fn access(&mut self, memory: Name, index: Option<Name>, writes: bool) -> Access {
        let (memory, index) = (self.memory_id(memory), index.map(|index| self.id(index)));
        self.check_reach(memory, writes);
        Access { memory, index, window: None, properties: None, location: self.location }
    }
}

/// Declares a variable `levels` out from the innermost block.
pub(super) fn variable(kind: Type, levels: usize, at: Location) -> Name {
    with_state_at(at, |state| state.variable(kind, levels))
}

pub(super) fn load_variable(variable: Name, kind: Type, at: Location) -> Name {
    with_state_at(at, |state| {
        let access = state.access(variable, None, false);
        state.define(kind, Expression::Load(access))
    })
}

pub(super) fn store_variable(variable: Name, value: Name, at: Location) {
    with_state_at(at, |state| {
        let statement = Statement::Store(state.access(variable, None, true), state.id(value));
        state.push(statement);
    });
}

/// A memory, or a window of it with a start and a length.
#[derive(Clone, Copy, Debug)]
pub struct View {
    memory: Name,
    element: Type,
    window: Option<(Name, Name)>,
}

impl View {
    pub(super) fn whole(memory: Name, element: Type) -> Self {
        Self { memory, element, window: None }
    }

    #[track_caller]
    pub(super) fn array(element: Type, length: usize, local: bool, list: List) -> Self {
        let storage = if local { Storage::Local } else { Storage::Private }(length as u32);
        let array = Self::declare(element, length, storage, list);
        if local {
            array.zero_together(length as u32);
        }
        array
    }

    #[track_caller]
    pub(super) fn table(
        element: Type,
        bits: &mut dyn ExactSizeIterator<Item = u64>,
        list: List,
    ) -> Self {
        Self::declare(element, bits.len(), Storage::Table(bits.collect()), list)
    }

    #[track_caller]
    fn declare(element: Type, length: usize, storage: Storage, list: List) -> Self {
        with_state(|state| {
            if !(1..=u32::MAX as usize).contains(&length) {
                state.misuse("an array or table has from 1 to 2^32 - 1 elements");
            }
            let properties = state.attach(Site::Memory(state.array_count), *list);
            state.array_count += 1;
            Self::whole(state.declare(Memory { element, storage, properties }, 0), element)
        })
    }

    /// Has the items of the group share the work of zeroing this array.
    #[track_caller]
    fn zero_together(self, length: u32) {
        let size = group_size();
        let ([x, y, z], items) = (values(position().local), size.iter().product::<u32>());
        let lane = (z * size[1] + y) * size[0] + x;
        let zero = |round: U32<Tracer>| {
            let index = round * items + lane;
            let is_inside = Val::new(length.is_multiple_of(items)) | index.lt(length);
            let none = const { &Validated::empty(Scope::Store) };
            if_(is_inside, || self.store(index.0.0, constant(self.element, 0), none));
        };
        items_where(Val::new(true), &|| match length.div_ceil(items) {
            1 => zero(Val::new(0)),
            rounds => Context(Tracer(())).for_(..rounds, (), zero),
        });
    }

    /// Checks that `count` elements from `start` are in this view, and gives the first one's index
    /// in the whole memory.
    #[track_caller]
    fn locate(self, start: Name, count: Name) -> Name {
        with_state(|state| {
            let length = match self.window {
                Some((_, length)) => Length::Value(state.id(length)),
                None => Length::Of(state.memory_id(self.memory)),
            };
            let check = Check::Bounds { start: state.id(start), count: state.id(count), length };
            state.check(check);
        });
        let Some((offset, _)) = self.window else { return start };
        (Val::<Tracer, u32>(offset.typed()) + Val::<Tracer, u32>(start.typed())).0.0
    }

    #[track_caller]
    fn access(self, offset: Name, writes: bool, list: Option<List>) -> Access {
        let index = match self.window {
            Some(_) => self.locate(offset, constant(Type::U32, 1)),
            None => offset,
        };
        with_state(|state| {
            let mut access = state.access(self.memory, Some(index), writes);
            access.window = self.window.map(|(start, length)| {
                let [start, length, offset] = [start, length, offset].map(|it| state.id(it));
                Window { start, length, offset }
            });
            access.properties =
                list.and_then(|list| state.attach(Site::Access(state.access_count), *list));
            state.access_count += u32::from(access.properties.is_some());
            access
        })
    }

    #[track_caller]
    pub(super) fn window(self, start: Name, length: Name) -> Self {
        Self { window: Some((self.locate(start, length), length)), ..self }
    }

    #[track_caller]
    pub(super) fn load(self, index: Name, list: List) -> Name {
        let access = self.access(index, false, Some(list));
        with_state(|state| state.define(self.element, Expression::Load(access)))
    }

    #[track_caller]
    pub(super) fn store(self, index: Name, value: Name, list: List) {
        let access = self.access(index, true, Some(list));
        with_state(|state| {
            let value = state.id(value);
            state.push(Statement::Store(access, value));
        });
    }

    #[track_caller]
    pub(super) fn update(self, operation: Atomic, index: Name, operand: Name) -> Name {
        let access = self.access(index, true, None);
        with_state(|state| {
            let update = Expression::Update(operation, access, state.id(operand));
            state.define(self.element, update)
        })
    }

    #[track_caller]
    pub(super) fn compare_exchange(self, index: Name, expected: Name, new: Name) -> Name {
        let access = self.access(index, true, None);
        with_state(|state| {
            let exchange = Expression::CompareExchange(access, state.id(expected), state.id(new));
            state.define(self.element, exchange)
        })
    }

    #[track_caller]
    pub(super) fn tune(self, list: List) {
        with_state(|state| {
            let memory = state.memory_id(self.memory);
            let storage = &state.program.memory(memory).storage;
            let parameter = if let Storage::Buffer(index) = *storage { Some(index) } else { None };
            state.tune_parameter(parameter, list);
        });
    }

    #[track_caller]
    pub(super) fn promise_independent(self, safe_length: u32) {
        with_state(|state| {
            let memory = state.memory_id(self.memory);
            if state.independent.iter().any(|(earlier, _)| *earlier == memory) {
                state.misuse("a loop has two `ivdep`s for one memory");
            }
            state.independent.push((memory, Setting::of::<key::ivdep>(&[safe_length])));
        });
    }
}

/// An end of a pipe, with the variable that items pass through.
#[derive(Clone, Copy, Debug)]
pub struct PipeEnd {
    pub(super) parameter: u32,
    pub(super) item: Name,
}

impl PipeEnd {
    /// Gives whether an item was moved.
    #[track_caller]
    pub(super) fn transfer(self, blocking: bool) -> Name {
        with_state(|state| {
            let (parameter, item) = (self.parameter, state.memory_id(self.item));
            state.define(Type::Bool, Expression::Transfer { parameter, item, blocking })
        })
    }
}
