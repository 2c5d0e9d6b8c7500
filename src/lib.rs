//! Typed tuning knobs for FPGA and accelerator kernels.
