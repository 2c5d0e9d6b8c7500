//! evaluation panicked: this name belongs to a built-in property

use kernel_knobs_properties::{Form, Valid, property};

property! {
    /// The built-in name, without its range.
    pub struct AnyFmax<const N: u32> as scheduler_target_fmax_mhz {
        class: Hint,
        scopes: [Kernel],
        form: Form::Numbers(0..=u32::MAX),
    }
}

fn main() {
    println!("{}", <AnyFmax<2000000> as Valid>::LIST);
}
