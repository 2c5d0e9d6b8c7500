//! Pipes, as DPC++ writes them: kernels share a global constant that describes the pipe.

use kernel_knobs_core::launch::{Pipe, Stage};
use kernel_knobs_core::program::{MemoryId, Passing, Type};
use kernel_knobs_core::{Error, Printable};
use rspirv::spirv::{AccessQualifier, Capability, Decoration, LinkageType, Op, StorageClass};

use super::kernel::Recorder;
use super::writer::{Writer, with_string};
use crate::SpirvVersion;
use crate::encoding::Item;
use crate::encoding::features::{BLOCKING_PIPES, DEVICE_GLOBALS};

/// DPC++'s own decoration, by which the host finds a variable, with its value for read and write.
const HOST_ACCESS: [u32; 2] = [6147, 2];

/// What DPC++ adds for a host pipe, at its defaults: the ready latency, bits per symbol, whether it
/// uses `valid`, whether the first symbol is in the high bits, and Avalon streaming with `ready`.
const HOST_PIPE_FIELDS: [(Type, u32); 5] =
    [(Type::U32, 0), (Type::U32, 8), (Type::U8, 1), (Type::U8, 0), (Type::U16, 1)];

/// The variable that stands for a pipe, and its type.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    variable: u32,
    kind: u32,
}

/// Declares every pipe. Those of `host_stages` are host pipes.
pub(super) fn declare<'a>(
    writer: &mut Writer<'_>,
    pipes: &[Pipe],
    host_stages: impl Iterator<Item = &'a Stage<'a>>,
) -> Result<Vec<Storage>, Error> {
    let mut is_host_pipe = vec![false; pipes.len()];
    for stage in host_stages {
        let parameters = 0..stage.launch.arguments().len();
        parameters.filter_map(|index| stage.pipe(index)).for_each(|pipe| is_host_pipe[pipe] = true);
    }
    let storage = pipes.iter().zip(is_host_pipe).map(|(pipe, is_host_pipe)| {
        let storage = declare_one(writer, pipe, is_host_pipe);
        writer.check(format_args!("pipe {}", Printable(&pipe.name))).map(|()| storage)
    });
    storage.collect()
}

fn declare_one(writer: &mut Writer<'_>, pipe: &Pipe, is_host_pipe: bool) -> Storage {
    // Only FPGA targets know this form of storage, even for reads and writes that do not block.
    writer.need_feature(&BLOCKING_PIPES, "FPGA pipes");
    for capability in [
        Capability::Pipes,
        Capability::PipeStorage,
        Capability::GenericPointer,
        Capability::Linkage,
    ] {
        writer.need(capability, "FPGA pipes");
    }
    writer.needs.version = writer.needs.version.max(SpirvVersion::V1_1);

    let size = pipe.element.bytes();
    let mut fields = vec![(Type::U32, size), (Type::U32, size), (Type::U32, pipe.depth)];
    if is_host_pipe {
        fields.extend(HOST_PIPE_FIELDS);
    }
    let (kinds, values): (Vec<_>, Vec<_>) = fields
        .into_iter()
        .map(|(kind, value)| (writer.scalar_type(kind), writer.constant(kind, value.into())))
        .unzip();
    let kind = writer.declare_type(Op::TypeStruct, &kinds);
    let description = writer.intern(Op::ConstantComposite, Some(kind), &values).0;
    let variable = writer.global(StorageClass::CrossWorkgroup, kind, Some(description));
    writer.name(variable, &pipe.name);
    writer.decorate(variable, Decoration::Constant, &[]);
    writer.decorate(variable, Decoration::Alignment, &[4]);
    // Without a symbol, an optimizer would merge pipes that are described alike.
    let linkage =
        [with_string(&[], &format!("pipe.{}", pipe.name)), vec![LinkageType::Export as u32]]
            .concat();
    writer.decorate(variable, Decoration::LinkageAttributes, &linkage);
    if is_host_pipe {
        writer.need_feature(&DEVICE_GLOBALS, "host pipes");
        let [enumerant, access] = HOST_ACCESS;
        writer.decorate_all(
            variable,
            &[Item { enumerant, operands: with_string(&[access], &pipe.name) }],
        );
    }
    Storage { variable, kind }
}

impl Recorder<'_, '_> {
    /// Reads a pipe into the variable `item`, or writes that to it, and gives whether it could.
    pub(super) fn transfer(
        &mut self,
        parameter: u32,
        item: MemoryId,
        blocking: bool,
    ) -> Result<u32, Error> {
        let Some(Some(storage)) = self.pipes.get(parameter as usize).copied() else {
            let problem = "has pipes, so it is recorded as a part of its design";
            return Err(Error::Device(format!("kernel {} {problem}", self.name)));
        };
        let (parameter, item) =
            (&self.program.parameters()[parameter as usize], self.located(item));
        let (access, op) = match (parameter.passing, blocking) {
            (Passing::Tx, true) => (AccessQualifier::WriteOnly, Op::WritePipeBlockingALTERA),
            (Passing::Tx, false) => (AccessQualifier::WriteOnly, Op::WritePipe),
            (_, true) => (AccessQualifier::ReadOnly, Op::ReadPipeBlockingALTERA),
            (_, false) => (AccessQualifier::ReadOnly, Op::ReadPipe),
        };
        self.interface.other_globals.push(storage.variable);
        let [storage, item] = [(storage.variable, storage.kind), (item.pointer, item.pointee)].map(
            |(pointer, kind)| {
                let generic = self.writer.pointer_type(StorageClass::Generic, kind);
                self.emit_typed(Op::PtrCastToGeneric, generic, &[pointer])
            },
        );
        let kind = self.writer.declare_type(Op::TypePipe, &[access as u32]);
        let pipe = self.emit_typed(Op::CreatePipeFromPipeStorage, kind, &[storage]);
        let size = self.writer.word(parameter.element.bytes());
        if blocking {
            self.emit(op, &[pipe, item, size, size]);
            return Ok(self.writer.constant(Type::Bool, 1));
        }
        let (status, success) =
            (self.compute(op, Type::U32, &[pipe, item, size, size]), self.writer.word(0));
        Ok(self.compute(Op::IEqual, Type::Bool, &[status, success]))
    }
}
