//! The arguments of a foreign kernel.

use kernel_knobs_core::language::{In, Number, Out};
use kernel_knobs_core::launch::{self, Pass};
use kernel_knobs_core::program::{Tracer, Type};
use kernel_knobs_spirv::ArgumentType;
use kernel_knobs_spirv::rspirv::spirv::StorageClass;

const GLOBAL: u32 = StorageClass::CrossWorkgroup as u32;
const CONSTANT: u32 = StorageClass::UniformConstant as u32;
const LOCAL: u32 = StorageClass::Workgroup as u32;

/// One argument of [`Program::launch`](super::Program::launch).
pub struct Argument<'a>(pub(super) Form<'a>);

pub(super) enum Form<'a> {
    Number(u64, Type),
    Bytes(&'a [u8]),
    Buffer(launch::Argument<'a>),
    Local(usize),
}

impl<'a> Argument<'a> {
    /// A number, of the width that the kernel takes.
    pub fn value<T: Number>(value: T) -> Self {
        Self(Form::Number(value.to_word(), T::TYPE))
    }

    /// A struct, vector or `half` that is passed by value, as the device lays it out.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self(Form::Bytes(bytes))
    }

    /// A slice or `Buffer` that the kernel only reads.
    pub fn input<T: Number>(buffer: impl Pass<'a, In<'static, Tracer, T>>) -> Self {
        Self::buffer(buffer)
    }

    /// A slice or `Buffer` that the kernel may read and write.
    pub fn output<T: Number>(buffer: impl Pass<'a, Out<'static, Tracer, T>>) -> Self {
        Self::buffer(buffer)
    }

    /// This many bytes of each work-group's memory.
    pub fn local(bytes: usize) -> Self {
        Self(Form::Local(bytes))
    }

    fn buffer<P>(buffer: impl Pass<'a, P>) -> Self {
        let mut erased = Vec::new();
        buffer.pass(&mut erased);
        Self(Form::Buffer(erased.pop().expect("a buffer is one argument")))
    }

    /// What is wrong, unless this is what a parameter of the type `wanted` takes.
    pub(super) fn check(&self, wanted: ArgumentType) -> Result<(), String> {
        use ArgumentType::{Float, Integer, Other, Pipe, Pointer};
        let given = match (&self.0, wanted) {
            (Form::Buffer(_), Pointer { storage_class: GLOBAL | CONSTANT })
            | (Form::Local(1..), Pointer { storage_class: LOCAL })
            | (Form::Bytes([_, ..]), Other)
            | (Form::Bytes([_, _]), Float { bits: 16 }) => return Ok(()),
            (Form::Number(_, kind), _) => {
                let bits = kind.bits();
                let own = if kind.is_float() { Float { bits } } else { Integer { bits } };
                if own == wanted {
                    return Ok(());
                }
                describe(own)
            }
            (Form::Buffer(_), _) => "a buffer".into(),
            (Form::Bytes(bytes), _) => format!("{} bytes", bytes.len()),
            (Form::Local(bytes), _) => format!("{bytes} bytes of local memory"),
        };
        Err(match wanted {
            Pipe => "is a pipe, which a launch cannot pass".into(),
            _ => format!("is {given}, but the kernel takes {}", describe(wanted)),
        })
    }
}

fn describe(kind: ArgumentType) -> String {
    match kind {
        ArgumentType::Integer { bits } => format!("an integer of {bits} bits"),
        ArgumentType::Float { bits } => format!("a float of {bits} bits"),
        ArgumentType::Pointer { storage_class: GLOBAL | CONSTANT } => "a buffer".into(),
        ArgumentType::Pointer { storage_class: LOCAL } => "some local memory".into(),
        ArgumentType::Pointer { storage_class } => {
            format!("a pointer into storage class {storage_class}")
        }
        _ => "the bytes of a struct or vector".into(),
    }
}
