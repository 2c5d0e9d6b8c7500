use kernel_knobs_properties::{Form, Valid, catalogue::*, key, property, props};

property! {
    /// Stops the clock between invocations.
    pub struct AcmeClockGate as acme_clock_gate {
        class: Hint,
        scopes: [Kernel],
        form: Form::Flag,
        conflicts [key::pipelined] => "{Name} cannot stop the clock of a {Other} kernel.";
    }
}

fn kernel(_: impl Valid) {}

fn main() {
    kernel(props![Pipelined, AcmeClockGate]);
}
