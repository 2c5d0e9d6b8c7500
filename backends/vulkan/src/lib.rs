//! Queries Vulkan devices and launches kernel-knobs kernels on them.
