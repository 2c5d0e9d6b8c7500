//! What a caller passes to a kernel, first with types and then without.

use super::buffer::Contents;
use super::signature::for_each_arity;
use super::{Buffer, DeviceMemory, Receiver, Sender};
use crate::language::{In, Number, Out, PerGroup, PerItem, Rx, Scalar, Shared, Tx, Val};
use crate::program::Tracer;

/// An argument whose type has been checked and erased.
pub enum Argument<'a> {
    /// The bits of a scalar.
    Value(u64),
    /// A buffer that is only read.
    Read {
        /// The buffer.
        data: Data<'a>,
        /// Whether each task of a batch gets a part, and not the whole.
        each: bool,
    },
    /// A buffer that is read and written. Each task of a batch gets a part of an `Out`.
    Write(DataMut<'a>),
    /// An end of a pipe.
    Pipe {
        /// Names the design that the pipe is in.
        design: u64,
        /// The number of the pipe in it.
        index: usize,
    },
}

/// A buffer that is only read.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// In the host's memory.
    Host(&'a [u8]),
    /// In the memory of some device.
    Device(&'a dyn DeviceMemory),
}

/// A buffer that is read and written.
pub enum DataMut<'a> {
    /// In the host's memory.
    Host(&'a mut [u8]),
    /// In the memory of some device.
    Device(&'a mut dyn DeviceMemory),
}

impl Argument<'_> {
    /// The buffer, if this is one.
    pub fn data(&self) -> Option<Data<'_>> {
        match self {
            Self::Read { data, .. } => Some(*data),
            Self::Write(DataMut::Host(bytes)) => Some(Data::Host(bytes)),
            Self::Write(DataMut::Device(memory)) => Some(Data::Device(&**memory)),
            Self::Value(_) | Self::Pipe { .. } => None,
        }
    }
}

impl Data<'_> {
    /// The size of the buffer.
    pub fn byte_count(self) -> usize {
        match self {
            Self::Host(bytes) => bytes.len(),
            Self::Device(memory) => memory.byte_count(),
        }
    }
}

/// What a caller can pass for the parameter `P`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a parameter of type `{P}`",
    label = "in these arguments",
    note = "a value takes a number of its type, an `In` takes `&[T]`, and other buffers take `&mut [T]`"
)]
pub trait Pass<'a, P> {
    #[doc(hidden)]
    fn pass(self, arguments: &mut Vec<Argument<'a>>);
}

#[diagnostic::do_not_recommend]
impl<'a, T: Scalar> Pass<'a, Val<Tracer, T>> for T {
    fn pass(self, arguments: &mut Vec<Argument<'a>>) {
        arguments.push(Argument::Value(self.to_word()));
    }
}

#[diagnostic::do_not_recommend]
impl<'a, P, A: Pass<'a, P>, const N: usize> Pass<'a, [P; N]> for [A; N] {
    fn pass(self, arguments: &mut Vec<Argument<'a>>) {
        self.into_iter().for_each(|argument| argument.pass(arguments));
    }
}

macro_rules! buffers {
    ($([$($length:ident)?] $buffer:ty => |$this:ident| $read:expr, $write:expr;)*) => {$(

        #[diagnostic::do_not_recommend]
        impl<'a, T: Number $(, const $length: usize)?> Pass<'a, In<'static, Tracer, T>> for &'a $buffer {
            fn pass(self, arguments: &mut Vec<Argument<'a>>) {
                let $this = self;
                arguments.push(Argument::Read { data: $read, each: false });
            }
        }

        buffers!(@write [$($length)?] $buffer, Out[], $this, $write);
        buffers!(@write [$($length)?] $buffer, PerItem[], $this, $write);
        buffers!(@write [$($length)?] $buffer, PerGroup[SHARE], $this, $write);
        buffers!(@write [$($length)?] $buffer, Shared[], $this, $write);
    )*};
    (@write [$($length:ident)?] $buffer:ty, $parameter:ident[$($share:ident)?], $this:ident, $write:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'a, T: Number $(, const $length: usize)? $(, const $share: usize)?>
            Pass<'a, $parameter<'static, Tracer, T $(, $share)?>> for &'a mut $buffer
        {
            fn pass(self, arguments: &mut Vec<Argument<'a>>) {
                let $this = self;
                arguments.push(Argument::Write($write));
            }
        }
    };
}

fn read<T: Number>(elements: &[T]) -> Data<'_> {
    Data::Host(bytemuck::cast_slice(elements))
}

fn write<T: Number>(elements: &mut [T]) -> DataMut<'_> {
    DataMut::Host(bytemuck::cast_slice_mut(elements))
}

buffers! {
    [] [T] => |elements| read(elements), write(elements);
    [N] [T; N] => |elements| read(elements), write(elements);
    [] Vec<T> => |elements| read(elements), write(elements);
    [] Buffer<T> => |buffer| match &buffer.0 {
        Contents::Host(elements) => read(elements),
        Contents::Device(memory) => Data::Device(&**memory),
    }, match &mut buffer.0 {
        Contents::Host(elements) => write(elements),
        Contents::Device(memory) => DataMut::Device(&mut **memory),
    };
}

/// What [`each`] gives.
pub struct Each<A>(A);

/// In a batch, cuts an input into equal parts, one for each task. Without it, all see the whole.
pub fn each<A>(inputs: A) -> Each<A> {
    Each(inputs)
}

#[diagnostic::do_not_recommend]
impl<'a, T: Number, A: Pass<'a, In<'static, Tracer, T>>> Pass<'a, In<'static, Tracer, T>>
    for Each<A>
{
    fn pass(self, arguments: &mut Vec<Argument<'a>>) {
        self.0.pass(arguments);
        if let Some(Argument::Read { each, .. }) = arguments.last_mut() {
            *each = true;
        }
    }
}

macro_rules! pipe_ends {
    ($($end:ident $parameter:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Number> Pass<'a, $parameter<'static, Tracer, T>> for $end<T> {
            fn pass(self, arguments: &mut Vec<Argument<'a>>) {
                arguments.push(Argument::Pipe { design: self.design, index: self.index });
            }
        }
    )*};
}

pipe_ends!(Sender Tx Receiver Rx);

/// A tuple with one argument for each parameter of the signature `S`, after the first.
#[diagnostic::on_unimplemented(
    message = "these are not as many arguments as the kernel has parameters",
    label = "expected a tuple with one item for each parameter after the first",
    note = "a single argument is written `(argument,)`"
)]
pub trait Arguments<'a, S> {
    #[doc(hidden)]
    fn erase(self) -> Vec<Argument<'a>>;
}

macro_rules! tuples {
    ($($parameter:ident $argument:ident)*) => {
        impl<'a, K, $($parameter, $argument: Pass<'a, $parameter>),*> Arguments<'a, (K, $($parameter,)*)>
            for ($($argument,)*)
        {
            #[allow(non_snake_case, unused_mut, reason = "type names serve as variables, if any")]
            fn erase(self) -> Vec<Argument<'a>> {
                let (($($argument,)*), mut arguments) = (self, Vec::new());
                $($argument.pass(&mut arguments);)*
                arguments
            }
        }
    };
}

for_each_arity!(tuples);
