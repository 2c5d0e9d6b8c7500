//! An OpenCL library with one device that runs nothing. `mocked.rs` compiles and loads it.
//!
//! `MOCK_<query in hex>` sets an answer of the device, and `MOCK_FAIL` names a function that fails.
//! Reading 8 bytes of any buffer gives the number of objects that have not been released.
//! Releasing one, other than an event, while a user event is not set ends the process.

#![allow(non_snake_case)]

use std::env::var;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

const OUT_OF_RESOURCES: i32 = -5;
const INVALID_VALUE: i32 = -30;
const NO_PLATFORM: i32 = -1001;

static ALIVE: AtomicU64 = AtomicU64::new(0);
static IS_GATED: AtomicBool = AtomicBool::new(false);

fn status(function: &str) -> i32 {
    if var("MOCK_FAIL").is_ok_and(|name| name == function) { OUT_OF_RESOURCES } else { 0 }
}

/// Gives the status, and counts a new object unless that is a failure.
fn create(function: &str) -> i32 {
    ALIVE.fetch_add((status(function) == 0).into(), SeqCst);
    status(function)
}

fn release(function: &str) -> i32 {
    assert!(function == "clReleaseEvent" || !IS_GATED.load(SeqCst), "{function} at a closed gate");
    ALIVE.fetch_sub(1, SeqCst);
    0
}

unsafe fn answer(bytes: &[u8], to: *mut u8, size: Option<&mut usize>) -> i32 {
    if !to.is_null() {
        unsafe { to.copy_from(bytes.as_ptr(), bytes.len()) };
    }
    size.map(|size| *size = bytes.len());
    0
}

fn one(to: Option<&mut usize>, count: Option<&mut u32>) -> i32 {
    to.map(|to| *to = 1);
    count.map(|count| *count = 1);
    0
}

fn device_answer(query: u32) -> Option<Vec<u8>> {
    let default = match query {
        0x1000 => "4",
        0x1002 | 0x100D => "64",
        0x1005 => return Some([256_usize, 256, 64].map(usize::to_ne_bytes).concat()),
        0x1010 => "4096",
        0x1023 => "1024",
        0x102B => "Mock \x1b[31mGPU",
        0x102E => "FULL_PROFILE",
        0x102F => "OpenCL 3.0 mock",
        0x105B => "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 ",
        _ => "none",
    };
    let text = var(format!("MOCK_{query:X}")).unwrap_or(default.into());
    let bytes = text.parse().map_or(format!("{text}\0").into(), |it: u64| it.to_ne_bytes().into());
    (text != "none").then_some(bytes)
}

/// An argument that the mock does not look at.
type Any = usize;

macro_rules! functions {
    ($($name:ident($($parameter:tt: $kind:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unsafe_op_in_unsafe_fn)]
        unsafe extern "C" fn $name($($parameter: $kind),*) -> i32 $body
    )*};
}

macro_rules! constructors {
    ($($name:ident($($kind:ty),*))*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($(_: $kind,)* status: &mut i32) -> usize {
            *status = create(stringify!($name));
            1
        }
    )*};
}

macro_rules! releases {
    ($($name:ident)*) => { functions! { $($name(_: Any) { release(stringify!($name)) })* } };
}

constructors! {
    clCreateContext(Any, Any, Any, Any, Any)
    clCreateCommandQueue(Any, Any, u64)
    clCreateBuffer(Any, u64, Any, Any)
    clCreateProgramWithIL(Any, Any, Any)
    clCreateKernel(Any, Any)
    clCreateUserEvent(Any)
}

releases! {
    clReleaseContext clReleaseCommandQueue clReleaseMemObject clReleaseProgram clReleaseKernel
    clReleaseEvent
}

functions! {
    clGetPlatformIDs(_: u32, to: Option<&mut usize>, count: Option<&mut u32>) {
        if status("clGetPlatformIDs") == 0 { one(to, count) } else { NO_PLATFORM }
    }
    clGetDeviceIDs(_: Any, _: u64, _: u32, to: Option<&mut usize>, count: Option<&mut u32>) {
        one(to, count)
    }
    clGetPlatformInfo(_: Any, _: u32, _: Any, to: *mut u8, size: Option<&mut usize>) {
        answer(b"Mock platform\0", to, size)
    }
    clGetDeviceInfo(_: Any, query: u32, _: Any, to: *mut u8, size: Option<&mut usize>) {
        device_answer(query).map_or(INVALID_VALUE, |bytes| answer(&bytes, to, size))
    }
    clGetProgramBuildInfo(_: Any, _: Any, _: u32, _: Any, to: *mut u8, size: Option<&mut usize>) {
        answer(b"error: too warm\n\x1b[2Jnote: try later\n\0", to, size)
    }
    clGetKernelWorkGroupInfo(_: Any, _: Any, _: u32, _: Any, to: *mut u8, size: Option<&mut usize>) {
        answer(&256_usize.to_ne_bytes(), to, size)
    }
    clFlush() {
        // Only the tasks of a design are flushed. The pause gives other threads their chance.
        IS_GATED.store(true, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        0
    }
    clSetUserEventStatus() { IS_GATED.store(false, SeqCst); 0 }
    clBuildProgram() { status("clBuildProgram") }
    clSetKernelArg() { status("clSetKernelArg") }
    clWaitForEvents() { status("clWaitForEvents") }
    clEnqueueNDRangeKernel() { create("clEnqueueNDRangeKernel") }
    clEnqueueReadBuffer(_: Any, _: Any, _: u32, _: Any, size: usize, to: *mut u8) {
        if size == 8 {
            answer(&ALIVE.load(SeqCst).to_ne_bytes(), to, None);
        }
        create("clEnqueueReadBuffer")
    }
}
