//! Traced loads, stores and pipe transfers.

use kernel_knobs_properties::{Setting, key};

use super::state::{Name, State, Typed};
use super::{Tracer, with_state};
use crate::Site;
use crate::backend::{List, Load, Store, Transfer, Update, WellTyped};
use crate::language::{Number, U32, Val};
use crate::program::{Access, Atomic, Check, Expression, Length, MemoryId, Passing, Space};
use crate::program::{Statement, Storage, Type, Window};

/// A memory, or a window of it with a start and a length.
#[derive(Clone, Copy, Debug)]
pub struct View<T> {
    memory: Typed<T>,
    window: Option<(Typed<u32>, Typed<u32>)>,
}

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

    pub(super) fn load_variable(&mut self, variable: Name, kind: Type) -> Name {
        let access = self.access(variable, None, false);
        self.define(kind, Expression::Load(access))
    }

    pub(super) fn store_variable(&mut self, variable: Name, value: Name) {
        let statement = Statement::Store(self.access(variable, None, true), self.id(value));
        self.push(statement);
    }
}

impl<T: Number> View<T> {
    pub(super) fn whole(memory: Name) -> Self {
        Self { memory: memory.typed(), window: None }
    }

    /// Checks that `count` elements from `start` are in this view, and gives the first one's index
    /// in the whole memory.
    #[track_caller]
    fn locate(self, start: Typed<u32>, count: Typed<u32>) -> Typed<u32> {
        with_state(|state| {
            let length = match self.window {
                Some((_, length)) => Length::Value(state.id(length.0)),
                None => Length::Of(state.memory_id(self.memory.0)),
            };
            let check =
                Check::Bounds { start: state.id(start.0), count: state.id(count.0), length };
            state.check(check);
        });
        let Some((offset, _)) = self.window else { return start };
        (Val::<Tracer, u32>(offset) + Val::<Tracer, u32>(start)).0
    }

    #[track_caller]
    fn access(self, offset: Typed<u32>, writes: bool, list: Option<List>) -> Access {
        let mut index = offset;
        if self.window.is_some() {
            index = self.locate(offset, U32::<Tracer>::new(1).0);
        }
        with_state(|state| {
            let mut access = state.access(self.memory.0, Some(index.0), writes);
            access.window = self.window.map(|(start, length)| {
                let [start, length, offset] = [start, length, offset].map(|it| state.id(it.0));
                Window { start, length, offset }
            });
            access.properties =
                list.and_then(|list| state.attach(Site::Access(state.access_count), *list));
            state.access_count += u32::from(access.properties.is_some());
            access
        })
    }
}

impl<T: Number> Load<Tracer, T> for View<T> {
    fn load(self, index: Typed<u32>, list: List) -> Typed<T> {
        let access = self.access(index, false, Some(list));
        with_state(|state| state.define(T::TYPE, Expression::Load(access)).typed())
    }

    fn window(self, start: Typed<u32>, length: Typed<u32>) -> Self {
        Self { window: Some((self.locate(start, length), length)), ..self }
    }

    fn tune(self, list: List) {
        with_state(|state| {
            let memory = state.memory_id(self.memory.0);
            let storage = &state.program.memory(memory).storage;
            let parameter = if let Storage::Buffer(index) = *storage { Some(index) } else { None };
            state.tune_parameter(parameter, list);
        });
    }
}

impl<T: Number> Store<Tracer, T> for View<T> {
    fn store(self, index: Typed<u32>, value: Typed<T>, list: List) {
        let access = self.access(index, true, Some(list));
        with_state(|state| {
            let value = state.id(value.0);
            state.push(Statement::Store(access, value));
        });
    }

    fn promise_independent(self, safe_length: u32) {
        with_state(|state| {
            let memory = state.memory_id(self.memory.0);
            if state.independent.iter().any(|(earlier, _)| *earlier == memory) {
                state.misuse("a loop has two `ivdep`s for one memory");
            }
            state.independent.push((memory, Setting::of::<key::ivdep>(&[safe_length])));
        });
    }
}

impl<T: Number> Update<Tracer, T> for View<T> {
    fn update(
        self,
        WellTyped(operation): WellTyped<Atomic>,
        index: Typed<u32>,
        operand: Typed<T>,
        _: impl Fn(T, T) -> T,
    ) -> Typed<T> {
        let access = self.access(index, true, None);
        with_state(|state| {
            let update = Expression::Update(operation, access, state.id(operand.0));
            state.define(T::TYPE, update).typed()
        })
    }

    fn compare_exchange(
        self,
        _: WellTyped<()>,
        index: Typed<u32>,
        expected: Typed<T>,
        new: Typed<T>,
    ) -> Typed<T> {
        let access = self.access(index, true, None);
        with_state(|state| {
            let exchange =
                Expression::CompareExchange(access, state.id(expected.0), state.id(new.0));
            state.define(T::TYPE, exchange).typed()
        })
    }
}

/// An end of a pipe, with the variable that items pass through.
#[derive(Clone, Copy, Debug)]
pub struct PipeEnd<T> {
    pub(super) parameter: u32,
    pub(super) item: Typed<T>,
}

impl<T: Number> PipeEnd<T> {
    fn transfer(self, state: &mut State, blocking: bool) -> Typed<bool> {
        let (parameter, item) = (self.parameter, state.memory_id(self.item.0));
        state.define(Type::Bool, Expression::Transfer { parameter, item, blocking }).typed()
    }
}

impl<T: Number> Transfer<Tracer, T> for PipeEnd<T> {
    fn read(self, blocking: bool) -> (Typed<T>, Typed<bool>) {
        with_state(|state| {
            let taken = self.transfer(state, blocking);
            (state.load_variable(self.item.0, T::TYPE).typed(), taken)
        })
    }

    fn write(self, value: Typed<T>, blocking: bool) -> Typed<bool> {
        with_state(|state| {
            state.store_variable(self.item.0, value.0);
            self.transfer(state, blocking)
        })
    }
}
