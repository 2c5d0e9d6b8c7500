//! Compiles and runs the Rust snippets of the README and the manual.

macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

#[doc = include_str!("../README.md")]
mod readme {}

pages!(command llvm properties devices extending kernels modules opencl vulkan);
