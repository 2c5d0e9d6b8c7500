//! Modules that any compiler made.

#![allow(unsafe_code)]

mod argument;

use std::collections::HashMap;
use std::fmt::{self, Debug, Formatter};
use std::sync::Arc;

use kernel_knobs_core::launch::Size;
use kernel_knobs_core::{Error, Report};
use kernel_knobs_properties::key;
use kernel_knobs_spirv::{KernelInfo, Module};

pub use self::argument::Argument;
use self::argument::Form;
use crate::Device;
use crate::api::{Binding, Kernel, Range};
use crate::memory::copy_back;
use crate::session::Session;

/// A module that has been retargeted and built for one device. Its kernels share its pipes.
pub struct Program {
    device: Device,
    session: Arc<Session>,
    report: Report,
    kernels: HashMap<String, (KernelInfo, Kernel)>,
}

impl Device {
    /// Retargets `module` to this device and builds it.
    ///
    /// A version, extension or instruction set that the device is not known to take is an error
    /// before the driver sees the module. So is a feature that has meaning, such as a pipe.
    ///
    /// # Safety
    ///
    /// The module must be as a compiler wrote it, or as this library edited it. Drivers compile in
    /// this process without validating, so a damaged module can corrupt its memory.
    pub unsafe fn load(&self, module: &Module<'_>) -> Result<Program, Error> {
        let (module, report) = module.retarget(&self.target())?;
        let (listed, session) = (module.inspect()?.kernels, self.session()?);
        // SAFETY: the caller vouches for the module, and retargeting keeps it well formed.
        let program = unsafe { session.context.build(module.words()) }?;
        let kernels = listed.into_iter().map(|info| {
            program.kernel(&info.name).map(|kernel| (info.name.clone(), (info, kernel)))
        });
        let kernels = kernels.collect::<Result<_, _>>()?;
        Ok(Program { device: self.clone(), session, report, kernels })
    }
}

impl Program {
    /// What became of each property of the module on this device.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Runs the kernel `name` with `size` work-items, 1 for a single task, and waits for its end.
    ///
    /// Without a `group`, work-groups have the size that the kernel requires, or one that the driver
    /// chooses. Launch kernels that are joined by pipes from one thread each.
    ///
    /// # Safety
    ///
    /// Only the number and the kinds of the arguments are checked, and a CPU device runs the kernel
    /// in this process. With these arguments it must stay within each buffer, write to no
    /// [`input`](Argument::input), and keep its promises, such as `restrict` and `ivdep`.
    /// [`Argument::bytes`] must not stand for an image or a sampler.
    pub unsafe fn launch<'a, S: Size>(
        &self,
        name: &str,
        size: S,
        group: Option<S>,
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<(), Error> {
        let (info, kernel) = self.kernel(name)?;
        if self.session.context.is_lost() {
            let problem = "the driver has ended a kernel since it was loaded; load it again".into();
            return Err(Error::Launch { kernel: name.into(), problem });
        }
        let arguments: Vec<_> = arguments.into_iter().collect();
        let range =
            Range { dimensions: S::DIMENSIONS, items: size.padded(), group: group.map(S::padded) };
        let range = (self.check_arguments(info, kernel, &arguments))
            .and_then(|()| self.fit(info, kernel, range))
            .map_err(|problem| Error::Launch { kernel: name.into(), problem })?;
        if range.items.contains(&0) {
            return Ok(());
        }

        let buffers = arguments.iter().enumerate().map(|(index, Argument(form))| {
            let data = if let Form::Buffer(buffer) = form { buffer.data() } else { None };
            data.map(|data| self.device.place(&self.session, name, index, data)).transpose()
        });
        let buffers = buffers.collect::<Result<Vec<_>, _>>()?;
        let bindings = arguments.iter().zip(&buffers).map(|(Argument(form), memory)| match *form {
            Form::Number(bits, kind) => Binding::Scalar(bits, kind.bytes() as usize),
            Form::Bytes(bytes) => Binding::Bytes(bytes),
            Form::Buffer(_) => Binding::Buffer(memory.as_deref().expect("it has been placed")),
            Form::Local(bytes) => Binding::Local(bytes),
        });
        let bindings: Vec<_> = bindings.collect();
        self.session.with_lane(|lane| {
            // SAFETY: the arguments are of the kernel's kinds, and the caller vouches for the rest.
            unsafe { lane.queue.start(kernel, &bindings, range, None) }?.wait()?;
            for (Argument(form), memory) in arguments.into_iter().zip(&buffers) {
                if let Form::Buffer(buffer) = form {
                    copy_back(&lane.queue, memory.as_deref(), buffer)?;
                }
            }
            Ok(())
        })
    }

    fn kernel(&self, name: &str) -> Result<&(KernelInfo, Kernel), Error> {
        self.kernels.get(name).ok_or_else(|| {
            let mut known: Vec<_> = self.kernels.keys().cloned().collect();
            known.sort_unstable();
            kernel_knobs_spirv::Error::UnknownKernel { name: name.into(), known }.into()
        })
    }

    fn check_arguments(
        &self,
        info: &KernelInfo,
        kernel: &Kernel,
        arguments: &[Argument<'_>],
    ) -> Result<(), String> {
        let mut local_bytes = kernel.local_bytes;
        for (index, (argument, parameter)) in arguments.iter().zip(&info.arguments).enumerate() {
            argument.check(parameter.type_).map_err(|what| format!("argument {index} {what}"))?;
            if let Form::Local(bytes) = argument.0 {
                local_bytes = local_bytes.saturating_add(bytes as u64);
            }
        }
        let (wanted, given) = (info.arguments.len(), arguments.len());
        if wanted != given {
            return Err(format!("it takes {wanted} arguments, not {given}"));
        }
        self.device.limits().check_local(local_bytes)
    }

    /// `range` with the work-groups that the kernel requires, or what is wrong with it.
    fn fit(&self, info: &KernelInfo, kernel: &Kernel, range: Range) -> Result<Range, String> {
        let required = info.knobs.properties.get::<key::reqd_work_group_size>();
        let required = required.and_then(|setting| <[u32; 3]>::try_from(setting.numbers()).ok());
        let group = match (required.map(|size| size.map(|side| side as usize)), range.group) {
            (Some(required), Some(given)) if required != given => {
                return Err(format!("it requires work-groups of {required:?}, not {given:?}"));
            }
            (required, given) => required.or(given),
        };
        let items = range.items;
        if items.into_iter().try_fold(1, usize::checked_mul).is_none() {
            return Err(format!("a launch of {items:?} has more work-items than can be counted"));
        }
        if let Some(group) = group {
            if (0..3).any(|axis| items[axis].checked_rem(group[axis]) != Some(0)) {
                return Err(format!(
                    "work-groups of {group:?} do not divide a launch of {items:?}"
                ));
            }
            self.device.limits().check_group(kernel, group)?;
        }
        Ok(Range { group, ..range })
    }
}

impl Debug for Program {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Program").field(&self.device).field(&self.kernels.keys()).finish()
    }
}
