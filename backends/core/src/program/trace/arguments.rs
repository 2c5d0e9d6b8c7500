//! The parameters of a traced kernel, and their properties.

use kernel_knobs_properties::catalogue::{READ, WRITE};
use kernel_knobs_properties::{PropertySet, key};

use super::memory::{PipeEnd, View};
use super::state::{State, Typed};
use super::{Tracer, with_state};
use crate::Site;
use crate::backend::{Backend, List, Load, Supply};
use crate::language::{Number, Scalar, U32, Val};
use crate::program::{Expression, Memory, Parameter, Passing, Space, Statement, Storage, Type};

/// Declares each parameter as the kernel asks for its argument.
pub(crate) struct TracedArguments(pub(crate) Tracer);

impl State {
    fn add_parameter(&mut self, passing: Passing, element: Type) -> u32 {
        let parameters = &mut self.program.parameters;
        let ports = parameters.iter().rev().find_map(|last| last.port).map_or(0, |last| last + 1);
        let port = (!matches!(passing, Passing::Rx | Passing::Tx)).then_some(ports);
        parameters.push(Parameter {
            passing,
            element,
            port,
            properties: PropertySet::new(),
            alignment: None,
        });
        parameters.len() as u32 - 1
    }

    pub(super) fn tune_parameter(&mut self, parameter: Option<u32>, list: List) {
        let Some(parameter) = parameter else {
            return self.misuse("`argument` takes one of the kernel's own arguments");
        };
        let parameter = &mut self.program.parameters[parameter as usize];
        let alignment = list.number::<key::alignment>().map(|bytes| (bytes, self.location));
        parameter.alignment = parameter.alignment.or(alignment);
        let merged = parameter.properties.clone().merged(&PropertySet::from(*list));
        let site = Site::Argument(parameter.port.expect("only pipes have none"));
        match merged.validate(parameter.scope()) {
            Ok(_) => parameter.properties = merged,
            Err(violation) => self.violation(site, violation),
        }
    }

    /// A port that lacks a direction which the kernel uses would make hardware that cannot work.
    pub(super) fn check_port_directions(&mut self) {
        let mut first = None;
        let mut check = |statement: &Statement| {
            let Some(access) = statement.access() else { return };
            let Storage::Buffer(index) = self.program.memory(access.memory).storage else { return };
            let mode =
                self.program.parameters[index as usize].properties.get::<key::read_write_mode>();
            let problem = match (mode.map(|mode| mode.number()), statement) {
                (Some(READ), Statement::Define(_, Expression::Load(_)))
                | (Some(WRITE), Statement::Store(..)) => return,
                (Some(READ), _) => "this writes to an argument whose read_write_mode is read",
                (Some(WRITE), _) => "this reads from an argument whose read_write_mode is write",
                _ => return,
            };
            first.get_or_insert((access.location, problem));
        };
        self.program.body.iter().for_each(|statement| statement.walk(&mut check));
        if let Some((location, problem)) = first {
            self.location = location;
            self.misuse(problem);
        }
    }
}

fn buffer<T: Number>(passing: Passing) -> View<T> {
    View::whole(with_state(|state| {
        let storage = Storage::Buffer(state.add_parameter(passing, T::TYPE));
        state.declare(Memory { element: T::TYPE, storage, properties: None }, 0)
    }))
}

impl Supply<'static, Tracer> for TracedArguments {
    fn scalar<T: Scalar>(&mut self) -> Typed<T> {
        with_state(|state| {
            let parameter = state.add_parameter(Passing::Value, T::TYPE);
            let name = state.define(T::TYPE, Expression::Argument(parameter));
            let id = state.id(name);
            state.scalar_arguments.insert(id, parameter);
            name.typed()
        })
    }

    fn readable<T: Number>(&mut self) -> View<T> {
        buffer(Passing::In)
    }

    fn writable<T: Number>(&mut self) -> View<T> {
        buffer(Passing::Out)
    }

    fn per_group<T: Number>(&mut self, length: u32) -> View<T> {
        let Space::Group(size) = with_state(|state| state.program.space) else {
            unreachable!("the signature allows `PerGroup` only in a `Group`")
        };
        let (id, extent) = (self.0.group_id().map(Val), self.0.extent().map(Val));
        // The launch is not empty, so this rounds up without overflow.
        let groups =
            |dimension: usize| -> U32<Tracer> { (extent[dimension] - 1) / size[dimension] + 1 };
        let [x, y, z]: [U32<Tracer>; 3] = id;
        let start = ((z * groups(1) + y) * groups(0) + x) * length;
        buffer(Passing::PerGroup(length)).window(start.0, Tracer::literal(length))
    }

    fn per_item<T: Number>(&mut self) -> (View<T>, Typed<u32>) {
        (buffer(Passing::PerItem), Tracer::literal(0))
    }

    fn shared<T: Number>(&mut self) -> View<T> {
        buffer(Passing::Shared)
    }

    fn pipe<T: Number>(&mut self, writes: bool) -> PipeEnd<T> {
        let passing = if writes { Passing::Tx } else { Passing::Rx };
        with_state(|state| PipeEnd {
            parameter: state.add_parameter(passing, T::TYPE),
            item: state.variable(T::TYPE, 0).typed(),
        })
    }
}
