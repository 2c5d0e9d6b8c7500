//! Kernels and designs as SPIR-V modules.

use kernel_knobs_core::{Error, Report};
use kernel_knobs_spirv::{Module, Target};

use crate::{Kernel, Properties};

/// A body that can be written as SPIR-V: a Rust function, or an [`EntryPoint`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a body that can be written as SPIR-V",
    note = "use `body!(function)`, or `EntryPoint::new(&module, name)`"
)]
pub trait ToSpirv: Sized {
    /// The module of `kernel`, with as many of its properties as `target` takes.
    fn to_spirv<P: Properties>(
        kernel: &Kernel<Self, P>,
        target: &Target,
    ) -> Result<(Module<'static>, Report), Error>;
}

impl<Body: ToSpirv, P: Properties> Kernel<Body, P> {
    /// The kernel as a module for `target`, and what became of each property.
    ///
    /// The module of a Rust function has exactly the declared arguments, and no guards.
    pub fn to_spirv(&self, target: &Target) -> Result<(Module<'static>, Report), Error> {
        Body::to_spirv(self, target)
    }
}

/// A kernel of a module that any compiler made, as the body of a [`Kernel`].
///
/// [`Kernel::to_spirv`] adds or replaces its properties, and leaves every other word as it was.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint<'a> {
    module: &'a Module<'a>,
    name: &'a str,
}

impl<'a> EntryPoint<'a> {
    /// The kernel of `module` that is called `name`.
    pub const fn new(module: &'a Module<'a>, name: &'a str) -> Self {
        Self { module, name }
    }
}

impl ToSpirv for EntryPoint<'_> {
    fn to_spirv<P: Properties>(
        kernel: &Kernel<Self, P>,
        target: &Target,
    ) -> Result<(Module<'static>, Report), Error> {
        let Self { module, name } = *kernel.body();
        Ok(module.apply(name, kernel.properties(), target)?)
    }
}

#[cfg(feature = "host")]
mod recorded {
    use kernel_knobs_spirv::record::{Purpose, record, record_dataflow};

    use super::{Error, Kernel, Module, Properties, Report, Target, ToSpirv};
    use crate::{Design, RustBody};

    #[diagnostic::do_not_recommend]
    impl<Body: RustBody> ToSpirv for Body {
        fn to_spirv<P: Properties>(
            kernel: &Kernel<Self, P>,
            target: &Target,
        ) -> Result<(Module<'static>, Report), Error> {
            let recording = record(kernel.body().prepare::<P>()?, target, Purpose::Export)?;
            Ok((recording.module, recording.report))
        }
    }

    impl Design<'_> {
        /// All tasks and pipes as one module for `target`, and what became of each property.
        pub fn to_spirv(&self, target: &Target) -> Result<(Module<'static>, Report), Error> {
            let recording = record_dataflow(self.dataflow(), target, Purpose::Export)?;
            Ok((recording.module, recording.report))
        }
    }
}
