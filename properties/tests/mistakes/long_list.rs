use kernel_knobs_properties::{Valid, catalogue::*, props};

fn kernel(_: impl Valid) {}

fn main() {
    kernel(props![
        Pipelined,
        InitiationInterval<2>,
        MaxConcurrency<4>,
        IpInterfaceStreaming,
        IpStallFreeReturn,
        SchedulerTargetFmaxMhz<2000000>,
    ]);
}
