//! Built modules and their kernels.

use std::ffi::{CString, c_void};
use std::sync::Mutex;
use std::{mem, ptr};

use cl3::ext::*;
use cl3::kernel::{create_kernel, get_kernel_work_group_data, release_kernel, set_kernel_arg};
use cl3::program::{build_program, create_program_with_il, get_program_build_data};
use kernel_knobs_core::{Error, Printable};

use super::{Context, DeviceId, Memory, Owned, failed, number, text};

pub(crate) struct Program {
    handle: Owned,
    id: DeviceId,
}

pub(crate) struct Kernel {
    /// Locked from the first argument that is set until the launch has taken them all.
    pub(super) handle: Mutex<Owned>,
    /// The most work-items that one of its groups can have on this device.
    pub(crate) largest_group: usize,
    /// The local memory that it takes before any argument is set.
    pub(crate) local_bytes: u64,
}

/// What is passed for one argument.
pub(crate) enum Binding<'a> {
    Bytes(&'a [u8]),
    /// As many of the low bytes of a word.
    Scalar(u64, usize),
    Buffer(&'a Memory),
    /// This many bytes of each work-group's memory.
    Local(usize),
}

impl Context {
    /// Compiles a module. The error carries the driver's log.
    ///
    /// # Safety
    ///
    /// `words` are a module that the driver's compiler can read: it does not check its input.
    pub(crate) unsafe fn build(&self, words: &[u32]) -> Result<Program, Error> {
        let module = bytemuck::cast_slice(words);
        let raw = match self.id.version()? {
            version if version >= (2, 1) => create_program_with_il(self.handle.get(), module),
            _ => self.create_through_extension(module),
        };
        let raw = raw.map_err(failed("clCreateProgramWithIL"))?;
        // SAFETY: it is a new program.
        let handle = unsafe { Owned::new(raw, cl3::program::release_program) };
        let device = self.id.device.0;
        if let Err(status) = build_program(raw, &[device], c"", None, ptr::null_mut()) {
            let log = get_program_build_data(raw, device, CL_PROGRAM_BUILD_LOG).unwrap_or_default();
            let log: String =
                text(&log).lines().map(|line| format!("\n  {}", Printable(line))).collect();
            return Err(Error::Device(format!("{}{log}", failed("clBuildProgram")(status))));
        }
        Ok(Program { handle, id: self.id })
    }

    /// An older device that lists SPIR-V has `cl_khr_il_program`, which the loader does not export.
    fn create_through_extension(&self, module: &[u8]) -> Result<cl_program, i32> {
        let (context, name) = (self.handle.get(), c"clCreateProgramWithILKHR");
        let address = cl3::load_library().as_ref().ok().and_then(|library| {
            library.clGetExtensionFunctionAddressForPlatform(self.id.platform.0, name.as_ptr())
        });
        // SAFETY: the address is null, which is `None`, or that of the function with this name.
        let function = unsafe {
            mem::transmute::<*mut c_void, clCreateProgramWithILKHR_t>(address.unwrap_or_default())
        };
        let function = function.ok_or(CL_INVALID_OPERATION)?;
        let mut status = CL_INVALID_VALUE;
        // SAFETY: the driver copies `module`, and writes only `status`.
        let raw = unsafe { function(context, module.as_ptr().cast(), module.len(), &mut status) };
        if status == CL_SUCCESS { Ok(raw) } else { Err(status) }
    }
}

impl Program {
    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let name = CString::new(name).map_err(|_| CL_INVALID_KERNEL_NAME);
        let raw = (name.and_then(|name| create_kernel(self.handle.get(), &name)))
            .map_err(failed("clCreateKernel"))?;
        // SAFETY: it is a new kernel.
        let handle = Mutex::new(unsafe { Owned::new(raw, release_kernel) });
        let ask = |query| {
            let answer = get_kernel_work_group_data(raw, self.id.device.0, query);
            answer.map(|bytes| number(&bytes)).map_err(failed("clGetKernelWorkGroupInfo"))
        };
        Ok(Kernel {
            handle,
            largest_group: ask(CL_KERNEL_WORK_GROUP_SIZE)? as usize,
            local_bytes: ask(CL_KERNEL_LOCAL_MEM_SIZE)?,
        })
    }
}

impl Binding<'_> {
    /// # Safety
    ///
    /// The argument is of this kind, and no other thread sets an argument of `kernel`.
    pub(super) unsafe fn set(&self, kernel: &Owned, index: u32) -> Result<(), Error> {
        let word;
        let (size, value): (usize, *const c_void) = match *self {
            Self::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Self::Scalar(bits, size) => {
                word = if cfg!(target_endian = "big") { bits << (64 - 8 * size) } else { bits };
                (size.min(8), ptr::from_ref(&word).cast())
            }
            Self::Buffer(memory) => (size_of::<cl_mem>(), ptr::from_ref(&memory.handle.raw).cast()),
            Self::Local(size) => (size, ptr::null()),
        };
        // SAFETY: `value` has `size` bytes, which the driver copies during the call.
        unsafe { set_kernel_arg(kernel.get(), index, size, value) }.map_err(|status| {
            Error::Device(format!("argument {index}: {}", failed("clSetKernelArg")(status)))
        })
    }
}
