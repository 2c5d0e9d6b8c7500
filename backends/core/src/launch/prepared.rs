//! A kernel's program and properties, worked out once for the life of the process.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use kernel_knobs_properties::{Properties, PropertySet, Scope, Validated, key};

use super::shape::group_size_problem;
use super::{Kind, Signature, Traceable};
use crate::program::{Program, Space, TracedArguments, Tracer, trace};
use crate::{Error, Place, Report, Site};

/// A traced kernel with its properties. Its address identifies it, for drivers' caches.
#[derive(Debug)]
pub struct Prepared {
    program: Program,
    properties: PropertySet,
    group_size: Option<[u32; 3]>,
    /// The report of plain and of checked emulation, which is the same for every launch.
    #[doc(hidden)]
    pub emulation_reports: [OnceLock<Report>; 2],
}

impl Prepared {
    /// Traces `function` the first time that it comes with the properties `P`.
    pub fn of<S: Signature, F: Traceable<S>, P: Properties>(
        function: F,
    ) -> Result<&'static Self, Error> {
        let list = const {
            assert!(size_of::<F>() == 0, "a kernel is a function, and captures nothing");
            Validated::of::<P>(Scope::Kernel)
        };
        let body = |tracer| function.trace(tracer, &mut TracedArguments);
        Self::cached(
            TypeId::of::<(F, P)>(),
            std::any::type_name::<F>(),
            S::Kind::SPACE,
            list,
            &body,
        )
    }

    fn cached(
        key: TypeId,
        path: &str,
        space: Space,
        list: Validated<'_>,
        body: &dyn Fn(Tracer),
    ) -> Result<&'static Self, Error> {
        static CACHE: RwLock<BTreeMap<TypeId, &Prepared>> = RwLock::new(BTreeMap::new());
        if let Some(prepared) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(prepared);
        }
        // The kernel's own code runs here, so no lock is held.
        let prepared = Self::new(trace(function_name(path), space, body)?, list)?;
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        Ok(cache.entry(key).or_insert_with(|| Box::leak(Box::new(prepared))))
    }

    fn new(program: Program, list: Validated<'_>) -> Result<Self, Error> {
        if let Some(problem) = group_size_problem(program.space(), list) {
            let (kernel, problem) = (program.name().clone(), problem.r().as_str().into());
            return Err(Error::Launch { kernel, problem });
        }
        let mut properties = PropertySet::from(list);
        if let Space::Group(size) = program.space() {
            properties = properties.with::<key::reqd_work_group_size>(&size);
        }
        let group_size = match program.space() {
            Space::Group(size) => Some(size),
            _ => list.numbers::<key::reqd_work_group_size>(),
        };
        let prepared =
            Self { program, properties, group_size, emulation_reports: Default::default() };
        match prepared.exported_properties().validate(Scope::Kernel) {
            Ok(_) => Ok(prepared),
            Err(violation) => {
                let place = Place::new(prepared.program.name().clone(), Site::Kernel);
                Err(Error::Properties { place, violation })
            }
        }
    }

    /// What the kernel does.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The kernel's properties, with the `reqd_work_group_size` that its type gives.
    pub fn properties(&self) -> Validated<'_> {
        self.properties.validate(Scope::Kernel).expect("a superset of it is valid")
    }

    /// Those, and for a task the `max_global_work_dim` of 0 by which FPGA compilers know one.
    pub fn exported_properties(&self) -> PropertySet {
        let mut implied = PropertySet::new();
        if self.program.space() == Space::Task {
            implied = implied.with::<key::max_global_work_dim>(&[0]);
        }
        implied.overridden(&self.properties)
    }

    /// The size that work-groups must have, if any.
    pub fn group_size(&self) -> Option<[u32; 3]> {
        self.group_size
    }
}

/// `fir` from `filters::Bank<u8>::fir<Tracer, 32>`.
fn function_name(path: &str) -> Arc<str> {
    let (mut depth, mut previous) = (0_u32, ' ');
    let without_arguments: String = (path.chars())
        .filter(|&character| {
            depth += u32::from(character == '<');
            let is_outside = depth == 0;
            depth = depth.saturating_sub(u32::from(character == '>' && previous != '-'));
            previous = character;
            is_outside
        })
        .collect();
    let is_name = |segment: &&str| !segment.is_empty() && !segment.starts_with('{');
    without_arguments.rsplit("::").find(is_name).unwrap_or("kernel").into()
}

#[cfg(test)]
mod tests {
    use super::function_name;

    #[test]
    fn a_kernel_is_named_after_its_function() {
        assert_eq!(&*function_name("app::fir<core::Tracer, 32>"), "fir");
        assert_eq!(&*function_name("app::Bank<fn() -> a::B>::run<x::Y<z::W>>"), "run");
        assert_eq!(&*function_name("app::main::{{closure}}"), "main");
    }
}
