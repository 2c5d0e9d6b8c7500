//! What is particular to Vulkan. The results of kernels on it are tested in `tests/kernels`.

#![cfg(feature = "vulkan")]

use kernel_knobs::prelude::*;

/// Makes tests that run under the validation layers.
macro_rules! validated_tests {
    ($($(#[$meta:meta])* fn $name:ident($device:ident) $body:block)*) => {$(
        $(#[$meta])*
        #[test]
        #[ignore = "needs Vulkan and its validation layers; run scripts/conformance"]
        fn $name() {
            crate::layers::validated(|| {
                let $device = crate::open();
                $body
            });
        }
    )*};
}

mod devices;
mod endurance;
mod launches;
mod layers;
mod refusals;

fn open() -> Device {
    "vulkan".parse().unwrap_or_else(|error| panic!("{error}"))
}

fn message<T>(result: Result<T, kernel_knobs::Error>) -> String {
    result.err().expect("it fails").to_string()
}

fn add<B: Backend>(grid: Grid<B>, amount: U32<B>, x: In<B, u32>, y: PerItem<B, u32>) {
    grid.items(|it| y.set(it, y.at(it) + x.at(it) + amount));
}
