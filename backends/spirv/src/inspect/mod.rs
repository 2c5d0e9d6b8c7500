//! What a module holds: its kernels, their parts, the properties on each, and what it needs.

mod display;
mod knobs;
mod needs;

use kernel_knobs_properties::{PropertySet, Setting, key};
use rspirv::spirv::Op;

pub use knobs::Knobs;
pub use needs::Need;

use crate::module::{Attached, Attachment, Budget, Part, Survey};
use crate::{Error, Module, SpirvVersion, Target};

/// The contents of a module. It displays as tables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Inspection {
    /// The version of SPIR-V that a device must take.
    pub version: SpirvVersion,
    /// The capabilities that a device must have, unless the module is retargeted.
    pub capabilities: Vec<Need>,
    /// The extensions, likewise.
    pub extensions: Vec<Need>,
    /// The extended instruction sets, likewise.
    pub instruction_sets: Vec<Need>,
    /// In the order of their entry points.
    pub kernels: Vec<KernelInfo>,
    /// What has hints and belongs to no kernel: global variables, types and code that none calls.
    pub elsewhere: Vec<PartInfo>,
}

/// One kernel. A part's number is its index here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KernelInfo {
    /// The name of its entry point.
    pub name: String,
    /// Those of the kernel as a whole.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub knobs: Knobs,
    /// All of them.
    pub arguments: Vec<ArgumentInfo>,
    /// All that it reaches: function by function in the order of the calls, and within a function
    /// in the order of their headers. Each has the name of its function.
    pub loops: Vec<PartInfo>,
    /// The functions that it calls and that have hints.
    pub functions: Vec<PartInfo>,
    /// The variables that have hints.
    pub memories: Vec<PartInfo>,
    /// The loads and stores that have hints.
    pub accesses: Vec<PartInfo>,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ArgumentInfo {
    /// The name that the compiler left, if any.
    pub name: Option<String>,
    /// What it takes.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub type_: ArgumentType,
    /// Its properties.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub knobs: Knobs,
}

/// What an argument takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(tag = "kind", rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum ArgumentType {
    /// A buffer, or local memory.
    Pointer {
        /// SPIR-V's number for it: 5 is global memory, 4 local and 0 constant.
        storage_class: u32,
    },
    /// An integer.
    Integer {
        /// Its width.
        bits: u32,
    },
    /// A floating-point number.
    Float {
        /// Its width.
        bits: u32,
    },
    /// One end of a pipe.
    Pipe,
    /// A struct, vector, image or the like.
    Other,
}

/// A loop, function, memory or access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PartInfo {
    /// The name that the compiler left, or else the id, as in `%12`.
    pub name: String,
    /// Its properties.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub knobs: Knobs,
}

impl Inspection {
    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<&KernelInfo> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }
}

impl Module<'_> {
    /// Lists the kernels with their parts and properties, and what a device must support.
    pub fn inspect(&self) -> Result<Inspection, Error> {
        self.inspect_for(&Target::Fpga)
    }

    /// [`Module::inspect`], which also reads the properties that `target` has encodings for.
    pub fn inspect_for(&self, target: &Target) -> Result<Inspection, Error> {
        let [capabilities, extensions, instruction_sets] = needs::of(self, target)?;
        let (mut kernels, mut elsewhere) = (Vec::<KernelInfo>::new(), Vec::new());
        Survey::new(self, target, true)?.visit(|survey, kernel, part, found| {
            let (knobs, names) = (Knobs::read(self, part, found, target)?, survey.names()?);
            if let (Part::Kernel, Some(name)) = (part, kernel) {
                kernels.push(KernelInfo { name: name.to_string(), knobs, ..KernelInfo::default() });
                return Ok(());
            }
            let (list, id) = match (part, kernels.last_mut().filter(|_| kernel.is_some())) {
                (Part::Argument { type_id, id, inner, .. }, Some(kernel)) => {
                    let name = names.get([id].into_iter().chain(inner))?;
                    let type_ = self.argument_type(type_id)?;
                    kernel.arguments.push(ArgumentInfo { name, type_, knobs });
                    return Ok(());
                }
                (Part::Loop { function, .. }, Some(kernel)) => (&mut kernel.loops, function),
                (Part::Function { id }, Some(kernel)) => (&mut kernel.functions, id),
                (Part::Memory { id, .. }, Some(kernel)) => (&mut kernel.memories, id),
                (Part::Access { id, .. }, Some(kernel)) => (&mut kernel.accesses, id),
                _ if knobs.is_empty() => return Ok(()),
                (
                    Part::Loop { function: id, .. } | Part::Function { id } | Part::Global { id },
                    _,
                )
                | (Part::Memory { id, .. } | Part::Access { id, .. }, _) => (&mut elsewhere, id),
                (Part::Kernel | Part::Argument { .. }, _) => return Ok(()),
            };
            list.push(PartInfo { name: names.get_or_id(id)?, knobs });
            Ok(())
        })?;
        kernels.iter_mut().for_each(KernelInfo::note_restrict);
        let version = self.version();
        Ok(Inspection { version, capabilities, extensions, instruction_sets, kernels, elsewhere })
    }

    /// The properties of one kernel as a whole. To read many kernels, use [`Module::inspect`].
    pub fn kernel_properties(&self, name: &str) -> Result<PropertySet, Error> {
        let kernel = self.kernels_named(&[name])?[0];
        let [outer, inner] = self.kernel_parameters(&kernel, &mut Budget::of_references())?;
        let attached = Attached::new(self, |_| true, true)?;
        let read = |ids: &mut dyn Iterator<Item = u32>| {
            let found: Vec<Attachment> = ids.flat_map(|id| attached.of(id)).collect();
            Knobs::read(self, Part::Kernel, &found, &Target::Fpga)
        };
        let mut info = KernelInfo { knobs: read(&mut kernel.ids())?, ..KernelInfo::default() };
        for (index, parameter) in outer.iter().enumerate() {
            let knobs = read(&mut [parameter].into_iter().chain(inner.get(index)).map(|it| it.id))?;
            let type_ = self.argument_type(parameter.type_id)?;
            info.arguments.push(ArgumentInfo { name: None, type_, knobs });
        }
        info.note_restrict();
        Ok(info.knobs.properties)
    }

    fn argument_type(&self, id: u32) -> Result<ArgumentType, Error> {
        if let Some(storage_class) = self.pointer_class(id)? {
            return Ok(ArgumentType::Pointer { storage_class });
        }
        Ok(match self.definition(id)?.map(|found| (found.op(), found.tail(2))) {
            Some((Some(Op::TypeInt), &[bits, ..])) => ArgumentType::Integer { bits },
            Some((Some(Op::TypeFloat), &[bits, ..])) => ArgumentType::Float { bits },
            Some((Some(Op::TypePipe), _)) => ArgumentType::Pipe,
            _ => ArgumentType::Other,
        })
    }
}

impl KernelInfo {
    /// `kernel_args_restrict` is written as `restrict` on each pointer, and says no more than that.
    fn note_restrict(&mut self) {
        let is_pointer = |it: &&ArgumentInfo| matches!(it.type_, ArgumentType::Pointer { .. });
        let mut pointers = self.arguments.iter().filter(is_pointer).peekable();
        if pointers.peek().is_some()
            && pointers.all(|it| it.knobs.properties.get::<key::restrict>().is_some())
        {
            self.knobs.properties.push(Setting::of::<key::kernel_args_restrict>(&[]));
        }
    }
}
