//! Queries OpenCL devices and launches kernel-knobs kernels on them.
