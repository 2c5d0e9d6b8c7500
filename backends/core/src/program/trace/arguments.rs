//! The parameters of a traced kernel, and their properties.

use kernel_knobs_properties::catalogue::{READ, WRITE};
use kernel_knobs_properties::{PropertySet, key};

use super::control::{group_size, position, values};
use super::memory::{PipeEnd, View};
use super::scalars::constant;
use super::state::{Name, State};
use super::with_state;
use crate::Site;
use crate::backend::List;
use crate::program::{Expression, Memory, Parameter, Passing, Statement, Storage, Type};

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

pub(super) fn scalar(kind: Type) -> Name {
    with_state(|state| {
        let parameter = state.add_parameter(Passing::Value, kind);
        let name = state.define(kind, Expression::Argument(parameter));
        let id = state.id(name);
        state.scalar_arguments.insert(id, parameter);
        name
    })
}

#[track_caller]
pub(super) fn tune_scalar(argument: Name, list: List) {
    with_state(|state| {
        let id = state.id(argument);
        state.tune_parameter(state.scalar_arguments.get(&id).copied(), list);
    });
}

pub(super) fn buffer(passing: Passing, element: Type) -> View {
    with_state(|state| {
        let storage = Storage::Buffer(state.add_parameter(passing, element));
        View::whole(state.declare(Memory { element, storage, properties: None }, 0), element)
    })
}

/// The `length` elements of the running work-group.
pub(super) fn per_group(length: u32, element: Type) -> View {
    let (size, [x, y, z], extent) =
        (group_size(), values(position().group), values(position().extent));
    // The launch is not empty, so this rounds up without overflow.
    let groups = |dimension: usize| (extent[dimension] - 1) / size[dimension] + 1;
    let start = ((z * groups(1) + y) * groups(0) + x) * length;
    buffer(Passing::PerGroup(length), element).window(start.0.0, constant(Type::U32, length.into()))
}

pub(super) fn pipe(passing: Passing, element: Type) -> PipeEnd {
    with_state(|state| PipeEnd {
        parameter: state.add_parameter(passing, element),
        item: state.variable(element, 0),
    })
}
