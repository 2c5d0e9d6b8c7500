//! A kernel as data: what the [`Tracer`] makes of its function, for backends to translate.
//!
//! A program is well typed, every value is defined before it is used and in a block that encloses
//! the use, and every item of a work-group reaches every barrier.

mod operation;
mod prune;
mod renumber;
mod statement;
mod trace;

use std::sync::Arc;

use kernel_knobs_properties::{PropertySet, Scope, Setting, Validated};
pub use operation::{Atomic, Binary, Maths, Type, Unary};
pub use statement::{Access, Block, Builtin, Call, Check, Expression, Length, Loop};
pub use statement::{Statement, Window};
pub use trace::Tracer;
pub(crate) use trace::{TracedArguments, trace};

use crate::Site;

/// The most bytes that the arrays of one kernel may take together.
pub const MAX_ARRAY_BYTES: u64 = 64 << 20;

/// Names a value: an index into [`Program::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

/// Names a memory: an index into [`Program::memories`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemoryId(pub u32);

/// The kind of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// It runs once.
    Task,
    /// It has independent work-items.
    Grid,
    /// It has work-groups of this size.
    Group([u32; 3]),
}

/// What the caller passes for a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar.
    Value,
    /// A buffer that is only read.
    In,
    /// A task's buffer.
    Out,
    /// A buffer with one element for each work-item.
    PerItem,
    /// A buffer with this many elements for each work-group.
    PerGroup(u32),
    /// A buffer that all work-items write.
    Shared,
    /// The end of a pipe that is read.
    Rx,
    /// The end of a pipe that is written.
    Tx,
}

/// A parameter of a kernel. An array of parameters counts as that many.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// What the caller passes.
    pub passing: Passing,
    /// The type of the scalar or of each element.
    pub element: Type,
    /// Its number among the entry point's arguments. Pipes are none of those.
    pub port: Option<u32>,
    properties: PropertySet,
    alignment: Option<(u32, crate::Location)>,
}

impl Parameter {
    /// The properties that the kernel gave it.
    pub fn properties(&self) -> Validated<'_> {
        self.properties.validate(self.scope()).expect("the tracer validates each change")
    }

    /// The `alignment` that the kernel promises for it, and the line that does.
    pub fn alignment(&self) -> Option<(u32, crate::Location)> {
        self.alignment
    }

    fn scope(&self) -> Scope {
        if self.passing == Passing::Value { Scope::Scalar } else { Scope::Pointer }
    }
}

/// The type of a value, and the value itself if it is a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// Its type.
    pub kind: Type,
    /// Its bits, padded with zeros. No statement defines a constant.
    pub constant: Option<u64>,
}

/// Where a memory is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// The buffer that is passed for this parameter.
    Buffer(u32),
    /// One scalar, which is written before it is read. Accesses have no index.
    Variable,
    /// An array of this length for each work-item. Its `Declare` sets it to zeros.
    Private(u32),
    /// An array of this length for each work-group. The program sets it to zeros itself.
    Local(u32),
    /// Constants, as bits.
    Table(Vec<u64>),
}

/// Something that a kernel loads from or stores to.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The type of each element.
    pub element: Type,
    /// Where it is.
    pub storage: Storage,
    /// The properties of an array or table.
    pub properties: Attached,
}

impl Memory {
    /// The number of elements, unless the launch decides it.
    pub fn length(&self) -> Option<u32> {
        match &self.storage {
            Storage::Buffer(_) => None,
            Storage::Variable => Some(1),
            Storage::Private(length) | Storage::Local(length) => Some(*length),
            Storage::Table(elements) => Some(elements.len() as u32),
        }
    }

    /// The bytes that the kernel itself takes for it, which for a buffer are none.
    pub fn own_bytes(&self) -> u64 {
        u64::from(self.length().unwrap_or(0)) * u64::from(self.element.bytes())
    }
}

/// The properties of one part of a kernel, or `None` if it has none.
pub type Attached = Option<Arc<(Site, Validated<'static>)>>;

/// A traced kernel. Only tracing makes one.
#[derive(Debug)]
pub struct Program {
    name: Arc<str>,
    space: Space,
    parameters: Vec<Parameter>,
    values: Vec<Value>,
    memories: Vec<Memory>,
    body: Block,
    attachments: Vec<(Site, Validated<'static>)>,
    /// The `ivdep`s of single memories, each with the number of its loop.
    array_promises: Vec<(u32, Setting)>,
    loops: Vec<crate::Location>,
    array_bytes: u64,
}

impl Program {
    /// The name of the kernel's function.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The kind of kernel.
    pub fn space(&self) -> Space {
        self.space
    }

    /// Its parameters, after the first.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Every value.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The value that `id` names.
    pub fn value(&self, id: Id) -> Value {
        self.values[id.0 as usize]
    }

    /// Every memory.
    pub fn memories(&self) -> &[Memory] {
        &self.memories
    }

    /// The memory that `id` names.
    pub fn memory(&self, id: MemoryId) -> &Memory {
        &self.memories[id.0 as usize]
    }

    /// What the kernel does.
    pub fn body(&self) -> &Block {
        &self.body
    }

    /// The source line of each loop, by its number.
    pub fn loops(&self) -> &[crate::Location] {
        &self.loops
    }

    /// Every list inside the kernel.
    pub fn attachments(&self) -> impl Iterator<Item = (Site, Validated<'_>)> {
        let arguments = self.parameters.iter().filter_map(|parameter| {
            parameter.port.map(|port| (Site::Argument(port), parameter.properties()))
        });
        let array_promises = self.array_promises.iter().map(|(number, ivdep)| {
            let list = Validated::new(Scope::Loop, std::slice::from_ref(ivdep));
            (Site::Loop(*number), list.expect("it comes from a valid list"))
        });
        arguments.chain(self.attachments.iter().cloned()).chain(array_promises)
    }

    /// The bytes that the kernel's arrays take, for one work-item and its group.
    pub fn array_bytes(&self) -> u64 {
        self.array_bytes
    }
}
