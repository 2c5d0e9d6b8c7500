//! Keeps a kernel from getting a work-group size that its code was not compiled for.

use kernel_knobs_core::Place;
use kernel_knobs_properties::Setting;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use super::{Job, OnConflict, Pass};
use crate::encoding::Plan;
use crate::module::{Section, walk};
use crate::{Error, Module};

/// What a module's code can know of its work-groups.
#[derive(Default)]
pub(super) struct GroupBuiltins {
    /// A `WorkgroupSize`, which in a shader is a constant that overrules the mode.
    has_size: bool,
    /// The variables that tell where an item is in its group, or which group that is; sorted.
    positions: Vec<u32>,
}

impl GroupBuiltins {
    fn of(module: &Module<'_>) -> Result<Self, Error> {
        let mut found = Self::default();
        for annotation in walk(module.words(), module.preamble()?.span(Section::Annotations)) {
            if let &[id, decoration, builtin] = annotation.tail(1)
                && annotation.is(Op::Decorate)
                && decoration == Decoration::BuiltIn as u32
            {
                use BuiltIn::{
                    LocalInvocationId, LocalInvocationIndex, WorkgroupId, WorkgroupSize,
                };
                match BuiltIn::from_u32(builtin) {
                    Some(WorkgroupSize) => found.has_size = true,
                    Some(LocalInvocationId | LocalInvocationIndex | WorkgroupId) => {
                        found.positions.push(id)
                    }
                    _ => {}
                }
            }
        }
        found.positions.sort_unstable();
        Ok(found)
    }
}

impl Pass<'_> {
    pub(super) fn check_resizable(
        &mut self,
        job: &Job<'_>,
        size: &Setting,
        existing: &Plan,
        place: &Place,
    ) -> Result<(), Error> {
        use ExecutionModel::{GLCompute, Kernel, MeshEXT, MeshNV, TaskEXT, TaskNV};
        let refuse = |reason| Err(Error::unmet(place, size, reason));
        if !matches!(
            job.kernel.model(),
            Some(Kernel | GLCompute | TaskNV | MeshNV | TaskEXT | MeshEXT)
        ) {
            return refuse("this kind of shader has no work-groups");
        }
        let old =
            existing.modes.iter().find(|mode| mode.enumerant == ExecutionMode::LocalSize as u32);
        let is_shader = job.kernel.is_shader();
        if old.map_or(!is_shader, |old| old.operands == size.numbers()) {
            return Ok(());
        }
        let builtins = match &mut self.group_builtins {
            Some(known) => known,
            unknown => unknown.insert(GroupBuiltins::of(self.module)?),
        };
        if is_shader && builtins.has_size {
            return refuse(
                "the shader was compiled with another size, as the constant WorkgroupSize",
            );
        }
        let (_, interface) = job.kernel.entry_point.string(3)?;
        let knows_its_place =
            interface.iter().any(|id| builtins.positions.binary_search(id).is_ok());
        if knows_its_place && self.on_conflict == OnConflict::Refuse {
            return refuse(
                "the kernel was compiled for another size, and reads its local or group id, so its \
                 results may change; override to resize it",
            );
        }
        Ok(())
    }
}
