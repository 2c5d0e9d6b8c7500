//! Native and checked emulation of kernel-knobs kernels.
